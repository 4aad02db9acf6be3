from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import expit
from support.fits import (
    FORMULA,
    PREDICTORS,
    VARIABLES,
    make_fit,
    make_population,
    make_respondents,
    plain_logits,
    plain_shares,
)

from mrpflow.columns import COUNT, OUTCOME, WEIGHT
from mrpflow.errors import InputError
from mrpflow.posterior import calibration as calibration_module
from mrpflow.posterior import draws as draws_module
from mrpflow.posterior.calibration import solve_shifts
from mrpflow.posterior.draws import Draws, partner_draws
from mrpflow.posterior.estimates import Estimator, estimate_all
from mrpflow.posterior.groups import Grouped
from mrpflow.posterior.poststratify import Fitted
from mrpflow.study.analysis import Calibration, Estimate

FIT, POPULATION, RESPONDENTS = make_fit(), make_population(), make_respondents(weighted=True)
FITTED = Fitted({"main": FIT}, POPULATION, RESPONDENTS)
SHARES = plain_shares(FIT, POPULATION)


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(draws_module, "_BLOCK_VALUES", 500)
    monkeypatch.setattr(calibration_module, "_CELLS_AT_ONCE", 50)


def table_of(fitted=FITTED, others=None, variables=VARIABLES, **spec):
    (table,) = estimate_all([Estimate(**spec)], fitted, variables, others).tables.values()
    return table


def draws_of(fitted=FITTED, others=None, variables=VARIABLES, **spec):
    estimate = Estimate(**spec)
    return Estimator([estimate], fitted, variables, others or {}).draws(estimate).values


def average(query, shares=SHARES, weights=1.0, population=POPULATION):
    people = (population[COUNT] * population.eval(query)).to_numpy()[:, None] * weights
    return (people * shares).sum(axis=0) / people.sum(axis=0)


def raw(query):
    chosen = RESPONDENTS.query(query)
    return np.average(chosen[OUTCOME], weights=chosen[WEIGHT])


def test_summary_matches_numpy():
    values = np.random.default_rng(0).gamma(2, size=(30, 101))
    table = Draws(pd.DataFrame(index=range(30)), values).summary()
    quantiles = np.quantile(values, [0.025, 0.25, 0.5, 0.75, 0.975], axis=1)
    expected = [values.mean(axis=1), values.std(axis=1, ddof=1), *quantiles]
    np.testing.assert_allclose(table.T, expected)


def test_each_draw_is_the_population_weighted_mean_in_the_studys_order():
    expected = [
        average(f"age == '{age}' and area == '{area}'")
        for age in ("young", "middle", "old")
        for area in "ABCDE"
    ]
    np.testing.assert_allclose(draws_of(by=["age", "area"]), expected, atol=1e-6)


def test_grouping_variable_and_where():
    found = draws_of(by=["zone"], where={"age": ["old", "young"], "sex": "f"})
    expected = average("area in ['A', 'D'] and age != 'middle' and sex == 'f'")
    np.testing.assert_allclose(found[0], expected, atol=1e-6)


def test_raw_is_weighted_and_blank_below_five():
    table = table_of(by=["area", "year"])
    assert table["n"].sum() == len(RESPONDENTS)
    assert (table["n"] < 5).any()
    assert list(table["raw"].isna()) == list(table["raw_se"].isna()) == list(table["n"] < 5)
    assert table["raw"].iloc[-1] == pytest.approx(raw("area == 'E' and year == '2004'"))
    assert list(table["extrapolated"]) == list(table["year"] == "2004")


def test_share_is_of_everybody_in_the_area():
    table = table_of(by=["area", "age"], where={"sex": "f"})
    area = POPULATION.query("area == 'A'")
    people = area.query("age == 'young' and sex == 'f'")[COUNT].sum()
    assert table["population"][0] == pytest.approx(people)
    assert table["share"][0] == pytest.approx(people / area[COUNT].sum())


def test_group_without_people_has_no_row_and_one_without_respondents_has():
    population = POPULATION.assign(**{COUNT: POPULATION[COUNT] * (POPULATION["area"] != "B")})
    table = table_of(
        Fitted({"main": FIT}, population, RESPONDENTS.query("area != 'C'")), by=["area"]
    )
    assert list(table["area"]) == list("ACDE")
    assert table["n"][1] == 0
    with pytest.raises(InputError, match="nobody in the population"):
        table_of(Fitted({"main": FIT}, population), by=[], where={"area": "B"})


def test_key_that_no_poll_asked_has_no_n():
    table = table_of(replace(FITTED, respondents=RESPONDENTS.drop(columns="sex")), by=["sex"])
    assert table[["n", "raw"]].isna().all(axis=None)


def test_poll_variable_is_averaged_out_or_held():
    fit = make_fit(FORMULA + " + (1 | mode)")
    fitted = Fitted({"main": fit}, POPULATION)
    phone, web = (plain_logits(fit, POPULATION.assign(mode=mode)) for mode in ("phone", "web"))
    expected = average("sex == sex", expit((phone + web) / 2))
    np.testing.assert_allclose(draws_of(fitted)[0], expected, atol=1e-6)
    held = {**VARIABLES, "mode": VARIABLES["mode"].model_copy(update={"hold": "web"})}
    expected = average("sex == sex", expit(web))
    np.testing.assert_allclose(draws_of(fitted, variables=held)[0], expected, atol=1e-6)


def test_model_variable_that_the_population_lacks_is_refused():
    with pytest.raises(InputError, match="uses age"):
        table_of(Fitted({"main": FIT}, POPULATION.drop(columns="age")))


def test_difference_between_years_is_taken_in_each_draw():
    spec = {"by": ["sex"], "difference": {"variable": "year", "level": 2003, "minus": 2004}}
    later, earlier = (f"sex == 'f' and year == '{year}'" for year in (2003, 2004))
    np.testing.assert_allclose(draws_of(**spec)[1], average(later) - average(earlier), atol=1e-6)
    row = table_of(**spec).iloc[1]
    assert row["raw"] == pytest.approx(raw(later) - raw(earlier))
    assert row["n"] == len(RESPONDENTS.query(f"({later}) or ({earlier})"))
    assert row["extrapolated"]


def test_wider_group_keeps_all_areas_when_few_are_shown():
    found = draws_of(by=["area", "year"], where={"area": "C", "sex": "m"}, minus_by=["year"])
    nation = "sex == 'm' and year == '2001'"
    expected = average(f"{nation} and area == 'C'") - average(nation)
    np.testing.assert_allclose(found[0], expected, atol=1e-6)


def test_other_model_and_other_outcome():
    simple, other_population = make_fit("(1 | area)", draws=7, seed=9), make_population(seed=5)
    fitted = replace(FITTED, fits={"main": FIT, "simple": simple})
    expected = average("sex == sex", plain_shares(simple, POPULATION))
    np.testing.assert_allclose(draws_of(fitted, model="simple")[0], expected, atol=1e-6)
    others = {"before": Fitted({"main": simple}, other_population)}
    before = average("sex == 'm'", plain_shares(simple, other_population), 1, other_population)
    np.testing.assert_allclose(
        draws_of(others=others, by=["sex"], minus_outcome="before")[0],
        average("sex == 'm'") - before[partner_draws(40, 14)],
        atol=1e-6,
    )


def election():
    people = POPULATION.groupby("area")[COUNT].sum().to_numpy()
    votes = people * [0.5, 0.6, 0.7, 0.4, 0.1]
    turnout = Fitted(
        {"main": make_fit("(1 | area) + (1 | age)", chains=3, draws=9, seed=8)},
        POPULATION,
        predictors=PREDICTORS.assign(votes=votes)[::-1],
        calibration=Calibration(to="votes", counts=True),
    )
    calibration = Calibration(to="result")
    return replace(FITTED, predictors=PREDICTORS, calibration=calibration, among=turnout), votes


def calibrated_by_root_finding(logits, weights, targets):
    shares = np.empty_like(logits)
    for area, target in zip("ABCDE", targets, strict=True):
        rows = (POPULATION["area"] == area).to_numpy()
        for draw in range(logits.shape[1]):
            eta, people = (
                logits[rows, draw],
                (POPULATION[COUNT] * weights[:, draw])[rows].to_numpy(),
            )
            gap = lambda s, e, p, t: p @ expit(e + s) / p.sum() - t  # noqa: E731
            shares[rows, draw] = expit(eta + brentq(gap, -20, 20, (eta, people, target)))
    return shares


def test_vote_among_voters_matches_root_finding():
    vote, _ = election()
    logits = plain_logits(vote.among.fits["main"], POPULATION)
    voting = calibrated_by_root_finding(logits, np.ones_like(logits), [0.5, 0.6, 0.7, 0.4, 0.1])
    voting = voting[:, partner_draws(40, 27)]
    shares = calibrated_by_root_finding(plain_logits(FIT, POPULATION), voting, PREDICTORS["result"])
    np.testing.assert_allclose(
        draws_of(vote, by=["age"])[2], average("age == 'old'", shares, voting), atol=1e-6
    )
    np.testing.assert_allclose(
        draws_of(vote, by=["age"], calibrated=False)[2],
        average("age == 'old'", SHARES, voting),
        atol=1e-6,
    )


def test_calibrated_totals_are_official_in_every_draw_and_the_gate_sees_them_uncalibrated():
    vote, votes = election()
    official = np.tile(PREDICTORS[["result"]], 40)
    np.testing.assert_allclose(draws_of(vote, by=["area"]), official, atol=3e-7, rtol=0)
    found = estimate_all([Estimate(by=["area"])], vote, VARIABLES)
    table = found.tables["area"]
    assert (table["sd"] == 0).all()
    np.testing.assert_allclose(table["population"], votes, rtol=1e-6)
    np.testing.assert_allclose(
        found.judged["main"].values.std(1, ddof=1), table["uncalibrated_sd"], 1e-5
    )
    np.testing.assert_allclose(found.calibration["uncalibrated"], table["uncalibrated_mean"], 1e-5)
    assert (table["uncalibrated_sd"] > 0.01).all()
    assert found.calibration["mean"].iloc[-1] > 2


@pytest.mark.parametrize("seed", range(5))
def test_shifts_are_found_for_extreme_cells_and_targets(seed):
    rng = np.random.default_rng(seed)
    logits, people = rng.normal(0, 8, (12, 30)), rng.lognormal(0, 3, (12, 1))
    areas = Grouped(pd.DataFrame(index=range(4)), np.arange(12) % 4)
    targets = expit(rng.normal(0, 4, (4, 30)))
    shifts, _ = solve_shifts(logits, people, areas, targets)
    totals = areas.averaging(people[:, 0]) @ expit(logits + shifts[areas.index])
    np.testing.assert_allclose(totals, targets, atol=1e-8)


@pytest.mark.parametrize(
    ("value", "counts", "message"),
    [(52.0, False, "Divide percentages"), (1e9, True, "its population of"), (np.nan, False, "nan")],
)
def test_impossible_official_result_is_named(value, counts, message):
    predictors = PREDICTORS.assign(result=[0.5, 0.5, value, 0.5, 0.5])
    fitted = replace(
        FITTED, predictors=predictors, calibration=Calibration(to="result", counts=counts)
    )
    with pytest.raises(InputError, match=message) as error:
        table_of(fitted)
    assert "for C" in str(error.value)
