"""Freeze a study's plan in one file, to post to a registry.

Nothing is fitted or downloaded, and raw files are read only to hash them.
"""

import argparse
from pathlib import Path

from mrpflow.cli.run import add_study_arguments, study_overrides
from mrpflow.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: STUDY-registration.yaml"
    )


def run(arguments: argparse.Namespace) -> None:
    # Here, so that `mrpflow --help` does not wait for them.
    from mrpflow.pipeline.raw import find_raw_files
    from mrpflow.pipeline.settings import Settings, absolute
    from mrpflow.registration.plan import current_plan, replicated_study, write_registration
    from mrpflow.study.load import load_study

    settings = Settings.from_config(
        {"study": arguments.study, "data": arguments.data, "set": study_overrides(arguments.set)}
    )
    loaded = load_study(settings.study, settings.overrides)
    target = arguments.output or Path(f"{loaded.name}-registration.yaml")
    if target.exists():
        raise InputError(f"{target} exists, and is not overwritten. Name another with --output.")
    hashes: dict[str, str] = {}
    for each in filter(None, [replicated_study(loaded), loaded]):
        files = find_raw_files(each, absolute(settings.data), download=False, missing_ok=True)
        hashes |= {name: file.sha256 for name, file in files.items()}
    plan = current_plan(loaded, hashes)
    digest = write_registration(loaded.name, plan, target)
    print(f"Wrote {target} (SHA-256 {digest}).\nInputs with a hash: {len(hashes)}.")
    if absent := [name for name in plan["inputs"] if name not in hashes]:
        print(f"Not at hand, so any content will pass later: {', '.join(absent)}.")
    print(f"Post the file, and then run with --registration {target}")
