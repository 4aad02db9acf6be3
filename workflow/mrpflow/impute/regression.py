"""One variable's regression on all the others, from which its missing values are drawn.

A variable with K levels is K - 1 yes-or-no steps: stop at this level, or go on to the next. For an
ordered variable the steps share their slopes, up to small deviations (a stopping-ratio model). For
a nominal one each step has its own.
"""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from mrpflow.columns import COUNT
from mrpflow.impute.predictors import Codes, Term, predictor_matrix

Floats = NDArray[np.float64]

_MAX_DENSE_COEFFICIENTS = 1500
# One Newton step from the last fit is trusted while it moves the logits by less than this.
_TRUSTED_MOVE = 0.2


class Regression:
    """Between rounds only a few rows change, so a fit is updated from those rows alone."""

    def __init__(
        self,
        name: str,
        ordered: bool,
        terms: list[Term],
        observed: Codes,
        counts: Floats,
        changing: NDArray[np.bool_],
    ) -> None:
        """`observed` has -1 for what is missing; `changing` marks rows with an imputed value."""
        self.name, self.counts = name, counts
        self.terms = [term for term in terms if term.source != name]
        known = observed[name] >= 0
        self.missing, self.known = np.flatnonzero(~known), np.flatnonzero(known)
        self.changing = np.flatnonzero(known & changing)
        sizes = np.bincount(observed[name][known], counts[known])
        order = np.arange(len(sizes)) if ordered else np.argsort(-sizes, kind="stable")
        self.levels = order[sizes[order] > 0]
        self.steps = np.arange(len(self.levels) - 1)
        self.stop_of = np.zeros(len(sizes), dtype=np.int64)
        self.stop_of[self.levels] = np.arange(len(self.levels))
        self.mode: Floats | None = None
        if len(self.steps):
            self.prior_root = _prior_root(self.terms, len(self.steps), ordered)

    def draw(self, codes: Codes, rng: np.random.Generator) -> NDArray[np.int64]:
        """Coefficients from their posterior, then a level for each missing value given those."""
        if not len(self.steps):
            return np.full(len(self.missing), self.levels[0])
        noise = rng.standard_normal(self.prior_root.shape[1])
        coefficients = self._current_mode(codes) + self.factor.solve(self.hessian_root @ noise)
        chance = self._chance(predictor_matrix(self.terms, codes, self.missing), coefficients)
        going_on = np.cumprod(1 - chance, axis=1)
        return self.levels[(rng.random((len(going_on), 1)) < going_on).sum(axis=1)]

    def _current_mode(self, codes: Codes) -> Floats:
        if self.mode is not None:
            score = self.other_score + self._score(codes, self.changing, self.counts[self.changing])
            step = self.factor.solve(score)
            # A step of under one posterior sd is harmless however few the rows are.
            if step @ score <= 1 + _TRUSTED_MOVE**2 * self.information:
                return self.mode + step
        return self._refit(codes)

    def _refit(self, codes: Codes) -> Floats:
        rows = pd.DataFrame(codes).assign(**{COUNT: self.counts}).iloc[self.known]
        distinct = rows.groupby(list(codes), as_index=False, sort=False).sum()
        patterns = {name: distinct[name].to_numpy() for name in codes}
        counts = distinct[COUNT].to_numpy()
        matrix = predictor_matrix(self.terms, patterns, slice(None))
        matrix.eliminate_zeros()
        stop = self.stop_of[patterns[self.name]]
        step, row = np.nonzero(self.steps[:, None] <= stop)
        reached = [matrix[row[step == each]] for each in self.steps]
        stacked = sparse.block_diag(reached, format="csr") @ self.prior_root
        stopped = stop[row] == step
        self.mode = mode = _fit_ridge(stacked, stopped, counts[row], self.mode)

        chance = expit(stacked @ mode)
        weights = counts[row] * chance * (1 - chance)
        self.information = weights.sum()
        hessian = stacked.T @ (sparse.diags_array(weights) @ stacked) + sparse.eye_array(len(mode))
        # Without pivoting, LU of a symmetric matrix is L D L', and so gives its square root.
        self.factor = factor = splu(
            sparse.csc_array(hessian),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )
        root = factor.L @ sparse.diags_array(np.sqrt(factor.U.diagonal()))
        self.hessian_root = sparse.csr_array(root)[factor.perm_r]
        score = stacked.T @ (counts[row] * (stopped - chance)) - mode
        self.other_score = score - self._score(codes, self.changing, self.counts[self.changing])
        return mode + factor.solve(score)

    def _score(self, codes: Codes, rows: NDArray[np.int64], counts: Floats) -> Floats:
        """The gradient of these rows' log likelihood at the last fit."""
        assert self.mode is not None
        matrix = predictor_matrix(self.terms, codes, rows)
        stop = self.stop_of[codes[self.name][rows], None]
        residuals = (stop == self.steps) - (stop >= self.steps) * self._chance(matrix, self.mode)
        return (matrix.T @ (counts[:, None] * residuals)).ravel("F") @ self.prior_root

    def _chance(self, matrix: sparse.csr_array, coefficients: Floats) -> Floats:
        """For each row and step, the chance of stopping there once it is reached."""
        return expit(matrix @ (self.prior_root @ coefficients).reshape(len(self.steps), -1).T)


def _prior_root(terms: list[Term], steps: int, ordered: bool) -> sparse.csr_array:
    """Maps standard normal coefficients to the slopes of each step, one step after another."""
    sizes = [term.size for term in terms]
    own = sparse.diags_array(np.repeat([term.prior.sd for term in terms], sizes))
    if not ordered or steps == 1:
        return sparse.block_diag([own] * steps, format="csr")
    sds = np.repeat([term.prior.between_steps for term in terms], sizes)
    deviations = sparse.diags_array(sds, format="csc")[:, sds > 0]
    shared = sparse.vstack([own] * steps)
    return sparse.hstack([shared, sparse.block_diag([deviations] * steps)], format="csr")


def _fit_ridge(
    matrix: sparse.csr_array, answers: NDArray[np.bool_], counts: Floats, start: Floats | None
) -> Floats:
    """The posterior mode of a logistic regression with standard normal priors."""
    regression = LogisticRegression(
        fit_intercept=False,
        solver="newton-cholesky" if matrix.shape[1] <= _MAX_DENSE_COEFFICIENTS else "newton-cg",
        tol=min(1e-3, 10 / counts.sum()),
        warm_start=True,
    )
    if start is not None:
        regression.coef_ = start[None].copy()
    with warnings.catch_warnings():
        # The caller takes a last Newton step of its own.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return regression.fit(matrix, answers, sample_weight=counts).coef_[0]
