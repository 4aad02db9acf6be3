from pathlib import Path

import pandas as pd

from mrpflow.impute.chains import impute
from mrpflow.jobs.context import Context
from mrpflow.jobs.files import write_tables
from mrpflow.study.models import Imputation
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet


def run(
    job: Context,
    respondents: Path,
    variables: Variables,
    modelled: list[str],
    settings: Imputation,
    seed: int,
    mark: str | None,
) -> None:
    imputed = impute(pd.read_parquet(respondents), variables, modelled, settings, seed)
    for index, completed in enumerate(imputed.completed):
        write_parquet(completed, job.folder / f"completed-{index}.parquet")
    tables = {"imputation": imputed.summary, "imputation-trace": imputed.trace}
    write_tables(tables, job.public, mark)
