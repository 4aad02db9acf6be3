import numpy as np
import pytest
from support.fits import VARIABLES, make_fit, make_respondents, plain_shares

from mrpflow.columns import OUTCOME, WEIGHT
from mrpflow.posterior.checks import check_tables
from mrpflow.posterior.observed import observed_table
from mrpflow.study.analysis import Observed

RESPONDENTS = make_respondents(weighted=True)


def test_replicated_share_has_the_mean_and_sd_of_weighted_coin_flips():
    fit = make_fit(draws=500, spread=0)
    row = check_tables([["sex"]], fit, RESPONDENTS, VARIABLES, seed=1)["sex"].iloc[0]
    men = RESPONDENTS.query("sex == 'm'")
    p, w = plain_shares(fit, men)[:, 0], men[WEIGHT] / men[WEIGHT].sum()
    sd = np.sqrt(w**2 @ (p * (1 - p)))
    assert row["mean"] == pytest.approx(w @ p, abs=4 * sd / 1000**0.5)
    assert row["sd"] == pytest.approx(sd, rel=0.1)
    assert row["residual"] == pytest.approx(w @ men[OUTCOME] - row["mean"])


def test_check_flags_only_the_group_that_the_model_misses():
    fit, respondents = make_fit(draws=200, spread=0.01), make_respondents(3000)
    p = plain_shares(fit, respondents).mean(axis=1) + 0.25 * (respondents["area"] == "D")
    respondents[OUTCOME] = 1.0 * (np.random.default_rng(0).random(3000) < p)
    table = check_tables([["area"]], fit, respondents, VARIABLES, seed=1)["area"]
    assert list(table["p_value"] < 0.005) == [False, False, False, True, False]


def test_check_shows_nothing_of_fewer_than_five():
    (table,) = check_tables([["area", "year"]], make_fit(), RESPONDENTS, VARIABLES, 1).values()
    assert (table["n"] < 5).any()
    for column in ("raw", "residual", "p_value"):
        assert list(table[column].isna()) == list(table["n"] < 5)


def test_observed_share_and_its_standard_error_skip_missing_keys():
    respondents = RESPONDENTS.assign(sex=RESPONDENTS["sex"].mask(RESPONDENTS.index < 50))
    table = observed_table(Observed(by=["sex"]), respondents, VARIABLES)
    women = respondents.query("sex == 'f'")
    share = np.average(women[OUTCOME], weights=women[WEIGHT])
    effective = women[WEIGHT].sum() ** 2 / (women[WEIGHT] ** 2).sum()
    assert table["n"].sum() == 350
    expected = [share, np.sqrt(share * (1 - share) / effective)]
    np.testing.assert_allclose(table.loc[1, ["raw", "raw_se"]].astype(float), expected)


def test_observed_line_is_least_squares_through_respondents_less_the_nation():
    spec = Observed(by=["area", "year"], where={"sex": "m"}, minus_by=["year"], slope="year")
    table = observed_table(spec, RESPONDENTS, VARIABLES)
    men = RESPONDENTS.query("sex == 'm'")
    years = men.assign(yes=men[OUTCOME] * men[WEIGHT]).groupby("year")
    gaps = men[OUTCOME] - years["yes"].transform("sum") / years[WEIGHT].transform("sum")
    area = men["area"] == "E"
    line = np.polyfit(men["year"][area].astype(int), gaps[area], 1, w=men[WEIGHT][area] ** 0.5)
    np.testing.assert_allclose(table.loc[4, ["raw", "intercept"]].astype(float), line)
    few = observed_table(spec, men[area][:9], VARIABLES)
    assert few[["raw", "raw_se", "intercept"]].isna().all(axis=None)


def test_observed_slope_has_the_sandwich_standard_error():
    respondents = make_respondents()
    table = observed_table(Observed(by=["year"], slope="year"), respondents, VARIABLES)
    x, y = respondents["year"].astype(int), respondents[OUTCOME]
    residuals, centred = y - np.polyval(np.polyfit(x, y, 1), x), x - x.mean()
    expected = np.linalg.norm(centred * residuals) / (centred @ centred)
    assert table["raw_se"][0] == pytest.approx(expected)
