import numpy as np
import pytest
from support.imputation import MODELLED, VARIABLES, hide, people

from mrpflow.impute.predictors import choose_terms, encode, predictor_matrix
from mrpflow.impute.regression import Regression


def regression_and_states(ordered):
    seen = hide(hide(people(3000), "income", 0.2), "group", 0.1, seed=2)
    observed = encode(seen, VARIABLES, with_outcome=True)
    terms = choose_terms(observed, VARIABLES, MODELLED)
    changing = observed["group"] < 0
    regression = Regression("income", ordered, terms, observed, np.ones(3000), changing)
    fills = np.random.default_rng(0).integers(3, size=(2, 3000))
    states = [observed | {"group": np.where(changing, fill, observed["group"])} for fill in fills]
    return regression, states


def dense_posterior(regression, state):
    """Newton's method on one row for each respondent and step."""
    rows = predictor_matrix(regression.terms, state, regression.known).toarray()
    stop = regression.stop_of[state["income"][regression.known]]
    roots = np.split(regression.prior_root.toarray(), 3)
    matrix = np.vstack([rows[stop >= step] @ root for step, root in enumerate(roots)])
    answers = np.concatenate([stop[stop >= step] == step for step in range(3)])
    mode = np.zeros(matrix.shape[1])
    for _ in range(10):
        chance = 1 / (1 + np.exp(-matrix @ mode))
        hessian = (matrix.T * chance * (1 - chance)) @ matrix + np.eye(len(mode))
        mode += np.linalg.solve(hessian, matrix.T @ (answers - chance) - mode)
    return mode, hessian


@pytest.mark.parametrize("ordered", [True, False])
def test_an_updated_fit_equals_a_fresh_one(ordered):
    regression, states = regression_and_states(ordered)
    first = regression._current_mode(states[0])
    anchor, hessian = regression.mode, dense_posterior(regression, states[0])[1]
    root = regression.hessian_root.toarray()
    assert np.allclose(root @ root.T, hessian, rtol=0.01, atol=0.005 * hessian.max())

    updated = regression._current_mode(states[1])
    assert regression.mode is anchor
    mode, hessian = dense_posterior(regression, states[1])
    in_sds = [np.sqrt((each - mode) @ hessian @ (each - mode)) for each in (updated, first)]
    assert in_sds[0] < min(0.15, in_sds[1] / 5)
