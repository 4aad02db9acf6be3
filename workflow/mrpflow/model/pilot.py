"""A quick Gaussian approximation of the posterior, from which the sampler's coordinates are built.

A poor pilot costs speed, never correctness.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from mrpflow.model.blocks import BlockedInverse, Floats, block_owners
from mrpflow.model.effects import Effects
from mrpflow.model.layers import Layers
from mrpflow.study.models import Priors

_ROUNDS = 10
_FIRST_SCALE = 0.2
_LEAST_SCALE = 0.3  # in units of what the data can resolve
_SLOPE_STRETCH = 0.6


@dataclass(frozen=True)
class Pilot:
    """The log likelihood is about `pull @ u - u @ precision @ u / 2`."""

    precision: sparse.csr_array
    pull: Floats
    prior_precision: sparse.csr_array
    mean: Floats
    variance: Floats
    # What the data say of each effect, with all the others integrated out.
    cavity_precision: Floats
    cavity_pull: Floats
    scale_unit: Floats
    scale_shift: Floats
    scale_stretch: Floats
    correlation_floor: Floats
    correlation_shift: Floats
    correlation_stretch: Floats


def fit_pilot(effects: Effects, layers: Layers, successes: Floats, trials: Floats) -> Pilot:
    design = effects.design
    owner = block_owners(design)[effects.index]
    likelihood = _Likelihood(layers, effects, successes, trials)
    n_scales, n_correlations = len(design.scale_names), len(design.correlation_names)
    scales, correlations = np.full(n_scales, _FIRST_SCALE), np.zeros(n_correlations)
    floor, shift = np.full(n_correlations, -1.0), np.zeros(n_correlations)
    stretch = np.full(n_correlations, _SLOPE_STRETCH)
    series = [
        (batch, np.flatnonzero(effects.batch == number))
        for number, batch in enumerate(design.batches)
        if batch.kind == "ar1"
    ]
    for batch, _ in series:
        floor[batch.correlations[0]] = 0 if batch.group[0] in design.basis.positive_ar1 else -1

    def by_scale(values: np.ndarray) -> Floats:
        return np.bincount(effects.scale + 1, values, minlength=n_scales + 1)[1:]

    counts = by_scale(np.ones(len(owner)))
    point = np.zeros(len(owner))
    for _ in range(_ROUNDS):
        precision, pull = likelihood.expand(point)
        prior = effects.prior_precision(scales, correlations)
        inverse = BlockedInverse(precision + prior, owner)
        mean, variance = inverse.solve(pull), inverse.diagonal()
        point = likelihood.step(point, mean, prior)
        cavity_precision = np.maximum(1 / variance - prior.diagonal(), 1e-8)

        unit = np.sqrt(counts.clip(1) / by_scale(cavity_precision).clip(1e-8))
        unit = unit.clip(max=design.priors.scale_width)
        used = by_scale(1 - variance * prior.diagonal()).clip(1e-8)
        scales = np.sqrt(by_scale(mean**2) / used).clip(_LEAST_SCALE * unit)
        scales = scales.clip(max=3 * design.priors.scale_width)
        own = np.append(scales, 1)[effects.scale]
        information = by_scale((own * cavity_precision / (1 + own**2 * cavity_precision)) ** 2)
        scale_stretch = (2 * (unit**2 + scales**2) * information).clip(1) ** -0.5

        for batch, members in series:
            place = np.cumsum(owner < 0)[members] - 1
            joint = np.linalg.inv(inverse.shared_covariance[np.ix_(place, place)])
            cavity = joint - prior[members][:, members].toarray()
            s, c = batch.scales[0], batch.correlations[0]
            unit[s] = min(cavity.diagonal().mean().clip(1e-8) ** -0.5, design.priors.scale_width)
            tau, scale_stretch[s], shift[c], stretch[c] = _ar1_moments(
                cavity,
                joint @ mean[members],
                effects.index[members],
                unit[s],
                floor[c],
                design.priors,
            )
            scales[s], correlations[c] = unit[s] * np.sinh(tau), _onto(floor[c], shift[c])

    return Pilot(
        precision=precision,
        pull=pull,
        prior_precision=prior,
        mean=mean,
        variance=variance,
        cavity_precision=cavity_precision,
        cavity_pull=mean / variance,
        scale_unit=unit,
        scale_shift=np.arcsinh(scales / unit),
        scale_stretch=scale_stretch,
        correlation_floor=floor,
        correlation_shift=shift,
        correlation_stretch=stretch,
    )


class _Likelihood:
    def __init__(self, layers: Layers, effects: Effects, successes: Floats, trials: Floats) -> None:
        self.gather = layers.gather
        self.tables = layers.middle @ layers.inner[:, effects.index]
        self.successes, self.trials = successes, trials

    def expand(self, u: Floats) -> tuple[sparse.csr_array, Floats]:
        eta = self.gather @ (self.tables @ u)
        p = expit(eta)
        weights = self.trials * p * (1 - p)
        on_tables = self.gather.T.tocsr() @ (sparse.diags_array(weights) @ self.gather)
        working = weights * eta + self.successes - self.trials * p
        precision = self.tables.T.tocsr() @ (on_tables @ self.tables)
        return precision, self.tables.T @ (self.gather.T @ working)

    def step(self, start: Floats, goal: Floats, prior: sparse.csr_array) -> Floats:
        """Newton's step, halved until it gains."""

        def log_density(u: Floats) -> float:
            eta = self.gather @ (self.tables @ u)
            return self.successes @ eta - self.trials @ np.logaddexp(0, eta) - u @ (prior @ u) / 2

        baseline = log_density(start)
        for _ in range(10):
            if log_density(goal) >= baseline:
                break
            goal = (start + goal) / 2
        return goal


def _onto(floor: float, value: float) -> float:
    return floor + (1 - floor) * (1 + np.tanh(value)) / 2


def log_scale_prior(scales: Floats, priors: Priors) -> Floats:
    squares = (scales / priors.scale_width) ** 2
    if priors.scale_df is None:
        return -squares / 2
    return -(priors.scale_df + 1) / 2 * np.log1p(squares / priors.scale_df)


def _ar1_moments(
    cavity: Floats, pull: Floats, periods: np.ndarray, unit: float, floor: float, priors: Priors
) -> tuple[float, float, float, float]:
    """Mean and sd of the unbounded forms of `sigma` and of `phi`, on a grid."""
    taus, angles = np.linspace(0.02, 5, 125), np.linspace(-3, 3, 25)
    sigma = unit * np.sinh(taus)
    lags = np.abs(periods[:, None] - periods)
    log_density = np.empty((len(angles), len(taus)))
    for row, angle in enumerate(angles):
        phi = _onto(floor, angle)
        root = np.linalg.cholesky(phi**lags / (1 - phi**2))
        strengths, directions = np.linalg.eigh(root.T @ cavity @ root)
        spread = 1 + sigma[:, None] ** 2 * strengths.clip(0)
        fit = (sigma[:, None] * (directions.T @ root.T @ pull)) ** 2 / spread
        log_density[row] = (fit - np.log(spread)).sum(axis=1) / 2 - 2 * np.log(np.cosh(angle))
    log_density += log_scale_prior(sigma, priors) + np.log(np.cosh(taus))
    weights = np.exp(log_density - log_density.max())
    moments = []
    for grid, margin in ((taus, weights.sum(axis=0)), (angles, weights.sum(axis=1))):
        mean = np.average(grid, weights=margin)
        variance = np.average((grid - mean) ** 2, weights=margin) + (grid[1] - grid[0]) ** 2 / 12
        moments += [float(mean), float(np.sqrt(variance))]
    return moments[0], moments[1], moments[2], moments[3]
