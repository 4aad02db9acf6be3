from pathlib import Path

import pandas as pd

from mrpflow.atomic import write_text
from mrpflow.jobs.context import Context
from mrpflow.model.cells import count_cells
from mrpflow.model.design import build_design
from mrpflow.study.models import Priors, Standardizations
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet

_BYTES_FOR_EACH_EFFECT = 4 * 1000  # in a thousand draws
_BYTES_FOR_EACH_CELL = 500


def run(
    job: Context,
    respondents: Path,
    completed: list[Path],
    predictors: Path,
    formula: str,
    rounding: bool,
    variables: Variables,
    priors: Priors,
    standardize: Standardizations,
) -> None:
    everyone, areas = pd.read_parquet(respondents), pd.read_parquet(predictors)
    design = build_design(formula, variables, everyone, areas, priors, standardize)
    write_text(design.basis.model_dump_json(), job.folder / "basis.json")
    counted = [count_cells(pd.read_parquet(path), design.inputs, rounding) for path in completed]
    tables = [cells for cells, _ in counted]
    for index, cells in enumerate(tables):
        # Where imputation changed nothing, chains share a target and R-hat must compare them.
        cells.attrs = {"imputation": [cells.equals(other) for other in tables].index(True)}
        write_parquet(cells, job.folder / f"cells-{index}.parquet")
    job.load_bytes = design.size * _BYTES_FOR_EACH_EFFECT + len(tables[0]) * _BYTES_FOR_EACH_CELL
    job.say(f"{len(tables[0]):,} cells, design effect {counted[0][1]:.6f}, {design.size:,} effects")
