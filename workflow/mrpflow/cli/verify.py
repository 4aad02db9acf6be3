"""Compare a rerun with recorded results.

Each recorded table is identical, within Monte Carlo error, or different. The exit status is 1 if
any is different.
"""

import argparse
import math
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recorded", type=Path, help="such as results/published/STUDY")
    parser.add_argument("rerun", type=Path, help="such as results/STUDY")


def run(arguments: argparse.Namespace) -> int:
    # Here, so that `mrpflow --help` does not wait for pandas.
    from mrpflow.registration.verify import Verdict, verify

    found = verify(arguments.recorded, arguments.rerun)
    for table in found.tables:
        verdict = found.verdict_of(table)
        print(f"{table.name}: {verdict}")
        for fault in table.faults:
            print(f"    {fault}")
        too_far = [change for change in table.worst if change.errors > found.limit]
        for change in too_far or table.worst[:1]:
            size = f"{change.errors:.1f} standard errors"
            print(
                f"    {change.row}: {change.column} was {change.recorded or 'blank'}, "
                f"is {change.rerun or 'blank'} "
                f"({'no sampling can explain it' if math.isinf(change.errors) else size})"
            )
    verdicts = [found.verdict_of(table) for table in found.tables]
    counts = ", ".join(f"{verdicts.count(each)} {each}" for each in Verdict if each in verdicts)
    print(f"\nTables: {counts}.")
    if found.verdict != Verdict.IDENTICAL:
        print(f"Among this many numbers, chance alone can reach {found.limit:.1f} standard errors.")
    print(f"The rerun is {found.verdict}.")
    return int(found.verdict == Verdict.DIFFERENT)
