"""Read a study's files as a run would, and say what becomes of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pandas as pd

from mrpflow.areas.outlines import read_outlines
from mrpflow.areas.predictors import read_predictors
from mrpflow.columns import COUNT
from mrpflow.errors import InputError, printable
from mrpflow.polls.merge import merge_polls
from mrpflow.polls.read import read_poll
from mrpflow.population.build import combine_censuses
from mrpflow.population.census import read_census
from mrpflow.preview.cross_tables import NO_LEVEL, CrossTables
from mrpflow.preview.summaries import model_sizes, sample_against_population
from mrpflow.sources.files import Paths
from mrpflow.sources.recode import Watcher
from mrpflow.study.schema import Study
from mrpflow.study.sources import Census, Source
from mrpflow.study.variables import Outlines

MOST_LINES = 60
# A level this many times as common in the sample as in the population, or as rare, is pointed out.
_FAR = 3
_ENOUGH_TO_TELL = 30


class Preview:
    """A problem in one file does not stop the others from being read."""

    def __init__(
        self, study: Study, paths: Paths, say: Callable[[str], None], whole: bool, blind: bool
    ) -> None:
        self._study, self._paths, self._say = study, paths, say
        self._whole, self._blind = whole, blind
        self._censuses: dict[str, tuple[pd.Series, pd.DataFrame] | None] = {}
        self.problems: list[str] = []
        self.notes: list[str] = []

    def show(self) -> None:
        for name in self._study.outcomes:
            self._say(f"\n===== {name} =====")
            self._outcome(name)
        for variable in self._study.variables.values():
            if isinstance(variable.outlines, Outlines):
                with self._noting_problems():
                    read_outlines(variable, self._paths)

    def _outcome(self, name: str) -> None:
        outcome, variables = self._study.outcomes[name], self._study.variables
        modelled = outcome.model_variables(variables)
        parts = []
        for poll in outcome.polls:
            with self._recodes_of(poll, "Poll") as watch:
                parts.append(read_poll(poll, name, variables, self._paths, watch))
        censuses = [read for census in outcome.population if (read := self._census(census))]
        merged = population = predictors = None
        with self._noting_problems():
            if len(parts) == len(outcome.polls):
                impute = outcome.imputation is not None
                merged = merge_polls(parts, outcome.polls, variables, modelled, impute)
        with self._noting_problems():
            if len(censuses) == len(outcome.population):
                keys = self._study.population_variables(name)
                population = combine_censuses(censuses, outcome.population, variables, keys)
        with self._noting_problems():
            predictors = read_predictors(outcome.predictors, variables, self._paths)
        if samples := [each[1] for each in (merged, population) if each]:
            self._table("Rows read, dropped and kept", pd.concat(samples), whole=True)
        if merged and population and predictors is not None:
            for key in modelled:
                self._balance(name, key, merged[0], population[0])
            if outcome.predictors:
                ranges = predictors[sorted(outcome.predictors)].agg(["min", "mean", "max"]).T
                self._table("Predictors", ranges.reset_index(names="predictor"))
            with self._noting_problems():
                self._table("Models", model_sizes(outcome, variables, merged[0], predictors))
            self._say(
                f"\n{merged[0][COUNT].sum():,.0f} respondents, "
                f"{len(population[0]):,} population cells, "
                f"{len(outcome.estimates):,} tables of estimates."
            )

    def _census(self, census: Census) -> tuple[pd.Series, pd.DataFrame] | None:
        """Outcomes often share a census, which is then read and shown once."""
        key = census.model_dump_json()
        if key not in self._censuses:
            self._censuses[key] = None
            with self._recodes_of(census, "Population") as watch:
                self._censuses[key] = read_census(census, self._study.variables, self._paths, watch)
        return self._censuses[key]

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if str(error) not in self.problems:
                self.problems.append(str(error))

    @contextmanager
    def _recodes_of(self, source: Source, kind: str) -> Iterator[Watcher]:
        self._say(f"\n--- {kind} {printable(source.file)} ---")
        crossed = CrossTables()
        with self._noting_problems():
            yield crossed.watch
        for name, level in source.set.items():
            self._say(f"\n{name} is {printable(level)} in every row")
        for (name, columns), table in crossed.tables().items():
            if self._blind and name in self._study.outcomes:
                table = table.drop(columns="rows")
            if not table["label"].any():
                table = table.drop(columns="label")
            lost = table["becomes"].isin(NO_LEVEL.values())
            self._table(f"{name}, from {printable(columns)}", table, first=lost)

    def _balance(
        self, outcome: str, name: str, respondents: pd.DataFrame, population: pd.DataFrame
    ) -> None:
        variables = self._study.variables
        table = sample_against_population(respondents, population, variables, name)
        asked = table["_respondents"]
        far = pd.Series(False, table.index)
        if "_population" in table:
            expected = table["_population"] * asked.sum()
            far = (asked > _FAR * expected) | (expected > _FAR * asked)
            far &= asked.clip(lower=expected) >= _ENOUGH_TO_TELL
            self._note(
                f"{outcome}: the sample is far from the population in {name}",
                table.loc[far & (asked > 0), name],
                "Check that the codes mean the same in both files.",
            )
        if variables[name].role != "time":
            self._note(
                f"{outcome}: no respondent has {name}",
                table.loc[asked == 0, name],
                "Their estimates rest on the model alone. If they lie outside the study, take them "
                "out of `levels` and `drop` them from the population.",
            )
        shown = table[[name]].assign(_respondents=asked.round().astype(int))
        for key in table.columns[2:]:
            shown[key] = table[key].map("{:.1%}".format)
        shown.columns = shown.columns.str.removeprefix("_")
        self._table(f"Sample and population, by {name}", shown, first=far | (asked == 0))

    def _note(self, finding: str, levels: pd.Series, advice: str) -> None:
        if len(levels):
            more = f" and {len(levels) - 8:,} more" if len(levels) > 8 else ""
            self.notes.append(f"{finding} {', '.join(map(repr, levels[:8]))}{more}. {advice}")

    def _table(
        self, title: str, table: pd.DataFrame, first: pd.Series | None = None, whole: bool = False
    ) -> None:
        """Of a long table, the lines in `first` are the last to be left out."""
        hidden = 0 if self._whole or whole else max(len(table) - MOST_LINES, 0)
        if hidden:
            order = table if first is None else (~first).sort_values(kind="stable")
            table = table.loc[order.index[:MOST_LINES]].sort_index()
        self._say("\n".join(["", title, *_aligned(table)]))
        if hidden:
            self._say(f"  ... and {hidden:,} more, which --all shows")


def _aligned(table: pd.DataFrame) -> list[str]:
    columns = []
    for name, column in table.items():
        form = {"i": "{:,}", "f": "{:,.6g}"}.get(column.dtype.kind, "{}")
        cells = [printable(text) for text in (str(name), *map(form.format, column))]
        is_number = form != "{}" or all(cell.endswith("%") for cell in cells[1:])
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if is_number else cell.ljust(width) for cell in cells])
    return ["  " + "  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
