"""One census file, summed into cells. It is read in blocks, so it may be of any length."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.columns import COUNT
from mrpflow.errors import InputError
from mrpflow.population.checks import check_counts, check_table
from mrpflow.sources.files import Paths
from mrpflow.sources.ledger import Ledger, require_rows, sample_rows
from mrpflow.sources.raw import RawTable, count_rows
from mrpflow.sources.recode import Watcher, recode_columns
from mrpflow.sources.rows import read_amounts, stream_rows
from mrpflow.sources.targets import Target, census_targets
from mrpflow.study.source_checks import has_numeric_periods, supplied_by
from mrpflow.study.sources import Census
from mrpflow.study.variables import Variables


def read_census(
    census: Census, variables: Variables, paths: Paths, watch: Watcher | None = None
) -> tuple[pd.Series, pd.DataFrame]:
    """People by the position of each variable's level, and the file's part of sample.csv.

    A time whose levels are numbers is given by number, since a census may lie outside them.
    """
    names = sorted(supplied_by(census))
    sums: list[pd.Series] = []
    dropped: Counter[str] = Counter()
    kept = 0
    for table, ledger in stream_rows(census, paths, whole=not census.microdata):
        cells = _recode(table, census, variables, ledger, paths, watch)
        sums.append(cells.groupby(names)[COUNT].sum())
        if sum(map(len, sums[1:])) > max(len(sums[0]), 500_000):
            sums = [pd.concat(sums).groupby(names).sum()]
        dropped += ledger.counts()
        kept += len(cells)
    require_rows(census.file, kept, dropped)
    return pd.concat(sums).groupby(names).sum(), sample_rows(census.title, kept, dropped)


def _recode(
    table: RawTable,
    census: Census,
    variables: Variables,
    ledger: Ledger,
    paths: Paths,
    watch: Watcher | None,
) -> pd.DataFrame:
    if census.microdata:
        # Someone of no weight, as off the sample line in 1950, need not have valid codes.
        ledger.drop(_people(table, census, ledger) == 0, "no people")
    targets = census_targets(table, census, variables)
    recoded = recode_columns(table, census.columns, targets, ledger, paths, watch)
    people = _people(table, census, ledger)
    for name, result in recoded.items():
        missing = ledger.kept & (result.levels < 0)
        if not census.drop_incomplete and (populated := missing & (people != 0)).any():
            raise InputError(
                f"{result.steps[0].columns[0]}: {name} is missing in "
                f"{count_rows(populated.sum())}. If these are totals, remove them. To leave them "
                "out and count them in sample.csv, add `drop_incomplete: true`."
            )
        ledger.drop(missing, f"missing {name}")
    check_counts(table, census, people, ledger.kept)
    if not census.microdata:
        check_table(table, census, recoded, people, ledger.kept)
    rows = ledger.kept
    cells = pd.DataFrame({COUNT: people[rows]})
    for name, target in targets.items():
        at = recoded[name].levels[rows] if name in recoded else target.position(census.set[name])
        cells[name] = _keys(target, variables)[at]
    return cells


def _people(table: RawTable, census: Census, ledger: Ledger) -> NDArray[np.float64]:
    return read_amounts(table, census.count, ledger.kept) if census.count else np.ones(table.length)


def _keys(target: Target, variables: Variables) -> np.ndarray:
    if has_numeric_periods(variables[target.name]):
        return np.array(target.levels, float)
    return np.arange(len(target.levels))
