"""The two death-penalty studies that need no restricted file, at full size."""

import pandas as pd
import pytest
from support.real_runs import run_shipped
from support.tiny import run_study, write_study

pytestmark = pytest.mark.slow


@pytest.fixture
def simulated():
    return run_shipped("death-penalty-simulated") / "favor"


@pytest.fixture
def anes(public_data):
    return run_shipped("death-penalty-anes", public_data) / "favor"


def rows_by_action(folder):
    sample = pd.read_csv(folder / "sample.csv")
    return sample[sample["source"].str.startswith("anes")].groupby("action")["rows"].sum()


def assert_near_the_reference(folder, reference):
    for keys, tolerance in ((["year"], 0.005), (["state", "year"], 0.01)):
        name = "-".join(keys)
        theirs = pd.read_csv(reference / f"anes-{name}.csv", index_col=keys)
        ours = pd.read_csv(folder / "estimates" / f"{name}.csv", index_col=keys).loc[theirs.index]
        errors = (ours["mean"] - theirs["mean"]).abs()
        assert (errors.max() if name == "year" else errors.mean()) <= tolerance
        assert (ours["sd"] / theirs["sd"]).mean() == pytest.approx(1, abs=0.05)


def test_state_year_intervals_cover_the_truth_and_beat_raw_means(simulated):
    recovery = pd.read_csv(simulated / "recovery.csv", index_col="estimate")
    assert recovery.loc["state-year", "rows"] == 51 * 54
    assert 0.90 <= recovery.loc["state-year", "coverage"] <= 0.98
    assert (recovery["rmse"] < recovery["rmse_raw"]).all()


def test_the_simplest_model_predicts_the_truth_worse_than_the_main_one(simulated):
    scores = pd.read_csv(simulated / "comparison.csv", index_col="model")["expected_log_score"]
    assert len(scores) == 5
    assert scores["model-1"] < scores["main"]


def test_every_simulated_output_says_so(simulated):
    tables, figures = list(simulated.rglob("*.csv")), list(simulated.rglob("*.png"))
    assert tables and figures
    assert all(set(pd.read_csv(table)["data"]) == {"simulated"} for table in tables)
    assert all(b"Simulated data" in figure.read_bytes() for figure in figures)


def test_all_anes_adults_are_used_and_the_fit_reaches_the_papers_rhat(anes):
    assert rows_by_action(anes)["kept"] == 32_776
    assert pd.read_csv(anes / "estimates" / "year.csv")["n"].sum() == 32_776
    main = pd.read_csv(anes / "diagnostics.csv").query("model == 'main'")
    assert (main["kind"] == "scale").sum() == 110
    assert main["rhat"].max() <= 1.03


def test_imputed_anes_estimates_match_the_reference(anes, reference):
    assert_near_the_reference(anes, reference)


def test_complete_case_anes_estimates_match_the_reference(tmp_path, public_data, reference):
    """The reference was fitted to these rows."""
    unwanted = ("imputation", "comparison", "partials", "observed", "checks", "figures")
    favor = dict.fromkeys([*unwanted, "predictive_comparisons"])
    favor["models"] = dict.fromkeys(["model-1", "model-2", "model-3", "model-5"])
    study = {"extends": "death-penalty-anes", "outcomes": {"favor": favor}}
    write_study(tmp_path / "complete.yaml", study)
    run_study(tmp_path / "complete.yaml", tmp_path / "results", "--data", public_data)
    folder = tmp_path / "results" / "complete" / "favor"
    assert rows_by_action(folder)["kept"] == 31_728
    assert_near_the_reference(folder, reference)
