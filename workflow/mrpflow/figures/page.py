"""A page that is filled from the top down, in inches.

The layout is worked out from the sizes of the texts, since matplotlib's layout engines take seconds
on a figure with fifty panels.
"""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from mrpflow.atomic import atomic_path
from mrpflow.figures.style import DPI, SMALL, TEXT, WIDTH, Look

MARGIN = 0.12


@cache
def _unit_width(text: str, bold: bool) -> float:
    font = FontProperties(size=1, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * max(_unit_width(line, bold) for line in text.split("\n"))


def line_height(size: float) -> float:
    return size * 1.3 / 72


def shorten(text: str, width: float, size: float, bold: bool = False) -> str:
    text = " ".join(text.split())
    while len(text) > 2 and (needed := text_width(text, size, bold)) > width + 1e-6:
        text = text[: max(1, min(len(text) - 2, int(len(text) * width / needed)))] + "…"
    return text


def wrap(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(shorten(word, width, size, bold))
    return lines


class Page:
    def __init__(self) -> None:
        # On a figure one inch square, its own coordinates are inches. Saving crops to the content.
        self.figure = Figure(figsize=(1, 1), dpi=DPI)
        self.legend: dict[str, Look] = {}  # labels, and the properties of their lines
        self.notes: list[str] = []

    def text(self, x: float, y: float, text: str, size: float = TEXT, **look: Any) -> None:
        self.figure.text(x, -y, text, size=size, **{"va": "center_baseline", **look})

    def line(self, xs: list[float], ys: list[float], **look: Any) -> None:
        self.figure.add_artist(
            Line2D(xs, [-y for y in ys], transform=self.figure.transFigure, **look)
        )

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        return self.figure.add_axes((x, -y - height, width, height), autoscale_on=False)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def save(self, height: float, target: Path, title: str, subject: str) -> None:
        if target.suffix == ".pdf":
            stamp = {"Subject": subject, "Creator": "mrpflow", "CreationDate": None}
        else:
            stamp = {"Description": subject, "Software": "mrpflow"}
        with atomic_path(target) as partial:
            self.figure.savefig(
                partial,
                dpi=DPI,
                bbox_inches=Bbox([[0, -round(height, 2)], [WIDTH, 0]]),
                metadata={"Title": title, **stamp},
            )


@dataclass
class Box:
    """A column of the page. `y` is how far down it is filled."""

    page: Page = field(repr=False)
    left: float
    width: float
    y: float

    def paragraph(self, text: str, size: float, bold: bool = False, **look: Any) -> None:
        for line in wrap(text, self.width, size, bold):
            middle = self.y + line_height(size) / 2
            self.page.text(self.left, middle, line, size, weight="bold" if bold else None, **look)
            self.y += line_height(size)

    def centred(self, text: str, left: float, width: float) -> None:
        """The name of a horizontal axis."""
        for line in wrap(text, width, TEXT):
            self.page.text(left + width / 2, self.y + line_height(TEXT) / 2, line, ha="center")
            self.y += line_height(TEXT)

    def flush_legend(self) -> None:
        """Draw the entries gathered so far, in centred rows."""
        sample, gap = 0.34, 0.2
        rows: list[dict[str, float]] = []
        for label in self.page.legend:
            needed = sample + min(text_width(label, SMALL), self.width - sample) + gap
            if not rows or sum(rows[-1].values()) + needed - gap > self.width:
                rows.append({})
            rows[-1][label] = needed
        for row in rows:
            x, self.y = self.left + (self.width - sum(row.values()) + gap) / 2, self.y + 0.17
            for label, needed in row.items():
                middle, look = self.y - 0.05, self.page.legend[label]
                self.page.line([x, x + 0.14, x + 0.28], [middle] * 3, markevery=[1], **look)
                self.page.text(
                    x + sample, middle, shorten(label, self.width - sample, SMALL), SMALL
                )
                x += needed
        self.page.legend.clear()
