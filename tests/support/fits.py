"""A small made-up study, and fits whose draws are made up too, so that no test samples."""

import numpy as np
import pandas as pd
from scipy.special import expit

from mrpflow.columns import COUNT, HELD, OUTCOME, PERSON, WEIGHT
from mrpflow.levels import all_combinations
from mrpflow.model.design import build_design
from mrpflow.model.fit import Fit
from mrpflow.study.variables import Variable

DECLARED = {
    "area": {"levels": ["A", "B", "C", "D", "E"], "role": "area"},
    "zone": {"of": "area", "groups": {"North": ["A", "D"], "South": ["B", "C", "E"]}},
    "year": {"range": [2001, 2004], "role": "time"},
    "sex": ["m", "f"],
    "age": ["young", "middle", "old"],
    "mode": {"levels": ["phone", "web"], "role": "poll"},
}
VARIABLES = {name: Variable.model_validate(given) for name, given in DECLARED.items()}
FORMULA = (
    "z(year) * z(sex) + z(wealth) + z(year):z(wealth) + ar1(year) + (1 | area:year) + (1 | age)"
    " + (z(year) || zone) + (z(year) | gr(area, by = zone)) + (1 | age:zone) + (1 | age:area)"
)
PREDICTORS = all_combinations(VARIABLES, ["area"]).assign(
    wealth=[1.0, 4, 2, 8, 5], result=[0.2, 0.45, 0.5, 0.7, 0.98]
)


def make_respondents(size=400, seed=1, weighted=False):
    rng = np.random.default_rng(seed)
    columns = {}
    for name, variable in VARIABLES.items():
        if variable.of is None:
            odds = np.arange(1.0, len(variable.levels) + 1)
            codes = rng.choice(len(odds), size, p=odds / odds.sum())
            columns[name] = pd.Categorical.from_codes(codes, variable.levels)
    return pd.DataFrame(
        {
            **columns,
            OUTCOME: 1.0 * (rng.random(size) < 0.6),
            COUNT: 1.0,
            WEIGHT: rng.uniform(0.3, 3, size) if weighted else 1.0,
            PERSON: np.arange(size),
        }
    )


def make_population(names=("area", "year", "sex", "age"), seed=2):
    """In no particular order, with 2004 beyond the censuses."""
    cells = all_combinations(VARIABLES, names)
    cells[COUNT] = np.random.default_rng(seed).uniform(10, 1000, len(cells))
    cells[HELD] = cells["year"] == "2004" if "year" in cells else False
    return cells.sample(frac=1, random_state=seed).reset_index(drop=True)


def make_fit(formula=FORMULA, chains=2, draws=20, seed=3, imputations=None, spread=0.2):
    rng = np.random.default_rng(seed)
    design = build_design(formula, VARIABLES, make_respondents(), PREDICTORS)
    effects = rng.normal(rng.normal(0, 0.3, design.size), spread, (chains, draws, design.size))
    return Fit(
        design=design,
        effects=effects.astype(np.float32),
        scales=rng.gamma(4, 0.1, (chains, draws, len(design.scale_names))).astype(np.float32),
        correlations=rng.uniform(-1, 1, (chains, draws, len(design.correlation_names))).astype(
            np.float32
        ),
        imputations=np.array(imputations or [0] * chains),
        transitions=np.full(chains, draws),
        divergences=np.zeros(chains, dtype=int),
    )


def plain_logits(fit, cells):
    """Cells by draws, by the plain design matrix in double precision."""
    return fit.design.matrix(cells) @ fit.pooled_effects.T.astype(float)


def plain_shares(fit, cells):
    return expit(plain_logits(fit, cells))


def study_content(**outcome):
    """A valid study file on these variables; the arguments replace keys of its outcome `vote`."""
    people = {name: name for name in ("area", "year", "sex", "age")}
    table = {"file": "areas.csv", "area": "area"}

    def polls(name):
        return [{"file": "poll.csv", "columns": {**people, "mode": "mode", name: "answer"}}]

    return {
        "title": "Made up",
        "variables": dict(DECLARED),
        "population": [{"file": "census.csv", "count": "n", "columns": people}],
        "predictors": {name: {**table, "value": name} for name in ("wealth", "result")},
        "outcomes": {
            "vote": {"polls": polls("vote"), "models": {"main": FORMULA}, **outcome},
            "turnout": {"polls": polls("turnout"), "models": {"main": "(1 | area) + (1 | age)"}},
        },
    }
