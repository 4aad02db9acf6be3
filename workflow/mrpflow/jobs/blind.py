from pathlib import Path

import pandas as pd

from mrpflow.blind.answers import simulate_answers
from mrpflow.jobs.context import Context
from mrpflow.layout import RESPONDENTS
from mrpflow.model.design import build_design
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet


def run(
    job: Context, respondents: Path, predictors: Path, formula: str, variables: Variables, seed: int
) -> None:
    masked = pd.read_parquet(respondents)
    design = build_design(formula, variables, masked, pd.read_parquet(predictors))
    job.load_bytes = int(masked.memory_usage().sum())
    write_parquet(simulate_answers(masked, design, seed), job.folder / RESPONDENTS)
