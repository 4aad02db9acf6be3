from pathlib import Path

import pandas as pd

from mrpflow.jobs.chains import save_chain
from mrpflow.jobs.context import Context
from mrpflow.model.chain import sample_chain
from mrpflow.model.design import Basis, Design
from mrpflow.study.models import Sampler


def run(
    job: Context,
    basis: Path,
    cells: Path,
    program: Path,
    settings: Sampler,
    for_comparison: bool,
    seed: int,
) -> None:
    design = Design(Basis.model_validate_json(basis.read_bytes()))
    table = pd.read_parquet(cells)
    imputation = table.attrs.pop("imputation")
    fit, cpu_seconds = sample_chain(
        design, table, program, settings, settings.chains, seed, imputation, for_comparison, job.say
    )
    save_chain(fit, cpu_seconds, job.folder)
