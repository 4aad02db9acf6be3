"""Each recode as a table of raw codes against the levels that they become."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from mrpflow.sources.raw import Mask
from mrpflow.sources.recode import Step
from mrpflow.sources.targets import DROPPED, MISSING, UNKNOWN, Target
from mrpflow.study.codes import BLANK

NO_LEVEL = {MISSING: "(missing)", DROPPED: "(dropped)", UNKNOWN: "(not mapped)"}


@dataclass(frozen=True, order=True)
class Line:
    order: tuple[tuple[float, str], ...]
    code: str
    label: str
    level: str


class CrossTables:
    """Pass `watch` to a reader. A file that is read in blocks adds up."""

    def __init__(self) -> None:
        self._rows: dict[tuple[str, str], Counter[Line]] = defaultdict(Counter)
        self._banded: set[tuple[str, str]] = set()

    def watch(self, step: Step, target: Target, rows: Mask) -> None:
        if not step.columns:
            return
        key = (target.name, ", ".join(column.name for column in step.columns))
        if step.recode.cut:
            self._banded.add(key)
        cells = pd.DataFrame(dict(enumerate([*(c.positions for c in step.columns), step.levels])))
        counts = cells[rows].value_counts()
        values = [(column.values, column.values.texts.tolist()) for column in step.columns]
        for (*positions, level), count in zip(counts.index, counts.tolist(), strict=True):
            held = [
                (each.numbers[at], texts[at], each.labels[at])
                for (each, texts), at in zip(values, positions, strict=True)
            ]
            line = Line(
                tuple((np.inf if np.isnan(n) else n, text or "\uffff") for n, text, _ in held),
                ", ".join(text or BLANK for _, text, _ in held),
                ", ".join(label for _, _, label in held if label),
                target.levels[level] if level >= 0 else NO_LEVEL[level],
            )
            self._rows[key][line] += count

    def tables(self) -> dict[tuple[str, str], pd.DataFrame]:
        """By variable and raw columns. The values that a `cut` puts together share a line."""
        tables = {}
        for key, rows in self._rows.items():
            counted = sorted(rows.items())
            tables[key] = pd.DataFrame(
                [
                    (line.code, line.label, line.level, count)
                    for line, count in (_bands(counted) if key in self._banded else counted)
                ],
                columns=["code", "label", "becomes", "rows"],
            )
        return tables


def _bands(counted: list[tuple[Line, int]]) -> list[tuple[Line, int]]:
    def band(entry: tuple[Line, int]) -> Line | str:
        line = entry[0]
        return line if line.label or np.isinf(line.order[0][0]) else line.level

    merged = []
    for _, run in groupby(counted, band):
        lines, counts = zip(*run, strict=True)
        code = f"{lines[0].code}..{lines[-1].code}" if lines[1:] else lines[0].code
        merged.append((replace(lines[0], code=code), sum(counts)))
    return merged
