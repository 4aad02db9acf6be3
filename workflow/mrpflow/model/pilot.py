"""A quick Gaussian approximation of the posterior, from which the sampler's coordinates are built.

A poor pilot costs speed, never correctness.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logsumexp, softmax

from mrpflow.model.blocks import BlockedInverse, Floats, block_owners
from mrpflow.model.effects import Effects
from mrpflow.model.layers import Layers
from mrpflow.model.scale_maps import (
    ScaleMaps,
    fit_scale_maps,
    log_evidence,
    log_scale_prior,
    scale_grid,
)

_ROUNDS = 5
# Collinear terms each claim what the others leave, so a full step would swing back and forth.
_STEP = 0.6
_FIRST_SCALE = 0.2
_JOINT_SIZE = 60  # a scale's effects are judged together up to this many, and beyond it one by one
_SLOPE_STRETCH = 0.6


@dataclass(frozen=True)
class Pilot:
    """The log likelihood is about `pull @ u - u @ precision @ u / 2`."""

    precision: sparse.csr_array
    pull: Floats
    prior_precision: sparse.csr_array
    mean: Floats
    variance: Floats
    covariance: BlockedInverse
    # What the data say of each effect, with all the others integrated out.
    cavity_precision: Floats
    cavity_pull: Floats
    scale_maps: ScaleMaps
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
    series = {batch.scales[0]: batch for batch in design.batches if batch.kind == "ar1"}
    for batch in series.values():
        floor[batch.correlations[0]] = 0 if batch.group[0] in design.basis.positive_ar1 else -1
    members_of = [np.flatnonzero(effects.scale == scale) for scale in range(n_scales)]
    grid = scale_grid(design.priors)
    weight = log_scale_prior(grid, design.priors) + np.log(grid)
    # A model without a scale gets one that nothing uses.
    evidence = np.zeros((max(n_scales, 1), len(grid)))

    point = np.zeros(len(owner))
    for _ in range(_ROUNDS):
        precision, pull = likelihood.expand(point)
        prior = effects.prior_precision(scales, correlations)
        inverse = BlockedInverse(precision + prior, owner)
        mean, variance = inverse.solve(pull), inverse.diagonal()
        point = likelihood.step(point, mean, prior)
        cavity_precision = np.maximum(1 / variance - prior.diagonal(), 1e-8)
        cavity_pull = mean / variance

        for scale, members in enumerate(members_of):
            if not 0 < len(members) <= _JOINT_SIZE and scale not in series:
                evidence[scale] = log_evidence(
                    grid, cavity_precision[members], cavity_pull[members]
                )
                continue
            joint = np.linalg.inv(inverse.among(members))
            pulls = joint @ mean[members]
            if scale in series:
                c = series[scale].correlations[0]
                cavity = joint - prior[members][:, members].toarray()
                evidence[scale], shift[c], stretch[c] = _ar1_evidence(
                    cavity, pulls, effects.index[members], floor[c], grid, weight
                )
                correlations[c] = _onto(floor[c], shift[c])
            else:
                strengths, directions = np.linalg.eigh(joint)
                strengths = strengths - scales[scale] ** -2
                evidence[scale] = log_evidence(grid, strengths, directions.T @ pulls)
        maps = fit_scale_maps(evidence, design.priors)
        scales = np.sqrt(_STEP * maps.median[:n_scales] ** 2 + (1 - _STEP) * scales**2)

    return Pilot(
        precision=precision,
        pull=pull,
        prior_precision=prior,
        mean=mean,
        variance=variance,
        covariance=inverse,
        cavity_precision=cavity_precision,
        cavity_pull=cavity_pull,
        scale_maps=maps,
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


def _ar1_evidence(
    cavity: Floats, pull: Floats, periods: np.ndarray, floor: float, grid: Floats, weight: Floats
) -> tuple[Floats, float, float]:
    """The log likelihood of `sigma` on its grid, and the mean and sd of the unbounded `phi`."""
    angles = np.linspace(-3, 3, 25)
    lags = np.abs(periods[:, None] - periods)
    evidence = np.empty((len(angles), len(grid)))
    for row, angle in enumerate(angles):
        phi = _onto(floor, angle)
        root = np.linalg.cholesky(phi**lags / (1 - phi**2))
        strengths, directions = np.linalg.eigh(root.T @ cavity @ root)
        evidence[row] = log_evidence(grid, strengths, directions.T @ root.T @ pull)
    evidence -= 2 * np.log(np.cosh(angles))[:, None]
    shares = softmax(logsumexp(evidence + weight, axis=1))
    mean = shares @ angles
    variance = shares @ (angles - mean) ** 2 + (angles[1] - angles[0]) ** 2 / 12
    return logsumexp(evidence, axis=0), float(mean), float(np.sqrt(variance))
