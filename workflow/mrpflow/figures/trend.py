"""Values along time, or along the levels of any key. Residuals and traces are special cases."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from mrpflow.figures.marks import Mark, draw_points, marks_of, name_ends
from mrpflow.figures.numbers import EXTRAPOLATED, HIGH, LOW, POSITION, VALUE, N, PlotData
from mrpflow.figures.page import Box, shorten, text_width
from mrpflow.figures.panels import Grid, Panel, draw_axes, mark_reference
from mrpflow.figures.scales import Scale, level_scale, time_scale, value_scale
from mrpflow.figures.style import COLOURS, DASHES, HUES, SHADE, TEXT, TINY, Look

_NAME_WIDTH = 0.9
_MOST_TRACES = 36


def draw_trend(box: Box, data: PlotData) -> None:
    _Trend(data, marks_of(data, data.all)).draw(box, data.plot.panels)


def draw_residuals(box: Box, data: PlotData) -> None:
    numbers = data.all[0]
    rows = numbers.rows[numbers.rows["raw"].notna()]
    raw = rows["raw"]
    rows = rows.assign(**{VALUE: raw - rows[VALUE], LOW: raw - rows[HIGH], HIGH: raw - rows[LOW]})
    sized = numbers.series.model_copy(update={"sized": True})
    data.all = [replace(numbers, rows=rows, unit="points", series=sized)]
    data.plot = data.plot.model_copy(
        update={"axis": data.plot.axis or "Raw minus fitted, in points"}
    )
    mark = Mark(data.all[0], {}, None, HUES["blue"], "o", "points", "95")
    _Trend(data, [mark]).draw(box, data.plot.panels)


def draw_trace(box: Box, data: PlotData) -> None:
    numbers = data.all[0]
    if numbers.rows.empty:
        box.paragraph("No answer was missing, so nothing was imputed.", TEXT)
        return
    names = numbers.rows["variable"].map(data.key_name) + ": " + numbers.rows["level"]
    if names.nunique() > _MOST_TRACES:
        box.page.note(f"The first {_MOST_TRACES} of {names.nunique()} levels are shown.")
    numbers.rows = numbers.rows.assign(_imputed=names)[names.isin(names.unique()[:_MOST_TRACES])]
    numbers.keys = [*numbers.keys, "_imputed"]
    changes = {"x": "iteration", "free": True, "axis": data.plot.axis or "Share of imputed answers"}
    data.plot = data.plot.model_copy(update=changes)
    marks = [
        Mark(numbers, {"chain": chain}, None, COLOURS[at % len(COLOURS)], "o", "thin", "none")
        for at, chain in enumerate(data.levels("chain"))
    ]
    _Trend(data, marks).draw(box, ["_imputed"])


class _Trend:
    def __init__(self, data: PlotData, marks: list[Mark]) -> None:
        self.data, self.plot, self.marks = data, data.plot, marks
        self.x = str(data.plot.x or data.time)
        self.levels = data.levels(self.x)
        # One state's missing census makes the nation extrapolated, but not the other states.
        self.shaded = next((each for each in data.all if each.rows[EXTRAPOLATED].any()), None)
        ordinal = self.x in data.variables and self.x != data.time
        self.counted = not ordinal and all(level.isdecimal() for level in self.levels)
        if self.x in data.variables and not ordinal:
            variable = data.variables[self.x]
            self.positions = dict(zip(variable.levels, variable.numbers, strict=True))
        else:
            self.positions = {
                level: float(level if self.counted else at) for at, level in enumerate(self.levels)
            }
        used = [self.positions[level] for level in self.levels] or [0.0]
        self.first, self.last = min(used), max(used)
        for numbers in data.all:
            if "intercept" in numbers.rows and self.x not in numbers.keys:
                numbers.rows = _line_ends(numbers.rows, [self.first, self.last])
            if self.x in numbers.keys:
                placed = numbers.rows[self.x].map(self.positions).astype(float)
                numbers.rows = numbers.rows.assign(**{POSITION: placed})
            if POSITION in numbers.rows:
                near = numbers.rows[POSITION].between(self.first - 0.5, self.last + 0.5)
                numbers.rows = numbers.rows[near].sort_values(POSITION, kind="stable")

    def draw(self, box: Box, panel_keys: list[str]) -> None:
        grid = Grid(self.data, panel_keys)
        self.rows = {
            id(panel): [
                self.data.select(mark.numbers, panel.levels | mark.levels) for mark in self.marks
            ]
            for panel in grid.panels
        }
        x_name = "" if self.x == self.data.time and self.counted else self.data.key_name(self.x)
        placed = draw_axes(
            box,
            grid,
            self._x_scale,
            self._y_scale,
            (x_name, self.data.axis_name),
            lambda width: (
                min(3.1, 0.3 + 0.55 * width) if grid.down > 1 else min(3.1, 1.6 + 0.27 * width)
            ),
            free=(False, self.plot.free),
        )
        for panel, axes in zip(grid.panels, placed, strict=True):
            mark_reference(axes, self.data.reference, until=self.last if self.plot.lines else None)
            self._shade(axes, self.rows[id(panel)])
            for mark, rows in zip(self.marks, self.rows[id(panel)], strict=True):
                self._draw_mark(axes, mark, rows)
        for mark in self.marks:
            mark.explain(box.page)
            if mark.numbers.series.sized and mark.numbers.rows[VALUE].notna().any():
                most = mark.numbers.rows[N].max()
                box.page.note(f"A point's area shows its respondents, up to {most:,.0f}.")
        if self.shaded:
            box.page.note("Shaded: the population is extrapolated from the nearest census.")

    def _x_scale(self, panels: list[Panel], length: float) -> Scale:
        names = self.data.levels(self.plot.lines) if self.plot.lines else []
        room = min(_NAME_WIDTH, max((text_width(name, TINY) for name in names), default=0))
        room = min(room + 0.1, 0.4 * length) if names else 0
        if self.counted:
            scale = time_scale(self.first, self.last, length - room)
        else:
            labels = [self.data.level_name(self.x, level) for level in self.levels]
            scale = level_scale(
                [self.positions[each] for each in self.levels], labels, length - room
            )
        return replace(scale, high=scale.high + (scale.high - scale.low) * room / (length - room))

    def _y_scale(self, panels: list[Panel], length: float) -> Scale:
        values = [
            each
            for panel in panels
            for mark, rows in zip(self.marks, self.rows[id(panel)], strict=True)
            for each in mark.extent(rows)
        ]
        return value_scale([*values, *self.data.always_shown], self.data.unit, length)

    def _shade(self, axes: Axes, selected: list[pd.DataFrame]) -> None:
        held = {
            at
            for mark, rows in zip(self.marks, selected, strict=True)
            if mark.numbers is self.shaded and POSITION in rows
            for at in rows[POSITION][rows[EXTRAPOLATED]]
        }
        if not held:
            return
        positions = np.sort([self.positions[level] for level in self.levels])
        ends = positions[0] - 0.5, positions[-1] + 0.5
        edges = np.r_[ends[0], (positions[1:] + positions[:-1]) / 2, ends[1]]
        changes = np.flatnonzero(np.diff(np.r_[0, np.isin(positions, list(held)), 0]))
        low, high = axes.get_ylim()
        spans = [
            [(start, low), (stop, low), (stop, high), (start, high)]
            for start, stop in edges[changes].reshape(-1, 2)
        ]
        axes.add_collection(PolyCollection(spans, facecolors=SHADE, linewidths=0, zorder=0), False)

    def _draw_mark(self, axes: Axes, mark: Mark, rows: pd.DataFrame) -> None:
        if not rows[VALUE].notna().any():
            return
        small = axes.get_position().width < 1.3
        if POSITION not in rows:
            self.data.refuse_repeats(rows, [], mark.numbers)
            rows = rows.iloc[[0, 0]].assign(**{POSITION: axes.get_xlim()})
        lined = self.plot.lines in mark.numbers.keys
        if self.x in mark.numbers.keys:
            self.data.refuse_repeats(
                rows, [self.x, str(self.plot.lines)][: 1 + lined], mark.numbers
            )
        if mark.is_points or len(rows) == 1:
            rows = rows[rows[VALUE].notna()]
            draw_points(axes, mark, rows, rows[POSITION] + self._dodge(mark), 2.4 if small else 3.8)
        elif lined:
            self._draw_lines(axes, mark, rows)
        else:
            for low, high in mark.spans(rows):
                band = np.column_stack(
                    [np.r_[rows[POSITION], rows[POSITION][::-1]], np.r_[low, high[::-1]]]
                )
                look: Look = {
                    "facecolors": mark.colour,
                    "alpha": 0.18,
                    "linewidths": 0,
                    "zorder": 1.5,
                }
                axes.add_collection(PolyCollection([band[np.isfinite(band[:, 1])]], **look), False)
            weight = 0.7 if mark.style == "thin" else 1.0 if small else 1.4
            dashes = DASHES.get(mark.style, "-")
            axes.plot(rows[POSITION], rows[VALUE], color=mark.colour, lw=weight, ls=dashes)

    def _dodge(self, mark: Mark) -> float:
        """Points with bars stand a little apart, so that no bar hides another."""
        barred = [id(each) for each in self.marks if each.is_points and each.interval != "none"]
        if id(mark) not in barred:
            return 0.0
        return 0.45 * (barred.index(id(mark)) - (len(barred) - 1) / 2) / len(barred)

    def _draw_lines(self, axes: Axes, mark: Mark, rows: pd.DataFrame) -> None:
        wide = rows.pivot(index=POSITION, columns=str(self.plot.lines), values=VALUE)
        lines = [np.column_stack([wide.index, values]) for values in wide.to_numpy().T]
        alpha = float(np.clip(3.2 / len(lines) ** 0.5, 0.05, 0.8))
        look: Look = {"colors": mark.colour, "linewidths": 0.7, "alpha": alpha, "zorder": 1.8}
        axes.add_collection(LineCollection(lines, **look), False)
        if mark is self.marks[0] and not mark.levels:
            ends = {
                shorten(str(name), _NAME_WIDTH, TINY): end for name, end in wide.iloc[-1].items()
            }
            name_ends(axes, wide.index[-1], ends)


def _line_ends(slopes: pd.DataFrame, ends: list[float]) -> pd.DataFrame:
    """A table of least-squares slopes is drawn as its lines."""
    rows = slopes.merge(pd.DataFrame({POSITION: ends}), "cross")
    return rows.assign(**{VALUE: rows["intercept"] + rows[VALUE] * rows[POSITION]})
