"""For each scale, a smooth map that takes a standard normal to about the scale's posterior.

The logarithm of a scale has a long tail to the left, and with few levels one to the right too.
NUTS crosses such tails slowly, and a normal quickly.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import ndtr

from mrpflow.model.blocks import Floats
from mrpflow.study.models import Priors

# The map joins the posterior's quantiles at these normal scores, and rounds the corners.
_SCORES = np.arange(-4.0, 4.1, 1.0)
BEND_WIDTH = 0.3
# The pilot holds the other scales still, and so is too sure of each.
_TEMPERING = 0.8
_REFINEMENT = 25


@dataclass(frozen=True)
class ScaleMaps:
    """`log(sigma) = shift + slope z + sum(bends * width * softplus((z - knots) / width))`."""

    shift: Floats
    slope: Floats
    bends: Floats  # scales by knots
    knots: Floats
    median: Floats


def scale_grid(priors: Priors) -> Floats:
    return priors.scale_width * np.exp(np.arange(-16, 6, 0.25))


def log_scale_prior(scales: Floats, priors: Priors) -> Floats:
    squares = (scales / priors.scale_width) ** 2
    if priors.scale_df is None:
        return -squares / 2
    return -(priors.scale_df + 1) / 2 * np.log1p(squares / priors.scale_df)


def log_evidence(scales: Floats, precision: Floats, pull: Floats) -> Floats:
    """Of each scale, for independent effects to which the data give this precision and pull."""
    variances = scales[:, None] ** 2
    spread = 1 + variances * precision.clip(0)
    return (variances * pull**2 / spread - np.log(spread)).sum(axis=1) / 2


def fit_scale_maps(evidence: Floats, priors: Priors) -> ScaleMaps:
    """`evidence` has a row for each scale: its log likelihood on `scale_grid`."""
    coarse = np.log(scale_grid(priors))
    fine = np.linspace(coarse[0], coarse[-1], _REFINEMENT * len(coarse))
    log_density = _TEMPERING * CubicSpline(coarse, evidence, axis=1)(fine)
    log_density += log_scale_prior(np.exp(fine), priors) + fine
    mass = np.exp(log_density - log_density.max(axis=1, keepdims=True)).cumsum(axis=1)
    quantiles = np.array([np.interp(ndtr(_SCORES) * row[-1], row, fine) for row in mass])
    slopes = (np.diff(quantiles) / np.diff(_SCORES)).clip(1e-3)
    return ScaleMaps(
        shift=quantiles[:, 0] - slopes[:, 0] * _SCORES[0],
        slope=slopes[:, 0],
        bends=np.diff(slopes),
        knots=_SCORES[1:-1],
        median=np.exp(quantiles[:, len(_SCORES) // 2]),
    )
