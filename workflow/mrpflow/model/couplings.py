"""How effects that are drawn early move the ones drawn later, with the weak links left out.

Like the pilot, these shape only the sampler's coordinates, and never the posterior.
"""

from itertools import pairwise

import numpy as np
from scipy import linalg, sparse

from mrpflow.model.arrangement import Arrangement
from mrpflow.model.blocks import BlockedInverse, Floats, block_owners
from mrpflow.model.effects import Effects
from mrpflow.model.pilot import Pilot

# Variance, summed over the standardised effects, that leaving out weak links may add.
_TOP_TOLERANCE = 5.0
LOW_TOLERANCE = 8.0


def tie_tiers(
    effects: Effects, pilot: Pilot, arrangement: Arrangement
) -> tuple[Floats, Floats, sparse.csr_array]:
    """The low effects' precisions, and their pulls as `base - ties @ u_low`.

    Each effect is tied to the earlier tiers of its own area, with the later ones integrated out.
    The effects that cross areas count as one more area.
    """
    low = arrangement.low
    precision, pull = pilot.cavity_precision[low], pilot.cavity_pull[low]
    if len(arrangement.tiers) < 2:
        return precision, pull, sparse.csr_array((len(low), len(low)))
    owner = block_owners(effects.design)[effects.index[low]] + 1
    within = _precision_within_owners(pilot, low, owner)
    ends = np.cumsum([len(tier) for tier in arrangement.tiers])
    variance, rows = pilot.variance[low], [sparse.csr_array((ends[0], len(low)))]
    for start, end in pairwise(ends):
        own = BlockedInverse(within[start:, start:], owner[start:]).parts()[0][: end - start]
        variance[start:end] = own.diagonal()
        rows.append(sparse.diags_array(1 / own.diagonal()) @ own @ within[start:, :start])
        rows[-1].resize(end - start, len(low))
    ties = sparse.vstack(rows, format="coo")
    mean = pilot.mean[low]
    harm = ties.data**2 * variance[ties.row] * (pilot.variance[low] + mean**2)[ties.col]
    ties.data[_negligible(harm, LOW_TOLERANCE)] = 0
    ties.eliminate_zeros()
    tied = np.unique(ties.row)
    precision[tied] = (1 / variance - pilot.prior_precision.diagonal()[low])[tied].clip(1e-8)
    pull[tied] = (mean / variance + ties @ mean)[tied]
    return precision, pull, ties.tocsr()


def _precision_within_owners(pilot: Pilot, low: np.ndarray, owner: np.ndarray) -> sparse.csr_array:
    whole = (pilot.precision + pilot.prior_precision)[low][:, low].tocoo()
    whole.data[(owner[whole.row] == 0) | (owner[whole.col] == 0)] = 0
    if len(shared := np.flatnonzero(owner == 0)):
        place = sparse.eye_array(len(low), format="csr")[shared]
        among_shared = np.linalg.inv(pilot.covariance.among(low[shared]))
        whole = whole + place.T @ sparse.csr_array(among_shared) @ place
    whole.eliminate_zeros()
    return whole.tocsr()


def _negligible(harm: Floats, tolerance: float) -> np.ndarray:
    """The least harmful entries, for as long as their harm sums to less than `tolerance`."""
    ascending = np.append(np.sort(harm, axis=None), np.inf)
    return harm < ascending[np.searchsorted(np.cumsum(ascending), tolerance)]


def summarise(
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
    summaries[_negligible(harm, _TOP_TOLERANCE)] = 0
    used = summaries.any(axis=1)
    return mixing[:, used], sparse.csr_array(summaries[used])
