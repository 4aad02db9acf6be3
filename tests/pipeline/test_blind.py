"""Under a blind rehearsal, nothing depends on what people really answered."""

import numpy as np
import pandas as pd
import pytest
from support.tiny import edit_study, hashes, run_study, tiny_study, write_tiny_study

from mrpflow.blind.answers import simulate_answers
from mrpflow.blind.mask import mask_answers
from mrpflow.columns import COUNT, OUTCOME
from mrpflow.levels import all_combinations
from mrpflow.model.design import build_design
from mrpflow.study.variables import Variable


def test_masking_keeps_only_whether_there_is_an_answer():
    rows = pd.DataFrame({OUTCOME: [1, 0, np.nan, 1], COUNT: 1.0})
    np.testing.assert_equal(mask_answers(rows, counted=False)[OUTCOME].values, [0, 0, np.nan, 0])
    cells = pd.DataFrame({OUTCOME: [1.0, 0, 1, 0], COUNT: [3, 4, 0, 2.5]})
    assert list(mask_answers(cells, counted=True)[COUNT]) == [7, 0, 2.5, 0]


def test_simulated_answers_keep_every_person_and_follow_the_formula():
    variables = {name: Variable.model_validate(list("abcd")) for name in ("modelled", "other")}
    cells = all_combinations(variables, variables).assign(**{OUTCOME: 0.0, COUNT: 40_000.5})
    design = build_design("(1 | modelled)", variables, cells)
    answers = simulate_answers(cells, design, seed=3)
    counts = answers.pivot(index=["modelled", "other"], columns=OUTCOME, values=COUNT)
    assert (counts.sum(axis=1) == 40_000.5).all()
    log_odds = np.log(counts[1] / counts[0]).unstack()
    assert log_odds.std(axis=1).max() < 0.03
    assert log_odds.mean(axis=1).std(ddof=0) == pytest.approx(0.8, abs=0.02)


def write_polls_with_copies_and_counts(folder, change):
    study = write_tiny_study(folder, imputation={"count": 2})
    early, late = (pd.read_csv(folder / name) for name in ("early.csv", "late.csv"))
    pd.concat([change(early), change(early)[:50]]).to_csv(folder / "early.csv", index=False)
    answers = change(late).query("answer != 9")
    counts = pd.crosstab([answers[key] for key in ("area", "year", "age")], answers["answer"])
    counts.set_axis(["yes", "no"], axis=1).to_csv(folder / "late.csv")
    polls = tiny_study()["outcomes"]["agree"]["polls"]
    del polls[1]["id"], polls[1]["columns"]["agree"]
    polls[1]["counts"] = {"successes": "yes", "failures": "no"}
    edit_study(study, outcomes={"agree": {"polls": polls, "checks": [["age"]]}})
    return study


def answer_at_random(poll):
    drawn = np.random.default_rng(1).choice([1, 2], len(poll), p=[0.9, 0.1])
    return poll.assign(answer=poll["answer"].where(poll["answer"] == 9, drawn))


@pytest.mark.slow
def test_other_real_answers_change_no_result(tmp_path, package):
    found = []
    for name, change in {"real": lambda poll: poll, "changed": answer_at_random}.items():
        study = write_polls_with_copies_and_counts(tmp_path / name, change)
        run_study(study, study.parent / "results", "--blind", package=package)
        [results] = (study.parent / "results").iterdir()
        assert results.name == "tiny.blind"
        found.append(hashes(results, "agree/**/*") | hashes(results, "work/read_poll/**/*.parquet"))
        del found[-1]["agree/fits.csv"]  # it has timings
    assert found[0] == found[1]
    for table in results.glob("agree/**/*.csv"):
        assert set(pd.read_csv(table)["data"]) == {"blind rehearsal"}
    assert "Blind rehearsal" in (results / "report.html").read_text()
    sample = pd.read_csv(results / "agree/sample.csv")
    assert sample.query("reason == 'repeated respondent'")["rows"].item() == 50
