import shutil
from pathlib import Path

import pandas as pd

from mrpflow.errors import InputError
from mrpflow.gate.verdict import check_convergence
from mrpflow.jobs.context import HELD, PUBLIC, Context


def run(job: Context, diagnostics: dict[str, Path], held: list[Path]) -> None:
    """`diagnostics` has each outcome whose draws enter the tables."""
    for outcome, folder in diagnostics.items():
        tables = (pd.read_parquet(folder / f"{name}.parquet") for name in ("diagnostics", "fits"))
        try:
            check_convergence(*tables)
        except InputError as error:
            raise InputError(f"{outcome}: {error}") from None
    for folder in held:
        shutil.copytree(folder / HELD, job.folder / PUBLIC, dirs_exist_ok=True)
