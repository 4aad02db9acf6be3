"""A row for each group, with its estimate and interval."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mrpflow.figures.marks import Mark, draw_points, marks_of
from mrpflow.figures.numbers import EXTRAPOLATED, VALUE, N, Numbers, PlotData
from mrpflow.figures.page import Box, shorten
from mrpflow.figures.panels import Grid, Panel, draw_axes, mark_reference
from mrpflow.figures.scales import Scale, value_scale
from mrpflow.figures.style import DASHES, MUTED, SMALL, Look

_MOST_NAMED = 70
Row = tuple[tuple[str, ...], tuple[str, ...]]  # its keys, and their levels


def draw_intervals(box: Box, data: PlotData) -> None:
    """Series with the same keys share rows. One with other keys gets a block of its own."""
    plot = data.plot
    marks = marks_of(data, data.all, points=True)
    drawn = [mark for mark in marks if mark.is_points]
    heights, names = _rows(data, drawn)
    depth = -min(heights.values(), default=0.0) + 1
    every = ceil(len(heights) / _MOST_NAMED) or 1
    sharing = max(len(_beside(data, mark, drawn)) for mark in drawn) if drawn else 1
    pitch = (0.24 if depth <= 10 else 0.18 if depth <= 30 else 0.125) + 0.045 * (sharing - 1)
    grid = Grid(data, plot.panels, most_across=6)
    if len(grid.panels) <= 6 and not grid.crossed and plot.across is None:
        grid.fill_rows(len(grid.panels))

    def x_scale(panels: list[Panel], length: float) -> Scale:
        values = [
            each
            for panel in panels
            for mark in marks
            for each in mark.extent(data.select(mark.numbers, panel.levels))
        ]
        return value_scale([*values, *data.always_shown], data.unit, length, spacing=0.6)

    def y_scale(panels: list[Panel], length: float) -> Scale:
        labels = [shorten(name, 0.45 * box.width, SMALL) for name in names[::every]]
        return Scale(0.4 - depth, 0.6, list(heights.values())[::every], labels)

    if counted := any(mark.numbers.series.sized for mark in drawn):
        grid.right_margin += 0.75
    placed = draw_axes(
        box,
        grid,
        x_scale,
        y_scale,
        (data.axis_name, ""),
        lambda _: pitch * (depth + 0.2) / every,
        free=(plot.free, False),
        rules="xy",
    )
    for panel, axes in zip(grid.panels, placed, strict=True):
        mark_reference(axes, data.reference, across=False)
        for mark in marks:
            rows = data.select(mark.numbers, panel.levels | mark.levels)
            if not mark.is_points:
                dashes = DASHES.get(mark.style, "-")
                axes.vlines(rows[VALUE], *axes.get_ylim(), color=mark.colour, lw=1, ls=dashes)
                continue
            keys = _row_keys(data, mark.numbers)
            data.refuse_repeats(rows, list(keys), mark.numbers)
            beside = _beside(data, mark, drawn)
            shift = 0.7 * ((len(beside) - 1) / 2 - beside.index(id(mark))) / len(beside)
            at = np.array([heights[keys, levels] for levels in _levels(rows, keys)]) + shift
            draw_points(axes, mark, rows, at, (4.6 if depth <= 30 else 3.4) / every**0.3, False)
            if counted and len(grid.panels) == 1:
                _write_counts(axes, rows, at)
    if every > 1:
        box.page.note(f"One row in {every} is named.")
    for mark in marks:
        mark.explain(box.page)
    note_extrapolated(box, data)


def note_extrapolated(box: Box, data: PlotData, starred: bool = False) -> None:
    """For the kinds that have no time axis to shade."""
    held = {
        level
        for numbers in data.all
        for level in numbers.rows[numbers.rows[EXTRAPOLATED]].get(data.time, [])
    }
    if held:
        periods = [level for level in data.levels(str(data.time)) if level in held]
        listed = ", ".join(periods) if len(periods) <= 8 else f"{len(periods)} of the periods"
        sign = "* " * starred
        box.page.note(f"{sign}In {listed}, the population is extrapolated from the nearest census.")
    elif any(numbers.rows[EXTRAPOLATED].any() for numbers in data.all):
        box.page.note("In some periods, the population is extrapolated from the nearest census.")


def _row_keys(data: PlotData, numbers: Numbers) -> tuple[str, ...]:
    plot = data.plot
    if plot.rows:
        return tuple(key for key in plot.rows if key in numbers.keys)
    own = data.drawing.tables[numbers.series.path(data.drawing.outcome)].keys
    left = [key for key in own if key not in (*plot.panels, plot.colour)]
    return tuple([key for key in left if numbers.rows[key].nunique() > 1] or left)


def _beside(data: PlotData, mark: Mark, marks: list[Mark]) -> list[int]:
    keys = _row_keys(data, mark.numbers)
    return [id(other) for other in marks if _row_keys(data, other.numbers) == keys]


def _levels(rows: pd.DataFrame, keys: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [tuple(row) for row in rows[list(keys)].to_numpy()]


def _rows(data: PlotData, marks: list[Mark]) -> tuple[dict[Row, float], list[str]]:
    """Each row's height, from 0 downwards, and its name."""
    blocks: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
    for mark in marks:
        keys = _row_keys(data, mark.numbers)
        blocks.setdefault(keys, set()).update(_levels(mark.numbers.rows, keys))
    heights: dict[Row, float] = {}
    names = []
    for block, (keys, found) in enumerate(blocks.items()):
        ranks = data.ranks(list(keys))
        for levels in sorted(
            data.in_order(list(keys), found), key=lambda row: ranks.get(row, np.inf)
        ):
            heights[keys, levels] = -len(heights) - 0.6 * block
            words = [
                data.level_name(
                    key, level, alone=len(blocks) > 1 or len(keys) > 1 or len(found) < 9
                )
                for key, level in zip(keys, levels, strict=True)
            ]
            names.append(", ".join(filter(None, words)) or "Everybody")
    return heights, names


def _write_counts(axes: Axes, rows: pd.DataFrame, heights: np.ndarray) -> None:
    at_edge = axes.get_yaxis_transform()
    x = 1 + 0.78 / axes.get_position().width
    for count, height in zip(rows[N], heights, strict=True):
        look: Look = {"size": SMALL, "color": MUTED, "ha": "right", "va": "center_baseline"}
        axes.text(x, height, f"n = {count:,.0f}", transform=at_edge, **look)
