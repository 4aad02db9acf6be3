"""Run one job, unless its folder already holds the result for these very inputs."""

import resource
import sys
import time
from importlib import import_module
from typing import get_type_hints

from filelock import FileLock
from pydantic import TypeAdapter

from mrpflow.errors import InputError
from mrpflow.jobs.context import Context
from mrpflow.layout import Layout
from mrpflow.pipeline import shelf
from mrpflow.pipeline.job import Job, Output
from mrpflow.pipeline.publishing import publish, withdraw
from mrpflow.pipeline.record import Record, key_of, list_files


def run_job(job: Job) -> Record:
    output = job.output
    # A job can outlive a run that was killed; the next run then waits for it, and keeps its work.
    with FileLock(Layout(output.root).work / "locks" / output.rule / f"{output.name}.lock"):
        withdraw(output)
        key = key_of(job, _finished)
        record = Record.load(output.folder)
        if record is None or record.key != key:
            shelf.put_away(output)
            record = shelf.take_back(output, key) or _compute(job, key)
        publish(output)
    return record


def _finished(output: Output) -> Record:
    record = Record.load(output.folder)
    if record is None:
        raise InputError(f"{output.folder} has changed during the run. Run the same command again.")
    return record


def _compute(job: Job, key: str) -> Record:
    started = time.monotonic()
    output = job.output
    output.folder.mkdir(parents=True)
    run = import_module(f"mrpflow.jobs.{output.rule}").run
    types = get_type_hints(run, include_extras=True)
    settings = {
        name: TypeAdapter(types[name]).validate_python(value)
        for name, value in job.settings.items()
    }
    inputs = job.map_inputs(lambda each: each.path)
    paths = {name: path for name, (path, _) in job.raw.items()} | inputs.pop("stand_ins", {})
    context = Context(output.name, output.folder, paths)
    run(context, **settings, **inputs)
    files = list_files(output.folder)
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    record = Record(
        key=key,
        files=files,
        load_mb=max(context.load_bytes, sum(size for _, size in files.values())) / 1e6,
        cpu_seconds=sum(usage.ru_utime + usage.ru_stime for usage in usages),
        wall_seconds=time.monotonic() - started,
        peak_mb=max(usage.ru_maxrss for usage in usages)
        / (1e6 if sys.platform == "darwin" else 1e3),
    )
    record.save(output.folder)
    return record
