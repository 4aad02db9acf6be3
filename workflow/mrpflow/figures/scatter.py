"""One series against another: points, bubbles or names; and shrinkage from one to the other."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array

from mrpflow.figures.intervals import note_extrapolated
from mrpflow.figures.marks import marks_of, spread
from mrpflow.figures.numbers import PEOPLE, VALUE, PlotData
from mrpflow.figures.page import Box, line_height, shorten, text_width
from mrpflow.figures.panels import Grid, Panel, draw_axes, mark_reference
from mrpflow.figures.scales import Scale, value_scale
from mrpflow.figures.style import GROUND, HUES, MUTED, TINY
from mrpflow.figures.words import write_number

AGAINST = "_against"
_MOST_NAMES = 200
_SIDES = np.array(
    [(1, 0), (-1, 0), (0, 1), (0, -1), (0.8, 0.9), (-0.8, 0.9), (0.8, -0.9), (-0.8, -0.9)]
)


def _paired(data: PlotData) -> None:
    """Give the first series a column with the other's value in the matching row."""
    own, other = data.all
    filters = [data.plot.filters(each.series) for each in data.all]
    apart = {key for key in filters[1] if filters[0].get(key) != filters[1][key]}
    apart |= {"term"} if "batch" in apart else set()
    keys = [key for key in own.keys if key in other.keys and key not in apart]
    data.refuse_repeats(other.rows, keys, other)
    values = other.rows[[*keys, VALUE]].rename(columns={VALUE: AGAINST})
    own.rows = own.rows.merge(values, "inner", keys) if keys else own.rows.merge(values, "cross")
    own.rows = own.rows.dropna(subset=[VALUE, AGAINST])


def draw_scatter(box: Box, data: PlotData) -> None:
    _paired(data)
    plot, (own, other) = data.plot, data.all
    grid = Grid(data, plot.panels)
    selected = {id(panel): data.select(own, panel.levels) for panel in grid.panels}

    def scale(column: str, panels: list[Panel], length: float) -> Scale:
        columns = [VALUE, AGAINST] if plot.diagonal else [column]
        values = [selected[id(panel)][columns] for panel in panels]
        unit = data.unit if column == VALUE else plot.unit or other.unit
        return value_scale([*values, *data.always_shown], unit, length, spacing=0.5, pad=0.07)

    if len(grid.panels) == 1 and box.width > 5:
        whole, box = box, Box(box.page, box.left + (box.width - 4.6) / 2, 4.6, box.y)
    else:
        whole = box
    placed = draw_axes(
        box,
        grid,
        lambda panels, length: scale(AGAINST, panels, length),
        lambda panels, length: scale(VALUE, panels, length),
        (other.series.label or str(other.series.table), data.axis_name),
        lambda width: width * (0.75 if plot.free or plot.names else 1),
        free=(plot.free, plot.free),
        rules="xy",
    )
    whole.y = box.y
    marks = marks_of(data, [own], points=True)
    colours = {mark.levels.get(str(plot.colour)): mark.colour for mark in marks}
    for panel, axes in zip(grid.panels, placed, strict=True):
        mark_reference(axes, data.reference)
        mark_reference(axes, data.reference, across=False)
        if plot.diagonal:
            axes.plot(axes.get_xlim(), axes.get_xlim(), color=MUTED, lw=0.6, zorder=1)
        rows = selected[id(panel)].sort_values(PEOPLE, ascending=False, kind="stable")
        inks = rows[plot.colour].map(colours) if plot.colour else [colours[None]] * len(rows)
        _draw_points(axes, data, rows, list(inks))
    for mark in marks:
        mark.interval, mark.marker = "none", "o"
        mark.explain(box.page)
    note_extrapolated(box, data)


def _draw_points(axes: Axes, data: PlotData, rows: pd.DataFrame, inks: list[str]) -> None:
    if data.plot.names:
        _write_names(axes, rows[[AGAINST, VALUE]].to_numpy(), list(rows[data.plot.names]))
    side = axes.get_position().width * 72
    area = np.full(len(rows), np.clip(side / len(rows) ** 0.4 if len(rows) else 1, 3, 20))
    if data.plot.sized and rows[PEOPLE].notna().all():
        # In all, the bubbles have a fixed share of the panel, so that finer groups look smaller.
        area = np.maximum(0.2 * side**2 * rows[PEOPLE] / data.all[0].rows[PEOPLE].sum(), 0.4)
    axes.scatter(
        rows[AGAINST],
        rows[VALUE],
        s=area,
        facecolors=to_rgba_array(inks, 0.5),
        edgecolors=inks,
        linewidths=np.minimum(0.4, area / 10),
        zorder=2,
    )


def _write_names(axes: Axes, points: np.ndarray, names: list[str]) -> None:
    """Each name on the side of its point where it covers the least of the others."""
    box, view = axes.get_position(), axes.viewLim
    inch = np.divide(view.size, box.size)
    taken = np.hstack([points / inch, np.full((len(points), 2), 0.03)])  # centres and half sizes
    for point, name in zip(points / inch, names[:_MOST_NAMES], strict=False):
        name = shorten(name, 0.9, TINY)
        half = np.array([text_width(name, TINY) / 2, 0.04])
        places = point + (half + 0.04) * _SIDES
        shared = half + taken[:, 2:] + 0.005 - np.abs(places[:, None] - taken[:, :2])
        overlaps = shared.clip(0).prod(2).sum(1)
        outside = ((places - half < view.min / inch) | (places + half > view.max / inch)).any(1)
        place = places[np.argmin(overlaps + outside)]
        taken = np.vstack([taken, np.r_[place, half]])
        x, y = place * inch
        axes.text(x, y, name, size=TINY, ha="center", va="center_baseline")


def draw_shrinkage(box: Box, data: PlotData) -> None:
    """A line for each group: from its value in `against`, down to its own, and to their mean."""
    own, other = data.all
    groups = len(own.rows)
    _paired(data)
    rows = own.rows
    if len(rows) < groups:
        box.page.note(
            f"Lines with no starting value are left out: {groups - len(rows)} of {groups}."
        )
    # A few wild starting values would flatten the rest, so their lines run off the side.
    lower, upper = rows[AGAINST].quantile([0.25, 0.75])
    tame = rows[AGAINST].between(lower - 3 * (upper - lower), upper + 3 * (upper - lower))
    values = [rows[VALUE], rows[AGAINST][tame], *data.always_shown]
    names = ["Mean", own.series.label or "Estimate", other.series.label or "Raw"]
    (axes,) = draw_axes(
        box,
        Grid(data, []),
        lambda _, length: value_scale(values, data.unit, length, spacing=0.6),
        lambda *_: Scale(-0.7, 1.08, [-0.6, 0, 1], [shorten(name, 1, TINY) for name in names]),
        (data.axis_name, ""),
        lambda width: min(3.1, 1.6 + 0.27 * width),
        rules="xy",
    )
    mark_reference(axes, data.reference, across=False)
    mean = rows[VALUE].mean()
    lines = [
        [(start, 1), (end, 0), (mean, -0.6)] for start, end in rows[[AGAINST, VALUE]].to_numpy()
    ]
    axes.add_collection(LineCollection(lines, colors=HUES["blue"], linewidths=0.6, alpha=0.55))
    low, high = axes.get_xlim()
    wild = rows[~rows[AGAINST].between(low, high)]
    for edge, side in ((low, "left"), (high, "right")):
        off = wild[(wild[AGAINST] < low) == (side == "left")]
        exits = ((edge - off[VALUE]) / (off[AGAINST] - off[VALUE])).sort_values().head(8)
        if len(exits):
            heights = spread(exits.to_numpy(), line_height(TINY), 0, 1)
            for index, height in zip(exits.index, heights, strict=True):
                name = shorten(off.loc[index, own.keys[0]], 0.8, TINY)
                start = write_number(off.loc[index, AGAINST], data.unit, 1)
                axes.text(
                    edge, height, f"{name} {start}", size=TINY, ha=side, va="center", bbox=GROUND
                )
