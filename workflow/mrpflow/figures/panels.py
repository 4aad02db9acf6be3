"""Small multiples: which panels a plot has, and where they go."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import ceil

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mrpflow.figures.numbers import PlotData
from mrpflow.figures.page import Box, line_height, shorten, text_width, wrap
from mrpflow.figures.scales import Scale
from mrpflow.figures.style import MUTED, RULE, SMALL, TEXT, Look

Levels = dict[str, str]
_GAP = 0.1


@dataclass
class Panel:
    levels: Levels
    row: int
    column: int
    title: str


class Grid:
    """With one key, panels wrap into rows. With more, the last key sets the column."""

    def __init__(self, data: PlotData, keys: list[str], most_across: int = 8) -> None:
        self.data = data
        shown = _combinations(data, keys)
        if len(keys) == 1:
            ranks = data.ranks(keys)
            shown.sort(key=lambda levels: ranks.get(tuple(levels.values()), float("inf")))
        columns = data.levels(keys[-1]) if len(keys) > 1 else []
        self.crossed = 0 < len(columns) <= most_across and data.plot.across is None
        self.row_names: list[str] = []
        if self.crossed:
            rows = _combinations(data, keys[:-1])
            self.across, self.row_names = len(columns), [self._name(row) for row in rows]
            self.panels = [
                Panel(
                    {**row, keys[-1]: level},
                    down,
                    over,
                    "" if down else self._name({keys[-1]: level}),
                )
                for (down, row), (over, level) in product(enumerate(rows), enumerate(columns))
            ]
        else:
            self.panels = [Panel(levels, 0, 0, self._name(levels)) for levels in shown or [{}]]
            self.fill_rows(data.plot.across or min(most_across, _balanced(len(self.panels))))
        self.right_margin = 0.34 if self.crossed else 0.06

    @property
    def down(self) -> int:
        return self.panels[-1].row + 1

    def fill_rows(self, across: int) -> None:
        self.across = across
        for index, panel in enumerate(self.panels):
            panel.row, panel.column = divmod(index, across)

    def _name(self, levels: Levels) -> str:
        names = (self.data.level_name(key, level, alone=True) for key, level in levels.items())
        return ", ".join(names)

    def panel_width(self, room: float, gap: float = _GAP) -> float:
        return (room - self.right_margin - gap * (self.across - 1)) / self.across

    def is_lowest(self, panel: Panel, margin: int) -> bool:
        below = (panel.row + 1) * self.across + panel.column
        return panel.row == self.down - 1 or below >= len(self.panels) + margin

    def place(
        self, box: Box, left: float, size: tuple[float, float], gaps: tuple[float, float]
    ) -> list[Axes]:
        """Add the axes and their titles, and move the box's `y` to the foot of the last row."""
        width, height = size
        type_size = TEXT if width > 1.2 else SMALL
        titles = [_title_lines(panel, width + gaps[0] - 0.04, type_size) for panel in self.panels]
        placed = []
        for row in range(self.down):
            indices = range(row * self.across, min((row + 1) * self.across, len(self.panels)))
            lines = max(len(titles[index]) for index in indices)
            box.y += gaps[1] * (row > 0) + lines * line_height(type_size) + 0.03 * bool(lines)
            for column, index in enumerate(indices):
                x = left + column * (width + gaps[0])
                placed.append(box.page.axes(x, box.y, width, height))
                if titles[index]:
                    title = "\n".join(titles[index])
                    box.page.text(
                        x + width / 2, box.y - 0.03, title, type_size, ha="center", va="bottom"
                    )
            if self.crossed:
                name = "\n".join(wrap(self.row_names[row], height + gaps[1], type_size)[:2])
                look: Look = {"ha": "left", "va": "center", "ma": "center", "rotation": 270}
                box.page.text(x + width + 0.06, box.y + height / 2, name, type_size, **look)
            box.y += height
        return placed


def _title_lines(panel: Panel, width: float, size: float) -> list[str]:
    codes = ", ".join(panel.levels.values())
    if text_width(panel.title, size) > width and 0 < len(codes) <= 3:
        return [codes]
    lines = wrap(panel.title, width, size)
    return lines if len(lines) <= 2 else [lines[0], shorten(" ".join(lines[1:]), width, size)]


def _combinations(data: PlotData, keys: list[str]) -> list[Levels]:
    """Those that the tables hold."""
    having = [each.rows for each in data.all if set(keys) <= set(each.keys)]
    if not keys or not having:
        return [{}]
    found = {row for rows in having for row in rows[keys].itertuples(index=False, name=None)}
    return [dict(zip(keys, row, strict=True)) for row in data.in_order(keys, found)]


def _balanced(count: int) -> int:
    if count <= 3:
        return count
    return {4: 2, 5: 3, 6: 3, 9: 3}.get(count, max(4, ceil((count * 0.9) ** 0.5)))


ScaleOf = Callable[[list[Panel], float], Scale]  # from panels that share it, and its length


def draw_axes(
    box: Box,
    grid: Grid,
    x: ScaleOf,
    y: ScaleOf,
    names: tuple[str, str],
    height: Callable[[float], float],
    free: tuple[bool, bool] = (False, False),
    rules: str = "y",
) -> list[Axes]:
    """Lay out a grid of framed panels. `height` gives a panel's, from its width.

    A free `y` is shared along each row of a crossed grid.
    """

    def y_scales(length: float) -> list[Scale]:
        if not free[1]:
            return [y(grid.panels, length)] * len(grid.panels)
        if by_row:
            rows = [[each for each in grid.panels if each.row == row] for row in range(grid.down)]
            return [scale for row in rows for scale in [y(row, length)] * len(row)]
        return [y([panel], length) for panel in grid.panels]

    by_row = grid.crossed and not free[0]
    guess = height(grid.panel_width(box.width - 0.6))
    ys = y_scales(guess)
    name_lines = wrap(names[1], guess * grid.down + 0.2, TEXT)
    labels = max(scale.widest for scale in ys) + 0.07
    left = box.left + len(name_lines) * line_height(TEXT) + 0.04 * bool(name_lines) + labels
    gap = _GAP + labels * (free[1] and not by_row) + 0.06 * (grid.across <= 5)
    width = grid.panel_width(box.left + box.width - left, gap)
    xs = (
        [x([each], width) for each in grid.panels] if free[0] else [x(grid.panels, width)] * len(ys)
    )
    top = box.y
    placed = grid.place(box, left, (width, guess), (gap, _GAP + xs[0].depth * free[0]))
    for panel, axes, x_scale, y_scale in zip(grid.panels, placed, xs, ys, strict=True):
        # Slanted labels reach to the left, where they could meet a panel of the next row.
        x_shown = free[0] or grid.is_lowest(panel, margin=int(x_scale.slanted))
        y_shown = panel.column == 0 or (free[1] and not by_row)
        _frame(axes, x_scale.uncrowded(width), y_scale, (x_shown, y_shown), rules)
    look: Look = {"ha": "left", "va": "center", "ma": "center", "rotation": 90}
    box.page.text(box.left, (top + box.y) / 2, "\n".join(name_lines), **look)
    box.y += xs[-1].depth
    box.centred(names[0], left, box.left + box.width - grid.right_margin - left)
    return placed


def _frame(axes: Axes, x: Scale, y: Scale, shown: tuple[bool, bool], rules: str) -> None:
    axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
    if shown[0]:
        slant: Look = (
            {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if x.slanted else {}
        )
        axes.set_xticks(x.ticks, x.labels, **slant)
    if shown[1]:
        axes.set_yticks(y.ticks, y.labels)
    # Hidden axes cost nothing to draw, and one collection costs less than a line for each tick.
    axes.xaxis.set_visible(shown[0])
    axes.spines["bottom"].set_color(MUTED if shown[0] else RULE)
    axes.yaxis.set_visible(shown[1])
    lines = [[(x.low, tick), (x.high, tick)] for tick in y.ticks if "y" in rules]
    lines += [[(tick, y.low), (tick, y.high)] for tick in x.ticks if "x" in rules]
    axes.add_collection(LineCollection(lines, colors=RULE, linewidths=0.5, zorder=0.5), False)


def mark_reference(
    axes: Axes, value: float | None, across: bool = True, until: float | None = None
) -> None:
    if value is not None:
        left, right = axes.get_xlim()
        ends = [(left, value), (right if until is None else until, value)]
        line = ends if across else [(value, end) for end in axes.get_ylim()]
        axes.add_collection(LineCollection([line], colors=MUTED, linewidths=0.6, zorder=1), False)
