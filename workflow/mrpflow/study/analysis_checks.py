"""Checks that an outcome's tables fit the study. Each raises ValueError, naming the key."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from mrpflow.errors import suggest
from mrpflow.study.analysis import MAIN, Estimate, Groups, Partial, Terms, squeeze, table_name
from mrpflow.study.formula import parse_formula
from mrpflow.study.source_checks import supplied_by
from mrpflow.study.terms import expand_columns
from mrpflow.study.variables import Variables, base_of, with_role

if TYPE_CHECKING:
    from mrpflow.study.schema import Outcome, Study


def require(value: str, choices: Collection[str], key: str, kind: str) -> None:
    if value not in choices:
        raise ValueError(f"{key}: '{value}' is not {kind}. {suggest(value, choices)}")


def require_distinct(names: Iterable[str], key: str, advice: str = "Keep one.") -> None:
    """Case is ignored, since names become files, and some file systems ignore it."""
    names = list(names)
    times = Counter(name.casefold() for name in names)
    for name in names:
        if times[name.casefold()] > 1:
            raise ValueError(f"{key}: '{name}' occurs {times[name.casefold()]} times. {advice}")


def check_among(name: str, outcomes: Mapping[str, "Outcome"]) -> None:
    chain = [name]
    while among := outcomes[chain[-1]].among:
        require(among, outcomes, f"outcomes.{chain[-1]}.among", "an outcome")
        if among in chain:
            raise ValueError(
                f"outcomes.{name}.among: {' is among '.join([*chain, among])}, which is a circle. "
                "Remove one `among`."
            )
        chain.append(among)


def check_analysis(study: "Study", name: str) -> None:
    outcome, variables = study.outcomes[name], study.variables
    if not outcome.population:
        raise ValueError("population: give at least one census file, here or at the top.")
    for other in study.among_chain(name):
        for used in study.outcomes[other].model_variables(variables, MAIN):
            if variables[used].role != "poll":
                _require_counted(used, outcome, variables, f"among: the model of {other}")
    if outcome.calibration:
        _check_calibration(outcome, variables)
    for number, estimate in enumerate(outcome.estimates, 1):
        key = f"estimates[{number}]"
        check_estimate(estimate, study, name, key)
        for side in filter(None, (name, estimate.minus_outcome)):
            for used in estimate.names:
                _require_counted(used, study.outcomes[side], variables, f"{key}: it")
    stems = (estimate.stem for estimate in outcome.estimates)
    require_distinct(stems, "estimates", "Give each its own `name`.")
    for title, observed in outcome.observed.items():
        _check_groups(observed, variables, f"observed.{title}")
        _require_polled(observed.names, outcome, variables, f"observed.{title}")
        if observed.slope:
            require(observed.slope, observed.by, f"observed.{title}.slope", "one of its keys")
    for number, keys in enumerate(outcome.checks, 1):
        _check_groups(Groups(by=keys), variables, f"checks[{number}]")
        _require_polled(keys, outcome, variables, f"checks[{number}]")
    require_distinct(map(table_name, outcome.checks), "checks")
    for title, partial in outcome.partials.items():
        _check_partial(partial, outcome, variables, f"partials.{title}")
    inputs = outcome.model_variables(variables, MAIN)
    for compared in outcome.predictive_comparisons:
        require(compared, inputs, "predictive_comparisons", "an input of the main model")
    require_distinct(outcome.predictive_comparisons, "predictive_comparisons")


def check_estimate(estimate: Estimate, study: "Study", name: str, key: str) -> None:
    variables = study.variables
    _check_groups(estimate, variables, key)
    require(estimate.model, study.outcomes[name].models, f"{key}.model", "a model")
    if difference := estimate.difference:
        for level in (difference.level, difference.minus):
            _check_levels(difference.variable, [level], variables, f"{key}.difference")
        if difference.level == difference.minus:
            raise ValueError(f"{key}.difference: `level` and `minus` are the same. Change one.")
        fixed = [*estimate.by, *estimate.where]
        if difference.variable in fixed or variables[difference.variable].of in estimate.by:
            raise ValueError(
                f"{key}.difference: `by` or `where` already fixes {difference.variable}, so no row "
                "has both levels. Take it out of them."
            )
    for used in estimate.names:
        if variables[base_of(variables, used)].role == "poll":
            raise ValueError(
                f"{key}: '{used}' belongs to the polls alone, so the population has no such "
                "groups. Set its `hold`, or ask for it under `partials`."
            )
    if other := estimate.minus_outcome:
        others = [each for each in study.outcomes if each != name]
        require(other, others, f"{key}.minus_outcome", "another outcome")
        fitted = study.outcomes[other].fully_fitted
        require(estimate.model, fitted, f"{key}.model", f"a model that {other} fits in full")


def _check_groups(groups: Groups, variables: Variables, key: str) -> None:
    for name in groups.by:
        require(name, variables, key, "a variable")
    require_distinct(groups.by, key)
    for name, levels in groups.where.items():
        _check_levels(name, levels, variables, f"{key}.where")
    if groups.minus_by is not None:
        wider = _implied(groups.by, variables)
        for name in groups.minus_by:
            require(name, wider, f"{key}.minus_by", "one of its keys, or a grouping of one")
        require_distinct(groups.minus_by, f"{key}.minus_by")
        if set(groups.by) <= set(groups.minus_by):
            raise ValueError(f"{key}.minus_by: it must leave out at least one key of `by`.")


def _implied(keys: list[str], variables: Variables) -> list[str]:
    return [name for name, variable in variables.items() if name in keys or variable.of in keys]


def _check_levels(name: str, levels: list[str], variables: Variables, key: str) -> None:
    require(name, variables, key, "a variable")
    if not levels:
        raise ValueError(f"{key}.{name}: list at least one level.")
    known = dict.fromkeys(variables[name].levels)
    for level in levels:
        require(level, known, key, f"a level of {name}")


def _require_counted(name: str, outcome: "Outcome", variables: Variables, user: str) -> None:
    base = base_of(variables, name)
    for census in outcome.population:
        if variables[base].role != "time" and base not in supplied_by(census):
            raise ValueError(
                f"{user} uses '{base}', which {census.file} does not supply. Add it under that "
                "file's `columns`."
            )


def _require_polled(names: list[str], outcome: "Outcome", variables: Variables, key: str) -> None:
    polled = {name for poll in outcome.polls for name in supplied_by(poll)}
    for name in names:
        if base_of(variables, name) not in polled:
            raise ValueError(f"{key}: no poll supplies '{name}'. Add it under a poll's `columns`.")


def _check_calibration(outcome: "Outcome", variables: Variables) -> None:
    assert outcome.calibration is not None
    require(outcome.calibration.to, outcome.predictors, "calibration.to", "a predictor")
    _require_counted(str(with_role(variables, "area")), outcome, variables, "calibration: it")
    time = with_role(variables, "time")
    if time and len(variables[time].levels) > 1:
        raise ValueError(
            f"calibration: an area has one official result, and {time} has several periods. Make "
            "each period an outcome of its own, in a study without a time variable."
        )
    if outcome.calibration.counts and any(census.shares for census in outcome.population):
        raise ValueError("calibration: `counts: true` needs a population of counts, not shares.")


def _check_partial(partial: Partial, outcome: "Outcome", variables: Variables, key: str) -> None:
    _check_terms(partial, outcome, variables, key)
    if partial.minus is not None:
        _check_terms(partial.minus, outcome, variables, f"{key}.minus")
        wider = _implied(partial.by, variables)
        for name in partial.minus.by:
            require(name, wider, f"{key}.minus.by", "among the first prediction's `by`")
    if slope := partial.slope:
        require(slope, partial.by, f"{key}.slope", "among its `by`")
        if (
            len(variables[slope].levels) < 2
            or slope in partial.at
            or variables[slope].of in partial.by
        ):
            raise ValueError(f"{key}.slope: {slope} has only one level here, and so no slope.")


def _check_terms(terms: Terms, outcome: "Outcome", variables: Variables, key: str) -> None:
    inputs = _implied(outcome.model_variables(variables, MAIN), variables)
    for name in (*terms.by, *terms.at):
        require(name, inputs, key, "an input of the main model")
    require_distinct(terms.by, f"{key}.by")
    for name, level in terms.at.items():
        _check_levels(name, [level], variables, f"{key}.at")
        member = terms.at.get(variables[name].of or "")
        if member in variables[name].group_of and variables[name].group_of[member] != level:
            raise ValueError(f"{key}.at: '{member}' is not in '{level}'. Remove {name}.")
    columns = expand_columns(parse_formula(outcome.models[MAIN].formula), variables)
    batches = {squeeze(column.name): column.name for column in columns}
    for batch in terms.without:
        if squeeze(batch) not in batches:
            require(batch, batches.values(), f"{key}.without", "a batch of the main model")
