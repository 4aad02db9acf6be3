import math
import time
from pathlib import Path

import pandas as pd

from mrpflow.jobs.chains import save_chain
from mrpflow.jobs.context import Context
from mrpflow.model.design import Basis, Design
from mrpflow.model.fit import Fit
from mrpflow.model.laplace import fit_laplace
from mrpflow.seeds import derive_seed


def run(job: Context, basis: Path, cells: list[Path], draws: int, seed: int) -> None:
    started = time.process_time()
    design = Design(Basis.model_validate_json(basis.read_bytes()))
    each = math.ceil(draws / len(cells))
    fits = []
    for index, table in enumerate(map(pd.read_parquet, cells)):
        imputation = table.attrs.pop("imputation")
        fits.append(fit_laplace(design, table, each, derive_seed(seed, index), imputation))
    save_chain(Fit.pool(fits), time.process_time() - started, job.folder)
