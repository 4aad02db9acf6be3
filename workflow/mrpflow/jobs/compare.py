from pathlib import Path

import pandas as pd

from mrpflow.gate.diagnostics import diagnose, fit_row
from mrpflow.jobs.chains import pool_chains
from mrpflow.jobs.context import Context
from mrpflow.jobs.files import write_table
from mrpflow.posterior.comparison import compare_models
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet


def run(
    job: Context,
    chains: dict[str, Path],
    split: Path,
    models: list[str],
    variables: Variables,
    mark: str | None,
    truth: Path | None = None,
) -> None:
    """`chains` is keyed by the names of their jobs."""
    fits, rows = {}, []
    for model in models:
        prefix = f"{job.outcome}/{model}.train"
        fits[model], cost = pool_chains([chains[key] for key in chains if key.startswith(prefix)])
        rows.append(fit_row(fits[model], f"{model}-train", cost))
    train, test = (pd.read_parquet(split / f"{part}.parquet") for part in ("train", "test"))
    result = compare_models(fits, train, test, variables, pd.read_parquet(truth) if truth else None)
    write_table(result.table, job.held / "comparison.csv", mark)
    if result.areas is not None:
        write_table(result.areas, job.held / "comparison-areas.csv", mark)
    judged = [
        diagnose(each, fits[model], f"{model}-train") for model, each in result.judged.items()
    ]
    write_parquet(pd.concat(judged), job.folder / "diagnostics.parquet")
    write_parquet(pd.concat(rows), job.folder / "fits.parquet")
