"""The whole workflow on a tiny study, as a user runs it."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from support.tiny import AREAS, YEARS, hashes, run_study, write_tiny_study

from mrpflow.layout import Layout
from mrpflow.model.fit import Fit
from mrpflow.sources.download import file_hash


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_tiny_study(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def first_run(study, package):
    return run_study(study, study.parent / "results", package=package)


@pytest.fixture(scope="module")
def results(study, first_run):
    return study.parent / "results" / "tiny"


def test_a_run_publishes_estimates_that_follow_the_answers(study, results):
    estimates = pd.read_csv(results / "agree/estimates/area.csv", index_col="area")
    polls = pd.concat(pd.read_csv(study.with_name(name)) for name in ("early.csv", "late.csv"))
    complete = polls.query("answer != 9 and age != 9")
    assert list(estimates.index) == AREAS
    assert estimates["n"].to_dict() == complete["area"].value_counts().to_dict()
    raw = (complete["answer"] == 1).groupby(complete["area"]).mean()
    assert (estimates["mean"] - raw).abs().max() < 0.1
    assert "data" not in estimates
    assert len(pd.read_csv(results / "agree/estimates/area-year.csv")) == len(AREAS) * len(YEARS)


def test_a_run_leaves_what_the_manual_promises(results):
    for name in ("sample", "diagnostics", "fits", "parameters"):
        assert len(pd.read_csv(results / "agree" / f"{name}.csv"))
    assert {path.suffix for path in (results / "agree/figures").iterdir()} == {".png", ".pdf"}
    assert "A made-up study" in (results / "report.html").read_text()
    assert Fit.load(Layout(results).draws("agree", "main")).effects.shape[:2] == (2, 1000)
    costs = pd.read_csv(results / "work/benchmarks.csv")
    assert (costs["rule"] == "chain").sum() == 2
    assert (costs[["cpu_seconds", "peak_mb"]] > 0).all(axis=None)


def test_provenance_names_the_inputs_and_seeds_but_no_folder(study, results):
    text = (results / "provenance.json").read_text()
    provenance = json.loads(text)
    assert {name: found["sha256"] for name, found in provenance["inputs"].items()} == {
        path.name: file_hash(path) for path in study.parent.glob("*.csv")
    }
    assert provenance["seeds"]["chain/agree/main/1"] != provenance["seeds"]["chain/agree/main/2"]
    assert {"numpy", "pandas", "snakemake"} <= provenance["libraries"].keys()
    assert str(study.parent) not in text


def test_a_run_shows_progress_and_ends_with_the_folder(first_run, results):
    lines = first_run.stdout.splitlines()
    assert any("Sampling agree/main/2" in line for line in lines)
    assert str(results) in lines[-1]
    assert "jobid" not in first_run.stdout


def test_a_second_run_by_plain_snakemake_does_nothing(study, results, checkout):
    before = hashes(results, "**/record.json")
    config = [f"study={study}", f"results={results.parent}"]
    second = subprocess.run(
        [sys.executable, "-m", "snakemake", "--cores", "1", "--config", *config],
        cwd=checkout,
        env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
        capture_output=True,
        text=True,
    )
    assert second.returncode == 0, second.stderr
    assert "Nothing to be done" in second.stdout
    assert hashes(results, "**/record.json") == before


def test_a_bad_study_stops_before_any_job(study, package, tmp_path):
    failed = run_study(study, tmp_path / "out", "--set", "sead=2", package=package, check=False)
    assert failed.returncode == 1
    assert failed.stdout.strip() == f"{study}: sead: unknown key. Did you mean 'seed'?"
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_another_folder_and_one_core_give_the_same_bytes(results, package, tmp_path):
    odd = tmp_path / 'Zoë\'s {new} "polls" $HOME; <a>'
    other = write_tiny_study(odd / "the data", name="été {1}")
    run_study(other, odd / "résultats {x}", cores=1, package=package)
    for pattern in ("agree/estimates/*", "agree/parameters.csv", "agree/figures/*"):
        assert hashes(odd / "résultats {x}" / "été {1}", pattern) == hashes(results, pattern)


@pytest.mark.slow
def test_hostile_labels_stay_text(package, tmp_path):
    labels = ["<script>", "$x$", "=1+1", "a'; touch hacked", "$(touch hacked)", "{wildcard}", "NA"]
    study = write_tiny_study(tmp_path, areas=labels, title="`touch hacked` {x}")
    run_study(study, tmp_path / "results", package=package)
    table = pd.read_csv(tmp_path / "results/tiny/agree/estimates/area.csv", keep_default_na=False)
    assert list(table["area"]) == [label.replace("=", "'=") for label in labels]
    assert not list(tmp_path.rglob("hacked"))


@pytest.mark.slow
def test_a_replication_reuses_the_original_and_compares(study, results, package):
    before = hashes(results, "work/**/record.json")
    replication = write_tiny_study(
        study.parent / "again",
        name="again",
        simulation={"respondents": 3000},
        replicates=str(study),
    )
    run_study(replication, results.parent, "--set", "simulation.respondents=900", package=package)
    assert hashes(results, "work/**/record.json") == before
    assert (results / "report.html").exists()
    again = results.parent / "again" / "agree"
    compared = pd.read_csv(again / "replication/area.csv")
    for side, folder in {"original": results / "agree", "replication": again}.items():
        assert compared[f"{side}_mean"].equals(pd.read_csv(folder / "estimates/area.csv")["mean"])
    assert 800 < compared["replication_n"].sum() <= 900
    assert list(pd.read_csv(again / "recovery.csv")["estimate"]) == ["area", "area-year"]
    for table in again.rglob("*.csv"):
        assert set(pd.read_csv(table)["data"]) == {"simulated"}
