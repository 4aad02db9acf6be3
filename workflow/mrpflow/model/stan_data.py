"""A design, its cells and its pilot, as the data of the Stan program."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mrpflow.columns import SUCCESSES, TRIALS
from mrpflow.model.arrangement import Arrangement, arrange
from mrpflow.model.blocks import Floats
from mrpflow.model.couplings import summarise, tie_tiers
from mrpflow.model.design import Design, Ints
from mrpflow.model.effects import Effects
from mrpflow.model.layers import Layers, layer_design
from mrpflow.model.pilot import Pilot, fit_pilot
from mrpflow.model.scale_maps import BEND_WIDTH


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
        "scale_shift": pilot.scale_maps.shift,
        "scale_slope": pilot.scale_maps.slope,
        "n_knot": len(pilot.scale_maps.knots),
        "knots": pilot.scale_maps.knots,
        "scale_bends": pilot.scale_maps.bends,
        "bend_width": BEND_WIDTH,
        "n_correlation": max(len(eta), 1),
        "correlation_eta": padded(eta, 2),
        "correlation_floor": padded(pilot.correlation_floor, -1),
        "correlation_shift": padded(pilot.correlation_shift, 0),
        "correlation_stretch": padded(pilot.correlation_stretch, 0.5),
    }


def _low(effects: Effects, pilot: Pilot, arrangement: Arrangement) -> dict[str, Any]:
    low, tiers = arrangement.low, arrangement.tiers
    precision, pull, ties = tie_tiers(effects, pilot, arrangement)
    return {
        "n_low": len(low),
        "n_tier": len(tiers),
        "tier_start": np.cumsum([1, *map(len, tiers)]),
        "low_scale": effects.scale[low] + 1,
        "low_precision": precision,
        "low_pull": pull,
        "tier_is_linked": [int(effects.parent[tier[0]] >= 0) for tier in tiers],
        "low_correlation": effects.correlation[low].clip(0) + 1,
        "low_parent": _parents(effects, low),
        **_sparse("tie", ties),
    }


def _parents(effects: Effects, members: Ints) -> Ints:
    """Each member's parent among them, counted from 1; itself where it has none."""
    parent = effects.parent[members]
    return pd.Index(members).get_indexer(np.where(parent >= 0, parent, members)) + 1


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
        "top_parent": _parents(effects, top),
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
    mixing, summaries = summarise(coupling, precision, posterior, pilot.variance[low])
    left_out = coupling @ pilot.mean[low] - mixing @ (summaries @ pilot.mean[low])
    return {
        "top_precision": seen,
        "top_base_pull": marginalise @ (pilot.pull[top] - left_out),
        "n_summary": summaries.shape[0],
        "summary_pull": marginalise @ mixing,
        **_sparse("summary", summaries),
    }
