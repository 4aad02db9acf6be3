"""A table, set as a journal would: three rules, and numbers flush right."""

import numpy as np
import pandas as pd

from mrpflow.figures.intervals import note_extrapolated
from mrpflow.figures.numbers import EXTRAPOLATED, HIGH, LOW, VALUE, PlotData
from mrpflow.figures.page import Box, line_height, shorten, text_width, wrap
from mrpflow.figures.style import INK, MUTED, SMALL, TEXT
from mrpflow.figures.words import write_number


def draw_table(box: Box, data: PlotData) -> None:
    plot, numbers = data.plot, data.all[0]
    own = data.drawing.tables[plot.path(data.drawing.outcome)].keys
    keys = plot.rows or [key for key in own if key != plot.x]
    data.refuse_repeats(numbers.rows, [*keys, *filter(None, [plot.x])], numbers)
    labels = [tuple(row) for row in numbers.rows[keys].to_numpy()]
    order = data.in_order(keys, set(labels))
    columns = _by_level(data, labels) if plot.x else _by_name(data, labels)
    names = [
        ", ".join(data.level_name(key, level, True) for key, level in zip(keys, row, strict=True))
        for row in order
    ]
    first = min(0.38 * box.width, max((text_width(name, TEXT) for name in names), default=0) + 0.1)
    pitch = (box.width - first) / max(1, len(columns))
    right_edges = [box.left + first + pitch * (at + 1) - 0.04 for at in range(len(columns))]

    def rule(weight: float) -> None:
        box.page.line([box.left, box.left + box.width], [box.y + 0.04] * 2, color=INK, lw=weight)
        box.y += 0.08

    rule(0.9)
    headings = [wrap(heading, pitch - 0.08, SMALL) for heading, _ in columns]
    box.y += max(map(len, headings), default=1) * line_height(SMALL)
    for edge, heading in zip(right_edges, headings, strict=True):
        box.page.text(edge, box.y, "\n".join(heading), SMALL, ha="right", va="bottom")
    rule(0.5)
    for row, name in zip(order, names, strict=True):
        cells = [column.get(row, ("", "")) for _, column in columns]
        box.page.text(box.left, box.y + 0.09, shorten(name, first, TEXT))
        for edge, (value, interval) in zip(right_edges, cells, strict=True):
            box.page.text(edge, box.y + 0.09, value, ha="right")
            box.page.text(edge, box.y + 0.22, interval, SMALL - 0.5, ha="right", color=MUTED)
        box.y += 0.32 if any(interval for _, interval in cells) else 0.19
    rule(0.9)
    if plot.x and plot.interval != "none" and numbers.rows[LOW].notna().any():
        box.page.note("Under each estimate is its 95% interval.")
    note_extrapolated(box, data, starred=any(heading.endswith("*") for heading, _ in columns))


Column = tuple[str, dict[tuple[str, ...], tuple[str, str]]]  # a heading; each row's two lines


def _by_level(data: PlotData, labels: list[tuple[str, ...]]) -> list[Column]:
    rows, key = data.all[0].rows, str(data.plot.x)
    decimals = 2 if data.unit == "number" else 0
    columns: dict[str, Column] = {}
    for level in data.levels(key):
        held = rows[EXTRAPOLATED][rows[key] == level].any() and key == data.time
        columns[level] = (data.level_name(key, level) + "*" * bool(held), {})
    for label, level, (value, low, high) in zip(
        labels, rows[key], rows[[VALUE, LOW, HIGH]].to_numpy(), strict=True
    ):
        if np.isfinite(value):
            ends = [write_number(end, data.unit, decimals).rstrip("%") for end in (low, high)]
            shown = np.isfinite(low) and data.plot.interval != "none"
            columns[level][1][label] = (
                write_number(value, data.unit, decimals),
                " to ".join(ends) * bool(shown),
            )
    return list(columns.values())


def _by_name(data: PlotData, labels: list[tuple[str, ...]]) -> list[Column]:
    columns = []
    for name in data.plot.columns:
        rows = data.all[0].rows
        values = rows[name if name in rows else f"{name}_mean"].astype(float)
        cells = {
            label: (write_number(value, "number", _decimals(values)), "")
            for label, value in zip(labels, values, strict=True)
            if np.isfinite(value)
        }
        columns.append((data.plot.rename.get(name, name), cells))
    return columns


def _decimals(values: pd.Series) -> int:
    """Enough for three digits in the largest value."""
    if (values.dropna() % 1 == 0).all():
        return 0
    return int(np.clip(2 - np.floor(np.log10(values.abs().max())), 0, 4))
