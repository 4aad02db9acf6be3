"""A model as a directed graph, from its formula: priors, scales, effects, and the answer."""

from dataclasses import dataclass
from math import prod
from typing import Any

from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from mrpflow.figures.numbers import PlotData
from mrpflow.figures.page import Box, Page, line_height, shorten, wrap
from mrpflow.figures.style import HUES, MUTED, SHADE, SMALL, TINY, Look
from mrpflow.study.formula import parse_formula
from mrpflow.study.terms import Column, expand_columns
from mrpflow.study.variables import Variables

_SIGMA = "\N{GREEK SMALL LETTER SIGMA}"


@dataclass
class Plate:
    """The effects that vary by one grouping."""

    title: str
    terms: list[str]
    scales: str  # what governs their spread; empty for fixed effects


def plates_of(formula: str, variables: Variables) -> list[Plate]:
    grouped: dict[tuple[Any, ...], list[Column]] = {}
    for column in expand_columns(parse_formula(formula), variables):
        grouped.setdefault((column.kind, column.group, column.by), []).append(column)
    plates = []
    for (kind, group, by), columns in grouped.items():
        terms = [":".join(column.factors) or "intercept" for column in columns]
        if kind == "fixed":
            plates.append(Plate("Fixed effects", terms, ""))
            continue
        count = len(columns) * prod(len(variables[name].levels) for name in by)
        scales = _SIGMA if count == 1 else f"{count} {_SIGMA}"
        scales += f", by {' and '.join(by)}" * bool(by)
        scales += ", and a correlation" * any(column.correlated for column in columns)
        title = " \N{MULTIPLICATION SIGN} ".join(group) + f" ({columns[0].size(variables):,})"
        if kind == "ar1":
            terms, scales = ["autoregressive, of order 1"], f"{scales} and φ"
        plates.append(Plate(title, terms, scales))
    return plates


def draw_graph(box: Box, data: PlotData) -> None:
    page, priors = box.page, data.drawing.priors
    assert priors is not None
    prior_x, scale_x, plate_x, sum_x, answer_x = (
        (box.left + start * box.width, width * box.width)
        for start, width in ((0, 0.14), (0.2, 0.16), (0.395, 0.345), (0.81, 0.08), (0.92, 0.08))
    )
    for (x, width), heading in (
        (prior_x, "Priors"),
        (scale_x, "Scales"),
        (plate_x, "Effects (levels)"),
    ):
        page.text(x + width / 2, box.y + 0.06, heading, SMALL, ha="center", color=MUTED)
    box.y += 0.2
    middles, scaled = [], []
    for plate in plates_of(data.drawing.formulas[data.plot.model], data.variables):
        lines = wrap(", ".join(plate.terms), plate_x[1] - 0.12, TINY)
        height = line_height(SMALL) + len(lines) * line_height(TINY) + 0.1
        middle = box.y + height / 2
        _outline(page, plate_x, middle, height, 0.03, "#e3f0f8", HUES["blue"])
        title = shorten(plate.title, plate_x[1] - 0.12, SMALL, bold=True)
        page.text(plate_x[0] + 0.06, box.y + 0.11, title, SMALL, weight="bold")
        for at, line in enumerate(lines):
            page.text(plate_x[0] + 0.06, box.y + 0.23 + at * line_height(TINY), line, TINY)
        source = scale_x if plate.scales else prior_x
        _node(
            page,
            source,
            middle,
            plate.scales or priors.fixed,
            "#fdf1dc" if plate.scales else "white",
        )
        _arrow(page, (sum(source), middle), (plate_x[0], middle))
        middles.append(middle)
        scaled += [middle] * bool(plate.scales)
        box.y += height + 0.07
    if scaled:
        middle = (scaled[0] + scaled[-1]) / 2
        _node(
            page,
            prior_x,
            middle,
            f"half {priors.scale.replace(' ', '')}",
            "white",
        )
        for end in scaled:
            _arrow(page, (sum(prior_x), middle), (scale_x[0], end))
    middle = (middles[0] + middles[-1]) / 2
    for start in middles:
        _arrow(
            page,
            (sum(plate_x), start),
            (sum_x[0], middle + 0.09 * (start - middle) / (middle - middles[0] or 1)),
        )
    _node(page, sum_x, middle, "logit p", "white")
    _arrow(page, (sum(sum_x), middle), (answer_x[0], middle))
    _node(page, answer_x, middle, data.drawing.outcome.replace("-", " "), SHADE)
    page.note(
        f"Effects are normal around zero, with standard deviation {_SIGMA}, and add up to logit p. "
        "The answer is 1 with probability p. z(x) is x, centred and scaled."
    )


def _node(page: Page, span: tuple[float, float], middle: float, text: str, face: str) -> None:
    lines = wrap(text, span[1] - 0.06, TINY + 0.5)
    _outline(page, span, middle, len(lines) * line_height(TINY) + 0.12, 0.1, face, MUTED)
    page.text(span[0] + span[1] / 2, middle, "\n".join(lines), TINY + 0.5, ha="center", va="center")


def _outline(
    page: Page, span: tuple[float, float], middle: float, height: float, corner: float, *inks: str
) -> None:
    shape = f"round,pad=0,rounding_size={corner}"
    look: Look = {"facecolor": inks[0], "edgecolor": inks[1], "linewidth": 0.6}
    page.figure.add_artist(
        FancyBboxPatch((span[0], -middle - height / 2), span[1], height, shape, **look)
    )


def _arrow(page: Page, start: tuple[float, float], end: tuple[float, float]) -> None:
    look: Look = {"arrowstyle": "-|>", "mutation_scale": 5, "shrinkA": 0, "shrinkB": 1}
    page.figure.add_artist(
        FancyArrowPatch((start[0], -start[1]), (end[0], -end[1]), color=MUTED, lw=0.5, **look)
    )
