"""One run of the workflow: what its rules ask for, and the housekeeping before and after.

Snakemake orders and schedules the jobs. It sees each as a file under work/jobs that says the job
is done. Whether that is still true is decided here, from the jobs' records, since Snakemake's own
notes do not survive every kill, copy or change of date.
"""

import csv
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mrpflow.atomic import atomic_path
from mrpflow.errors import InputError
from mrpflow.layout import Layout
from mrpflow.pipeline import shelf
from mrpflow.pipeline.job import Job, Output
from mrpflow.pipeline.plan import make_plan
from mrpflow.pipeline.publishing import publish, publishers, withdraw
from mrpflow.pipeline.record import RECORD, Record, key_of
from mrpflow.pipeline.settings import Settings
from mrpflow.study.load import load_study

JOBS, LOGS = "jobs", "logs"
ORIGINAL = "@original/"  # before the names of a replicated study's jobs
# A job step starts in another folder, where the paths that the user gave would mean something else.
_FOLDER_OF_RUN = "MRPFLOW_FOLDER_OF_RUN"


class SubmittedRun:
    """The run as a cluster node sees it: its jobs' files, and not the study, which may change."""

    def __init__(self) -> None:
        self.layout = Layout(Path(os.environ[_FOLDER_OF_RUN]))

    def job(self, rule: str, name: str) -> Job:
        return Job.load(self.layout.work / JOBS / rule / f"{name}.json")

    def name_of(self, output: Output) -> str:
        return output.name if output.root == self.layout.root else ORIGINAL + output.name

    def done_file(self, output: Output) -> str:
        return f"{JOBS}/{output.rule}/{self.name_of(output)}.done"


class Run(SubmittedRun):
    def __init__(self, config: Mapping[str, Any], dry: bool) -> None:
        settings = Settings.from_config(config)
        loaded = load_study(settings.study, settings.overrides)
        self.layout = settings.layout(loaded.name)
        os.environ[_FOLDER_OF_RUN] = str(self.layout.root)
        self.plan = make_plan(loaded, settings, download=not dry)
        self.jobs = {job.output: job for job in self.plan.needed()}
        self._named = {(each.rule, self.name_of(each)): job for each, job in self.jobs.items()}
        self.layout.work.mkdir(parents=True, exist_ok=True)
        if not dry:
            self._locks = [_lock(root) for root in {output.root for output in self.jobs}]
            self._forget_what_is_stale()

    def job(self, rule: str, name: str) -> Job:
        return self._named[rule, name]

    def start(self, forced: Iterable[Job]) -> None:
        """Before the first job: no result that is about to change may look current."""
        for job in forced:
            shutil.rmtree(job.output.folder, ignore_errors=True)
        stale = self.jobs.keys() - self._current().keys()
        for output, job in self.plan.jobs.items():
            if stale.intersection(job.needs):
                stale.add(output)
        for output in [*stale, *set(publishers(self.layout.root)) - self.jobs.keys()]:
            withdraw(output)
        for output, job in self.jobs.items():
            job.save((self.layout.work / self.done_file(output)).with_suffix(".json"))

    def finish(self) -> None:
        """After a run that succeeded: clear what the study no longer asks for."""
        work, root = self.layout.work, self.layout.root
        for record in list(work.rglob(RECORD)):
            rule, *name = record.parent.relative_to(work).parts
            output = Output(root, rule, "/".join(name))
            if rule != shelf.SHELF and output not in self.jobs:
                shelf.put_away(output)
        shelf.trim(root, sum(output.rule == shelf.KEPT_RULE for output in self.jobs))
        for partial in root.rglob(".partial-*"):
            partial.unlink(missing_ok=True)
        self._write_benchmarks()

    def _current(self) -> dict[Output, Record]:
        records: dict[Output, Record] = {}
        for output, job in self.jobs.items():
            record = Record.load(output.folder) if records.keys() >= set(job.needs) else None
            if record and record.key == key_of(job, records.__getitem__):
                records[output] = record
        return records

    def _forget_what_is_stale(self) -> None:
        # We hold the folder, so Snakemake's locks and notes of unfinished jobs are a dead run's.
        for leftover in ("locks", "incomplete"):
            for file in (self.layout.work / ".snakemake" / leftover).glob("*"):
                shutil.rmtree(file) if file.is_dir() else file.unlink()
        current = self._current()
        for output in self.jobs:
            if output in current:
                publish(output, only_absent=True)
            else:
                (self.layout.work / self.done_file(output)).unlink(missing_ok=True)

    def _write_benchmarks(self) -> None:
        with (
            atomic_path(self.layout.work / "benchmarks.csv") as partial,
            partial.open("w", newline="") as file,
        ):
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["rule", "job", "cpu_seconds", "wall_seconds", "peak_mb"])
            for output, record in self._current().items():
                costs = (record.cpu_seconds, record.wall_seconds, record.peak_mb)
                table.writerow([output.rule, self.name_of(output), *(f"{c:.2f}" for c in costs)])


def load_mb(job: Job) -> float:
    """The size of a job's work: its inputs, as far as they exist yet, times its scale."""
    inputs: list[Output] = []
    job.map_inputs(inputs.append)
    files = [path for path, _ in job.raw.values()] + [each.path for each in inputs if each.file]
    stored = sum(path.stat().st_size for path in files if path.is_file()) / 1e6
    records = [Record.load(output.folder) for output in job.needs if output.rule != "compile"]
    return job.scale * max(1, stored, sum(record.load_mb for record in records if record))


def _lock(root: Path) -> FileLock:
    """The system lifts this lock when the run ends, however it ends."""
    lock = FileLock(root / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {root}. Wait for it, or stop it.") from None
    return lock
