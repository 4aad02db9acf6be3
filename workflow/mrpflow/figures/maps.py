"""Areas coloured by their values, on one scale for all panels."""

from functools import cache

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import Colormap, ListedColormap, Normalize

from mrpflow.areas.outlines import read_outlines
from mrpflow.figures.intervals import note_extrapolated
from mrpflow.figures.numbers import EXTRAPOLATED, SHARE, VALUE, PlotData
from mrpflow.figures.page import Box
from mrpflow.figures.panels import Grid
from mrpflow.figures.projection import Atlas, any_atlas, us_atlas
from mrpflow.figures.scales import Scale, value_scale
from mrpflow.figures.style import DIVERGING, MUTED, SEQUENTIAL, Look
from mrpflow.figures.words import write_number
from mrpflow.study.variables import Variable, with_role

_TALLEST = 4.6


def draw_map(box: Box, data: PlotData) -> None:
    plot, numbers = data.plot, data.all[0]
    area = str(with_role(data.variables, "area"))
    variable = data.variables[area]
    if variable.outlines == "us-states":
        atlas = _us_atlas(variable.model_dump_json())
    else:
        atlas = any_atlas(read_outlines(variable, data.tables.paths))
    if plot.hide_under:
        numbers.rows.loc[numbers.rows[SHARE] < plot.hide_under, VALUE] = np.nan
    scale, colours = _colour_scale(data)
    grid = Grid(data, plot.panels, most_across=6)
    starred = data.time in plot.panels and not grid.crossed
    for panel in grid.panels if starred else []:
        panel.title += "*" * bool(data.select(numbers, panel.levels)[EXTRAPOLATED].any())
    width = min(grid.panel_width(box.width, 0.06), _TALLEST / atlas.height, 5.6)
    left = box.left + (box.width - grid.right_margin - grid.across * (width + 0.06) + 0.06) / 2
    placed = grid.place(box, left, (width, width * atlas.height), (0.06, 0.1))
    blank = False
    for panel, axes in zip(grid.panels, placed, strict=True):
        rows = data.select(numbers, panel.levels)
        data.refuse_repeats(rows, [area], numbers)
        values = rows.set_index(area)[VALUE].reindex(list(atlas.shapes)).to_numpy()
        blank |= bool(np.isnan(values).any())
        fills = colours(Normalize(scale.low, scale.high)(values))
        # A diverging scale is white at its centre, so only a sequential one can have white borders.
        _draw_areas(axes, atlas, fills, np.isnan(values), data.reference is None)
    _draw_colour_bar(box, scale, colours, data.axis_name)
    if blank and plot.hide_under:
        least = write_number(plot.hide_under, "share", int(plot.hide_under * 100 % 1 > 1e-6))
        box.page.note(f"Hatched: the group is under {least} of the area's total.")
    elif blank:
        box.page.note("Hatched: no estimate.")
    if variable.outlines == "us-states":
        box.page.note("The square is DC; Alaska and Hawaii are not to scale.")
    note_extrapolated(box, data, starred)


@cache
def _us_atlas(variable: str) -> Atlas:
    return us_atlas(read_outlines(Variable.model_validate_json(variable), {}))


def _colour_scale(data: PlotData) -> tuple[Scale, Colormap]:
    values = np.r_[data.all[0].rows[VALUE].dropna(), data.plot.limits or []]
    if (centre := data.reference) is None:
        darkening = ListedColormap(colormaps[SEQUENTIAL](np.linspace(0.14, 0.96, 256)))
        return value_scale([values], data.unit, 2.4, pad=0), darkening
    reach = np.abs(values - centre).max(initial=0)
    scale = value_scale([[centre - reach, centre + reach]], data.unit, 2.4, pad=0, bounded=False)
    return scale, colormaps[DIVERGING[data.plot.palette]]


def _draw_areas(
    axes: Axes, atlas: Atlas, colours: np.ndarray, blank: np.ndarray, white_borders: bool
) -> None:
    axes.set_axis_off()
    axes.set(xlim=(0, 1), ylim=(0, atlas.height))
    shapes = list(atlas.shapes.values())
    weight = min(0.35, 0.12 + 0.08 * axes.get_position().width) * min(1, (60 / len(shapes)) ** 0.3)
    look: Look = {"edgecolors": MUTED, "linewidths": weight, "clip_on": False, "joinstyle": "round"}
    borders: Look = {"edgecolors": "white"} if white_borders else {}
    axes.add_collection(PathCollection(shapes, facecolors=colours, **look | borders), False)
    if blank.any():
        hidden = [shape for shape, is_blank in zip(shapes, blank, strict=True) if is_blank]
        hatch: Look = {"hatch": "//////", "hatchcolor": "#9aa0a6", "hatch_linewidth": 0.3}
        axes.add_collection(PathCollection(hidden, facecolors="white", **hatch, **look), False)
    axes.add_collection(LineCollection(atlas.leaders, colors=MUTED, linewidths=weight), False)


def _draw_colour_bar(box: Box, scale: Scale, colours: Colormap, name: str) -> None:
    width = min(2.8, 0.8 * box.width)
    axes = box.page.axes(box.left + (box.width - width) / 2, box.y + 0.14, width, 0.09)
    edges = np.linspace(scale.low, scale.high, 129)
    axes.pcolormesh(edges, [0, 1], [edges[:-1]], cmap=colours, edgecolors="face", linewidth=0.2)
    axes.set_xticks(scale.ticks, scale.labels)
    axes.set(xlim=(scale.low, scale.high), ylim=(0, 1), yticks=[])
    box.y += 0.23 + scale.depth
    box.centred(name, box.left, box.width)
