"""R-hat and effective sample sizes from ArviZ, for chains on one data set or on several."""

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from numpy.typing import NDArray
from scipy.special import ndtri
from scipy.stats import rankdata

from mrpflow.model.fit import Fit
from mrpflow.model.thresholds import LEAST_ESS
from mrpflow.posterior.draws import CONSTANT_RANGE, Draws, Floats, blocks

_MEASURES = ["rhat", "ess_bulk", "ess_tail", "imputation_share"]


def diagnose(draws: Draws, fit: Fit, model: str) -> pd.DataFrame:
    """A row for each quantity that the gate judges; blank for a constant.

    A Laplace fit has none, since its draws are independent and there is no chain to judge.
    """
    judged = np.flatnonzero(draws.keys["kind"].isin(LEAST_ESS) & (fit.method == "bayes"))
    measures = np.full((len(judged), len(_MEASURES)), np.nan)
    for rows in blocks(len(judged), 4 * draws.values.shape[1]):
        values = draws.values[judged[rows]].astype(np.float64)
        broken = ~np.isfinite(values).all(axis=1)
        measures[rows][broken, :3] = np.inf, 0, 0
        values[broken] = 0
        if (varies := np.ptp(values, axis=1) > CONSTANT_RANGE).any():
            by_chain = values[varies].reshape(-1, *fit.effects.shape[:2])
            measures[rows][varies] = _measure(by_chain, fit.imputations)
    table = draws.keys.iloc[judged][["kind", "quantity"]].reset_index(drop=True)
    table.insert(0, "model", model)
    return table.join(pd.DataFrame(measures, columns=_MEASURES))


def fit_row(fit: Fit, model: str, cpu_seconds: float) -> pd.DataFrame:
    chains, draws = fit.effects.shape[:2]
    row = {
        "model": model,
        "method": fit.method,
        "chains": chains,
        "imputations": len(np.unique(fit.imputations)),
        "draws": chains * draws,
        "transitions": int(fit.transitions.sum()),
        "divergences": int(fit.divergences.sum()),
        "cpu_seconds": round(cpu_seconds, 1),
    }
    return pd.DataFrame([row])


def _measure(values: Floats, imputations: NDArray[np.int64]) -> Floats:
    """The axes are quantity, chain and draw. Chains on different imputations have targets that
    differ in centre, spread and shape, so draws are ranked within each imputation, and each counts
    its own effective draws.

    ArviZ ranks each quantity anew for each measure. Ranking once here, for all quantities together,
    gives the same numbers in about half the time.
    """
    sets = [values[:, imputations == each] for each in np.unique(imputations)]
    within = sum(each.var(axis=(1, 2)) * each.shape[1] for each in sets) / values.shape[1]
    added = 1 - within / values.var(axis=(1, 2)) if len(sets) > 1 else 0 * within
    half = values.shape[2] // 2
    scores, folded, below, above = [], [], [], []
    for each in sets:
        halves = np.concatenate([each[:, :, :half], each[:, :, -half:]], axis=2)
        low, middle, high = np.quantile(halves, [0.05, 0.5, 0.95], axis=(1, 2), keepdims=True)
        scores.append(_normal_scores(halves))
        folded.append(_normal_scores(np.abs(halves - middle)))
        below.append(1.0 * (halves <= low))
        above.append(1.0 * (halves <= high))

    def ess(parts: list[Floats]) -> Floats:
        return np.sum([array_stats.ess(each, method="mean") for each in parts], axis=0)

    def rhat(parts: list[Floats]) -> Floats:
        return array_stats.rhat(np.concatenate(parts, axis=1), method="split")

    with np.errstate(divide="ignore", invalid="ignore"):
        # A chain that never moves has no variance, which ArviZ would count as independent draws.
        stuck = (np.ptp(values, axis=2) == 0).any(axis=1)
        worst = np.where(stuck, np.inf, np.fmax(rhat(scores), rhat(folded)))
        return np.column_stack([worst, ess(scores), np.minimum(ess(below), ess(above)), added])


def _normal_scores(values: Floats) -> Floats:
    count = values[0].size
    doubled_ranks = (2 * rankdata(values.reshape(-1, count), axis=1)).astype(np.int64)
    scores = ndtri((np.arange(2, 2 * count + 1) / 2 - 3 / 8) / (count + 1 / 4))
    return scores[doubled_ranks - 2].reshape(values.shape)
