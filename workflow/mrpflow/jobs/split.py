from pathlib import Path

import pandas as pd

from mrpflow.impute.chains import impute_split
from mrpflow.jobs.context import Context
from mrpflow.seeds import derive_seed
from mrpflow.split import split_people
from mrpflow.study.models import Imputation
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet


def run(
    job: Context,
    respondents: Path,
    test_share: float,
    variables: Variables,
    modelled: list[str],
    settings: Imputation | None,
    seed: int,
) -> None:
    train, test = split_people(pd.read_parquet(respondents), test_share, seed)
    if settings:
        seed = derive_seed(seed, "impute")
        train, test = impute_split(train, test, variables, modelled, settings, seed)
    write_parquet(train, job.folder / "train.parquet")
    write_parquet(test, job.folder / "test.parquet")
