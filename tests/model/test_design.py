import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import small_model

from mrpflow.columns import COUNT, OUTCOME, SUCCESSES, TRIALS, WEIGHT
from mrpflow.errors import InputError
from mrpflow.levels import all_combinations
from mrpflow.model.blocks import BlockedInverse
from mrpflow.model.cells import count_cells
from mrpflow.model.design import build_design
from mrpflow.model.layers import layer_design


def test_a_cell_sums_the_effects_that_name_it():
    people = small_model.respondents()
    design, _ = small_model.design_and_cells(people=people)
    cell = {"state": "s07", "year": "2003", "age": "old", "income": "high", "sex": "female"}
    row = design.matrix(pd.DataFrame([cell])).toarray()[0]
    income, year = people["income"].cat.codes, people["year"].cat.codes
    z_income = (1 - income.mean()) / income.std()
    assert {
        name: x for name, x in zip(design.effect_names, row, strict=True) if x
    } == pytest.approx(
        {
            "Intercept": 1,
            "z(income)": z_income,
            "sex=female": 1,
            "ar1(year)[2003]": 1,
            "1 | state[s07]": 1,
            "z(income) | state[s07]": z_income,
            "1 | age[old]": 1,
            "z(income) | age[old]": z_income,
            "z(year) | state[s07]": (3 - year.mean()) / year.std(),
            "1 | region[west]": 1,
            "1 | age:state[old, s07]": 1,
        }
    )


def test_an_area_predictor_is_scaled_over_areas():
    predictors = pd.DataFrame({"state": small_model.STATES[::-1], "wealth": np.arange(12.0) ** 2})
    design = build_design(
        "0 + z(wealth, 2)", small_model.VARIABLES, small_model.respondents(), predictors
    )
    wealth = predictors["wealth"]
    column = design.matrix(predictors).toarray()[:, 0]
    assert column == pytest.approx((wealth - wealth.mean()) / (2 * wealth.std()))


def test_an_absent_input_is_averaged_on_the_logit_scale():
    design, _ = small_model.design_and_cells("sex + (1 | region) + (sex || age:state)")
    u = np.random.default_rng(1).normal(size=design.size)
    full = all_combinations(design.variables, ["age", "sex", "state"])
    averaged = design.matrix(all_combinations(design.variables, ["age"])) @ u
    assert averaged == pytest.approx((design.matrix(full) @ u).reshape(3, -1).mean(axis=1))


@pytest.mark.parametrize("seed", range(12))
def test_layers_equal_the_plain_matrix(seed):
    rng = np.random.default_rng(seed)
    slopes = ["1", "z(year)", "sex", "z(income):z(year)"]
    groups = ["state", "region", "age", "age:state", "year:region", "income:age"]
    terms = {f"(0 + {x} || {g})".replace("0 + 1", "1") for x in slopes for g in groups}
    formula = " + ".join(["z(year) * sex", *rng.choice(sorted(terms), 7, replace=False)])
    design, cells = small_model.design_and_cells(formula)
    cells = cells.drop(columns=rng.choice(design.inputs, seed % 3, replace=False))
    u = rng.normal(size=design.size)
    layers = layer_design(design, cells)
    assert layers.gather @ layers.tables(u) == pytest.approx(design.matrix(cells) @ u)


def test_phi_is_positive_only_where_every_gap_is_even():
    people = small_model.respondents()
    even = people[people["year"].isin(["2002", "2004"])]
    assert small_model.design_and_cells("ar1(year)", even)[0].basis.positive_ar1 == ["year"]
    assert small_model.design_and_cells("ar1(year)", people)[0].basis.positive_ar1 == []


def test_an_unknown_level_and_a_constant_input_are_errors():
    design, _ = small_model.design_and_cells("(1 | age)")
    with pytest.raises(InputError, match="'ancient' is not a level of age"):
        design.matrix(pd.DataFrame({"age": ["ancient"]}))
    with pytest.raises(InputError, match="sex never varies"):
        small_model.design_and_cells("z(sex)", small_model.respondents().query("sex == 'male'"))


def test_weighted_cells_by_hand():
    people = pd.DataFrame(
        {"g": list("aabbbc"), OUTCOME: [1, 0, 1, 1, 0, 1], WEIGHT: [1, 3, 2, 2, 2, 5], COUNT: 1.0}
    )
    cells, design_effect = count_cells(people, ["g"])
    assert design_effect == pytest.approx((2 * 1.5 + 3 * 1) / 5)
    assert list(cells[TRIALS]) == pytest.approx(np.array([2, 3, 1]) / 1.2)
    assert list(cells[SUCCESSES]) == pytest.approx(np.array([0.5, 2, 1]) / 1.2)
    rounded, _ = count_cells(people, ["g"], rounding=True)
    assert (list(rounded[SUCCESSES]), list(rounded[TRIALS])) == ([0, 2, 1], [1, 3, 1])


@pytest.mark.parametrize("owners", [[-1, 2, 0, 2, -1, 0, 0, 5], [-1, -1], [1, 1, 0]])
def test_blocked_inverse_equals_the_dense_one(owners):
    rng = np.random.default_rng(1)
    owner = np.array(owners)
    allowed = (owner[:, None] == owner) | (owner[:, None] < 0) | (owner < 0)
    noise = rng.normal(size=allowed.shape)
    matrix = allowed * (noise + noise.T) + 12 * np.eye(len(owner))
    inverse, right = BlockedInverse(sparse.csr_array(matrix), owner), rng.normal(size=len(owner))
    assert inverse.solve(right) == pytest.approx(np.linalg.solve(matrix, right))
    assert inverse.diagonal() == pytest.approx(np.linalg.inv(matrix).diagonal())
    assert inverse.log_determinant == pytest.approx(np.linalg.slogdet(matrix)[1])
