"""A whole figure: its mark, title, parts, legend and notes."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from string import ascii_lowercase

import matplotlib.style

from mrpflow.figures.drawing import MARKS, Drawing
from mrpflow.figures.graph import draw_graph
from mrpflow.figures.intervals import draw_intervals
from mrpflow.figures.maps import draw_map
from mrpflow.figures.numbers import PlotData, Tables
from mrpflow.figures.page import MARGIN, Box, Page
from mrpflow.figures.scatter import draw_scatter, draw_shrinkage
from mrpflow.figures.style import HEADING, MUTED, SETTINGS, SMALL, TEXT, TITLE, WARNING, WIDTH
from mrpflow.figures.table import draw_table
from mrpflow.figures.trend import draw_residuals, draw_trace, draw_trend
from mrpflow.study.figures import Plot

_KINDS: dict[str | None, Callable[[Box, PlotData], None]] = {
    "trend": draw_trend,
    "map": draw_map,
    "intervals": draw_intervals,
    "residuals": draw_residuals,
    "scatter": draw_scatter,
    "shrinkage": draw_shrinkage,
    "table": draw_table,
    "trace": draw_trace,
    "graph": draw_graph,
}
_BETWEEN = 0.16


def draw_figure(
    drawing: Drawing, results: Path, paths: Mapping[str, Path], targets: Iterable[Path]
) -> Page:
    """Draw from the tables under `results`, and save as each target: a .png or a .pdf."""
    figure = drawing.figure
    warning = MARKS[drawing.mark] if drawing.mark else ""
    # A user's own matplotlib settings must not change the result.
    with matplotlib.style.context(["default", SETTINGS]):
        box = Box(Page(), MARGIN, WIDTH - 2 * MARGIN, MARGIN)
        box.paragraph(figure.title or "", TITLE, bold=True)
        box.paragraph(warning, TEXT, bold=True, color=WARNING)
        tables = Tables(drawing, results, paths)
        for row in _rows(figure.plots):
            _draw_row(box, row, tables, lettered=bool(figure.parts))
        box.y += 0.08
        box.paragraph(" ".join([*box.page.notes, *drawing.notes]), SMALL, color=MUTED)
        subject = " ".join(filter(None, [warning, figure.caption]))
        for target in targets:
            box.page.save(box.y + MARGIN, target, figure.title or drawing.label, subject)
    return box.page


def _rows(plots: list[Plot]) -> list[dict[str, Plot]]:
    rows: list[dict[str, Plot]] = []
    for letter, plot in zip(ascii_lowercase, plots, strict=False):
        if not rows or not plot.beside or len(rows[-1]) == 3:
            rows.append({})
        rows[-1][letter] = plot
    return rows


def _draw_row(box: Box, row: dict[str, Plot], tables: Tables, lettered: bool) -> None:
    width = (box.width - _BETWEEN * (len(row) - 1)) / len(row)
    parts = [
        Box(box.page, box.left + at * (width + _BETWEEN), width, box.y + 0.12)
        for at in range(len(row))
    ]
    for part, (letter, plot) in zip(parts, row.items(), strict=True):
        if lettered:
            part.paragraph(f"({letter}) {plot.title or ''}", HEADING)
            part.y += 0.06
    top = max(part.y for part in parts)
    for part, plot in zip(parts, row.values(), strict=True):
        part.y = top
        data = PlotData(plot, tables)
        _KINDS[plot.kind](part, data)
        if data.shows_uncalibrated_totals:
            box.page.note("Totals that calibration makes equal are shown as they were before it.")
    box.y = max(part.y for part in parts)
    box.flush_legend()
