"""Runs that are killed, run out of disk, or fail the gate."""

import os
import resource
import shutil
import signal
import subprocess

import pandas as pd
import pytest
from support.tiny import command, edit_study, environment, hashes, run_study, write_tiny_study

from mrpflow.layout import Layout

pytestmark = pytest.mark.slow

ESTIMATES = "agree/estimates/*"


@pytest.fixture(scope="module")
def finished(tmp_path_factory, package):
    study = write_tiny_study(tmp_path_factory.mktemp("finished"))
    run_study(study, study.parent / "results", package=package)
    return study.parent


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def start(study, results, package, **options):
    return subprocess.Popen(
        command(study, results, cores=1),
        cwd=results.parent,
        env=environment(package),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def test_a_killed_run_resumes_and_keeps_its_chains(finished, package, tmp_path):
    study, results = finished / "tiny.yaml", tmp_path / "results"
    chains = None
    for stage, times in (("Reading the poll", 1), ("Sampling", 2), ("Judging", 1)):
        with start(study, results, package, start_new_session=True) as run:
            lines = (line for line in run.stdout if stage in line)
            for _ in range(times):
                next(lines)
            os.killpg(run.pid, signal.SIGKILL)
        if stage == "Sampling":
            chains = hashes(results, "tiny/work/chain/**/record.json")
    run_study(study, results, package=package)
    assert len(chains) == 1
    assert chains.items() < hashes(results, "tiny/work/chain/**/record.json").items()
    assert hashes(results / "tiny", ESTIMATES) == hashes(finished / "results/tiny", ESTIMATES)


def test_a_second_run_in_the_same_folder_is_refused(finished, package, tmp_path):
    study, results = finished / "tiny.yaml", tmp_path / "results"
    with start(study, results, package, start_new_session=True) as run:
        run.stdout.readline()
        os.killpg(run.pid, signal.SIGSTOP)
        second = run_study(study, results, package=package, check=False)
        os.killpg(run.pid, signal.SIGKILL)
    assert second.returncode == 1
    assert second.stdout.startswith("Another run is writing to")


def test_a_run_that_cannot_write_leaves_nothing_half_written(finished, copy, package):
    """A cap on the size of files fails a write part of the way through, as a full disk does."""
    study, results = copy / "tiny.yaml", copy / "results"
    draws = Layout(results / "tiny").draws("agree", "main")
    cap = draws.stat().st_size * 3 // 4
    shutil.rmtree(draws.parent)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (cap, cap))

    with start(study, results, package, preexec_fn=limit) as run:
        printed = run.stdout.read()
    assert run.returncode == 1
    assert "File too large" in printed
    assert not list(draws.parent.glob("*"))
    assert not (results / "tiny/agree/estimates").exists()
    run_study(study, results, package=package)
    for pattern in (ESTIMATES, "work/chain/**/record.json"):
        assert hashes(results / "tiny", pattern) == hashes(finished / "results/tiny", pattern)


def test_a_failed_gate_keeps_the_draws_and_takes_back_older_estimates(copy, package):
    study, results = copy / "tiny.yaml", copy / "results" / "tiny"
    edit_study(study, sampler={"draws": 100, "max_extension": 1})
    shutil.rmtree(results / "work")
    failed = run_study(study, results.parent, package=package, check=False)
    assert failed.returncode == 1
    assert "sampler.draws" in failed.stdout
    assert "Traceback" not in failed.stdout
    published = {path.name for path in (*results.glob("[!.]*"), *(results / "agree").iterdir())}
    assert published == {"work", "agree", "sample.csv", "diagnostics.csv", "fits.csv"}
    assert pd.read_csv(results / "agree/fits.csv")["draws"].item() == 100
    assert Layout(results).draws("agree", "main").exists()


def test_a_jobs_complaint_is_shown_plainly(copy, package):
    poll = pd.read_csv(copy / "late.csv")
    poll.loc[:2, "answer"] = 7
    poll.to_csv(copy / "late.csv", index=False)
    failed = run_study(copy / "tiny.yaml", copy / "results", package=package, check=False)
    assert failed.returncode == 1
    [complaint] = [line for line in failed.stdout.splitlines() if "late.csv" in line]
    assert "answer" in complaint and "7" in complaint
    assert not any(word in failed.stdout for word in ("Traceback", "Exception", "jobid"))
