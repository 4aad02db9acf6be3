import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support.stand_ins import read_respondents, simulate

from mrpflow.columns import COUNT, OUTCOME
from mrpflow.simulate.truth import TRUTH
from mrpflow.study.load import load_study

GROUPS = ["black", "female", "age", "degree"]


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return simulate(load_study("death-penalty-simulated").study, tmp_path_factory.mktemp("default"))


def weighted_truth(cells, keys):
    sums = cells.assign(yes=cells[COUNT] * cells[TRUTH]).groupby(keys, observed=True)
    return sums["yes"].sum() / sums[COUNT].sum()


def test_readers_give_back_the_simulated_respondents(default):
    default.assert_respondents_read_back("favor")


def test_readers_give_back_the_simulated_population(default):
    default.assert_population_reads_back("favor")


def test_polls_have_the_size_and_the_gaps_that_were_asked_for(default):
    respondents, sample = read_respondents(default.study, "favor", default.paths)
    assert len(respondents) == 15_000
    assert respondents["year"].nunique() == 34
    assert respondents["degree"].isna().mean() == pytest.approx(0.02, abs=0.005)
    assert sample.query("action == 'dropped'")["rows"].sum() == pytest.approx(750, abs=10)
    by_state = respondents["state"].value_counts()
    assert by_state.max() > 20 * by_state.min()


def test_the_stata_file_has_extended_missing_values_and_no_state(default):
    columns, _ = pyreadstat.read_dta(
        default.paths["gss.dta"], user_missing=True, output_format="dict"
    )
    assert {"d", "i", "n"} <= set(columns["CAPPUN"])
    assert "FIPSSTAT" not in columns


def test_the_population_drifts_around_the_shares_of_the_paper(default):
    cells = default.outcomes["favor"].truth
    figure_2 = {
        "black": [0.89, 0.11],
        "female": [0.46, 0.54],
        "age": [0.21, 0.32, 0.30, 0.17],
        "degree": [0.31, 0.43, 0.09, 0.12, 0.04],
    }
    for name, shares in figure_2.items():
        found = cells.groupby(name, observed=True)[COUNT].sum() / cells[COUNT].sum()
        np.testing.assert_allclose(found, shares, atol=0.03)
    degrees = pd.crosstab(
        cells["year"], cells["degree"], cells[COUNT], aggfunc="sum", normalize="index"
    )
    assert degrees.loc["1953", "Graduate"] < degrees.loc["2006", "Graduate"] / 2


def test_raw_means_miss_the_truth_and_poststratified_ones_do_not(default):
    cells, respondents = (
        getattr(default.outcomes["favor"], part) for part in ("truth", "respondents")
    )
    respondents = respondents.dropna()
    cells = cells[cells["year"].isin(respondents["year"])]
    # Each polled year counts equally, as it does among the respondents.
    shares = cells[COUNT] / cells.groupby("year", observed=True)[COUNT].transform("sum")
    truth = np.average(cells[TRUTH], weights=shares)
    error = respondents[OUTCOME].sem()
    assert respondents[OUTCOME].mean() - truth > 5 * error

    means = respondents.groupby(GROUPS, observed=True)[OUTCOME].mean()
    sizes = shares.groupby([cells[name] for name in GROUPS], observed=True).sum()
    assert np.average(means, weights=sizes[means.index]) == pytest.approx(truth, abs=3 * error)


def test_the_truth_has_the_papers_widening_gap_between_races(default):
    support = weighted_truth(default.outcomes["favor"].truth, ["year", "black"]).unstack()
    gap = support["non-Black"] - support["Black"]
    assert 0.05 < gap["1953"] < 0.2
    assert gap["2006"] > gap["1953"] + 0.1
