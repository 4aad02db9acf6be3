from pathlib import Path

import pandas as pd

from mrpflow.jobs.context import Context
from mrpflow.layout import RESPONDENTS
from mrpflow.polls.merge import merge_polls
from mrpflow.study.sources import Poll
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet


def run(
    job: Context,
    parts: list[Path],
    polls: list[Poll],
    variables: Variables,
    modelled: list[str],
    impute: bool,
    blind: bool,
) -> None:
    frames = [pd.read_parquet(part / "rows.parquet") for part in parts]
    respondents, sample = merge_polls(frames, polls, variables, modelled, impute, masked=blind)
    job.load_bytes = int(respondents.memory_usage().sum())
    write_parquet(respondents, job.folder / RESPONDENTS)
    write_parquet(sample, job.folder / "sample.parquet")
