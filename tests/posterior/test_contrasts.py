import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.fits import FORMULA, PREDICTORS, VARIABLES, make_fit, plain_logits

from mrpflow.levels import all_combinations
from mrpflow.posterior.contrasts import contrasts
from mrpflow.posterior.parameters import compare_parameters, parameter_draws, parameter_table
from mrpflow.posterior.partials import partial_tables
from mrpflow.study.analysis import Partial

FIT = make_fit()
TERMS = [
    *("z(year)", "age", "sex:z(year)", "z(age)", "z(wealth):z(age)", "zone", "ar1(year)"),
    *("(1 | year)", "(1 | zone:year)", "(z(sex) | area)", "(z(sex) || zone)", "(0 + sex | age)"),
    *("(1 | age:sex)", "(z(year) || gr(age:area, by = age:zone))", "(1 | sex:area:year)"),
]


def batches(fit, values):
    return {batch.name: values[batch.effects] for batch in fit.design.batches}


BEFORE = batches(FIT, FIT.pooled_effects.T)
AFTER = batches(FIT, contrasts(FIT.design, FIT.pooled_effects))


@pytest.mark.parametrize("seed", range(12))
def test_contrasts_leave_every_cell_unchanged(seed):
    terms = np.random.default_rng(seed).choice(TERMS, 9, replace=False)
    fit = make_fit(" + ".join(terms) + " - 1" * (seed % 3 == 2) if seed else FORMULA, draws=3)
    matrix = fit.design.matrix(all_combinations(VARIABLES, fit.design.inputs))
    after = contrasts(fit.design, fit.pooled_effects)
    assert np.abs(after - fit.pooled_effects.T).max() > 0.05
    np.testing.assert_allclose(matrix @ after, matrix @ fit.pooled_effects.T, atol=1e-5)


def test_equations_4_and_5():
    fit = make_fit("z(sex) + (0 + z(sex) | area)")
    before = batches(fit, fit.pooled_effects.T)
    after = batches(fit, contrasts(fit.design, fit.pooled_effects))
    mean = before["z(sex) | area"].mean(axis=0)
    np.testing.assert_allclose(after["z(sex) | area"], before["z(sex) | area"] - mean, atol=1e-6)
    np.testing.assert_allclose(after["z(sex)"], before["z(sex)"] + mean, atol=1e-6)


def test_equations_6_and_7():
    years = BEFORE["ar1(year)"] + BEFORE["1 | area:year"].reshape(5, 4, -1).mean(axis=0)
    x = np.array(FIT.design.basis.factors["z(year)"].values)
    slope, intercept = np.polyfit(x, years, 1)
    np.testing.assert_allclose(
        AFTER["ar1(year)"], years - intercept - np.outer(x, slope), atol=1e-5
    )
    areas = BEFORE["z(year) | area"]
    zones = BEFORE["z(year) | zone"] + [areas[[0, 3]].mean(axis=0), areas[[1, 2, 4]].mean(axis=0)]
    expected = BEFORE["z(year)"] + slope + zones.mean(axis=0)
    np.testing.assert_allclose(AFTER["z(year)"], expected, atol=1e-5)


def test_nested_contrasts_sum_to_zero_and_predictors_keep_their_coefficients():
    by_age = AFTER["1 | age:area"].reshape(3, 5, -1)
    sums = [
        AFTER["1 | area"][[0, 3]].sum(axis=0),
        AFTER["1 | zone"].sum(axis=0),
        by_age.sum(axis=0),
        by_age[:, [1, 2, 4]].sum(axis=1),
        AFTER["1 | area:year"].reshape(5, 4, -1).sum(axis=1),
    ]
    assert max(np.abs(each).max() for each in sums) < 1e-5
    np.testing.assert_array_equal(AFTER["z(wealth)"], BEFORE["z(wealth)"])


def test_parameter_table_has_sds_by_stratum_and_of_predictors():
    table = parameter_table(parameter_draws(FIT), "main").set_index(["kind", "batch", "level"])
    assert table.index.is_unique
    expected = {
        ("contrast", "1 | age:area", "middle, B"): AFTER["1 | age:area"][6],
        ("sd", "1 | area", "South"): AFTER["1 | area"][[1, 2, 4]].std(axis=0, ddof=1),
        ("sd", "z(year):z(wealth)", ""): np.abs(AFTER["z(year):z(wealth)"]),
        ("scale", "ar1(year)", ""): FIT.scales[:, :, 0],
        ("correlation", "z(year) | area", "South"): FIT.correlations[:, :, -1],
    }
    for key, draws in expected.items():
        assert table.loc[key, "mean"] == pytest.approx(draws.mean(), abs=1e-6)
    assert list(table.loc[("sd", "z(year):z(wealth)", ""), ["term", "group"]]) == [
        "z(year)",
        "area",
    ]


def test_two_fits_side_by_side():
    fits = {"rounded": make_fit(seed=5), "main": FIT}
    tables = [parameter_table(parameter_draws(fit), name) for name, fit in fits.items()]
    table = compare_parameters(pd.concat(tables), [("rounded", "main")])
    np.testing.assert_allclose(table["difference"], tables[0]["mean"] - tables[1]["mean"])


def partial(fit=FIT, variables=VARIABLES, **spec):
    return partial_tables({"it": Partial(**spec)}, fit, variables)["it"]


def test_average_respondent_by_year_averages_the_rest_on_the_logit_scale():
    fit = make_fit(FORMULA.replace("z(year) * z(sex)", "z(year)"))
    cells = all_combinations(VARIABLES, ["year", "area", "age"])
    logits = plain_logits(fit, cells).reshape(4, 5, 3, -1)
    expected = expit(logits.mean(axis=(1, 2))).mean(axis=1)
    np.testing.assert_allclose(partial(fit, by=["year"])["mean"], expected, atol=1e-6)
    north = expit(logits[:, [0, 3], 2].mean(axis=1)) - expit(logits.mean(axis=(1, 2)))
    found = partial(fit, by=["zone", "year"], at={"age": "old"}, minus={"by": ["year"]})
    np.testing.assert_allclose(found["mean"][:4], north.mean(axis=1), atol=1e-6)
    np.testing.assert_allclose(found["sd"][:4], north.std(axis=1, ddof=1), atol=1e-6)


def test_slope_of_each_areas_trend():
    found = partial(
        by=["area", "year"], without=["ar1(year)", "1|area:year"], slope="year", logit=True
    )
    wealth = (PREDICTORS["wealth"] - 4) / PREDICTORS["wealth"].std()
    slopes = (
        AFTER["z(year)"]
        + AFTER["z(year) | zone"][[0, 1, 1, 0, 1]]
        + AFTER["z(year) | area"]
        + np.outer(wealth, AFTER["z(year):z(wealth)"])
    )
    step = np.diff(FIT.design.basis.factors["z(year)"].values)[0]
    np.testing.assert_allclose(found["mean"], step * slopes.mean(axis=1), atol=1e-5)


def test_partial_holds_a_poll_variable_unless_it_varies():
    fit = make_fit("(1 | mode)")
    held = {**VARIABLES, "mode": VARIABLES["mode"].model_copy(update={"hold": "web"})}
    both = partial(fit, held, by=["mode"])["mean"]
    assert both[0] != both[1] == pytest.approx(partial(fit, held)["mean"][0])
