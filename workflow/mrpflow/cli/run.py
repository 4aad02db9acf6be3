"""Run a study, from raw files to its report.

Any other option, such as --dry-run, goes to Snakemake.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from mrpflow.errors import InputError
from mrpflow.resources import ROOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument("-c", "--cores", metavar="N", help="cores to use (default: all)")
    parser.add_argument("--results", metavar="DIR", help="where results go (default: results)")
    parser.add_argument("--blind", action="store_true", help="rehearse on simulated answers")
    parser.add_argument("--registration", metavar="FILE", help="stop on a departure from this plan")
    parser.add_argument("--profile", help="a Snakemake profile, such as the shipped one, slurm")
    parser.add_argument("--config", nargs="+", default=[], help=argparse.SUPPRESS)
    parser.set_defaults(passed_on=[])


def add_study_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", help="a study file, or the name of a shipped study")
    parser.add_argument("--data", metavar="DIR", help="the folder of raw files (default: data)")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a value of the study, as in simulation.respondents=5000",
    )


def run(arguments: argparse.Namespace) -> None:
    command = snakemake_command(arguments)
    os.execv(command[0], command)


def snakemake_command(arguments: argparse.Namespace) -> list[str]:
    config = {key: getattr(arguments, key) for key in ("study", "data", "results", "registration")}
    config |= {"blind": arguments.blind, "set": study_overrides(arguments.set)}
    # Snakemake strips a value's outer quotes and reads the rest as YAML. The spaces keep the
    # quotes on, so that a path stays text whatever it holds.
    pairs = [
        f"{key}= {json.dumps(value, ensure_ascii=False)} " for key, value in config.items() if value
    ]
    # A run holds a lock of its own, and Snakemake's fails in a folder with a brace in its path.
    options = ["--snakefile", str(ROOT / "Snakefile"), "--scheduler", "greedy", "--nolock"]
    if arguments.profile:
        shipped = ROOT / "workflow" / "profiles" / arguments.profile
        own = Path(arguments.profile).exists() or not shipped.exists()
        options += ["--profile", arguments.profile if own else str(shipped)]
    if arguments.cores or not arguments.profile:
        options += ["--cores", arguments.cores or "all"]
    snakemake = [sys.executable, "-P", "-m", "snakemake"]
    return [*snakemake, *options, *arguments.passed_on, "--config", *pairs, *arguments.config]


def study_overrides(assignments: list[str]) -> dict[str, Any]:
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in seed=2.")
        overrides[key] = value
    return overrides
