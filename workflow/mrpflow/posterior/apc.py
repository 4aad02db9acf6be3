"""Average predictive comparisons (Gelman and Pardoe, 2007), computed on cells.

For one input, a context is a combination of all the others. Each respondent is moved to every
level of the input, with a weight that says how common that level is in contexts like theirs.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from mrpflow.columns import COUNT
from mrpflow.model.fit import Fit
from mrpflow.posterior.draws import Draws, Floats, blocks
from mrpflow.posterior.groups import Grouped, Grouping, group_rows
from mrpflow.posterior.prediction import Predictor
from mrpflow.study.variables import Variables

# Past either limit, a random sample of the contexts stands for all.
MOST_CONTEXT_PAIRS = 1_000_000_000
MOST_CELLS = 500_000


def predictive_comparisons(
    inputs: list[str], fit: Fit, completed: pd.DataFrame, variables: Variables, seed: int
) -> pd.DataFrame:
    completed = completed[completed[COUNT] > 0]
    rng = np.random.default_rng(seed)
    values = [comparison_draws(name, fit, completed, variables, rng) for name in inputs]
    return Draws(pd.DataFrame({"input": inputs}), np.array(values)).summary()


def comparison_draws(
    name: str, fit: Fit, completed: pd.DataFrame, variables: Variables, rng: np.random.Generator
) -> Floats:
    """For each draw, the root of the weighted mean squared change in probability."""
    others = [other for other in fit.design.inputs if other != name]
    contexts = group_rows(completed, variables, Grouping.of(others))
    levels = group_rows(completed, variables, Grouping.of([name]))
    size, width = len(contexts.keys), len(levels.keys)
    people = contexts.summing(completed[COUNT]) @ levels.summing(np.ones(len(completed))).T
    most = max(min(MOST_CONTEXT_PAIRS // size, MOST_CELLS // width), 1)
    chosen = np.sort(rng.permutation(size)[:most])
    nearby = _nearby_people(contexts, people.tocsr(), chosen, variables)
    own = people.tocsr()[chosen].toarray()

    cells = contexts.keys.iloc[np.repeat(chosen, width)].reset_index(drop=True)
    cells[name] = levels.keys[name].array[np.tile(np.arange(width), len(chosen))]
    predictor = Predictor(fit, cells)
    # The sum over pairs of levels of own * nearby * (p - q)^2, expanded into three single sums.
    by_context = Grouped(contexts.keys.iloc[chosen], np.repeat(np.arange(len(chosen)), width))
    sum_own, sum_nearby = by_context.summing(own.ravel()), by_context.summing(nearby.ravel())
    own_total, nearby_total = own.sum(axis=1, keepdims=True), nearby.sum(axis=1, keepdims=True)
    square_weights = (own * nearby_total + nearby * own_total).ravel()
    squares = np.empty(predictor.draws)
    for draws in predictor.blocks():
        shares = predictor.shares(draws).astype(np.float64)
        products = np.einsum("cd,cd->d", sum_own @ shares, sum_nearby @ shares)
        squares[draws] = square_weights @ np.square(shares, out=shares) - 2 * products
    return np.sqrt(np.maximum(squares, 0) / (own_total * nearby_total).sum())


def _nearby_people(
    contexts: Grouped, people: sparse.csr_array, chosen: np.ndarray, variables: Variables
) -> Floats:
    """For each chosen context and level: the level's people, each weighted by `1 / (1 + d^2)`."""
    keys, counts = contexts.keys, people.sum(axis=1)
    if keys.columns.empty:
        return people.toarray()
    ones = np.ones(len(keys))
    dummies = sparse.hstack(
        [group_rows(keys, variables, Grouping.of([name])).summing(ones).T for name in keys],
        format="csr",
    )
    means = counts @ dummies / counts.sum()
    moments = (dummies.T @ dummies.multiply(counts[:, None])).toarray()
    covariance = (moments - counts.sum() * np.outer(means, means)) / (counts.sum() - 1)
    precision = np.linalg.pinv(covariance, rtol=1e-10, hermitian=True)
    lengths = np.concatenate(
        [
            dummies[rows].multiply(dummies[rows] @ precision).sum(axis=1)
            for rows in blocks(len(keys), len(precision))
        ]
    )
    # One sparse product then gives 1 + |a|^2 + |b|^2 - 2 a'Pb for a block of pairs.
    left = sparse.hstack([dummies, np.column_stack([lengths, ones])], format="csr")
    nearby = np.empty((len(chosen), people.shape[1]))
    by_level = people.T.tocsc()
    for block in blocks(len(chosen), len(keys), least=16):
        rows = chosen[block]
        right = np.vstack([-2 * (dummies[rows] @ precision).T, ones[rows], 1 + lengths[rows]])
        weights = left @ right
        nearby[block] = (by_level @ np.reciprocal(weights, out=weights)).T
    return nearby
