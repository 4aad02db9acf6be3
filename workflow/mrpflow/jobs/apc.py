from pathlib import Path

import pandas as pd

from mrpflow.jobs.context import Context
from mrpflow.jobs.files import write_table
from mrpflow.model.fit import Fit
from mrpflow.posterior.apc import predictive_comparisons
from mrpflow.study.variables import Variables


def run(
    job: Context,
    draws: Path,
    completed: Path,
    names: list[str],
    variables: Variables,
    seed: int,
    mark: str | None,
) -> None:
    fit, people = Fit.load(draws), pd.read_parquet(completed)
    table = predictive_comparisons(names, fit, people, variables, seed)
    write_table(table, job.held / "apc.csv", mark)
