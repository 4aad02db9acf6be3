"""The part of a study that names raw files and says how to read and recode them."""

from typing import Literal

from pydantic import Field

from mrpflow.study.base import Identifier, Label, Slug, Spec

# A code as the file has it, a range such as `1..9`, `..0` or `98..`, or `blank`.
Codes = list[Label]
Condition = dict[str, Codes]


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


class Position(Spec):
    """Where a column stands in fixed-width text."""

    card: int = 1
    """Which of a respondent's lines, from 1."""
    start: int
    """First character, from 1."""
    width: int = 1
    """Number of characters."""


class Table(Spec):
    """A file that holds a table. Its suffix gives the format."""

    file: str
    """Its path: absolute, under `data=`, or beside the study file."""
    sheet: str | None = None
    """The sheet of a workbook, or the object of an .rda file, where there are several."""
    encoding: str | None = None
    """The text encoding, where it is not UTF-8."""
    separator: str | None = None
    """The separator of delimited text, where the header does not show it."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of delimited text, where the numbers do not show it."""
    codebook: str | None = None
    """The DDI codebook of an IPUMS extract."""
    cards: int = 1
    """Lines for each respondent, in fixed-width text."""
    layout: dict[str, Position] = {}
    """The columns of fixed-width text."""


class CodeTable(Table):
    """The user's own table of codes."""

    code: str
    """The column with the codes."""
    level: str
    """The column with the levels that they stand for."""


class Case(Spec):
    """One line of a category that is built from several columns."""

    when: Condition
    """Columns, and the codes that each must have."""
    then: Label | None
    """The level; null for missing."""


class Recode(Spec):
    """How raw columns become a variable. Short form: a column whose values are the levels."""

    source: str | None = Field(default=None, alias="from")
    """The raw column."""
    map: dict[Label, Label] = {}
    """Codes or ranges, and their levels."""
    cut: list[float] = []
    """The lowest value of each level, in order."""
    codes: Literal["postal", "name", "fips", "icpsr"] | CodeTable | None = None
    """The kind of state code, or a table of codes."""
    missing: Codes = []
    """Codes that mean no answer."""
    drop: Codes = []
    """Codes of rows that lie outside the study, such as ages under 18."""
    first: list["Recode"] = []
    """Take the first of these that gives a usable answer."""
    last: list["Recode"] = []
    """Take the last of these that gives a usable answer, as over a panel's waves."""
    weight: str | None = None
    """Within `first` or `last`: the weight column that goes with this answer."""
    cases: list[Case] = []
    """Take the level of the first case that holds."""


class Join(Table):
    """A second file with more columns for the same rows."""

    on: list[str]
    """The columns that identify a row in both files."""


class Source(Table):
    """A table whose rows are recoded into the study's variables."""

    join: list[Join] = []
    """Files with more columns."""
    keep: Condition = {}
    """Keep only rows with these codes in these raw columns."""
    exclude: Condition = {}
    """Drop rows with any of these codes in these raw columns."""
    set: dict[Slug, Label] = {}
    """Variables with one level for the whole file."""
    columns: dict[Slug, Recode | str] = {}
    """A recode for each variable; in a poll, one for the outcome too, under its name."""


class Weight(Spec):
    """Survey weights. Short form: the column."""

    source: str | None = Field(default=None, alias="from")
    """The raw column, unless the outcome's recode names one for each wave."""
    within: list[str] = []
    """Raw columns that tell the polls in one file apart; each poll's weights get mean 1."""
    rescale: bool = True
    """Give each poll's weights mean 1."""
    blank: float | None = None
    """The weight of a row that has none."""
    zero: Literal["error", "drop"] = "error"
    """What to do with a row of weight zero."""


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

    name: Slug | None = None
    """Its name in sample.csv; by default, from the file's name."""
    weight: Weight | str | None = None
    """Survey weights."""
    id: list[str] = []
    """Raw columns that identify a respondent. An exact copy counts once."""
    repeats: Literal["error", "first", "last", "all"] = "error"
    """Which to keep of rows that share an ID and differ; `all` counts every copy."""
    earlier: list[Panel] = []
    """Links to earlier polls of the same people."""
    counts: Counts | None = None
    """The columns of a poll that arrives as cell counts."""


class Census(Source):
    """A file of population counts, or of people with weights."""

    count: Recode | str | None = None
    """The column that says how many people a row stands for."""
    microdata: bool = False
    """Rows are people or finer cells, so that many add up to one cell."""
    shares: bool = False
    """The counts are shares of the whole population of their period."""
    drop_incomplete: bool = False
    """Drop, and count, rows with a missing key."""


class Predictor(Spec):
    """A number for each area: a column, a trend over time, or a share of years."""

    tables: list[Source] = []
    """Its tables."""


def files_of(spec: Spec) -> list[str]:
    """Every raw file that a part of a study names, in order."""
    found: list[str] = []

    def visit(part: object) -> None:
        if isinstance(part, Spec):
            found.extend(filter(None, (getattr(part, key, None) for key in ("file", "codebook"))))
            part = vars(part)
        if isinstance(part, dict):
            part = list(part.values())
        if isinstance(part, list):
            for child in part:
                visit(child)

    visit(spec)
    return list(dict.fromkeys(found))


def check_sources(
    outcome: str,
    polls: list[Poll],
    population: list[Census],
    predictors: dict[Identifier, Predictor],
    variables: dict,
    modelled: list[str],
) -> None:
    """Raise ValueError, naming the key, where these do not fit the variables."""
