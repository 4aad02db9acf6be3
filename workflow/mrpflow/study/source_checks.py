"""Checks that a study's polls, censuses and predictors fit its variables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mrpflow.errors import suggest
from mrpflow.study.codes import OUTCOME_WORDS, code_key, fold, is_number
from mrpflow.study.recodes import Recode
from mrpflow.study.sources import Census, Poll, Predictor, Source
from mrpflow.study.us_states import STATES
from mrpflow.study.variables import Variable, Variables, with_role


def check_sources(
    outcome: str,
    polls: list[Poll],
    population: list[Census],
    predictors: dict[str, Predictor],
    variables: Variables,
    modelled: list[str],
) -> None:
    """Raise ValueError, naming the key, where these do not fit the variables."""
    for number, poll in enumerate(polls, 1):
        with _under(f"polls[{number}]"):
            if not poll.todo:
                _check_poll(poll, outcome, variables, modelled)
            _check_links(poll, polls)
    for title, times in Counter(poll.title for poll in polls).items():
        if times > 1:
            raise ValueError(
                f"polls: {times} polls are named '{title}'. If one is listed twice, remove it; "
                "if they differ, give each a `name`."
            )
    for number, census in enumerate(population, 1):
        with _under(f"population[{number}]"):
            if not census.todo:
                _check_census(census, variables, modelled)
    time = with_role(variables, "time")
    if len({time in supplied_by(census) for census in population}) > 1:
        raise ValueError(f"population: only some files give '{time}'. Add it to `set` in the rest.")
    if len({census.shares for census in population}) > 1:
        raise ValueError("population: shares and counts cannot be mixed. Give all files as one.")
    area = with_role(variables, "area")
    for name, predictor in predictors.items():
        for number, table in enumerate(predictor.tables, 1):
            with _under(f"predictors.{name}.tables[{number}].area"):
                _check_recode(table.area, variables[str(area)].levels)


def supplied_by(source: Source) -> set[str]:
    return {*source.set, *source.columns}


def has_numeric_periods(variable: Variable) -> bool:
    """Whether this is a time on which a census may lie before, between or after the levels."""
    return variable.role == "time" and all(map(is_number, variable.levels))


@contextmanager
def _under(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{key}{error}") from None


def _check_poll(poll: Poll, outcome: str, variables: Variables, modelled: list[str]) -> None:
    _check_variables(poll, variables, outcome)
    answer = poll.columns.get(outcome)
    if (answer is None) == (poll.counts is None):
        raise ValueError(f": give either a recode for '{outcome}' under `columns`, or `counts`.")
    if answer:
        with _under(f".columns.{outcome}"):
            _check_recode(answer, ["0", "1"], also=OUTCOME_WORDS, is_outcome=True)
    for name in modelled:
        if name not in supplied_by(poll):
            raise ValueError(
                f": a model uses '{name}', which {poll.file} does not supply. "
                "Add it under `columns` or `set`."
            )
    by_wave = answer is not None and any(part.weight for part in answer.parts)
    if poll.weight and not poll.weight.source and not by_wave:
        raise ValueError(".weight: name its column with `from`.")
    if poll.weight and isinstance(poll.weight.blank, float) and poll.weight.blank <= 0:
        raise ValueError(".weight.blank: give a weight above zero, or `drop`.")
    if poll.repeats in ("first", "last") and not poll.id:
        raise ValueError(f".repeats: `{poll.repeats}` needs the columns of the `id`.")


def _check_links(poll: Poll, polls: list[Poll]) -> None:
    others = {other.title: other for other in polls if other is not poll}
    for panel in poll.earlier:
        if panel.poll not in others:
            raise ValueError(
                f".earlier: '{panel.poll}' is not another poll. {suggest(panel.poll, others)}"
            )
        if len(others[panel.poll].id) != 1:
            raise ValueError(f".earlier: the poll '{panel.poll}' needs an `id` of one column.")


def _check_census(census: Census, variables: Variables, modelled: list[str]) -> None:
    _check_variables(census, variables, None)
    if not supplied_by(census):
        raise ValueError(": give a recode for each of its variables under `columns`.")
    if not census.count and not census.microdata:
        raise ValueError(": name the column of its `count`, or set `microdata: true`.")
    for name in sorted(supplied_by(census)):
        if variables[name].role == "poll":
            raise ValueError(f": '{name}' has `role: poll`, so a census cannot supply it.")
    for name in modelled:
        if variables[name].role not in ("time", "poll") and name not in supplied_by(census):
            raise ValueError(
                f": a model uses '{name}', which {census.file} does not supply. Add it under "
                "`columns`; or, if it belongs to the polls alone, give it `role: poll`."
            )


def _check_variables(source: Source, variables: Variables, outcome: str | None) -> None:
    for name in sorted(source.set.keys() & source.columns.keys()):
        raise ValueError(f": '{name}' is under both `set` and `columns`. Keep one.")
    for name in sorted(source.set.keys() | source.columns.keys() - {outcome}):
        with _under(f".set.{name}" if name in source.set else f".columns.{name}"):
            if name not in variables:
                known = [*variables, *filter(None, [outcome])]
                raise ValueError(f": '{name}' is not a variable. {suggest(name, known)}")
            variable = variables[name]
            if variable.of:
                raise ValueError(f": it is derived from '{variable.of}'. Supply that instead.")
            recode = source.columns.get(name)
            targets = recode.named_levels if recode else [source.set[name]]
            any_period = isinstance(source, Census) and has_numeric_periods(variable)
            also = list(filter(is_number, targets)) if any_period else []
            if recode:
                _check_recode(recode, variable.levels, also)
            else:
                _check_levels(targets, variable.levels, also)


def _check_levels(targets: list[str], levels: list[str], also: Iterable[str]) -> None:
    known = {code_key(level) for level in (*levels, *also)}
    for target in targets:
        if code_key(target) not in known:
            raise ValueError(f": '{target}' is not a level. {suggest(target, levels)}")


def _check_recode(
    recode: Recode, levels: list[str], also: Iterable[str] = (), is_outcome: bool = False
) -> None:
    _check_levels(recode.named_levels, levels, also)
    states = {fold(spelling) for state in STATES for spelling in (state.postal, state.name)}
    for part in recode.parts:
        if part.cut and len(part.cut) - len(levels) not in (0, 1):
            raise ValueError(
                f": `cut` has {len(part.cut)} numbers for {len(levels)} levels. "
                "Give the lowest value of each level."
            )
        if isinstance(part.codes, str) and states.isdisjoint(map(fold, levels)):
            raise ValueError(f": `codes: {part.codes}` is for US states. Use `map` or a table.")
        if part.weight and not is_outcome:
            raise ValueError(": only the outcome's recode can choose a `weight`.")
