"""The published results are those of today's code, and the page on preregistration is true."""

import re
import subprocess

import pytest
from support.real_runs import run_shipped, workspace

from mrpflow.registration.verify import Verdict, verify
from mrpflow.resources import ROOT

pytestmark = pytest.mark.slow

PUBLISHED = ROOT / "results" / "published"


@pytest.mark.parametrize("name", sorted(folder.name for folder in PUBLISHED.glob("*/")))
def test_a_rerun_gives_the_published_results(name, public_data):
    found = verify(PUBLISHED / name, run_shipped(name, public_data))
    assert [each for each in found.tables if found.verdict_of(each) == Verdict.DIFFERENT] == []


def test_the_worked_example_does_what_its_page_says(public_data):
    """Each block of commands has to print the block of text that follows it, if one does."""
    folder = workspace()
    (folder / "results").mkdir(exist_ok=True)
    (folder / "results" / "published").symlink_to(PUBLISHED)
    (folder / "data").symlink_to(public_data)
    (folder / "envs").symlink_to(ROOT / "envs")
    page = (ROOT / "docs" / "preregistration.md").read_text()
    steps = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", page, re.DOTALL)
    assert len(steps) >= 5
    for commands, shown in steps:
        finished = subprocess.run(
            ["bash", "-ec", commands], cwd=folder, capture_output=True, text=True
        )
        printed = finished.stdout + finished.stderr
        assert bool(finished.returncode) == ("\n    + " in shown), printed[-4000:]
        assert shown in printed
