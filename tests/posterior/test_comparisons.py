from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.fits import (
    VARIABLES,
    make_fit,
    make_population,
    make_respondents,
    plain_logits,
    plain_shares,
)

from mrpflow.columns import COUNT, OUTCOME, PERSON, WEIGHT
from mrpflow.posterior import apc
from mrpflow.posterior.comparison import compare_models
from mrpflow.posterior.recovery import TRUTH, recovery_table
from mrpflow.posterior.replication import compare_studies
from mrpflow.study.analysis import Estimate

FITS = {"main": make_fit(), "simple": make_fit("(1 | area)", seed=7)}
TRAIN, TEST = make_respondents(), make_respondents(60, seed=4)


def brute_force_comparison(name, fit, respondents):
    others = pd.get_dummies(respondents[fit.design.inputs].drop(columns=name), drop_first=True)
    x = others.to_numpy(float)
    precision = np.linalg.pinv(np.cov(x.T), rtol=1e-10)
    actual = plain_shares(fit, respondents)
    moved = {
        level: plain_shares(fit, respondents.assign(**{name: level}))
        for level in VARIABLES[name].levels
    }
    total = weights = 0
    for i in range(len(x)):
        for j, level in enumerate(respondents[name]):
            weight = 1 / (1 + (x[i] - x[j]) @ precision @ (x[i] - x[j]))
            total += weight * (moved[level][i] - actual[i]) ** 2
            weights += weight
    return np.sqrt(total / weights)


@pytest.mark.parametrize("name", ["area", "year", "sex", "age"])
def test_predictive_comparison_equals_a_loop_over_pairs_of_respondents(name):
    respondents = TRAIN.query("year != '2002'")[:70]
    found = apc.comparison_draws(
        name, FITS["main"], respondents, VARIABLES, np.random.default_rng()
    )
    np.testing.assert_allclose(found, brute_force_comparison(name, FITS["main"], respondents), 1e-5)


def test_predictive_comparison_of_the_only_input():
    respondents = TRAIN.query("area in ['A', 'E']")
    table = apc.predictive_comparisons(["area"], FITS["simple"], respondents, VARIABLES, 1)
    first, second = plain_shares(FITS["simple"], pd.DataFrame({"area": ["A", "E"]}))
    share = (respondents["area"] == "A").mean()
    expected = np.abs(first - second) * np.sqrt(2 * share * (1 - share))
    assert table["mean"][0] == pytest.approx(expected.mean(), 1e-5)


def test_a_sample_of_contexts_stands_for_all(monkeypatch):
    def mean():
        return apc.predictive_comparisons(["sex"], FITS["main"], TRAIN, VARIABLES, 1)["mean"][0]

    exact = mean()
    monkeypatch.setattr(apc, "MOST_CELLS", 80)
    assert exact != mean() == pytest.approx(exact, rel=0.15)


def log_likelihood(shares, respondents):
    y = respondents[[OUTCOME]].to_numpy()
    return y * np.log(shares) + (1 - y) * np.log(1 - shares)


def test_deviance_equals_the_formula_over_respondents():
    row = compare_models(FITS, TRAIN, TEST, VARIABLES).table.iloc[0]
    train, test = (
        -2 * log_likelihood(plain_shares(FITS["main"], part), part).sum(axis=0).mean()
        for part in (TRAIN, TEST)
    )
    centre = expit(plain_logits(FITS["main"], TRAIN).mean(axis=1, keepdims=True))
    effective = train + 2 * log_likelihood(centre, TRAIN).sum()
    found = row[["deviance_train", "deviance_test", "pd", "dic"]].astype(float)
    np.testing.assert_allclose(found, [train, test, effective, train + effective], rtol=1e-5)


def test_held_out_density_has_a_standard_error_clustered_by_person():
    test = TEST.assign(**{PERSON: np.arange(60) // 3})
    table = compare_models(FITS, TRAIN, test, VARIABLES).table
    densities = [
        np.log(np.exp(log_likelihood(plain_shares(fit, test), test)).mean(axis=1))
        for fit in FITS.values()
    ]
    by_person = (densities[0] - densities[1]).reshape(20, 3).sum(axis=1)
    np.testing.assert_allclose(table["lpd"], np.sum(densities, axis=1), rtol=1e-6)
    worse = table.iloc[table["lpd"].argmin()]
    assert worse["rank"] == 2
    assert worse["lpd_difference"] == pytest.approx(-abs(by_person.sum()), 1e-5)
    assert worse["lpd_difference_se"] == pytest.approx(by_person.std(ddof=1) * 20**0.5, 1e-5)


def test_counts_score_as_their_respondents_do_and_the_weights_scale_does_not_matter():
    keys = ["area", "year", "sex", "age", OUTCOME]
    cells = TRAIN.groupby(keys, observed=True)[COUNT].sum().reset_index()
    cells = cells.assign(**{WEIGHT: 7.0, PERSON: np.arange(len(cells))})
    pd.testing.assert_frame_equal(
        compare_models(FITS, cells, cells, VARIABLES).table,
        compare_models(FITS, TRAIN, TRAIN, VARIABLES).table,
    )


def test_held_out_error_by_area_hides_small_areas():
    areas = compare_models(FITS, TRAIN, TEST, VARIABLES).areas
    assert (areas["n"] < 5).any()
    assert list(areas["raw"].isna()) == list(areas["error"].isna()) == list(areas["n"] < 5)
    held_out = TEST.query("area == 'E'")
    expected = plain_shares(FITS["main"], held_out).mean() - held_out[OUTCOME].mean()
    assert areas["error"][4] == pytest.approx(expected, abs=1e-6)


def test_true_model_has_the_best_expected_log_score_which_is_minus_the_entropy():
    fit = make_fit(spread=0)
    truth = make_population()
    truth[TRUTH] = p = plain_shares(fit, truth)[:, 0]
    fits = {"true": fit, "other": replace(fit, effects=fit.effects * 0.8)}
    scores = compare_models(fits, TRAIN, TEST, VARIABLES, truth).table["expected_log_score"]
    entropy = -np.average(p * np.log(p) + (1 - p) * np.log(1 - p), weights=truth[COUNT])
    assert scores[1] < scores[0] == pytest.approx(-entropy)


def test_recovery_compares_model_and_raw_on_the_same_rows():
    cells = pd.DataFrame({"area": list("AABC"), "sex": list("mfmm"), COUNT: [1, 3, 1, 1]})
    truth = cells.assign(**{TRUTH: [0.2, 0.6, 0.4, 0.9]})
    table = pd.DataFrame({"area": list("CBA"), "mean": [0.5, 0.5, 0.5], "raw": [None, 0.7, 0.9]})
    tables = {"area": table.assign(**{"q2.5": 0.35, "q97.5": 0.65})}
    row = recovery_table([Estimate(by=["area"])], tables, truth, VARIABLES).iloc[0]
    expected = [3, 2 / 3, (0.17 / 3) ** 0.5, 2, (0.01 / 2) ** 0.5, (0.25 / 2) ** 0.5]
    np.testing.assert_allclose(row.iloc[1:].astype(float), expected)
    voting = cells.assign(**{TRUTH: [0.9, 0.1, 0.5, 0.5]})
    row = recovery_table([Estimate(by=["area"])], tables, truth, VARIABLES, voting).iloc[0]
    assert row["coverage"] == pytest.approx(1 / 3)
    assert row["rmse"] == pytest.approx(((0.1**2 + 0.2**2) / 2) ** 0.5)


def published(areas, mean, sd, **more):
    return pd.DataFrame(
        {"area": list(areas), "mean": mean, "sd": sd, "q2.5": 0.1, "q97.5": 0.9, "n": 9, **more}
    )


def test_two_studies_are_compared_on_shared_rows_and_uncalibrated_where_constant():
    before = {"uncalibrated_mean": 0.3, "uncalibrated_sd": 0.06}
    original = published("ABC", [0.1, 0.5, 0.6], [0.01, 0.03, 0], **before)
    table = compare_studies(original, published("CBD", [0.4, 0.6, 0.2], [0.08, 0.04, 1]), ["area"])
    assert list(table["area"]) == ["C", "B"]
    assert list(table["uncalibrated"]) == [True, False]
    np.testing.assert_allclose(table[["mean", "sd", "z"]], [[0.1, 0.1, 1], [0.1, 0.05, 2]])
    np.testing.assert_allclose(table["q97.5"], [0.296, 0.198], atol=1e-4)
    np.testing.assert_allclose(table["original_q2.5"], [0.3 - 1.96 * 0.06, 0.1], atol=1e-4)
    overall = compare_studies(
        *(published("A", m, 0.1).drop(columns="area") for m in (0.2, 0.5)), []
    )
    assert list(overall["mean"]) == [0.3]
