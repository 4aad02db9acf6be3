"""Published poll results, to draw beside the estimates."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError
from mrpflow.sources.files import Paths, read_table, require_columns
from mrpflow.sources.raw import Block, RawTable
from mrpflow.study.figures import Toplines

Floats = NDArray[np.float64]


def read_toplines(spec: Toplines, paths: Paths) -> tuple[Floats, Floats]:
    """Each poll's time, and its share of yes among those who said yes or no."""
    wanted = [name for name in (spec.period, spec.month, spec.yes, spec.no) if name]
    table = _read_records(spec, wanted, paths) if spec.fields else read_table(spec, wanted, paths)

    def column(name: str, low: float, high: float, what: str) -> Floats:
        values = table[name].numbers(np.ones(table.length, bool))
        if (wrong := ~((values >= low) & (values < high))).any():
            raise InputError(f"{table[name]}: {what} is needed, not {table[name].show(wrong)}.")
        return values

    time = column(spec.period, -np.inf, np.inf, "a period")
    if spec.month:
        # A year's estimate is drawn at its number, so that is where the middle of the year goes.
        time = time + (column(spec.month, 1, 13, "a month from 1 to 12") - 6.5) / 12
    yes, no = (column(name, 0, np.inf, "a percentage") for name in (spec.yes, spec.no))
    return time, yes / np.where(yes + no > 0, yes + no, np.nan)


def _read_records(spec: Toplines, wanted: list[str], paths: Paths) -> RawTable:
    require_columns(spec.file, spec.fields, wanted)
    words = paths[spec.file].read_text(encoding="utf-8-sig", errors="replace").split()
    if not words or len(words) % len(spec.fields):
        raise InputError(
            f"{spec.file} holds {len(words)} numbers, which is not {len(spec.fields)} for each "
            "poll. Check `fields`."
        )
    records = pd.DataFrame(np.reshape(words, (-1, len(spec.fields))), columns=spec.fields)
    return RawTable.of(Block(records, spec.fields), spec)
