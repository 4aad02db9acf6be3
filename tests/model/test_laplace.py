"""The Laplace fit against lme4 (see lme4/make.R), finite differences and dense algebra."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, gammaln
from support.shipped import read_outcome

from mrpflow.columns import SUCCESSES, TRIALS
from mrpflow.errors import InputError
from mrpflow.model.cells import count_cells
from mrpflow.model.design import build_design
from mrpflow.model.laplace import Optimum, fit_laplace, maximise_likelihood
from mrpflow.model.laplace_objective import Objective
from mrpflow.study.models import Standardization
from mrpflow.study.variables import Variable

LME4 = Path(__file__).parent / "lme4"
FORMULA = "z(income, 2) + (1 + z(income, 2) | state) + (1 | state:income) + (1 | age)"
VARIABLES = {
    "state": Variable(levels=list("ABCDEFGHIJKLMNOP"), role="area"),  # P is never polled
    "income": Variable(levels=list("01234")),
    "age": Variable(levels=["young", "middle", "old"]),
}
R_NAMES = {"z(income, 2)": "zinc", "z(state_income, 2)": "zstate", "z(previous, 2)": "zprev"}


def simulated(formula=FORMULA, change=lambda cells: cells):
    cells = change(pd.read_csv(LME4 / "simulated-cells.csv", dtype={"income": str}))
    cells = cells.assign(**{SUCCESSES: cells["yes"], TRIALS: cells["yes"] + cells["no"]})
    standardize = {"income": Standardization(centre=2, sd=1)}
    return build_design(formula, VARIABLES, cells, standardize=standardize), cells


def pew(public_data, rounding):
    study = read_outcome("election-2008-published", "vote-2008", public_data)
    design = study.design("basic")
    return design, count_cells(study.respondents, design.inputs, rounding)[0]


def lme4_numbers(case):
    return pd.read_csv(LME4 / f"{case}-parameters.csv", index_col="name")["value"]


def lme4_optimum(design, numbers):
    def in_r(name):
        for ours, theirs in {**R_NAMES, "Intercept": "(Intercept)"}.items():
            name = name.replace(ours, theirs)
        return name

    diagonal, below, beta = [], [], []
    for batch in design.batches:
        group = ":".join(batch.group)
        if batch.kind == "fixed":
            beta.append(numbers[f"beta {in_r(batch.name)}"])
        elif batch.partner is None:
            diagonal.append(numbers[f"theta {group}.(Intercept)"])
        else:
            diagonal.append(numbers[f"theta {group}.zinc"])
            below.append(numbers[f"theta {group}.zinc.(Intercept)"])
    return np.array(diagonal + below), np.array(beta)


def deviance(value, cells):
    yes, size = cells[SUCCESSES], cells[TRIALS]
    return 2 * value - 2 * (gammaln(size + 1) - gammaln(yes + 1) - gammaln(size - yes + 1)).sum()


def modes(design, optimum):
    objective, effects = optimum.objective, np.zeros(design.size)
    effects[objective.fixed] = optimum.beta
    effects[objective.varying] = objective.factor @ objective.u
    return effects


@pytest.mark.parametrize("case", ["simulated", "pew-rounded", "pew-real"])
def test_the_fit_matches_lme4(case, request):
    if case == "simulated":
        design, cells = simulated()
    else:
        design, cells = pew(request.getfixturevalue("public_data"), case == "pew-rounded")
    optimum = maximise_likelihood(design, cells)
    theirs = pd.read_csv(LME4 / f"{case}-probabilities.csv")
    theirs["income"] = np.array(design.variables["income"].levels)[theirs["income"]]
    matrix = design.matrix(theirs)
    assert np.abs(expit(matrix @ modes(design, optimum)) - theirs["polished"]).max() < 0.005

    numbers, objective = lme4_numbers(case), Objective(design, cells)
    point = lme4_optimum(design, numbers)
    at_glmer = Optimum(objective, *point, objective.move_to(*point))
    assert np.abs(expit(matrix @ modes(design, at_glmer)) - theirs["glmer"]).max() < 1e-4
    assert optimum.value <= at_glmer.value + 1e-6
    # lme4 rounds real-valued counts inside its objective, so only whole counts can be compared.
    if case != "pew-real":
        assert deviance(at_glmer.value, cells) == pytest.approx(numbers["deviance"], abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_equals_finite_differences(seed):
    design, cells = simulated(FORMULA + " + (0 + z(income, 2) | age)")
    objective = Objective(design, cells.assign(**{TRIALS: cells[TRIALS] + 0.37}))
    point = np.random.default_rng(seed).normal(0, 0.5, 8)
    point[seed] = 0
    _, *gradient = objective.evaluate(*np.split(point, [6]))

    def value(at):
        return objective.move_to(*np.split(at, [6]))

    numeric = [(value(point + step) - value(point - step)) / 2e-3 for step in 1e-3 * np.eye(8)]
    assert np.concatenate(gradient) == pytest.approx(numeric, rel=1e-3, abs=1e-3)


def test_draws_have_the_gaussian_approximations_mean_and_covariance():
    design, cells = simulated()
    optimum, fit = maximise_likelihood(design, cells), fit_laplace(design, cells, 20_000, 1, 3)
    numbers = lme4_numbers("simulated")
    theta, _ = lme4_optimum(design, numbers)
    slope = np.hypot(theta[1], theta[4])
    assert fit.scales[0, 0] == pytest.approx([theta[0], slope, *theta[2:4]], abs=2e-3)
    assert fit.correlations[0, 0] == pytest.approx([theta[4] / slope], abs=2e-3)
    assert (fit.method, fit.imputations.tolist()) == ("laplace", [3])

    root = np.diag(np.repeat([1, 1, *theta[:4]], [1, 1, 16, 16, 80, 3]))
    root[18:34, 2:18] = theta[4] * np.eye(16)
    mean, matrix = modes(design, optimum), design.matrix(cells).toarray()
    weights = cells[TRIALS].to_numpy() * expit(matrix @ mean) * expit(-matrix @ mean)
    prior = np.diag(np.repeat([0, 1], [2, design.size - 2]))
    covariance = (
        root @ np.linalg.inv(root.T @ (matrix.T * weights) @ matrix @ root + prior) @ root.T
    )
    sds = np.sqrt(covariance.diagonal()) + 1e-3
    draws = fit.pooled_effects
    assert np.abs((draws.mean(axis=0) - mean) / sds).max() < 0.04
    assert np.abs((np.cov(draws.T) - covariance) / np.outer(sds, sds)).max() < 0.05
    errors = numbers[["se (Intercept)", "se zinc"]].tolist()
    assert draws[:, :2].std(axis=0) == pytest.approx(errors, rel=0.02)


def test_without_varying_terms_it_is_logistic_regression():
    design, cells = simulated("0 + age")
    totals = cells.groupby("age")[["yes", "no"]].sum().loc[VARIABLES["age"].levels]
    draws = fit_laplace(design, cells, 10_000, 1).pooled_effects
    assert draws.mean(axis=0) == pytest.approx(np.log(totals["yes"] / totals["no"]), abs=0.003)
    assert draws.std(axis=0) == pytest.approx(np.sqrt((1 / totals).sum(axis=1)), rel=0.03)


def test_a_model_may_have_no_fixed_effect():
    design, cells = simulated("0 + (1 | state)")
    assert 0.3 < fit_laplace(design, cells, 10, 1).scales[0, 0, 0] < 1


def test_fixed_effects_without_an_estimate_are_named():
    without_old = simulated("age + (1 | state)", lambda cells: cells.query("age != 'old'"))
    with pytest.raises(InputError, match="cannot tell the fixed effect age=old"):
        fit_laplace(*without_old, 10, 1)
    unanimous = simulated(
        "age + (1 | state)", lambda cells: cells.assign(no=cells["no"] * (cells["age"] != "old"))
    )
    with pytest.raises(InputError, match="age=old has no finite estimate"):
        fit_laplace(*unanimous, 10, 1)
