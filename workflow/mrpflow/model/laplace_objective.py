"""The Laplace approximation to the marginal likelihood, and its exact gradient.

In lme4's notation, `eta = X beta + Z Lambda(theta) u` with `u ~ N(0, I)`. With `M = Z Lambda` and
`A = M'WM + I` at the mode of `u`, the objective is `-log L + |u|^2 / 2 + log det(A) / 2`.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from mrpflow.columns import SUCCESSES, TRIALS
from mrpflow.model.blocks import BlockedInverse, Floats, block_owners
from mrpflow.model.design import Design
from mrpflow.model.unpolled import polled_effects

_MODE_TOLERANCE = 1e-15
_MAX_MODE_STEPS = 200


class Objective:
    """`theta` holds the diagonal of each batch's Cholesky factor, then one entry for each pair."""

    def __init__(self, design: Design, cells: pd.DataFrame) -> None:
        self.successes, self.trials = (cells[name].to_numpy(float) for name in (SUCCESSES, TRIALS))
        matrix = design.matrix(cells)
        scale = np.concatenate([batch.scales for batch in design.batches])
        self.polled = polled_effects(design, cells)
        self.fixed = np.flatnonzero(scale < 0)
        self.varying = np.flatnonzero((scale >= 0) & self.polled)
        self.x, self.z = matrix[:, self.fixed].toarray(), matrix[:, self.varying]
        self.owner = block_owners(design)[self.varying]

        # Lambda's entries, as rows of (row, column, index in theta).
        place = np.full(design.size, -1)
        place[self.varying] = np.arange(len(self.varying))
        entries = [np.stack([place, place, scale])]
        self.pairs: list[tuple[int, int]] = []  # the scales of an intercept and of its slope
        for batch in design.batches:
            if batch.partner is not None:
                partner = design.batches[batch.partner]
                index = len(design.scale_names) + batch.correlations
                entries.append(np.stack([place[batch.effects], place[partner.effects], index]))
                self.pairs.append((partner.scales[0], batch.scales[0]))
        joined = np.hstack(entries)
        self.rows, self.columns, self.index = joined[:, joined[0] >= 0]

        self.u = np.zeros(len(self.varying))
        self.inverse: BlockedInverse | None = None

    def evaluate(self, theta: Floats, beta: Floats) -> tuple[float, Floats, Floats]:
        """The objective, without binomial coefficients, and its gradients in `theta` and `beta`."""
        value = self.move_to(theta, beta)
        assert self.inverse is not None
        blocks, root = self.inverse.parts()
        m, weights, residuals = self.m, self.weights, self.residuals
        spread = m @ root
        leverage = (m @ blocks).multiply(m).sum(axis=1) + np.einsum("ij,ij->i", spread, spread)
        # The determinant depends on eta through W, and eta on the parameters through the mode.
        pull = leverage * weights * (0.5 - self.chance)
        v = self.inverse.solve(m.T @ pull)
        slope = pull - residuals - weights * (m @ v)
        rows, columns = self.rows, self.columns
        by_entry = (
            (self.z.T @ slope)[rows] * self.u[columns]
            + (self.z.T @ residuals)[rows] * v[columns]
            + self.zwm[rows].multiply(blocks[columns]).sum(axis=1)
            + np.einsum("ij,ij->i", (self.z.T @ (weights[:, None] * spread))[rows], root[columns])
        )
        return value, np.bincount(self.index, by_entry, len(theta)), self.x.T @ slope

    def move_to(self, theta: Floats, beta: Floats) -> float:
        """Find the mode of `u`, leave every attribute at it, and return the objective."""
        self.factor = sparse.csr_array(
            (theta[self.index], (self.rows, self.columns)), shape=(len(self.u),) * 2
        )
        self.m, self.offset = self.z @ self.factor, self.x @ beta
        value, last_gain = self._penalised(self.u), np.inf
        inverse = self.inverse or self._factorise()
        for _ in range(_MAX_MODE_STEPS):
            score = self.m.T @ self.residuals - self.u
            step = inverse.solve(score)
            gain = score @ step
            if gain < _MODE_TOLERANCE:
                break
            # A factorisation costs dozens of steps, so an old one serves while it makes progress.
            if gain > last_gain / 2:
                inverse, last_gain = self._factorise(), np.inf
                continue
            while (moved := self._penalised(self.u + step)) > value * (1 + 1e-12):
                step /= 2
            self.u, value, last_gain = self.u + step, moved, gain
        return value + self._factorise().log_determinant / 2

    def _penalised(self, u: Floats) -> float:
        eta = self.offset + self.m @ u
        self.chance = expit(eta)
        self.residuals = self.successes - self.trials * self.chance
        self.weights = self.trials * self.chance * (1 - self.chance)
        return float(self.trials @ np.logaddexp(0, eta) - self.successes @ eta + u @ u / 2)

    def _factorise(self) -> BlockedInverse:
        self.zwm = self.z.T.tocsr() @ (sparse.diags_array(self.weights, format="csr") @ self.m)
        precision = self.factor.T.tocsr() @ self.zwm + sparse.eye_array(len(self.u), format="csr")
        self.inverse = BlockedInverse(precision, self.owner)
        return self.inverse

    def fixed_information(self) -> tuple[Floats, Floats]:
        """The precision of `beta` with `u` integrated out, and how the mode of `u` follows it."""
        assert self.inverse is not None
        weighted = self.weights[:, None] * self.x
        coupling = self.m.T @ weighted
        following = -self.inverse.solve(coupling)
        return self.x.T @ weighted + coupling.T @ following, following
