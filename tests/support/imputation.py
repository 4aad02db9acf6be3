"""Made-up respondents with a known truth, for the tests of the split and the imputation."""

import numpy as np
import pandas as pd
from scipy.special import expit

from mrpflow.columns import COUNT, OUTCOME, PERSON, POLL, WEIGHT
from mrpflow.study.variables import Variable

VARIABLES = {
    "area": Variable(levels=list("ABCDEF"), role="area"),
    "group": Variable(levels=["x", "y", "z"]),
    "income": Variable(levels=["low", "middle", "high", "top"], ordered=True),
    "helper": Variable(levels=["no", "yes"]),
}
MODELLED = ["area", "group", "income"]


def people(size, seed=0):
    rng = np.random.default_rng(seed)
    area = rng.integers(6, size=size)
    group = (rng.random((size, 1)) > np.array([0.5, 0.8]) - 0.04 * area[:, None]).sum(axis=1)
    income = np.digitize(rng.logistic(0.2 * area - 0.5 * (group == 1)), [-0.8, 0.6, 2])
    helper = 1 * (rng.random(size) < np.where(income >= 2, 0.9, 0.1))
    chance = expit(0.6 * income - 1 + np.array([0, -1, 0.5])[group])
    codes = {"area": area, "group": group, "income": income, "helper": helper}
    columns = {
        name: pd.Categorical.from_codes(codes[name], variable.levels)
        for name, variable in VARIABLES.items()
    }
    return pd.DataFrame(
        columns
        | {
            OUTCOME: 1.0 * (rng.random(size) < chance),
            COUNT: 1.0,
            WEIGHT: 1.0,
            POLL: np.where(np.arange(size) % 3, "first", "second"),
            PERSON: np.arange(size),
        }
    )


def hide(respondents, name, chance, seed=1):
    hidden = np.random.default_rng(seed).random(len(respondents)) < chance
    return respondents.assign(**{name: respondents[name].mask(hidden)})
