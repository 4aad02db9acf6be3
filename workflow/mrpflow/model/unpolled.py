"""Levels without data stay out of the sampler, and are drawn afterwards from their prior."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.model.design import Design


def polled_effects(design: Design, cells: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether each effect is fixed or has a level that some cell has."""
    polled = np.zeros(design.size, dtype=bool)
    for batch in design.batches:
        polled[design.entries(batch, cells)[0]] = True
    return polled


def draw_unpolled(
    design: Design,
    effects: np.ndarray,
    polled: NDArray[np.bool_],
    scales: np.ndarray,
    correlations: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Fill in the other columns of `effects`. Every array has a row for each draw."""
    standard = np.empty(0)
    for batch in design.batches:
        absent = ~polled[batch.effects]
        if not absent.any():
            continue
        own = effects[:, batch.effects]
        if batch.kind == "ar1":
            sigma, phi = scales[:, batch.scales[0]], correlations[:, batch.correlations[0]]
            _bridge(own, absent, sigma, phi, rng)
            continue
        intercepts, standard = standard, rng.standard_normal((len(effects), absent.sum()))
        if batch.partner is not None:
            rho = correlations[:, batch.correlations[absent]]
            standard = rho * intercepts + np.sqrt(1 - rho**2) * standard
        own[:, absent] = scales[:, batch.scales[absent]] * standard


def _bridge(
    path: np.ndarray,
    absent: NDArray[np.bool_],
    sigma: np.ndarray,
    phi: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Each missing period of an AR(1) path, given the one before and the next that is known."""
    known = np.flatnonzero(~absent)
    marginal = sigma**2 / (1 - phi**2)
    for period in np.flatnonzero(absent):
        mean, variance = (phi * path[:, period - 1], sigma**2) if period else (0.0, marginal)
        if period < known[-1]:
            following = known[np.searchsorted(known, period)]
            link = phi ** (following - period)
            gain = variance * link / (link**2 * variance + marginal * (1 - link**2))
            mean = mean + gain * (path[:, following] - link * mean)
            variance = variance * (1 - gain * link)
        path[:, period] = mean + np.sqrt(variance) * rng.standard_normal(len(path))
