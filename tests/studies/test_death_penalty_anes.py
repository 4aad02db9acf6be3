import numpy as np
import pandas as pd
import pytest
from support.shipped import read_outcome

from mrpflow.columns import COUNT, HELD, OUTCOME, PERSON
from mrpflow.impute.chains import impute
from mrpflow.population.build import build_population
from mrpflow.split import split_people


@pytest.fixture(scope="module")
def anes(public_data):
    return read_outcome("death-penalty-anes", "favor", public_data)


def test_complete_cases_match_the_reference_counts(anes, reference):
    complete, sample = anes.merge(impute=False)
    by_year = complete.assign(
        black=complete["black"] == "Black", female=complete["female"] == "Female"
    ).groupby("year", observed=True)
    counts = by_year.agg(
        complete=(OUTCOME, "size"),
        favor=(OUTCOME, "sum"),
        black=("black", "sum"),
        female=("female", "sum"),
        states=("state", "nunique"),
    )
    counts.insert(0, "rows", sample.query("action == 'read'")["rows"].to_numpy())
    expected = pd.read_csv(reference / "anes-counts.csv", index_col="year")
    assert counts.to_numpy().tolist() == expected.to_numpy().tolist()


def test_every_adult_with_an_answer_and_a_state_is_used(anes):
    respondents, sample = anes.merge(impute=True)
    totals = sample.groupby("action")["rows"].sum()
    assert (len(respondents), totals["kept"], totals["imputed"]) == (32_776, 32_776, 1_048)
    assert totals["read"] == totals["kept"] + totals["dropped"]
    assert respondents.dropna()[OUTCOME].agg(["size", "sum"]).tolist() == [31_728, 22_229]

    imputed = impute(respondents, anes.variables, anes.modelled, anes.outcome.imputation, 1)
    assert [len(each.dropna()) for each in imputed.completed] == [32_776] * 4
    assert imputed.summary["rhat"].max() <= 1.1


def test_panel_members_are_linked_and_held_out_together(anes):
    respondents = anes.respondents.sort_values("year")
    again = respondents[PERSON].duplicated()
    assert again.sum() == 2_831
    assert set(respondents.loc[again, "year"]) == {"1992", "1994", "1996"}
    before = respondents.groupby(PERSON)[OUTCOME].shift()
    assert (before == respondents[OUTCOME])[again].mean() == pytest.approx(0.88, abs=0.005)
    train, test = split_people(respondents, 0.2, 1)
    assert not set(train[PERSON]) & set(test[PERSON])


def test_the_censuses_interpolate_to_the_files_own_years(anes):
    (census,) = anes.outcome.population
    every_year = census.model_copy(update={"keep": {"year": ["1988..2010"]}})
    expected, _ = build_population([every_year], anes.variables, None, anes.paths)
    keys = ["year", "state", "black", "female", "age", "degree"]
    ours, theirs = (each.set_index(keys)[COUNT] for each in (anes.population, expected))
    assert ours.sub(theirs, fill_value=0).abs().max() < 1e-9
    assert ours.groupby("year").sum().tolist() == pytest.approx([1] * 33)
    held = anes.population.loc[anes.population[HELD], "year"]
    assert set(held) == {str(year) for year in range(2011, 2021)}


def test_legality_is_the_share_of_years_with_a_statute(anes):
    legality = anes.predictors.set_index("state")["legality"]
    assert legality.agg(["mean", "std"]).round(2).tolist() == [0.69, 0.43]
    assert (legality == 0).sum() == 13
    assert (33 * legality[["KS", "NY", "CO", "TX"]]).tolist() == pytest.approx([27, 12, 32, 33])


def test_the_republican_trend_follows_each_partys_nominee(anes, public_data):
    """Here a nominee is whoever leads a party's vote in the state, so no name is needed."""
    returns = pd.read_csv(public_data / "1976-2020-president.csv").query("year >= 1988")
    keys = ["state_po", "year"]
    totals = returns.groupby([*keys, "candidate"])["candidatevotes"].sum()

    def votes(party):
        lines = returns[returns["party_simplified"] == party].sort_values("candidatevotes")
        nominees = lines.groupby(keys)["candidate"].last().reset_index()
        return totals[pd.MultiIndex.from_frame(nominees)].droplevel("candidate")

    share = (votes("REPUBLICAN") / (votes("REPUBLICAN") + votes("DEMOCRAT"))).unstack()
    slope, intercept = np.polyfit(share.columns - 2004, share.T, 1)
    ours = anes.predictors.set_index("state").loc[share.index]
    assert ours["rep_intercept"].tolist() == pytest.approx(intercept)
    assert ours["rep_slope"].tolist() == pytest.approx(slope)


def test_the_main_model_has_the_papers_scales(anes):
    design = anes.design()
    assert len(design.scale_names) == 110
    assert design.basis.positive_ar1 == ["year"]
