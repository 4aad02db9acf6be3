"""Marginal maximum likelihood by Laplace approximation, as lme4's glmer with `nAGQ = 1`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from mrpflow.errors import InputError
from mrpflow.model.blocks import Floats
from mrpflow.model.design import Design
from mrpflow.model.fit import Fit
from mrpflow.model.laplace_objective import Objective
from mrpflow.model.unpolled import draw_unpolled

_START_SCALE = 0.2
# The optimiser's coordinates are in units of about one standard error.
_GRADIENT_TOLERANCE = 1e-3
_ACCEPTED_GRADIENT = 0.05
_SINGULAR_SCALE = 1e-3
# A fixed effect that is this unsure, on the logit scale, is running off to infinity.
_SEPARATION_SD = 15
_NUMBERS_PER_CHUNK = 2_000_000


@dataclass(frozen=True)
class Optimum:
    objective: Objective  # left at the optimum
    theta: Floats
    beta: Floats
    value: float


def fit_laplace(
    design: Design, cells: pd.DataFrame, draws: int, seed: int, imputation: int = 0
) -> Fit:
    """Draws from the Gaussian approximation, with scales and correlations at their estimates."""
    optimum = maximise_likelihood(design, cells)
    scales, correlations = (np.tile(each, (draws, 1)) for each in _scales(design, optimum))
    rng = np.random.default_rng(seed)
    effects = np.zeros((draws, design.size), dtype=np.float32)
    chunks = 1 + draws * (len(cells) + design.size) // _NUMBERS_PER_CHUNK
    for chunk in np.array_split(effects, min(chunks, draws)):
        _draw_polled(optimum, chunk, rng)
    draw_unpolled(design, effects, optimum.objective.polled, scales, correlations, rng)
    return Fit(
        design=design,
        effects=effects[None],
        scales=scales[None].astype(np.float32),
        correlations=correlations[None].astype(np.float32),
        imputations=np.array([imputation]),
        transitions=np.array([draws]),
        divergences=np.array([0]),
        method="laplace",
    )


def maximise_likelihood(design: Design, cells: pd.DataFrame) -> Optimum:
    """Scales are signed while they are optimised, so zero is an ordinary point and not a bound."""
    objective = Objective(design, cells)
    _refuse_collinear(design, objective)
    theta = np.repeat([_START_SCALE, 0], [len(design.scale_names), len(design.correlation_names)])
    beta = np.zeros(len(objective.fixed))
    # The second pass starts at the optimum, and so has the right units in which to judge it.
    for _ in range(2):
        theta, beta, value, gradient = _descend(objective, theta, beta)
        _refuse_separation(design, objective)
    if gradient > _ACCEPTED_GRADIENT:
        raise InputError(
            f"The Laplace fit did not converge (gradient {gradient:.2g}). Use `method: bayes`, or "
            "a smaller model."
        )
    return Optimum(objective, theta, beta, value)


def _descend(
    objective: Objective, theta: Floats, beta: Floats
) -> tuple[Floats, Floats, float, float]:
    objective.move_to(theta, beta)
    beta_units = _root_of_inverse(objective.fixed_information()[0])
    theta_units = _theta_units(objective, theta)

    def parameters(point: Floats) -> tuple[Floats, Floats]:
        return theta + theta_units * point[: len(theta)], beta + beta_units @ point[len(theta) :]

    def evaluate(point: Floats) -> tuple[float, Floats]:
        value, by_theta, by_beta = objective.evaluate(*parameters(point))
        return value, np.concatenate([theta_units * by_theta, by_beta @ beta_units])

    result = minimize(
        evaluate,
        np.zeros(len(theta) + len(beta)),
        jac=True,
        method="L-BFGS-B",
        options={"maxcor": 50, "gtol": _GRADIENT_TOLERANCE, "ftol": 1e-14, "maxiter": 500},
    )
    found = parameters(result.x)
    return *found, objective.move_to(*found), float(np.abs(result.jac).max())


def _theta_units(objective: Objective, theta: Floats) -> Floats:
    """Rough standard errors, from what the data say about each effect on its own."""
    precision = (objective.z.power(2).T @ objective.weights)[objective.rows]
    variance = np.maximum(objective.factor.power(2).sum(axis=1)[objective.rows], 0.1**2)
    shrunk = precision / (1 + variance * precision)
    return 1 / np.sqrt(1 + np.bincount(objective.index, 2 * variance * shrunk**2, len(theta)))


def _root_of_inverse(precision: Floats) -> Floats:
    return solve_triangular(np.linalg.cholesky(precision).T, np.eye(len(precision)))


def _refuse_collinear(design: Design, objective: Objective) -> None:
    left_over = np.zeros(len(objective.fixed))
    diagonal = np.abs(np.linalg.qr(objective.x, mode="r").diagonal())
    left_over[: len(diagonal)] = diagonal
    for effect in objective.fixed[left_over <= 1e-7 * np.linalg.norm(objective.x, axis=0)]:
        raise InputError(
            f"The respondents cannot tell the fixed effect {design.effect_names[effect]} from the "
            "others, and `method: laplace` has no prior on it. Remove it, or use `method: bayes`."
        )


def _refuse_separation(design: Design, objective: Objective) -> None:
    sizes = np.abs(objective.x).max(axis=0)
    information = objective.fixed_information()[0] / np.outer(sizes, sizes)
    values, vectors = np.linalg.eigh(information)
    if len(values) and (np.abs(objective.x / sizes @ vectors[:, 0]).max() ** 2) > (
        values[0] * _SEPARATION_SD**2
    ):
        name = design.effect_names[objective.fixed[np.abs(vectors[:, 0]).argmax()]]
        raise InputError(
            f"The fixed effect {name} has no finite estimate, as when everyone in a group gave "
            "the same answer. Write (1 | group) for it, or use `method: bayes`."
        )


def _scales(design: Design, optimum: Optimum) -> tuple[Floats, Floats]:
    diagonal, below = np.split(optimum.theta, [len(design.scale_names)])
    scales, correlations = np.abs(diagonal), np.zeros(len(below))
    for pair, (intercept, slope) in enumerate(optimum.objective.pairs):
        scales[slope] = np.hypot(diagonal[slope], below[pair])
        if min(scales[intercept], scales[slope]) > _SINGULAR_SCALE:
            correlations[pair] = np.sign(diagonal[intercept]) * below[pair] / scales[slope]
    return scales, correlations


def _draw_polled(optimum: Optimum, effects: np.ndarray, rng: np.random.Generator) -> None:
    """Draw `beta`, and `u` given it. `M'W^(1/2) z + z'` has covariance `A`, so needs no root."""
    objective = optimum.objective
    assert objective.inverse is not None

    def normal(size: int) -> Floats:
        return rng.standard_normal((size, len(effects)))

    information, following = objective.fixed_information()
    shift = _root_of_inverse(information) @ normal(len(optimum.beta))
    on_cells = np.sqrt(objective.weights)[:, None] * normal(len(objective.weights))
    noise = objective.inverse.solve(objective.m.T @ on_cells + normal(len(objective.u)))
    effects[:, objective.fixed] = optimum.beta + shift.T
    u = objective.u[:, None] + following @ shift + noise
    effects[:, objective.varying] = (objective.factor @ u).T
