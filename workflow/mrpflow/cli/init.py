"""Draft a study file from a poll and a population table.

What the files do not settle is marked TODO, and the study does not run until each is replaced.
"""

import argparse
import shlex
from pathlib import Path

from mrpflow.errors import InputError, printable

SCHEMA = "study.schema.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("poll", type=Path, help="a file with a row for each respondent")
    parser.add_argument("population", type=Path, help="a table of people by area, age and so on")
    parser.add_argument("--outcome", metavar="COLUMN", help="the poll's question to estimate")
    parser.add_argument(
        "--pair",
        action="append",
        default=[],
        metavar="POPULATION_COLUMN=POLL_COLUMN",
        help="columns that say the same; leave the second out if the poll has none",
    )
    parser.add_argument("--outlines", type=Path, metavar="FILE", help="GeoJSON of the areas")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("study.yaml"),
        metavar="FILE",
        help="default: study.yaml",
    )


def run(arguments: argparse.Namespace) -> None:
    target = arguments.output
    if target.exists() or target.is_symlink():
        raise InputError(f"{target} exists, and is not overwritten. Name another with --output.")
    # Here, so that `mrpflow --help` does not wait for pandas.
    from mrpflow.draft.study import Draft, Request
    from mrpflow.study.json_schema import schema_text
    from mrpflow.study.load import undecided_lines

    pairs = dict(pair.partition("=")[::2] for pair in arguments.pair)
    draft = Draft(
        Request(
            arguments.poll,
            arguments.population,
            target.parent,
            arguments.outcome,
            pairs,
            arguments.outlines,
        )
    )
    text, described = draft.text(SCHEMA).encode(), schema_text().encode()
    target.parent.mkdir(parents=True, exist_ok=True)
    _create(target, text)
    schema = target.with_name(SCHEMA)
    if not (schema.exists() or schema.is_symlink()):
        _create(schema, described)
    print(f"Wrote {target}. Columns of the population, and their partners in the poll:")
    for pair in draft.pairs:
        partner = pair.poll.name if pair.poll else "(none)" if pair.summed else "(yours to choose)"
        print(printable(f"  {pair.census.name} = {partner}"))
    if lines := undecided_lines(text):
        print(f"Replace each TODO, on line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}.")
    print(f"Next: mrpflow check {shlex.quote(str(target))}")


def _create(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
