"""The text of a first study. What the files do not settle is marked, and stops a run."""

from dataclasses import dataclass, field
from pathlib import Path

from mrpflow.areas.outlines import feature_names
from mrpflow.draft import hints
from mrpflow.draft.answers import id_entry, outcome_recode, weight_entry
from mrpflow.draft.pairing import (
    Pair,
    choose_count,
    count_combinations,
    find_column,
    level_names,
    pair_columns,
    split_census,
)
from mrpflow.draft.text import (
    Lines,
    about_column,
    block,
    comment,
    entry,
    identifier,
    item,
    listed,
    quote,
    some,
    undecided,
)
from mrpflow.draft.variable import Drafted, draft_variable, open_recode, recode
from mrpflow.errors import InputError
from mrpflow.layout import WORK
from mrpflow.sources.describe import ROWS_DESCRIBED, Column, describe_file
from mrpflow.sources.targets import Target
from mrpflow.study.load import UNDECIDED
from mrpflow.study.recodes import Table
from mrpflow.study.schema import RESERVED_COLUMNS


@dataclass(frozen=True)
class Request:
    poll: Path
    population: Path
    folder: Path  # of the study file
    outcome: str | None = None
    pairs: dict[str, str] = field(default_factory=dict)  # to the poll's column; "" for none
    outlines: Path | None = None

    def name_of(self, path: Path) -> str:
        path, folder = path.absolute(), self.folder.absolute()
        inside = path.is_relative_to(folder) and ".." not in path.parts
        return str(path.relative_to(folder) if inside else path.parent.resolve() / path.name)


class Draft:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._poll_file, poll = _describe(request.poll, request)
        self._census_file, census = _describe(request.population, request)
        self._answer = find_column(poll, request.outcome) if request.outcome else None
        poll = [column for column in poll if column is not self._answer]
        chosen = {
            find_column(census, key): find_column(poll, name) if name else None
            for key, name in request.pairs.items()
        }
        keys, self._amounts = split_census(census, poll, list(chosen))
        self._keys = keys
        self._one_row_a_cell = count_combinations(keys) == census[0].rows
        self._count = choose_count(self._amounts, self._one_row_a_cell)
        self._census_years = next(filter(hints.holds_years, keys), None)
        self._poll_years = next((c for c in poll if hints.holds_years(c) and c.distinct > 1), None)
        pairs, self._implied = pair_columns(
            [key for key in keys if key is not self._census_years], poll, chosen
        )
        if not pairs:
            raise InputError(
                f"{request.population.name}: no column describes people. A population table has a "
                "column for each of area, age and so on, a row for each combination, and one "
                "column of counts. The poll comes first on the command line."
            )
        taken = {*RESERVED_COLUMNS, WORK}
        self._time = identifier("year", taken) if self._poll_years else None
        names = [identifier(pair.census.name, taken) for pair in pairs]
        self._outcome = identifier(self._answer.name if self._answer else "outcome", taken)
        self._area, self._outline_key = _choose_area(
            dict(zip(names, pairs, strict=True)), request.outlines
        )
        self._variables = {
            name: draft_variable(pair, self._count, name == self._area)
            for name, pair in zip(names, pairs, strict=True)
        }
        used = [self._poll_years, *(pair.poll for pair in pairs)]
        self._unused = [column for column in poll if column not in used]

    @property
    def pairs(self) -> list[Pair]:
        return [drafted.pair for drafted in self._variables.values()]

    def text(self, schema: str) -> str:
        lines = [
            f"# yaml-language-server: $schema={schema}",
            *comment(
                f"Replace each {UNDECIDED} and read the rest. Then `mrpflow check` shows what "
                "becomes of every code, and `mrpflow run` fits the model."
            ),
            "format: 1",
            *entry("title", quote(self._label or self._request.poll.stem)),
            "",
            *block("variables", self._declarations()),
            "",
            *comment("The people whom the estimates are about."),
            *block("population", item(self._population())),
            "",
            *self._predictor_advice(),
            *comment("On the log odds, groups seldom differ with an sd above 2."),
            'priors: {scale: "normal(0, 1)"}',
            "",
            *block("outcomes", block(self._outcome, self._analysis())),
        ]
        return "\n".join(lines) + "\n"

    @property
    def _label(self) -> str:
        return self._answer.label if self._answer else ""

    def _declarations(self) -> Lines:
        lines = []
        for name, drafted in self._variables.items():
            if name == self._area and drafted.is_every_state and not self._request.outlines:
                lines += entry(name, "us-states")
                continue
            title = drafted.pair.census.name
            own = entry("label", quote(title)) if title != name else []
            if name == self._area:
                own += entry("role", "area") + self._outlines(drafted)
            own += entry("ordered", "true") if drafted.ordered else []
            lines += block(name, own + listed("levels", drafted.levels))
        if self._time and self._poll_years:
            years = self._poll_years.numbers
            span = f"{{role: time, range: [{years.min():.0f}, {years.max():.0f}]}}"
            lines += entry(self._time, span)
        for column in self._unused:
            if hints.hinted(column.name, hints.OF_THE_POLL) and 2 <= column.distinct <= 50:
                lines += comment(
                    f"All of {about_column(column)} is pooled. To adjust for it, declare it here "
                    "with `role: poll`, recode it, and add it to the model."
                )
        return lines

    def _outlines(self, drafted: Drafted) -> Lines:
        if not (path := self._request.outlines):
            if drafted.states == len(drafted.levels):
                return entry("outlines", "us-states")
            return comment("For maps: outlines: {file: AREAS.geojson, key: PROPERTY}")
        key = (
            entry("key", quote(self._outline_key))
            if self._outline_key
            else undecided("key", f"the property with the levels: {some(feature_names(path))}")
        )
        return block("outlines", entry("file", quote(self._request.name_of(path))) + key)

    def _predictor_advice(self) -> Lines:
        if not self._area:
            return []
        return [
            *comment("A number for each area, such as its last election result, helps small areas"),
            *comment("most. Add its table like this, and `z(result)` to the model."),
            "# predictors:",
            "#   result: {file: AREAS.csv, area: COLUMN, value: COLUMN}",
            "",
        ]

    def _population(self) -> Lines:
        lines = [*self._census_file, *self._counting()]
        recodes = [
            line
            for name, drafted in self._variables.items()
            for line in recode(name, drafted.pair.census, drafted.census)
        ]
        if (years := self._census_years) and self._time:
            recodes += recode(self._time, years, [])
        elif years and years.distinct > 1:
            question = (
                f"the year of the population: {some(code.text for code in years.codes[::-1])}"
            )
            lines += block("keep", undecided(quote(years.name), question))
        gaps = [
            f"{column.name} is {column.raw.show(blank)}"
            for column in (pair.census for pair in self.pairs)
            if (blank := column.raw.values.blank[column.raw.positions]).any()
        ]
        if gaps:
            lines += undecided(
                "drop_incomplete",
                f"true leaves out, and counts, the rows where {some(gaps, 3)}. If that is a level, "
                "add it to the `levels` and write false",
            )
        if self._implied:
            lines += comment(
                f"Left out, as they add nothing: {some(c.name for c in self._implied)}."
            )
        if self._keys[0].rows >= ROWS_DESCRIBED:
            lines += comment(
                f"Levels come from {self._keys[0].rows:,} rows; a longer file may have more."
            )
        return lines + block("columns", recodes)

    def _counting(self) -> Lines:
        if self._count:
            lines = entry("count", quote(self._count.name))
        else:
            guesses = f". Perhaps {some(c.name for c in self._amounts)}" * bool(self._amounts)
            lines = undecided(
                "count", f"the column that says how many people a row is, or [] for one{guesses}"
            )
        if self._count and (doubt := (values := self._count.raw.values).in_doubt).any():
            lines += undecided(
                "decimal", f'the decimal mark in {values.texts[doubt].iloc[0]}: "." or ","'
            )
        if not self._one_row_a_cell:
            lines += undecided(
                "microdata",
                "cells come in several rows. true adds them up, as for single people; false "
                "treats a repeat as a mistake",
            )
        return lines

    def _analysis(self) -> Lines:
        recodes = outcome_recode(self._outcome, self._answer, self._unused)
        terms, keys = [], []
        for name, drafted in self._variables.items():
            if drafted.pair.summed:
                continue
            poll = drafted.pair.poll
            recodes += recode(name, poll, drafted.poll) if poll else open_recode(name, drafted.pair)
            terms.append(name if len(drafted.levels) <= 2 else f"(1 | {name})")
            keys.append(name)
        time = [self._time] if self._time else []
        if self._time and self._poll_years:
            recodes += recode(self._time, self._poll_years, [])
            few = self._poll_years.distinct < 4
            terms += [f"(1 | {self._time})"] if few else [f"z({self._time})", f"ar1({self._time})"]
        terms.sort(key=lambda term: term.startswith("("))
        keys.sort(key=lambda name: name != self._area)
        poll_entry = [
            *self._poll_file,
            *weight_entry(self._unused),
            *id_entry(self._unused),
            *block("columns", recodes),
        ]
        return [
            *entry("label", quote(self._label or self._outcome), "say what a 1 means"),
            *block("polls", item(poll_entry)),
            *block("models", entry("main", " + ".join(terms) or '"1"', "as in lme4")),
            *block(
                "estimates",
                [f"- [{', '.join(by + time)}]" for by in [[], *([key] for key in keys)]],
                "a table for each list of keys",
            ),
        ]


def _describe(path: Path, request: Request) -> tuple[Lines, list[Column]]:
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    paths = {request.name_of(path): path}
    plain = path.with_name(path.name.removesuffix(".gz"))
    if plain.suffix == ".dat" and (codebook := plain.with_suffix(".xml")).is_file():
        paths[request.name_of(codebook)] = codebook
    named = dict(zip(("file", "codebook"), paths, strict=False))
    columns = describe_file(Table.model_validate(named), paths)
    if len(columns) < 2:
        raise InputError(f"{path} has fewer than two columns. It needs a header that names each.")
    return [line for key, name in named.items() for line in entry(key, quote(name))], columns


def _choose_area(pairs: dict[str, Pair], outlines: Path | None) -> tuple[str | None, str | None]:
    """The area variable, and the property of the outlines that holds its levels."""
    pairs = {name: pair for name, pair in pairs.items() if not pair.summed}
    levels = {name: list(level_names(pair.census)) for name, pair in pairs.items()}
    matches = []
    for key, names in (feature_names(outlines) if outlines else {}).items():
        for name in pairs:
            found = {*map(Target.of(name, levels[name]).position, names)}
            # Features are often numbered, and so may be areas, in another order.
            if (count := sum(at >= 0 for at in found)) > len(levels[name]) / 2:
                matches.append((not pairs[name].census.numeric, count, name, key))
    if matches:
        by_name, _, name, key = max(matches)
        return name, key if by_name else None
    likely = [
        name
        for name, pair in pairs.items()
        if hints.hinted(pair.census.name, hints.AREA)
        or (len(levels[name]) > (2 if outlines else 12) and not _has_numbers(levels[name]))
    ]
    if outlines and not likely:
        likely = list(pairs)
    return max(likely, key=lambda name: len(levels[name]), default=None), None


def _has_numbers(levels: list[str]) -> bool:
    return sum(any(map(str.isdigit, level)) for level in levels) > len(levels) / 2
