"""Each way of installing, on what stands for a new machine. These need the network."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from support.commands import succeed

from mrpflow.resources import ROOT
from mrpflow.toolchain import activate_cmdstan

pytestmark = pytest.mark.slow

MAIN_JOB = ("run", "death-penalty-simulated", "--cores", "2")
# The study at full size is tested in the checkout. Here it has fewer respondents and fits.
SMALLER = {
    "simulation.respondents": 2000,
    "imputation.count": 2,
    **{f"outcomes.favor.models.model-{number}": "null" for number in (1, 2, 3, 5)},
    "outcomes.favor.comparison": "null",
}


@pytest.fixture
def bare():
    """Settings without the environment in which the tests run."""
    ours = ("PYTHON", "CMDSTAN", "CXX", "CONDA", "MRPFLOW_DATA")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    folders = [
        each for each in kept["PATH"].split(os.pathsep) if Path(each).parent != Path(sys.prefix)
    ]
    return kept | {"PATH": os.pathsep.join(folders)}


@pytest.fixture
def scratch(tmp_path):
    """An environment takes gigabytes, and pytest would keep the last three."""
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.fixture
def venv(scratch, bare):
    """On the oldest Python that is supported, if the machine has it."""
    oldest = shutil.which("python3.11", path=bare["PATH"]) or sys.executable
    succeed(oldest, "-m", "venv", scratch / "venv", env=bare)
    return scratch / "venv"


def snapshot(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def run_main_job_from_an_empty_folder(venv, environment):
    before = snapshot(venv)
    folder = venv.with_name("empty")
    folder.mkdir()
    smaller = (f"--set={key}={value}" for key, value in SMALLER.items())
    printed = succeed(venv / "bin" / "mrpflow", *MAIN_JOB, *smaller, cwd=folder, env=environment)
    results = folder / "results" / "death-penalty-simulated"
    estimates = pd.read_csv(results / "favor" / "estimates" / "state-year.csv")
    assert estimates["state"].nunique() >= 50
    assert estimates["mean"].between(0, 1).all()
    assert (results / "report.html").is_file()
    assert snapshot(venv) == before
    return printed


def registered_code(*command, folder, env):
    folder.mkdir()
    succeed(*command, "register", "death-penalty-simulated", "-o", "plan.yaml", cwd=folder, env=env)
    return (folder / "plan.yaml").read_text().partition("\ncode:")[2].partition("packages:")[0]


def test_a_wheel_runs_the_main_job_on_the_users_cmdstan(scratch, bare, venv):
    succeed(venv / "bin" / "pip", "wheel", "--no-deps", "-w", scratch, ROOT, env=bare)
    succeed(venv / "bin" / "pip", "install", *scratch.glob("*.whl"), env=bare)
    (bundled,) = venv.glob("lib/*/site-packages/mrpflow/bundled")
    assert (bundled / "workflow" / "profiles" / "slurm" / "config.yaml").is_file()

    environment = bare | {"CMDSTAN": str(activate_cmdstan())}
    assert "Installing cmdstan" not in run_main_job_from_an_empty_folder(venv, environment)

    installed = registered_code(venv / "bin" / "mrpflow", folder=scratch / "a", env=environment)
    in_checkout = registered_code(ROOT / "envs" / "run", "mrpflow", folder=scratch / "b", env=bare)
    assert "sha256" in installed
    assert installed == in_checkout


def test_an_install_from_git_runs_the_main_job_and_fetches_cmdstan(scratch, bare, venv):
    cache = scratch / "cache"
    succeed(venv / "bin" / "pip", "install", f"git+{ROOT.as_uri()}", env=bare)
    run_main_job_from_an_empty_folder(venv, bare | {"MRPFLOW_CACHE": str(cache)})
    assert list(cache.glob("cmdstan-*/bin/cmdstan")) or (Path.home() / ".cmdstan").exists()


def test_envs_run_survives_a_kill_and_two_first_uses_at_once(scratch, bare):
    clone, cache = scratch / "mes études", scratch / "cache"
    for part in ("envs", "workflow"):
        shutil.copytree(ROOT / part, clone / part)
    run, bare["MRPFLOW_CACHE"] = clone / "envs" / "run", str(cache)

    killed = subprocess.Popen([run, "true"], env=bare, start_new_session=True)
    while killed.poll() is None and not list(cache.glob("env-*/lib/*/site-packages/numpy")):
        time.sleep(0.05)
    os.killpg(killed.pid, signal.SIGKILL)
    assert killed.wait() == -signal.SIGKILL

    command = [run, "python", "-c", "import mrpflow, pandas, snakemake; print(mrpflow.__file__)"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    both = [subprocess.Popen(command, env=bare, **pipes) for _ in range(2)]
    printed, messages = zip(*(each.communicate() for each in both), strict=True)
    assert set(printed) == {f"{clone}/workflow/mrpflow/__init__.py\n"}, messages
    assert sum("Installing" in each for each in messages) == 1

    assert "register" in succeed(run, "mrpflow", "--help", env=bare)
    assert succeed(run, "printf", "%s|", "a b", "", "$c", env=bare) == "a b||$c|"
    assert subprocess.call([run, "sh", "-c", "exit 7"], env=bare) == 7
