"""The inverse of a precision matrix that is block diagonal but for a few rows.

Without the terms that cross areas, `H + Q` has one block for each area. SciPy has no sparse
diagonal of an inverse, so the blocks are inverted densely and the rest by a Schur complement.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mrpflow.model.design import Design, Ints

Floats = NDArray[np.float64]


def block_owners(design: Design) -> Ints:
    """Each effect's level of the variable that most effects vary by, or -1 if it does not."""
    varying = [batch for batch in design.batches if batch.kind == "varying"]
    owner = np.full(design.size, -1)
    if varying:
        variable = max(
            design.variables,
            key=lambda name: (
                sum(len(batch.levels) for batch in varying if name in batch.keys),
                len(design.variables[name].levels),
            ),
        )
        for batch in varying:
            if variable in batch.keys:
                owner[batch.effects] = design.codes(batch.levels, variable)
    return owner


class BlockedInverse:
    def __init__(self, matrix: sparse.csr_array, owner: Ints) -> None:
        self._shared = np.flatnonzero(owner < 0)
        self._local = np.argsort(owner, kind="stable")[len(self._shared) :]
        self._is_shared, self._place = owner < 0, np.empty_like(owner)
        for members in (self._shared, self._local):
            self._place[members] = np.arange(len(members))
        local_rows = matrix[self._local]
        self._local_inverse, local_log_determinant = _invert_blocks(
            local_rows[:, self._local].tocoo(), owner[self._local]
        )
        coupling = local_rows[:, self._shared].toarray()
        self._regression = self._local_inverse @ coupling
        schur = matrix[self._shared][:, self._shared].toarray() - coupling.T @ self._regression
        self.shared_covariance: Floats = np.linalg.inv(schur)
        self.log_determinant = local_log_determinant + float(np.linalg.slogdet(schur)[1])

    def solve(self, right: Floats) -> Floats:
        local = right[self._local]
        shared = self.shared_covariance @ (right[self._shared] - self._regression.T @ local)
        solution = np.empty_like(right)
        solution[self._shared] = shared
        solution[self._local] = self._local_inverse @ local - self._regression @ shared
        return solution

    def among(self, members: Ints) -> Floats:
        """The covariance of some effects that are all shared, or all local."""
        place = self._place[members]
        if self._is_shared[members[0]]:
            return self.shared_covariance[np.ix_(place, place)]
        regression = self._regression[place]
        own = self._local_inverse[place][:, place].toarray()
        return own + regression @ self.shared_covariance @ regression.T

    def parts(self) -> tuple[sparse.csr_array, Floats]:
        """The inverse is `blocks + root @ root.T`."""
        size = len(self._place)
        root = np.empty((size, len(self._shared)))
        root[self._shared] = np.linalg.cholesky(self.shared_covariance)
        root[self._local] = -self._regression @ root[self._shared]
        place = sparse.eye_array(size, format="csr")[self._local]
        return place.T.tocsr() @ self._local_inverse @ place, root

    def diagonal(self) -> Floats:
        diagonal = np.empty(len(self._shared) + len(self._local))
        diagonal[self._shared] = self.shared_covariance.diagonal()
        diagonal[self._local] = self._local_inverse.diagonal() + np.einsum(
            "ij,ij->i", self._regression @ self.shared_covariance, self._regression
        )
        return diagonal


def _invert_blocks(matrix: sparse.coo_array, owner: Ints) -> tuple[sparse.csr_array, float]:
    """`owner` is sorted. Blocks of one size are inverted in one call."""
    _, starts, block, sizes = np.unique(
        owner, return_index=True, return_inverse=True, return_counts=True
    )
    row_starts = np.concatenate([[0], np.cumsum(sizes[block])])
    place = np.arange(len(owner)) - starts[block]
    values = np.zeros(row_starts[-1])
    values[row_starts[matrix.row] + place[matrix.col]] = matrix.data
    columns = np.empty(len(values), dtype=np.int64)
    log_determinant = 0.0
    for size in np.unique(sizes):
        first = starts[sizes == size][:, None, None]
        entries = row_starts[first] + np.arange(size**2).reshape(size, size)
        log_determinant += np.linalg.slogdet(values[entries])[1].sum()
        values[entries] = np.linalg.inv(values[entries])
        columns[entries] = first + np.arange(size)
    return sparse.csr_array((values, columns, row_starts), shape=matrix.shape), log_determinant
