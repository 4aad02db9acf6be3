"""Published poll results, to draw beside the estimates."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError, suggest
from mrpflow.study.figures import Toplines


def read_toplines(spec: Toplines, path: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each poll's time, and its share of yes among those who said yes or no."""
    table = _read_records(path, spec.fields)

    def column(name: str, low: float, high: float) -> NDArray[np.float64]:
        if name not in table:
            raise InputError(f"{path}: it has no column '{name}'. {suggest(name, table.columns)}")
        values = pd.to_numeric(table[name], errors="coerce")
        if not (valid := values.between(low, high)).all():
            raise InputError(
                f"{path}: poll {valid.argmin() + 1} has '{table[name][~valid].iloc[0]}' as its "
                f"{name}, which is not a number from {low:g} to {high:g}."
            )
        return values.to_numpy(float)

    # A period's estimate is drawn at its number, so that is where the middle of the year goes.
    within = (column(spec.month, 1, 12.99) - 6.5) / 12 if spec.month else 0
    yes, no = column(spec.yes, 0, 1e9), column(spec.no, 0, 1e9)
    return column(spec.period, -1e9, 1e9) + within, yes / np.where(yes + no > 0, yes + no, np.nan)


def _read_records(path: Path, fields: list[str]) -> pd.DataFrame:
    words = path.read_text(encoding="utf-8-sig", errors="replace").split()
    if len(words) % len(fields):
        raise InputError(
            f"{path} holds {len(words)} numbers, which is not {len(fields)} for each poll. "
            "Check `fields`."
        )
    return pd.DataFrame(np.reshape(words, (-1, len(fields))), columns=fields)
