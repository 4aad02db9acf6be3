"""A small simulated poll, and a model with every kind of term."""

import numpy as np
import pandas as pd
from scipy.special import expit

from mrpflow.columns import COUNT, OUTCOME, WEIGHT
from mrpflow.model.cells import count_cells
from mrpflow.model.design import build_design
from mrpflow.study.models import Priors
from mrpflow.study.variables import Variable

STATES = [f"s{number:02}" for number in range(12)]
VARIABLES = {
    name: Variable.model_validate(given)
    for name, given in {
        "state": {"levels": STATES, "role": "area"},
        "region": {"of": "state", "groups": {"east": STATES[:5], "west": STATES[5:]}},
        "year": {"range": [2000, 2008], "role": "time"},
        "age": ["young", "middle", "old"],
        "income": ["low", "high"],
        "sex": ["male", "female"],
    }.items()
}
FORMULA = """z(income) + sex + ar1(year) + (z(income) | state) + (z(income) | age)
    + (0 + z(year) || gr(state, by = region)) + (1 | region) + (1 | age:state)"""
PRIORS = Priors(fixed="normal(0, 2)", scale="student_t(5, 0, 0.5)")
POLLED_YEARS = [1, 2, 4, 7]


def respondents(count=1500, seed=1):
    """Nobody is from the last state, and most years have no poll."""
    rng = np.random.default_rng(seed)
    codes = {
        "state": rng.integers(0, 11, count),
        "year": rng.choice(POLLED_YEARS, count),
        "age": rng.integers(0, 3, count),
        "income": rng.integers(0, 2, count),
        "sex": rng.integers(0, 2, count),
    }
    by_state = rng.normal(0, 0.6, 12)[codes["state"]]
    eta = by_state * (0.3 + 1.4 * codes["income"]) + 0.4 * codes["sex"] - 0.3 * codes["age"]
    eta += 0.4 * np.sin(codes["year"] / 2)
    frame = {
        name: pd.Categorical.from_codes(column, VARIABLES[name].levels)
        for name, column in codes.items()
    }
    outcome = 1.0 * (rng.random(count) < expit(eta))
    return pd.DataFrame({**frame, OUTCOME: outcome, COUNT: 1.0, WEIGHT: 1.0})


def design_and_cells(formula=FORMULA, people=None):
    people = respondents() if people is None else people
    design = build_design(formula, VARIABLES, people, priors=PRIORS)
    return design, count_cells(people, design.inputs)[0]
