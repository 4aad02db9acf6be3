"""The part of a study that asks for figures.

A figure is a plot, or several. A plot draws a series, and maybe further series over it.
"""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from mrpflow.study.base import Identifier, Label, Slug, Spec
from mrpflow.study.recodes import Table

Kind = Literal[
    "trend", "map", "intervals", "residuals", "scatter", "shrinkage", "table", "trace", "graph"
]
Hue = Literal["blue", "orange", "green", "pink", "sky", "red", "black", "grey"]
Unit = Literal["share", "points", "number"]

_TEXT = {"type": ["string", "number", "boolean"]}
_ONE_OR_MORE = (
    BeforeValidator(lambda given: given if isinstance(given, list) else [given]),
    WithJsonSchema({"anyOf": [_TEXT, {"type": "array", "items": _TEXT}]}),
)
Levels = Annotated[list[Label], Field(min_length=1), *_ONE_OR_MORE]
Keys = Annotated[list[Identifier], *_ONE_OR_MORE]


class Source(Spec):
    """A column of a published table."""

    table: str | None = None
    """Its path in the outcome's folder, without `.csv`, such as `estimates/state-year`."""
    outcome: Slug | None = None
    """The outcome whose table it is, if not the figure's own."""
    value: str | None = None
    """By default the estimate. Else a column, such as `raw`, or one side of a comparison, such as
    `original`."""
    where: dict[Identifier, Levels] = {}
    """Keep these levels of these keys. A plot's own `where` also holds for its other series."""

    def path(self, own_outcome: str) -> str:
        return f"{self.outcome or own_outcome}/{self.table}"


class Toplines(Table):
    """Published results, a row for each poll. A poll's share is yes / (yes + no)."""

    fields: list[str] = []
    """For a file of bare numbers: the names of a poll's numbers, however they fall on lines."""
    period: str
    """The column of the period, such as the year."""
    month: str | None = None
    """The column of the month, 1 to 12, which places a poll within its year."""
    yes: str
    """The column of the percentage that said yes."""
    no: str
    """The column of the percentage that said no."""


class Series(Source):
    """Numbers to draw."""

    toplines: Toplines | None = None
    """In a trend, draw outside results in place of a table."""
    label: str | None = None
    """Its name in the legend."""
    style: Literal["line", "dashed", "dotted", "points", "rings"] | None = None
    """By default estimates are lines and raw shares are points."""
    hue: Hue | None = None
    """Its colour, where no key sets one. By default each series has the next."""
    interval: Literal["none", "se", "95", "50-95"] | None = None
    """One standard error, the 95% interval, or the 50% too. By default 95, where there is room."""
    sized: bool = False
    """Size points by their respondents; in a scatter, by their population."""
    polled: str | None = None
    """A table of raw shares. Points that it lacks, as nobody was asked, become crosses."""


class Plot(Series):
    """One kind of picture, in one panel or many."""

    kind: Kind | None = None
    """What is drawn."""
    title: str | None = None
    """Its heading."""
    layers: list[Series] = []
    """Further series, drawn over the first."""
    against: Series | None = None
    """The horizontal axis of a scatter, or the starting values of a shrinkage plot."""
    x: Identifier | None = None
    """The key on the horizontal axis; by default time. In a table, the key of the columns."""
    rows: Keys = []
    """In intervals and tables, the keys that name a row; by default all that are left."""
    columns: list[str] = []
    """In a table without `x`, the columns to show."""
    lines: Identifier | None = None
    """Draw a thin line for each level of this key, and name those that stand out."""
    names: Identifier | None = None
    """In a scatter, write this key's level beside each point."""
    colour: Identifier | None = None
    """The key that sets the colour."""
    panels: Annotated[Keys, Field(max_length=3)] = []
    """A panel for each level. With several keys, the last sets the column."""
    across: int | None = Field(default=None, ge=1, le=20)
    """Panels in a row."""
    order: Source | None = None
    """Sort panels, or the rows of intervals, by these numbers, highest first."""
    at_most: dict[Identifier, Annotated[int, Field(ge=1)]] = {}
    """Keep this many evenly spaced levels of a key, or fewer. 1 keeps the last."""
    hide_under: float | None = Field(default=None, gt=0, lt=1)
    """In a map, leave blank the groups under this share of their area's population."""
    palette: Literal["brown-teal", "blue-red", "orange-purple"] = "brown-teal"
    """In a map with a `reference` or of differences, the colours below and above the centre."""
    reference: float | None = None
    """Mark this value with a line, or centre a map's colours on it. Differences mark 0."""
    diagonal: bool = False
    """In a scatter, draw the line of equality."""
    limits: tuple[float, float] | None = None
    """Make the axes of values, or a map's colours, reach at least from one value to the other."""
    free: bool = False
    """Give each panel a scale of its own."""
    unit: Unit | None = None
    """How values are written: 0.05 as 5%, +5 or 0.05. By default as suits the table."""
    axis: str | None = None
    """The name of the values, beside their axis or colour bar. Empty for none."""
    rename: dict[Label, str] = {}
    """Other words for levels and columns."""
    model: Slug = "main"
    """The model of a graph."""
    beside: bool = False
    """Put this part to the right of the one before it."""

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.kind is None:
            return self
        fields = type(self).model_fields
        for key, kinds in _ONLY_IN.items():
            if self.kind not in kinds and getattr(self, key) != fields[key].default:
                raise ValueError(
                    f"`{key}` has no use in a {self.kind}, only in {', '.join(kinds)}."
                )
        if self.kind in _ONLY_IN["against"] and self.against is None:
            raise ValueError(f"a {self.kind} needs `against`, the series to set this one against.")
        if self.toplines or (self.kind != "trend" and any(each.toplines for each in self.layers)):
            raise ValueError("`toplines` belong in the `layers` of a trend.")
        return self

    @property
    def series(self) -> list[Series]:
        """Every series that is drawn."""
        if self.kind == "graph":
            return []
        return [self, *self.layers, *([self.against] if self.against else [])]

    @property
    def sources(self) -> list[Source]:
        """Every table that is read."""
        drawn = [each for each in self.series if not each.toplines]
        polled = [Source(table=each.polled, outcome=each.outcome) for each in drawn if each.polled]
        return [*drawn, *polled, *([self.order] if self.order else [])]

    def filters(self, source: Source) -> dict[str, list[str]]:
        return {**self.where, **source.where}


_ONLY_IN = {
    "layers": ("trend", "intervals"),
    "against": ("scatter", "shrinkage"),
    "x": ("trend", "residuals", "table"),
    "rows": ("intervals", "table"),
    "lines": ("trend",),
    "names": ("scatter",),
    "colour": ("trend", "intervals", "scatter"),
    "panels": ("trend", "map", "intervals", "residuals", "scatter"),
    "order": ("trend", "map", "intervals", "residuals", "scatter"),
    "hide_under": ("map",),
    "palette": ("map",),
    "columns": ("table",),
    "diagonal": ("scatter",),
}


class Figure(Plot):
    """A figure: one plot, or several under `parts`."""

    caption: str | None = None
    """A few sentences under it."""
    parts: list[Plot] = Field(default=[], max_length=26)
    """Plots that are lettered (a), (b), ... and stacked."""

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if self.parts and self.table:
            raise ValueError("give `table` in each of the `parts`, not beside them.")
        if any(plot.kind is None for plot in self.plots):
            raise ValueError("`kind` is required, such as trend, map or intervals.")
        return self

    @property
    def plots(self) -> list[Plot]:
        return self.parts or [self]
