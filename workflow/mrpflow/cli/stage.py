"""Run one job of a planned run. The workflow's rules call this."""

import argparse
from pathlib import Path

from mrpflow.atomic import write_text
from mrpflow.pipeline.job import Job
from mrpflow.pipeline.runner import run_job


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", type=Path, help="the job's file, under work/jobs")
    parser.add_argument("--done", type=Path, help="a file to write once the job has succeeded")


def run(arguments: argparse.Namespace) -> None:
    record = run_job(Job.load(arguments.job))
    if arguments.done:
        write_text(record.key, arguments.done)
