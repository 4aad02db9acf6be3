"""Shipped studies at full size. Each takes minutes, so a test session runs it only once."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

from support.tiny import run_study


@cache
def workspace():
    """The folder in which they all run, so that a replication finds its original done."""
    folder = Path(tempfile.mkdtemp(prefix="mrpflow-studies-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def run_shipped(name, data=None):
    """The study's folder of results. `data` is the folder of public files, if it needs any."""
    finished = _run(name, data)
    assert finished.returncode == 0, finished.stdout[-4000:]
    return workspace() / "results" / name


def published_tables(results):
    outcomes = [folder for folder in results.iterdir() if folder.name != "work"]
    return [path for folder in outcomes for path in folder.rglob("*.csv")]


@cache
def _run(name, data):
    options = ["--data", data] if data else []
    return run_study(name, workspace() / "results", *options, check=False)
