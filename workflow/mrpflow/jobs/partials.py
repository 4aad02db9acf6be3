from pathlib import Path

import pandas as pd

from mrpflow.jobs.context import Context
from mrpflow.jobs.files import write_tables
from mrpflow.model.fit import Fit
from mrpflow.posterior.observed import observed_table
from mrpflow.posterior.partials import partial_tables
from mrpflow.study.analysis import Observed, Partial
from mrpflow.study.variables import Variables


def run(
    job: Context,
    draws: Path,
    respondents: Path,
    partials: dict[str, Partial],
    observed: dict[str, Observed],
    variables: Variables,
    mark: str | None,
) -> None:
    write_tables(partial_tables(partials, Fit.load(draws), variables), job.held / "partials", mark)
    people = pd.read_parquet(respondents)
    shares = {name: observed_table(spec, people, variables) for name, spec in observed.items()}
    write_tables(shares, job.held / "observed", mark)
