"""The largest study that is accepted. Sizes come from the study file, before any data is read."""

from collections.abc import Iterable
from math import prod
from typing import TYPE_CHECKING

from mrpflow.study.analysis import MAIN, Estimate
from mrpflow.study.formula import parse_formula
from mrpflow.study.terms import expand_columns
from mrpflow.study.variables import Variables, base_of

if TYPE_CHECKING:
    from mrpflow.study.schema import Outcome

MAX_CELLS = 10_000_000
MAX_EFFECTS = 500_000
# Of effects, or of an outcome's estimates, times draws: 1 GB in single precision.
MAX_VALUES = 250_000_000
# Predictive comparisons invert a matrix with a row for each level of the model's variables.
MAX_COMPARED_LEVELS = 5_000


def check_limits(outcome: "Outcome", variables: Variables, population: list[str]) -> None:
    """Raise ValueError, naming the key, for an outcome that is too large."""
    _refuse(
        _combinations(population, variables),
        MAX_CELLS,
        f"population: {' x '.join(population)} make {{}} cells",
        "Use fewer variables, or merge levels.",
    )
    for name, model in outcome.models.items():
        columns = expand_columns(parse_formula(model.formula), variables)
        effects = sum(column.size(variables) for column in columns)
        largest = max(columns, key=lambda column: column.size(variables))
        advice = f"The largest term is ({largest.name})."
        _refuse(effects, MAX_EFFECTS, f"models.{name}: it has {{}} effects", advice)
        for key, draws in _draws_of(outcome, name).items():
            _refuse(
                effects * draws,
                MAX_VALUES,
                f"models.{name}: {effects:,} effects in {draws:,} draws make {{}} numbers",
                f"Lower `{key}`, or remove a term. {advice}",
            )
    check_estimate_size(outcome.estimates, variables, outcome.sampler.draws)
    for name, partial in outcome.partials.items():
        inputs = {base_of(variables, key) for key in (*partial.by, *partial.at)}
        _refuse(
            _combinations(inputs, variables) * outcome.sampler.draws,
            MAX_VALUES,
            f"partials.{name}: its rows, times `sampler.draws`, make {{}} numbers",
            "Use fewer inputs.",
        )
    if outcome.predictive_comparisons:
        _refuse(
            sum(len(variables[name].levels) for name in outcome.model_variables(variables, MAIN)),
            MAX_COMPARED_LEVELS,
            "predictive_comparisons: the main model's variables have {} levels",
            "Leave them out.",
        )


def check_estimate_size(estimates: list[Estimate], variables: Variables, draws: int) -> None:
    rows = {estimate.stem: _rows(estimate, variables) for estimate in estimates}
    _refuse(
        sum(rows.values()) * draws,
        MAX_VALUES,
        f"estimates: {sum(rows.values()):,} rows in {draws:,} draws make {{}} numbers",
        f"Lower `sampler.draws`, or use fewer keys. The largest is "
        f"{max(rows, key=rows.__getitem__, default='')}.",
    )


def _draws_of(outcome: "Outcome", model: str) -> dict[str, int]:
    draws = {"sampler.draws": outcome.sampler.draws} if model in outcome.fully_fitted else {}
    if outcome.comparison and model in outcome.comparison.models:
        draws["comparison.draws"] = outcome.comparison.draws
    return draws


def _rows(estimate: Estimate, variables: Variables) -> int:
    keys = [name for name in estimate.by if variables[name].of not in estimate.by]
    sides = 2 if estimate.difference else 1
    return sides * prod(len(estimate.where.get(name, variables[name].levels)) for name in keys)


def _combinations(names: Iterable[str], variables: Variables) -> int:
    return prod(len(variables[name].levels) for name in names)


def _refuse(size: int, limit: int, finding: str, advice: str) -> None:
    if size > limit:
        raise ValueError(f"{finding.format(f'{size:,}')}, and the limit is {limit:,}. {advice}")
