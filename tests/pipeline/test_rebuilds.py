"""One change at a time, and exactly which jobs run again."""

import os
import re
import shutil

import pandas as pd
import pytest
import yaml
from support.tiny import edit_study, hashes, run_study, write_study, write_tiny_study

pytestmark = pytest.mark.slow

FIGURE = {"kind": "intervals", "table": "estimates/area", "title": "Agreement"}
OUTCOME = {
    "models": {"plain": "age + (1 | area)"},
    "comparison": {"models": ["plain", "main"]},
    "figures": {"areas": FIGURE},
}


def jobs(*names):
    return {name if "/" in name else f"{name}/agree" for name in names}


def fit(name):
    return {f"chain/agree/{name}/1", f"chain/agree/{name}/2"}


DRAWN = jobs("figures", "report/study")
PUBLISHED = jobs("diagnostics", "gate") | DRAWN
CHAINS = fit("main") | fit("main.train") | fit("plain.train")
FITTED = CHAINS | jobs("draws/agree/main", "parameters", "estimates", "compare") | PUBLISHED
COUNTED = jobs("cells/agree/main", "cells/agree/main.train", "cells/agree/plain.train") | FITTED
MERGED = jobs("merge_polls", "sample", "impute", "split") | COUNTED
POPULATED = jobs("population", "sample", "estimates") | PUBLISHED
EARLY, LATE = "read_poll/agree/early", "read_poll/agree/late"


class Project:
    """A finished run, with its study and its own copy of the code."""

    def __init__(self, folder):
        self.folder = folder
        self.study = folder / "study" / "tiny.yaml"
        self.results = folder / "results" / "tiny"
        self.package = folder / "checkout" / "workflow" / "mrpflow"

    def run(self, *options, cores=2):
        return run_study(
            self.study, self.results.parent, *options, cores=cores, package=self.package
        )

    def due(self, cores=2):
        printed = self.run("--dry-run", "--printshellcmds", cores=cores).stdout
        return set(re.findall(r"mrpflow stage jobs/(\S+)\.json", printed))

    def recomputed(self):
        """Run, and name the jobs that did more than find their result in place."""
        before = self._records()
        self.run()
        return {job for job, time in self._records().items() if time not in before.values()}

    def _records(self):
        work = self.results / "work"
        return {
            path.parent.relative_to(work).as_posix(): path.stat().st_mtime_ns
            for path in work.rglob("record.json")
        }

    def edit(self, **changes):
        edit_study(self.study, **changes)

    def edit_outcome(self, **changes):
        self.edit(outcomes={"agree": changes})

    def edit_table(self, name, change, older=False):
        path = self.study.with_name(name)
        before = path.stat()
        change(pd.read_csv(path)).to_csv(path, index=False)
        if older:
            assert path.stat().st_size == before.st_size
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns - 10**15))

    def append(self, path, text):
        with (self.folder / path).open("a") as file:
            file.write(text)

    def touch_everything(self):
        for folder in ("study", "checkout"):
            for path in (self.folder / folder).rglob("*"):
                path.touch()

    def reverse_keys(self):
        def reverse(part):
            if isinstance(part, dict):
                return {key: reverse(part[key]) for key in reversed(part)}
            return [reverse(each) for each in part] if isinstance(part, list) else part

        write_study(self.study, reverse(yaml.safe_load(self.study.read_bytes())))


@pytest.fixture(scope="module")
def finished(tmp_path_factory, checkout):
    project = Project(tmp_path_factory.mktemp("finished"))
    shutil.copytree(checkout, project.folder / "checkout")
    write_tiny_study(project.study.parent, imputation={"count": 2}, outcomes={"agree": OUTCOME})
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return Project(shutil.copytree(finished.folder, tmp_path / "moved"))


def swap_answers(poll):
    return poll.assign(answer=poll["answer"].replace({1: 2, 2: 1}))


def age_the_population(census):
    return census.assign(people=census["people"] * (1 + (census["age"] == "old")))


PACKAGE = "checkout/workflow/mrpflow"
CHANGES = {
    "nothing": (lambda p: None, set()),
    "touching every file": (Project.touch_everything, set()),
    "the order of keys": (Project.reverse_keys, set()),
    "a comment": (lambda p: p.append("study/tiny.yaml", "# A note.\n"), set()),
    "a default, spelled out": (lambda p: p.edit(seed=1, sampler={"draws": 2000}), set()),
    "a poll": (lambda p: p.edit_table("late.csv", swap_answers), {LATE} | MERGED),
    "a poll, with an older date": (
        lambda p: p.edit_table("early.csv", swap_answers, older=True),
        {EARLY} | MERGED,
    ),
    "a census": (lambda p: p.edit_table("census.csv", age_the_population), POPULATED),
    "one model's formula": (
        lambda p: p.edit_outcome(models={"plain": "(1 | age) + (1 | area)"}),
        jobs("cells/agree/plain.train", "compare") | fit("plain.train") | PUBLISHED,
    ),
    "a prior": (lambda p: p.edit(priors={"fixed": "normal(0, 2)"}), COUNTED),
    "the seed": (lambda p: p.edit(seed=2), jobs("impute", "split") | COUNTED),
    "a new estimate": (
        lambda p: p.edit_outcome(estimates=[["area"], ["area", "year"], ["age"]]),
        jobs("estimates") | PUBLISHED,
    ),
    "a figure's title": (lambda p: p.edit_outcome(figures={"areas": {"title": "New"}}), DRAWN),
    "a variable's label": (lambda p: p.edit(variables={"area": {"label": "County"}}), DRAWN),
    "the study's title": (lambda p: p.edit(title="Another"), {"report/study"}),
    "the Stan program": (
        lambda p: p.append("checkout/stan/mrp.stan", "// An edit.\n"),
        {"compile/native"} | FITTED,
    ),
    "a module of the figures": (lambda p: p.append(f"{PACKAGE}/figures/draw.py", "_ = 1\n"), DRAWN),
    "a module of the readers": (
        lambda p: p.append(f"{PACKAGE}/polls/read.py", "_ = 1\n"),
        {EARLY, LATE} | MERGED,
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_makes_exactly_these_jobs_due(project, change):
    make, expected = CHANGES[change]
    make(project)
    assert project.due() == expected


def test_the_number_of_cores_makes_no_job_due(project):
    assert project.due(cores=1) == set()


def test_a_new_census_changes_the_estimates_and_refits_nothing(project):
    before = pd.read_csv(project.results / "agree/estimates/area.csv")
    project.edit_table("census.csv", age_the_population)
    assert project.recomputed() == POPULATED
    after = pd.read_csv(project.results / "agree/estimates/area.csv")
    assert (after["mean"] > before["mean"]).all()


def test_edits_that_leave_the_cells_alone_refit_nothing(project):
    before = hashes(project.results, "agree/**/*")
    project.edit_table("early.csv", lambda poll: poll.assign(unused=1))
    project.append(f"{PACKAGE}/polls/read.py", "_ = 1\n")
    assert project.recomputed() - {"merge_polls/agree"} == {EARLY, LATE, "report/study"}
    assert hashes(project.results, "agree/**/*") == before


def test_undoing_an_edit_brings_its_chains_back(project):
    before = hashes(project.results, "agree/estimates/*")
    project.edit_outcome(models={"main": "z(year) + age + (1 | area)"}, estimates=[["area"]])
    assert project.recomputed() & CHAINS == fit("main") | fit("main.train")
    assert not (project.results / "agree/estimates/area-year.csv").exists()
    write_tiny_study(project.study.parent, imputation={"count": 2}, outcomes={"agree": OUTCOME})
    assert project.recomputed() & CHAINS == set()
    assert hashes(project.results, "agree/estimates/*") == before


def test_a_change_is_caught_without_snakemakes_notes(project):
    shutil.rmtree(project.results / "work" / ".snakemake")
    project.edit_outcome(figures={"areas": {"title": "New"}})
    assert project.recomputed() == DRAWN


def test_a_deleted_result_comes_back_and_the_users_own_files_stay(project):
    before = hashes(project.results, "agree/**/*")
    shutil.rmtree(project.results / "agree" / "estimates")
    (project.results / "notes.txt").write_text("mine")
    (project.results / "work/population/agree/population.parquet").unlink()
    assert project.recomputed() == {"population/agree"}
    assert hashes(project.results, "agree/**/*") == before
    assert (project.results / "notes.txt").read_text() == "mine"
