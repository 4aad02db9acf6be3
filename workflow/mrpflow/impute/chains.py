"""Chained equations: each chain redraws the incomplete variables in turn, given all the rest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.columns import COUNT, OUTCOME
from mrpflow.errors import InputError
from mrpflow.impute.predictors import choose_terms, encode
from mrpflow.impute.regression import Regression
from mrpflow.seeds import derive_seed
from mrpflow.study.models import Imputation
from mrpflow.study.variables import Variables

MAX_LEVELS = 60
_TARGET_RHAT = 1.1
_MAX_RHAT = 1.2
_MAX_EXTRA_ROUNDS = 200
# A cell of people who lack a variable is imputed in at most this many pieces.
_MAX_PIECES = 100
_TRACE = ["variable", "level", "chain", "iteration", "share"]
_SUMMARY = ["variable", "level", "missing", "observed_share", "imputed_share", "rhat"]


@dataclass(frozen=True)
class Imputed:
    completed: list[pd.DataFrame]  # the last state of each chain
    trace: pd.DataFrame  # the share of imputed values at each level, by chain and iteration
    summary: pd.DataFrame  # a row for each level of each imputed variable, with R-hat


def impute(
    respondents: pd.DataFrame,
    variables: Variables,
    modelled: list[str],
    settings: Imputation,
    seed: int,
) -> Imputed:
    """Fill in the `modelled` variables. The other variables of `respondents` help to predict them.

    Chains run `settings.iterations` rounds, and then on until they agree.
    """
    if _is_complete(respondents, modelled):
        empty = (pd.DataFrame(columns=names) for names in (_TRACE, _SUMMARY))
        return Imputed([respondents] * settings.count, *empty)
    chains = _Chains(_in_pieces(respondents, modelled), variables, modelled, settings.count, seed)
    summary = chains.converge(settings.iterations)
    completed = [chains.completed(chain) for chain in range(settings.count)]
    return Imputed(completed, chains.trace(), summary)


def impute_split(
    train: pd.DataFrame,
    test: pd.DataFrame,
    variables: Variables,
    modelled: list[str],
    settings: Imputation,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One imputation: the training part from itself alone, the test part from no outcome."""
    two_chains = settings.model_copy(update={"count": 2})
    completed = impute(train, variables, modelled, two_chains, derive_seed(seed, "train"))
    if not _is_complete(test, modelled):
        test = _in_pieces(test, modelled)
        both = pd.concat([test, _in_pieces(train, modelled)], ignore_index=True)
        blind = both.drop(columns=OUTCOME)
        chains = _Chains(blind, variables, modelled, 2, derive_seed(seed, "test"))
        chains.converge(settings.iterations)
        test = test.assign(**chains.completed(0)[modelled].iloc[: len(test)])
    return completed.completed[0], test


def _is_complete(respondents: pd.DataFrame, modelled: list[str]) -> bool:
    return not respondents[modelled].isna().to_numpy().any()


def _in_pieces(respondents: pd.DataFrame, modelled: list[str]) -> pd.DataFrame:
    """Divide incomplete cells, so that their people need not all get the same level."""
    counts = respondents[COUNT].to_numpy(float)
    incomplete = respondents[modelled].isna().any(axis="columns").to_numpy()
    pieces = np.where(incomplete, np.clip(counts, 1, _MAX_PIECES), 1).astype(np.int64)
    row = np.repeat(np.arange(len(counts)), pieces)
    position = np.arange(len(row)) - (np.cumsum(pieces) - pieces)[row]
    each, rest = np.divmod(counts[row], pieces[row])
    divided = respondents.iloc[row].reset_index(drop=True)
    return divided.assign(**{COUNT: each + np.clip(rest - position, 0, 1)})


class _Chains:
    def __init__(
        self,
        respondents: pd.DataFrame,
        variables: Variables,
        modelled: list[str],
        count: int,
        seed: int,
    ) -> None:
        self.respondents, self.variables, self.modelled = respondents, variables, modelled
        self.counts = respondents[COUNT].to_numpy(float)
        self.observed = observed = encode(respondents, variables, OUTCOME in respondents)
        names = [name for name in observed if name in variables and self._is_imputed(name)]
        changing = np.any([observed[name] < 0 for name in names], axis=0)
        terms = choose_terms(observed, variables, modelled)
        self.regressions = [
            Regression(name, variables[name].ordered, terms, observed, self.counts, changing)
            for name in names
        ]
        self.rngs = [np.random.default_rng(derive_seed(seed, chain)) for chain in range(count)]
        self.states = [
            observed | {name: observed[name].copy() for name in names} for _ in self.rngs
        ]
        for state, rng in zip(self.states, self.rngs, strict=True):
            for each in self.regressions:
                known = observed[each.name][each.known]
                state[each.name][each.missing] = rng.choice(known, len(each.missing))
        self.shares: dict[str, list[list[NDArray[np.float64]]]] = {
            name: [[] for _ in self.rngs] for name in names
        }

    def _is_imputed(self, name: str) -> bool:
        """An auxiliary variable that cannot be imputed predicts only where it is known."""
        missing, variable = self.observed[name] < 0, self.variables[name]
        if name not in self.modelled:
            drawable = variable.role == "person" and len(variable.levels) <= MAX_LEVELS
            return bool(drawable and missing.any() and not missing.all())
        if missing.all():
            raise InputError(
                f"{name} is missing for every respondent, so it cannot be imputed. Mend its "
                "recode, or take it out of the models."
            )
        if missing.any() and len(variable.levels) > MAX_LEVELS:
            raise InputError(
                f"{name} has {len(variable.levels):,} levels, and at most {MAX_LEVELS} can be "
                "imputed. Merge levels, or remove `imputation` to drop the incomplete rows."
            )
        return bool(missing.any())

    def converge(self, iterations: int) -> pd.DataFrame:
        stretches = 1 + _MAX_EXTRA_ROUNDS // iterations
        for _ in range(stretches):
            for _ in range(iterations):
                self._advance()
            summary = self._summary()
            worst = summary.loc[summary["rhat"].idxmax()]
            if worst["rhat"] <= _TARGET_RHAT:
                break
        if worst["rhat"] > _MAX_RHAT:
            raise InputError(
                f"The imputations of {worst['variable']} still disagree after "
                f"{stretches * iterations} rounds (R-hat {worst['rhat']:.2f} for "
                f"'{worst['level']}'). Raise imputation.iterations, or leave out an auxiliary "
                "variable that nearly repeats it."
            )
        return summary

    def _advance(self) -> None:
        for chain, (state, rng) in enumerate(zip(self.states, self.rngs, strict=True)):
            for each in self.regressions:
                state[each.name][each.missing] = drawn = each.draw(state, rng)
                self.shares[each.name][chain].append(self._share(each.name, drawn, each.missing))

    def _share(
        self, name: str, codes: NDArray[np.int64], rows: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        totals = np.bincount(codes, self.counts[rows], len(self.variables[name].levels))
        return totals / totals.sum()

    def _summary(self) -> pd.DataFrame:
        tables = []
        for each in self.regressions:
            shares = np.array(self.shares[each.name])
            late = shares[:, shares.shape[1] // 2 :]
            columns = (
                each.name,
                self.variables[each.name].levels,
                self.counts[each.missing].sum(),
                self._share(each.name, self.observed[each.name][each.known], each.known),
                late.mean(axis=(0, 1)),
                _rhat(late, self.counts[each.missing]),
            )
            tables.append(pd.DataFrame(dict(zip(_SUMMARY, columns, strict=True))))
        return pd.concat(tables, ignore_index=True)

    def trace(self) -> pd.DataFrame:
        rows = [
            (name, level, chain, iteration, shares[position])
            for name, chains in self.shares.items()
            for position, level in enumerate(self.variables[name].levels)
            for chain, history in enumerate(chains, start=1)
            for iteration, shares in enumerate(history, start=1)
        ]
        return pd.DataFrame(rows, columns=_TRACE)

    def completed(self, chain: int) -> pd.DataFrame:
        filled = {
            name: pd.Categorical.from_codes(self.states[chain][name], self.variables[name].levels)
            for name in self.modelled
        }
        return self.respondents.assign(**filled)


def _rhat(shares: NDArray[np.float64], counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Gelman and Rubin's R-hat for each level, from shares by chain, iteration and level.

    A chain may rest on one value where only a few are missing. Its variance is therefore taken as
    at least that of a share which one row changes once.
    """
    length = shares.shape[1]
    floor = (counts.max() / counts.sum()) ** 2 / length
    within = np.maximum(shares.var(axis=1, ddof=1).mean(axis=0), floor)
    between = shares.mean(axis=1).var(axis=0, ddof=1)
    return np.sqrt(np.maximum((length - 1) / length + between / within, 1))
