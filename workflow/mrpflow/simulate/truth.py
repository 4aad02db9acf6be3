"""The true chance of each answer. It shares no code with the models, so that it can test them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from mrpflow.columns import COUNT
from mrpflow.errors import InputError
from mrpflow.levels import level_codes
from mrpflow.simulate.people import Floats
from mrpflow.simulate.streams import Streams
from mrpflow.study.simulation import Effect
from mrpflow.study.variables import Variables, base_of, with_role

TRUTH = "_truth"
DEFAULT_SD = 0.4
_WIDEST_SHIFT = 20.0
_HALVINGS = 50


@dataclass(frozen=True)
class Term:
    """A table of coefficients over `by`, times a number for each level of some variables."""

    by: list[str]
    coefficients: Floats
    multipliers: list[tuple[str, Floats]]


def default_effects(names: list[str]) -> dict[str, Effect]:
    return {name: Effect(by=[name], sd=DEFAULT_SD) for name in names}


def draw_terms(
    outcome: str,
    effects: dict[str, Effect],
    variables: Variables,
    population: pd.DataFrame,
    predictors: pd.DataFrame,
    streams: Streams,
) -> list[Term]:
    terms = []
    for name, effect in sorted(effects.items()):
        in_polls = [used for used in effect.by if variables[used].role == "poll"]
        for used in [*effect.by, *effect.times]:
            known = used not in variables or used in in_polls
            if not known and base_of(variables, used) not in population:
                raise InputError(
                    f"simulation.truth.{outcome}.{name}: the population has no '{used}', so the "
                    "truth cannot depend on it. Add it to the census, or remove this term."
                )
        shape = [len(variables[used].levels) for used in effect.by]
        draws = streams("truth", outcome, name).normal(0, effect.sd, shape)
        if effect.phi is not None:
            draws[..., 0] /= np.sqrt(1 - effect.phi**2)
            for step in range(1, shape[-1]):
                draws[..., step] += effect.phi * draws[..., step - 1]
        multipliers = [_z_scores(used, variables, population, predictors) for used in effect.times]
        terms.append(Term(effect.by, np.asarray(draws + np.array(effect.mean)), multipliers))
    return terms


def _z_scores(
    name: str, variables: Variables, population: pd.DataFrame, predictors: pd.DataFrame
) -> tuple[str, Floats]:
    if name in variables:
        variable, values = name, np.array(variables[name].numbers)
        codes = level_codes(population, variables, name)
        weights = np.bincount(codes, population[COUNT], minlength=len(values))
    else:
        variable = str(with_role(variables, "area"))
        values = by_area(predictors, name, variables)
        weights = np.ones(len(values))
    centred = values - np.average(values, weights=weights)
    return variable, centred / (np.sqrt(np.average(centred**2, weights=weights)) or 1)


def by_area(predictors: pd.DataFrame, name: str, variables: Variables) -> Floats:
    order = np.argsort(level_codes(predictors, variables, str(with_role(variables, "area"))))
    return predictors[name].to_numpy(float)[order]


def true_chances(terms: list[Term], cells: pd.DataFrame, variables: Variables) -> Floats:
    return expit(_log_odds(terms, cells, variables))


def _log_odds(terms: list[Term], cells: pd.DataFrame, variables: Variables) -> Floats:
    """A variable of the polls that `cells` lacks is held at its level, or else averaged out."""
    codes = {
        name: level_codes(cells, variables, name)
        for name in variables
        if base_of(variables, name) in cells
    }
    total = np.zeros(len(cells))
    for term in terms:
        table = term.coefficients
        for axis, name in reversed(list(enumerate(term.by))):
            hold, levels = variables[name].hold, variables[name].levels
            if name not in codes:
                table = table.mean(axis) if hold is None else table.take(levels.index(hold), axis)
        values = table[tuple(codes[name] for name in term.by if name in codes)]
        for name, multiplier in term.multipliers:
            values = values * multiplier[codes[name]]
        total += values
    return total


def matching_term(
    terms: list[Term], cells: pd.DataFrame, weights: Floats, totals: Floats, variables: Variables
) -> Term:
    """The shift of each area that makes its weighted sum of true chances equal `totals`."""
    area = str(with_role(variables, "area"))
    codes = level_codes(cells, variables, area)
    log_odds = _log_odds(terms, cells, variables)
    shifts, step = np.zeros(len(totals)), _WIDEST_SHIFT
    for _ in range(_HALVINGS):
        step /= 2
        reached = np.bincount(codes, weights * expit(log_odds + shifts[codes]), len(totals))
        shifts += np.where(reached < totals, step, -step)
    return Term([area], shifts, [])
