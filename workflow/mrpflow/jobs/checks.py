from pathlib import Path

import pandas as pd

from mrpflow.jobs.context import Context
from mrpflow.jobs.files import write_tables
from mrpflow.model.fit import Fit
from mrpflow.posterior.checks import check_tables
from mrpflow.study.variables import Variables


def run(
    job: Context,
    draws: Path,
    completed: Path,
    checks: list[list[str]],
    variables: Variables,
    seed: int,
    mark: str | None,
) -> None:
    tables = check_tables(checks, Fit.load(draws), pd.read_parquet(completed), variables, seed)
    write_tables(tables, job.held / "checks", mark)
