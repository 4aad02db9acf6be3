"""What the regressions of the chained equations know about each respondent."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from mrpflow.columns import OUTCOME, POLL, WEIGHT
from mrpflow.levels import group_codes, level_codes
from mrpflow.study.variables import Variables

# Each row's position among a column's levels, or -1.
Codes = dict[str, NDArray[np.int64]]

_WEIGHT_BANDS = 5


@dataclass(frozen=True)
class Prior:
    """Sds on the logit scale, which keep the draws finite under separation."""

    sd: float
    between_steps: float = 0.0  # of the deviations of an ordered variable's steps
    with_outcome: float = 0.0  # of the term's interaction with the outcome


_INTERCEPT = Prior(5.0, between_steps=5.0)
_MAIN = Prior(2.5, between_steps=0.5, with_outcome=0.5)
_AREA = Prior(1.0, with_outcome=0.2)
# Narrow, so that a poll which never asked a question is taken to resemble the others.
_POLL_OR_PERIOD = Prior(0.3)


@dataclass(frozen=True, eq=False)
class Term:
    """Coefficients that one column's level selects. Both tables end with an entry for -1."""

    source: str
    slots: NDArray[np.int64]  # for each level, its coefficient
    values: NDArray[np.float64]  # for each level, what multiplies that coefficient
    prior: Prior
    times_outcome: bool = False

    @cached_property
    def size(self) -> int:
        return int(self.slots.max()) + 1


def encode(respondents: pd.DataFrame, variables: Variables, with_outcome: bool) -> Codes:
    """The study's variables, the poll, the weight's band and, if asked for, the outcome."""
    codes = {
        name: level_codes(respondents, variables, name)
        for name, variable in variables.items()
        if name in respondents and variable.of is None
    }
    codes[POLL] = pd.factorize(respondents[POLL])[0]
    weight = respondents[WEIGHT].to_numpy()
    cuts = np.unique(np.quantile(weight, np.arange(1, _WEIGHT_BANDS) / _WEIGHT_BANDS))
    # A weight that many share lies on a cut, and gets a band of its own.
    tied = [cut for cut in cuts if np.mean(weight == cut) > 1 / _WEIGHT_BANDS]
    bands = np.searchsorted(cuts, weight) + np.searchsorted(tied, weight, side="right")
    codes[WEIGHT] = np.unique(bands, return_inverse=True)[1]
    if with_outcome:
        codes[OUTCOME] = respondents[OUTCOME].to_numpy().astype(np.int64)
    return codes


def choose_terms(codes: Codes, variables: Variables, modelled: list[str]) -> list[Term]:
    """Every column on its own, and each modelled variable crossed with the outcome."""
    same = np.zeros(codes[POLL].max() + 2, dtype=np.int64)
    terms = [Term(POLL, same, same + 1.0, _INTERCEPT)]
    for name, column in codes.items():
        if len(np.unique(column[column >= 0])) < 2:
            continue
        for term in _main_terms(name, column, variables):
            terms.append(term)
            if name in modelled and OUTCOME in codes and (sd := term.prior.with_outcome):
                terms.append(replace(term, prior=Prior(sd), times_outcome=True))
    return terms


def _main_terms(name: str, column: NDArray[np.int64], variables: Variables) -> list[Term]:
    def term(slots: NDArray[np.int64], values: NDArray[np.generic], prior: Prior) -> Term:
        return Term(name, np.append(slots, 0), np.append(values, 0.0), prior)

    variable = variables.get(name)
    role = variable.role if variable else "poll" if name == POLL else "person"
    size = len(variable.levels) if variable else column.max() + 1
    levels, seen = np.arange(size), column[column >= 0]
    if role == "person":
        # The commonest level is the reference, which keeps the matrix sparse.
        return [term(levels, levels != np.bincount(seen).argmax(), _MAIN)]
    terms = [term(levels, np.ones(size), _AREA if role == "area" else _POLL_OR_PERIOD)]
    if variable and role == "time":
        time = np.array(variable.numbers)
        trend = (time - time[seen].mean()) / (2 * time[seen].std())
        terms.append(term(0 * levels, trend, _MAIN))
    if role == "area":
        for grouping in (other for other, found in variables.items() if found.of == name):
            groups = group_codes(variables, grouping)
            terms.append(term(groups, groups != np.bincount(groups[seen]).argmax(), _MAIN))
    return terms


def predictor_matrix(
    terms: list[Term], codes: Codes, rows: NDArray[np.int64] | slice
) -> sparse.csr_array:
    picked = {name: column[rows] for name, column in codes.items()}
    shape = (len(picked[POLL]), len(terms))
    slots, values = np.empty(shape, dtype=np.int32), np.empty(shape)
    offset = 0
    for position, term in enumerate(terms):
        levels = picked[term.source]
        slots[:, position] = offset + term.slots[levels]
        values[:, position] = term.values[levels] * (picked[OUTCOME] if term.times_outcome else 1)
        offset += term.size
    starts = np.arange(shape[0] + 1, dtype=np.int32) * len(terms)
    return sparse.csr_array((values.ravel(), slots.ravel(), starts), shape=(shape[0], offset))
