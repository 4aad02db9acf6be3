"""The election studies on the public files, at full size."""

import re

import numpy as np
import pandas as pd
import pytest
from support.real_runs import published_tables, run_shipped

from mrpflow.results import load_results

pytestmark = pytest.mark.slow


@pytest.fixture
def official(public_data):
    return pd.read_csv(public_data / "state-stats.dat", sep="\t", index_col="state").drop(
        "National"
    )


def test_the_published_estimates_match_rstanarms(public_data, reference):
    folder = run_shipped("election-2008-published", public_data) / "vote-2008"
    ours = pd.read_csv(folder / "estimates" / "state-income-uncalibrated.csv")
    ours["income"] = ours["income"].factorize()[0] + 1
    theirs = pd.read_csv(reference / "pew-published-rstanarm.csv")
    both = ours.merge(theirs, on=["state", "income"], suffixes=("", "_theirs"))
    assert (len(both), both["n"].sum()) == (255, 19_170)
    assert (both["mean"] - both["mean_theirs"]).abs().mean() <= 0.005
    assert (both["sd"] / both["sd_theirs"] - 1).abs().mean() <= 0.05


def test_the_default_counts_each_person_once_and_imputes(public_data):
    folder = run_shipped("election-2008", public_data) / "vote-2008"
    assert pd.read_csv(folder / "estimates" / "state.csv")["n"].sum() == 15_435
    missing = pd.read_csv(folder / "imputation.csv").groupby("variable")["missing"].max()
    assert round(missing["income"] / 15_435, 2) == 0.13
    assert pd.read_csv(folder / "fits.csv", index_col="model").loc["main", "imputations"] == 10


@pytest.mark.parametrize("year", [2004, 2008])
def test_each_state_adds_up_to_its_official_result_in_every_draw(public_data, official, year):
    """Ballots are summed here from the finest groups."""
    results = load_results(run_shipped("election-2008", public_data))
    cells = ["state", "ethnicity", "income", "age"]
    turnout, vote = (results[f"{name}-{year}"] for name in ("turnout", "vote"))
    adults = turnout.poststratify(cells)
    voters = turnout.draws(cells).values * adults[["population"]].to_numpy()
    ballots = pd.DataFrame(voters).groupby(adults["state"].astype(str)).sum()
    assert ballots.shape == (51, 2000)
    assert np.allclose(ballots, official.loc[ballots.index, [f"vote{year}"]], rtol=1e-4)

    shares = vote.draws(["state"])
    expected = official.loc[shares.keys["state"], [f"rep{year}"]]
    assert np.allclose(shares.values, expected, atol=1e-5)


@pytest.mark.parametrize("outcome", ["turnout-2004", "turnout-2008", "vote-2004", "vote-2008"])
def test_the_anes_replication_imputes_with_ten_chains(public_data, outcome):
    folder = run_shipped("election-2008-anes", public_data) / outcome
    trace = pd.read_csv(folder / "imputation-trace.csv").query("variable == 'income'")
    assert trace["chain"].nunique() == 10
    assert pd.read_csv(folder / "fits.csv", index_col="model").loc["main", "imputations"] == 10


def test_the_replication_sets_both_studies_own_estimates_side_by_side(public_data):
    folders = {
        side: run_shipped(name, public_data) / "vote-2008"
        for side, name in (("original", "election-2008"), ("replication", "election-2008-anes"))
    }
    compared = pd.read_csv(folders["replication"] / "replication" / "state-income.csv")
    for side, folder in folders.items():
        own = pd.read_csv(folder / "estimates" / "state-income.csv")
        assert np.allclose(compared[f"{side}_mean"], own["mean"])
    assert (compared["z"].abs() < 1.96).mean() >= 0.9


def test_the_duplicates_inflated_the_three_way_interaction(public_data):
    twice, once = (
        pd.read_csv(run_shipped(f"election-2008-{name}", public_data) / "vote-2008/parameters.csv")
        .query("model == 'main' and kind == 'scale' and group == 'state:ethnicity:income'")["mean"]
        .item()
        for name in ("published", "deduplicated")
    )
    assert (twice, once) == pytest.approx((0.32, 0.10), abs=0.03)


@pytest.mark.parametrize("name", ["election-2008", "election-2008-published"])
def test_no_zip_code_or_respondent_id_is_published(public_data, name):
    """A count of five digits can equal one by chance, but no more often than it equals a decoy."""
    pew = pd.read_stata(
        public_data / "pew_research_center_june_elect_wknd_data.dta", columns=["zipcode", "rid"]
    )
    folder = run_shipped(name, public_data)
    tables = published_tables(folder)
    columns = {column for path in tables for column in pd.read_csv(path, nrows=0)}
    assert "mean" in columns and not columns & {"zipcode", "rid", "survey"}
    assert not any(column.startswith("_") for column in columns)

    for path in [*tables, folder / "report.html", folder / "provenance.json"]:
        found = set(map(int, re.findall(r"(?<![\w.+/])\d{5}(?![\w.+/])", path.read_text())))
        for column in pew:
            secrets = set(pd.to_numeric(pew[column], errors="coerce").dropna())
            decoys = {secret + 5_000 for secret in secrets}
            assert len(found & secrets) <= 2 * len(found & decoys) + 10, (path, column)
