"""The part of a study that names its polls, censuses and area-level predictors."""

import re
from pathlib import PurePath
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from mrpflow.study.base import Label, Slug, Spec
from mrpflow.study.recodes import (
    Amounts,
    Codes,
    Columns,
    Condition,
    Recode,
    Table,
    amount_columns,
)


class FileNote(Spec):
    """Where a file comes from."""

    url: str | None = None
    """Where to download it; needs `sha256`."""
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-f]{64}$")
    """The hash that its content must have."""
    credit: str | None = None
    """Who made it, for the report."""
    obtain: str | None = None
    """For a file that users must get themselves: where, and what to ask for."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.url and not self.url.startswith(("https://", "http://")):
            raise ValueError("`url` must start with https:// or http://.")
        if self.url and not self.sha256:
            raise ValueError("a `url` needs the file's `sha256`, so that it cannot change unseen.")
        return self


class Join(Table):
    """A second file with more columns for the same rows."""

    on: Columns = Field(min_length=1)
    """The columns that identify a row in both files."""


class Rows(Table):
    """A table, and which of its rows are used."""

    join: list[Join] = []
    """Files with more columns for the same rows, such as one with each respondent's area."""
    keep: Condition = {}
    """Keep only rows with these codes in all of these raw columns."""
    exclude: Condition = {}
    """Drop rows with these codes in any of these raw columns."""

    @property
    def raw_columns(self) -> list[str]:
        """Every raw column that is read, from the file or from those joined to it."""
        return [*(key for join in self.join for key in join.on), *self.keep, *self.exclude]


class Source(Rows):
    """A table whose rows are recoded into the study's variables."""

    name: Slug | None = None
    """Its name in sample.csv; by default, from the file's name."""
    todo: str | None = None
    """What is still to be filled in. The study loads, but the file is not read until this goes."""
    set: dict[Slug, Label] = {}
    """Variables with one level for the whole file, as in `{year: 2020}`."""
    columns: dict[Slug, Recode] = {}
    """A recode for each variable; in a poll, one for the outcome too, under its name."""

    @property
    def title(self) -> str:
        stem = PurePath(self.file.removesuffix(".gz")).stem
        return self.name or re.sub(r"[^A-Za-z0-9_]+", "-", stem).strip("-_") or "source"

    @property
    def raw_columns(self) -> list[str]:
        recoded = [name for recode in self.columns.values() for name in recode.raw_columns]
        return [*super().raw_columns, *recoded]


class Weight(Spec):
    """Survey weights. Short form: the column."""

    source: str | None = Field(default=None, alias="from")
    """The raw column, unless the outcome's recode names one for each wave."""
    within: Columns = []
    """Raw columns that tell the polls in one file apart; each poll's weights get mean 1."""
    rescale: bool = True
    """Give each poll's weights mean 1, over the rows that are kept."""
    blank: Literal["error", "drop"] | float = "error"
    """What to do with a row that has no weight, or the weight to give it."""
    zero: Literal["error", "drop"] = "error"
    """What to do with a row of weight zero."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        return {"from": given} if isinstance(given, str) else given


class Counts(Spec):
    """For a poll that arrives as cells."""

    successes: str
    """The column that counts outcomes of 1."""
    failures: str
    """The column that counts outcomes of 0."""


class Panel(Spec):
    """Links interviews of one person, so that they are held out together."""

    poll: Slug
    """The name of the earlier poll."""
    source: str = Field(alias="from")
    """The column with the person's ID in that poll."""
    missing: Codes = []
    """Codes of people who were not in it."""


class Poll(Source):
    """A file of respondents."""

    weight: Weight | None = None
    """The column of survey weights. Without it, every respondent weighs the same."""
    id: Columns = []
    """Raw columns that identify a respondent. An exact copy counts once."""
    repeats: Literal["error", "first", "last", "all"] = "error"
    """Which to keep of rows that share an ID and differ; `all` counts every copy."""
    earlier: list[Panel] = []
    """Links to earlier polls of the same people."""
    counts: Counts | None = None
    """The columns of a poll that arrives as cell counts."""

    @property
    def raw_columns(self) -> list[str]:
        weights = [self.weight.source, *self.weight.within] if self.weight else []
        counts = [self.counts.successes, self.counts.failures] if self.counts else []
        links = [panel.source for panel in self.earlier]
        return [*super().raw_columns, *filter(None, weights), *counts, *self.id, *links]


class Census(Source):
    """A file of population counts, or of people with weights."""

    count: Amounts = []
    """The column that says how many people a row stands for; in microdata, 1 by default."""
    microdata: bool = False
    """Rows are people or finer cells, so that many add up to one cell."""
    sparse: bool = False
    """A cell without a row has no people, as always in microdata."""
    shares: bool = False
    """The counts are shares of the whole population of their period."""
    drop_incomplete: bool = False
    """Drop, and count, rows with a missing key."""

    @property
    def raw_columns(self) -> list[str]:
        return [*super().raw_columns, *amount_columns(self.count)]


class PredictorTable(Rows):
    """A table with numbers, or spells of time, for areas."""

    area: Recode
    """The recode that gives each row's area."""
    value: Amounts = []
    """The number, or the numerator of a share."""
    over: Amounts = []
    """The denominator of a share."""
    period: str | None = None
    """For a trend: the column with each row's year, or other number for its time."""
    add_rows: bool = False
    """Add up the rows of one area and period, such as a nominee's under several parties."""
    replaces: bool = False
    """Its areas and periods replace those of the tables before it, as corrections do."""
    start: str | None = None
    """For spells: the column with the first period. Blank, with a blank end, is no spell."""
    end: str | None = None
    """For spells: the column with the last period. Blank is a spell that has not ended."""

    @property
    def raw_columns(self) -> list[str]:
        plain = filter(None, (self.period, self.start, self.end))
        amounts = amount_columns(self.value + self.over)
        return [*super().raw_columns, *self.area.raw_columns, *amounts, *plain]


class Predictor(Spec):
    """A number for each area. Short form: the keys of its one table, in place of `tables`."""

    tables: list[PredictorTable] = Field(min_length=1)
    """Its tables, whose rows are stacked."""
    take: Literal["value", "intercept", "slope", "share-of-periods"] = "value"
    """The value itself; the intercept or slope of each area's least-squares line over the
    periods; or the share of `periods` that an area's spells cover."""
    at: float | None = None
    """The period at which an intercept is taken; by default the mean of the periods."""
    periods: tuple[int, int] | None = None
    """The first and last period of a trend or a share of periods."""
    label: str | None = None
    """Its name in figures and the report."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "tables" in given:
            return given
        own = {key: value for key, value in given.items() if key in cls.model_fields}
        return {**own, "tables": [{key: given[key] for key in given if key not in own}]}

    @model_validator(mode="after")
    def _check(self) -> Self:
        needed, allowed = {
            "value": (["value"], ["over"]),
            "share-of-periods": (["start", "end"], []),
        }.get(self.take, (["value", "period"], ["over"]))
        for table in self.tables:
            for key in ("value", "over", "period", "start", "end"):
                if key in needed and not getattr(table, key):
                    raise ValueError(f"with `take: {self.take}`, {table.file} needs `{key}`.")
                if key not in needed + allowed and getattr(table, key):
                    raise ValueError(f"`{key}` has no use with `take: {self.take}`.")
        if self.take == "share-of-periods" and not self.periods:
            raise ValueError("a share of periods needs `periods: [first, last]`.")
        if self.periods and (self.take == "value" or self.periods[0] > self.periods[1]):
            raise ValueError("`periods` is [first, last] of a trend or a share of periods.")
        return self


def files_of(spec: object) -> list[str]:
    """Every raw file that a part of a study, or a list or mapping of parts, names."""
    if isinstance(spec, Spec):
        own = filter(None, (getattr(spec, key, None) for key in ("file", "codebook")))
        return list(dict.fromkeys([*own, *files_of(list(vars(spec).values()))]))
    if isinstance(spec, dict):
        return files_of([spec[key] for key in sorted(spec)])
    if isinstance(spec, list):
        return list(dict.fromkeys(name for part in spec for name in files_of(part)))
    return []
