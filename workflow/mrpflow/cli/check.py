"""Show what a study makes of its files, with no fit.

Prints each recode, the rows that are dropped and why, the sample against the population, and the
size of the models. The exit status is 1 if a run would stop at any of these.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mrpflow.cli.run import add_study_arguments, study_overrides
from mrpflow.errors import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument("--all", action="store_true", help="show every line of long tables")
    parser.add_argument("--blind", action="store_true", help="do not count the outcome's answers")


def run(arguments: argparse.Namespace) -> int:
    # Here, so that neither `mrpflow --help` nor a mistake in the study waits for pandas.
    from mrpflow.pipeline.raw import find_raw_files
    from mrpflow.pipeline.settings import Settings, absolute
    from mrpflow.study.load import load_study
    from mrpflow.study.simulation import scenario_of

    settings = Settings.from_config(
        {"study": arguments.study, "data": arguments.data, "set": study_overrides(arguments.set)}
    )
    loaded = load_study(settings.study, settings.overrides)
    study = loaded.study
    raw = find_raw_files(loaded, absolute(settings.data), download=True)
    paths = {name: file.path for name, file in raw.items()}

    from mrpflow.preview.walk import Preview

    print(printable(study.title))
    with TemporaryDirectory() as folder:
        if study.simulation:
            from mrpflow.simulate.stand_ins import simulate_files

            print("SIMULATED: these files are stand-ins, and hold no real respondent.")
            scenario = scenario_of(study)
            simulate_files(scenario, paths, Path(folder), study.seed)
            paths |= {name: Path(folder, name) for name in scenario.stand_ins}
        preview = Preview(study, paths, print, arguments.all, arguments.blind)
        preview.show()
    for note in preview.notes:
        print(f"\nNote: {note}")
    sys.stdout.flush()
    for problem in preview.problems:
        print(f"\nProblem: {problem}", file=sys.stderr)
    if not preview.problems:
        print("\nThe study is ready to run.")
    return int(bool(preview.problems))
