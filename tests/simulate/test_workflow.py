import pandas as pd
import pytest
from support.stand_ins import SIMULATED_NAES
from support.tiny import run_study, write_study


@pytest.mark.slow
def test_the_naes_study_runs_on_stand_ins_and_recovers_their_truth(tmp_path):
    short = {"imputation": {"count": 2}}
    study = {
        **SIMULATED_NAES,
        "extends": "election-2008-naes",
        # The study that it replicates needs the real Pew polls.
        "replicates": None,
        "outcomes": {
            "vote-2008": {**short, "figures": {"replication-curves": None}},
            "vote-2004": short,
        },
    }
    write_study(tmp_path / "naes.yaml", study)
    run_study(tmp_path / "naes.yaml", tmp_path / "results")

    for outcome in ("vote-2008", "vote-2008-online"):
        folder = tmp_path / "results" / "naes" / outcome
        estimates = pd.read_csv(folder / "estimates" / "state-ethnicity-income.csv")
        assert len(estimates) == 51 * 4 * 5
        assert set(estimates["data"]) == {"simulated"}
        recovery = pd.read_csv(folder / "recovery.csv", index_col="estimate").loc["state-income"]
        assert recovery["coverage"] > 0.85
        assert recovery["rmse"] < recovery["rmse_raw"]
    sample = pd.read_csv(tmp_path / "results" / "naes" / "vote-2008" / "sample.csv")
    rows = sample[sample["source"] == "naes-telephone"].groupby("action")["rows"].sum()
    assert rows["kept"] == SIMULATED_NAES["simulation"]["respondents"]
    assert rows["imputed"] > 0
