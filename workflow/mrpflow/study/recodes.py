"""The part of a study that says how one raw file is read, and how its columns are recoded."""

import re
from itertools import combinations, pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from mrpflow.study.base import Label, Spec
from mrpflow.study.codes import code_key, code_range

_STATA_MISSING = re.compile(r"\.[a-z]")


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _ascending(code: str) -> str:
    if (ends := code_range(code)) and ends[0] > ends[1]:
        raise ValueError(f"the range '{code}' is empty. Put its lower end first.")
    return code


# A code or its value label, a range such as `1..9`, `..0` or `98..`, or `blank`.
Code = Annotated[Label, AfterValidator(_ascending)]
Codes = Annotated[list[Code], BeforeValidator(_listed, json_schema_input_type=list[Code] | Code)]
Columns = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=list[str] | str)]
Condition = dict[str, Codes]


class Position(Spec):
    """Where a column stands in fixed-width text."""

    card: int = Field(default=1, ge=1)
    """Which of a respondent's lines, from 1."""
    start: int = Field(ge=1)
    """First character, from 1."""
    width: int = Field(default=1, ge=1)
    """Number of characters."""
    decimals: int = Field(default=0, ge=0, le=15)
    """Implied decimal places: with 2, `125` is 1.25."""


class Table(Spec):
    """A file that holds a table. Its suffix gives the format."""

    file: str
    """Its path: absolute, under `data=`, or beside the study file."""
    sheet: str | None = None
    """The sheet of a workbook, or the object of an .rda file, where there are several."""
    encoding: str | None = None
    """The text encoding, where it is not UTF-8."""
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    """The separator of delimited text, where the header does not show it."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of numbers that are stored as text, where they do not show it."""
    leading_codes: bool = False
    """Text such as `1. Favor` or `1952 - Eisenhower` stands for the number that starts it."""
    codebook: str | None = None
    """The DDI codebook of an IPUMS extract."""
    cards: int = Field(default=1, ge=1, le=1000)
    """Lines for each respondent, in fixed-width text."""
    card_id: Position | None = None
    """Where every card repeats the respondent's number, so that a lost card is noticed."""
    layout: dict[str, Position] = {}
    """The columns of fixed-width text."""

    @model_validator(mode="after")
    def _check_layout(self) -> Self:
        if self.cards > 1 and not self.layout:
            raise ValueError("`cards` needs a `layout` that gives each column's position.")
        for name, position in self.layout.items():
            if position.card > self.cards:
                raise ValueError(
                    f"the layout puts '{name}' on card {position.card}, but `cards` is "
                    f"{self.cards}. Give the number of lines that each respondent has."
                )
        return self


class CodeTable(Table):
    """The user's own table of codes."""

    code: str | None = None
    """The column with the codes; without it, a row's code is its number, from 1."""
    level: str
    """The column with the levels that they stand for."""


class Case(Spec):
    """One line of a category that is built from several columns."""

    when: Condition = {}
    """Columns, and the codes that each must have; none for all remaining rows."""
    then: Label | None
    """The level; null for missing."""


class Recode(Spec):
    """How raw columns become a variable. Short form: a column whose values are the levels."""

    source: str | None = Field(default=None, alias="from")
    """The raw column's name, in any case."""
    map: dict[Code, Label] = {}
    """Codes, value labels or ranges such as `3..7`, and their levels; for the outcome, 1 or 0.
    Beside `cut` or `codes`, the exceptions."""
    cut: list[float] = []
    """The lowest value of each level, in order; then, if wanted, the highest valid value."""
    codes: Literal["postal", "name", "fips", "icpsr"] | CodeTable | None = None
    """The kind of state code, or a table of codes."""
    missing: Codes = []
    """Codes that mean no answer, beside blanks and those that the file marks as missing."""
    drop: Codes = []
    """Codes of rows that lie outside the study, such as ages under 18."""
    first: list["Recode"] = []
    """Take the first of these that gives a usable answer."""
    last: list["Recode"] = []
    """Take the last of these that gives a usable answer, as over a panel's waves."""
    weight: str | None = None
    """Within the outcome's `first` or `last`: the weight column that goes with this answer."""
    cases: list[Case] = []
    """Take the level of the first case that holds."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        return {"from": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.source, self.first, self.last, self.cases))) != 1:
            raise ValueError("give exactly one of `from`, `first`, `last` and `cases`.")
        if not self.source and (self.map or self.cut or self.codes or self.missing or self.drop):
            raise ValueError("`map`, `cut`, `codes`, `missing` and `drop` belong beside a `from`.")
        if self.cut and self.codes:
            raise ValueError("give `cut` or `codes`, not both.")
        if any(low >= high for low, high in pairwise(self.cut)):
            raise ValueError("the numbers of `cut` must rise.")
        for code in filter(_STATA_MISSING.fullmatch, sorted(self.map)):
            raise ValueError(f"Stata's '{code}' is read as `blank`, as all its missing values are.")
        meanings: dict[str, str] = {}
        for code, meaning in [
            *((code, f"'{level}'") for code, level in sorted(self.map.items())),
            *((code, "missing") for code in self.missing),
            *((code, "dropped") for code in self.drop),
        ]:
            if (other := meanings.setdefault(code_key(code), meaning)) != meaning:
                raise ValueError(f"the code '{code}' is both {other} and {meaning}. Keep one.")
        ranges = sorted((ends, code) for code in self.map if (ends := code_range(code)))
        for (lower, one), (upper, another) in combinations(ranges, 2):
            if upper[0] <= lower[1] and self.map[one] != self.map[another]:
                raise ValueError(f"the ranges '{one}' and '{another}' overlap. Narrow one.")
        return self

    @property
    def choices(self) -> list["Recode"]:
        """The recodes of `first` or `last`, the most preferred first."""
        return self.first or self.last[::-1]

    @property
    def parts(self) -> list["Recode"]:
        """This recode and all within it."""
        return [self, *(part for choice in self.choices for part in choice.parts)]

    @property
    def named_levels(self) -> list[str]:
        mapped = [level for part in self.parts for level in sorted(part.map.values())]
        return mapped + [case.then for part in self.parts for case in part.cases if case.then]

    @property
    def raw_columns(self) -> list[str]:
        named = [name for part in self.parts for name in (part.source, part.weight) if name]
        return named + [name for part in self.parts for case in part.cases for name in case.when]


class Amount(Spec):
    """A number for each row. Short form: its column."""

    source: Columns = Field(alias="from", min_length=1)
    """The raw column, or several that are added."""
    when: Condition = {}
    """In a list of amounts, a row takes the first whose columns have these codes."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        return {"from": given} if isinstance(given, str) else given


def _all_reachable(amounts: list[Amount]) -> list[Amount]:
    if any(not amount.when for amount in amounts[:-1]):
        raise ValueError("all but the last need a `when`. To add columns, write {from: [a, b]}.")
    return amounts


Amounts = Annotated[
    list[Amount],
    BeforeValidator(_listed, json_schema_input_type=list[Amount] | Amount),
    AfterValidator(_all_reachable),
]


def amount_columns(amounts: list[Amount]) -> list[str]:
    return [name for amount in amounts for name in (*amount.source, *amount.when)]
