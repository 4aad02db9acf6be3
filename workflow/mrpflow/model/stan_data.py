"""A design, its cells and its pilot, as the data of the Stan program."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from mrpflow.columns import SUCCESSES, TRIALS
from mrpflow.model.arrangement import Arrangement, arrange
from mrpflow.model.blocks import Floats
from mrpflow.model.design import Design, Ints
from mrpflow.model.effects import Effects
from mrpflow.model.layers import Layers, layer_design
from mrpflow.model.pilot import Pilot, fit_pilot

# Variance, summed over the standardised top effects, that leaving out weak couplings may add.
COUPLING_TOLERANCE = 1.0


@dataclass(frozen=True)
class StanProblem:
    data: dict[str, Any]
    order: Ints  # the place in the design's `u` of each entry of the program's
    layers: Layers


def prepare_problem(design: Design, cells: pd.DataFrame) -> StanProblem:
    successes, trials = cells[SUCCESSES].to_numpy(), cells[TRIALS].to_numpy()
    effects = Effects.polled(design, cells)
    layers = layer_design(design, cells)
    pilot = fit_pilot(effects, layers, successes, trials)
    arrangement = arrange(effects, len(cells))
    order = effects.index[arrangement.order]
    data = {
        **likelihood_data(layers, order, cells),
        **_hyperparameters(design, pilot),
        **_low(effects, pilot, arrangement),
        **_top_priors(effects, arrangement),
        **_top_likelihood(pilot, arrangement),
    }
    return StanProblem(data, order, layers)


def likelihood_data(layers: Layers, order: Ints, cells: pd.DataFrame) -> dict[str, Any]:
    inner = layers.inner[:, order]
    successes = cells[SUCCESSES].to_numpy()
    return {
        "n_cell": len(cells),
        "n_middle": layers.middle.shape[0],
        "n_inner": inner.shape[0],
        "trials": cells[TRIALS].to_numpy(),
        "success_sums": inner.T @ (layers.middle.T @ (layers.gather.T @ successes)),
        **_sparse("inner", inner),
        **_sparse("middle", layers.middle),
        **_sparse("gather", layers.gather),
    }


def _sparse(name: str, matrix: sparse.csr_array) -> dict[str, Any]:
    matrix = matrix.sorted_indices()
    matrix.eliminate_zeros()
    return {
        f"n_{name}_entry": matrix.nnz,
        f"{name}_value": matrix.data,
        f"{name}_column": matrix.indices + 1,
        f"{name}_start": matrix.indptr + 1,
    }


def _hyperparameters(design: Design, pilot: Pilot) -> dict[str, Any]:
    def padded(values: Floats, spare: float) -> Floats:
        return values if len(values) else np.array([spare])

    eta = np.full(len(design.correlation_names), design.priors.lkj_eta)
    for batch in design.batches:
        if batch.kind == "ar1":
            eta[batch.correlations] = 1
    return {
        "n_scale": max(len(design.scale_names), 1),
        "scale_df": design.priors.scale_df or 0,
        "scale_width": design.priors.scale_width,
        "scale_unit": padded(pilot.scale_unit, design.priors.scale_width),
        "scale_shift": padded(pilot.scale_shift, 0),
        "scale_stretch": padded(pilot.scale_stretch, 0.7),
        "n_correlation": max(len(eta), 1),
        "correlation_eta": padded(eta, 2),
        "correlation_floor": padded(pilot.correlation_floor, -1),
        "correlation_shift": padded(pilot.correlation_shift, 0),
        "correlation_stretch": padded(pilot.correlation_stretch, 0.5),
    }


def _low(effects: Effects, pilot: Pilot, arrangement: Arrangement) -> dict[str, Any]:
    singles, slopes = arrangement.singles, arrangement.slopes
    data = {
        "slope_correlation": effects.correlation[slopes] + 1,
        "slope_intercept": np.searchsorted(singles, effects.parent[slopes]) + 1,
    }
    for name, members in (("single", singles), ("slope", slopes)):
        data |= {
            f"n_{name}": np.int64(len(members)),
            f"{name}_scale": effects.scale[members] + 1,
            f"{name}_precision": pilot.cavity_precision[members],
            f"{name}_pull": pilot.cavity_pull[members],
        }
    return data


def _top_priors(effects: Effects, arrangement: Arrangement) -> dict[str, Any]:
    top, blocks = arrangement.top, arrangement.blocks
    linked, has_scale = effects.parent[top] >= 0, effects.scale[top] >= 0
    return {
        "n_top": len(top),
        "n_block": len(blocks),
        "block_start": np.cumsum([1, *map(len, blocks)]),
        "block_is_linked": [int((effects.parent[block] >= 0).any()) for block in blocks],
        "top_fixed_sd": ~has_scale * effects.design.priors.fixed_sd,
        "top_scale": effects.scale[top].clip(0) + 1,
        "top_correlation": effects.correlation[top].clip(0) + 1,
        "top_has_scale": 1.0 * has_scale,
        "top_is_ar1": 1.0 * effects.is_ar1[top],
        "top_gap_is_odd": linked * (effects.gap[top] % 2),
        "top_gap_is_even": linked * (1 - effects.gap[top] % 2),
        "top_half_gap": effects.gap[top] // 2,
        "top_parent": pd.Index(top).get_indexer(np.where(linked, effects.parent[top], top)) + 1,
    }


def _top_likelihood(pilot: Pilot, arrangement: Arrangement) -> dict[str, Any]:
    top, low = arrangement.top, arrangement.low
    rows = pilot.precision[top]
    precision = rows[:, top].toarray()
    posterior = precision + pilot.prior_precision[top][:, top].toarray()

    # Each block sees the later ones integrated out, at the pilot's scales.
    marginalise = np.eye(len(top))
    ends = np.cumsum([len(block) for block in arrangement.blocks], dtype=int)
    for start, end in zip([0, *ends], ends[:-1], strict=False):
        later = np.linalg.solve(posterior[end:, end:], precision[end:, start:end])
        marginalise[start:end, end:] = -later.T
    seen = marginalise @ precision
    for start, end in zip([0, *ends], ends, strict=False):
        seen[start:end, start:end] = (seen[start:end, start:end] + seen[start:end, start:end].T) / 2

    coupling = rows[:, low]
    mixing, summaries = _summarise(coupling, precision, posterior, pilot.variance[low])
    left_out = coupling @ pilot.mean[low] - mixing @ (summaries @ pilot.mean[low])
    return {
        "top_precision": seen,
        "top_base_pull": marginalise @ (pilot.pull[top] - left_out),
        "n_summary": summaries.shape[0],
        "summary_pull": marginalise @ mixing,
        **_sparse("summary", summaries),
    }


def _summarise(
    coupling: sparse.csr_array, precision: Floats, posterior: Floats, variance: Floats
) -> tuple[Floats, sparse.csr_array]:
    """`coupling` as about `mixing @ summaries`, where `summaries` has far fewer entries.

    The top columns are made orthogonal, the sparsest first. Redundant ones then vanish, and most
    of what is left is sampling noise that moves the top effects by little.
    """
    size = len(precision)
    residual, directions = precision.copy(), np.eye(size)
    kept = []
    for column in np.argsort(np.diff(coupling.indptr), kind="stable"):
        pivot = residual[column, column]
        if pivot > 1e-7 * precision[column, column] and pivot > 0:
            factor = residual[:, column] / pivot
            kept.append((factor, directions[column].copy()))
            residual -= np.outer(factor, residual[column])
            directions -= np.outer(factor, directions[column])
    if not kept or not coupling.nnz:
        return np.zeros((size, 0)), sparse.csr_array((0, coupling.shape[1]))
    mixing, directions = np.array([each[0] for each in kept]).T, np.array([e[1] for e in kept])
    summaries = directions @ coupling
    leverage = np.einsum("ij,ij->j", mixing, linalg.solve(posterior, mixing, assume_a="pos"))
    harm = summaries**2 * variance * leverage[:, None]
    ascending = np.sort(harm, axis=None)
    affordable = np.searchsorted(np.cumsum(ascending), COUPLING_TOLERANCE)
    summaries[harm < ascending[min(affordable, harm.size - 1)]] = 0
    used = summaries.any(axis=1)
    return mixing[:, used], sparse.csr_array(summaries[used])
