"""How a series looks: its colour, its points, its intervals and its entry in the legend."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike, NDArray

from mrpflow.figures.numbers import (
    HIGH,
    HIGH50,
    LOW,
    LOW50,
    SE,
    UNPOLLED,
    VALUE,
    N,
    Numbers,
    PlotData,
)
from mrpflow.figures.page import Page, line_height
from mrpflow.figures.style import COLOURS, DASHES, GROUND, HUES, INK, MARKERS, MUTED, TINY, Look

_LINES = ("line", "dashed", "dotted")
_INTERVALS = {
    "se": "Bars reach one standard error.",
    "95": "Intervals are 95%.",
    "50-95": "Intervals are 50% and 95%.",
}


@dataclass
class Mark:
    """A series, or the part of one that has a colour to itself."""

    numbers: Numbers
    levels: dict[str, str]
    label: str | None
    colour: str
    marker: str
    style: str
    interval: str

    @property
    def is_points(self) -> bool:
        return self.style in ("points", "rings")

    def spans(self, rows: pd.DataFrame) -> list[tuple[pd.Series, pd.Series]]:
        """The ends of its intervals, the widest first."""
        if self.interval == "se":
            return [(rows[VALUE] - rows[SE], rows[VALUE] + rows[SE])]
        wanted = {"none": 0, "95": 1, "50-95": 2}[self.interval]
        return [(rows[LOW], rows[HIGH]), (rows[LOW50], rows[HIGH50])][:wanted]

    def extent(self, rows: pd.DataFrame) -> list[ArrayLike]:
        return [rows[VALUE], *(end for span in self.spans(rows)[:1] for end in span)]

    def explain(self, page: Page) -> None:
        """Add its entry to the legend, and say what its intervals and sizes mean."""
        look: Look = {"color": self.colour, "ls": DASHES.get(self.style, "-"), "lw": 1.4}
        if self.is_points:
            face = "white" if self.style == "rings" else self.colour
            look |= {"ls": "none", "marker": self.marker, "ms": 4, "mfc": face, "mew": 0.8}
        if self.numbers.raw and self.numbers.rows[VALUE].isna().all():
            page.note(f"{self.label or 'Raw shares'}: too few respondents to draw.")
        elif self.label:
            page.legend.setdefault(self.label, look)
        if self.numbers.rows[UNPOLLED].any():
            page.legend.setdefault("No poll", {**look, "marker": "x", "color": HUES["grey"]})
        if self.interval != "none" and self.numbers.rows[SE].notna().any():
            page.note(_INTERVALS[self.interval])


def marks_of(data: PlotData, layers: list[Numbers], points: bool = False) -> list[Mark]:
    """`points`: estimates are points too, unless the study says otherwise."""
    key, marks = data.plot.colour, []
    for index, numbers in enumerate(layers):
        series = numbers.series
        lined = data.plot.lines in numbers.keys
        style = series.style or ("points" if (points or numbers.raw) and not lined else "line")
        plain = (
            lined
            or style == "dotted"
            or (numbers.raw and not points)
            or (points and style in _LINES)
        )
        interval = series.interval or ("none" if plain else "95")
        if key in numbers.keys:
            for at, level in enumerate(data.levels(key)):
                label = data.level_name(key, level, alone=True) if index == 0 else None
                look = COLOURS[at % len(COLOURS)], MARKERS[at % len(MARKERS)]
                marks.append(Mark(numbers, {key: level}, label, *look, style, interval))
            continue
        dark = key or (numbers.raw and index > 0)
        colour = HUES[series.hue] if series.hue else INK if dark else COLOURS[index % len(COLOURS)]
        label = series.label if len(layers) > 1 or series.polled else None
        marks.append(Mark(numbers, {}, label, colour, "o", style, interval))
    return marks


def draw_points(
    axes: Axes, mark: Mark, rows: pd.DataFrame, at: ArrayLike, size: float, upright: bool = True
) -> None:
    """Points with their bars, at positions along the other axis. `size` is a diameter."""
    along = np.asarray(at, float)

    def pairs(values: pd.Series) -> NDArray[np.float64]:
        return np.column_stack([along, values] if upright else [values, along])

    crossed, points = rows[UNPOLLED].to_numpy(), pairs(rows[VALUE])
    inks = np.where(crossed, HUES["grey"], mark.colour)
    for (low, high), weight in zip(mark.spans(rows), (0.2, 0.5), strict=False):
        known = low.notna().to_numpy()
        bars = list(np.stack([pairs(low), pairs(high)], axis=1)[known])
        lines = LineCollection(bars, colors=list(inks[known]), linewidths=weight * size, zorder=2.5)
        axes.add_collection(lines, False)
    area = np.full(len(rows), size**2)
    sized = mark.numbers.series.sized and upright and rows[N].notna().any()
    if sized:
        least = 0.3 if mark.interval == "none" else 0.6  # a smaller point is lost on its bar
        area *= np.maximum(3.5 * rows[N].to_numpy() / mark.numbers.rows[N].max(), least)
    axes.scatter(
        points[~crossed, 0],
        points[~crossed, 1],
        s=area[~crossed],
        marker=mark.marker,
        facecolors="white" if mark.style == "rings" else mark.colour,
        edgecolors=mark.colour,
        linewidths=0.2 * size if mark.style == "rings" else 0,
        alpha=0.75 if sized else None,
        zorder=3,
    )
    if crossed.any():
        x, y = points[crossed].T
        axes.scatter(x, y, s=1.2 * size**2, c=MUTED, marker="x", lw=0.7, zorder=3)


def spread(wanted: NDArray[np.float64], gap: float, low: float, high: float) -> NDArray[np.float64]:
    """Positions near the wanted ones, which ascend, at least `gap` apart and within the bounds."""
    steps = gap * np.arange(len(wanted))
    packed = wanted - steps
    middle = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2
    return np.clip(middle, low + gap / 2, high - gap / 2 - steps[-1]) + steps


def name_ends(axes: Axes, x: float, ends: dict[str, float], most: int = 17) -> None:
    """Name lines to the right of their ends: all if there is room, else the highest and lowest."""
    low, high = axes.get_ylim()
    box = axes.get_position()
    gap = line_height(TINY) * 0.85 * (high - low) / box.height
    names = sorted((name for name in ends if np.isfinite(ends[name])), key=ends.__getitem__)
    if len(names) > min(most, (high - low) / gap):
        names = names[:3] + names[-3:]
    if not names:
        return
    inch = float(np.diff(axes.get_xlim())[0]) / box.width
    heights = spread(np.array([ends[name] for name in names]), gap, low, high)
    leaders = []
    for name, height in zip(names, heights, strict=True):
        axes.text(x + 0.11 * inch, height, name, size=TINY, va="center_baseline", bbox=GROUND)
        leaders.append([(x + 0.015 * inch, ends[name]), (x + 0.095 * inch, height)])
    axes.add_collection(LineCollection(leaders, colors=HUES["grey"], linewidths=0.35), False)
