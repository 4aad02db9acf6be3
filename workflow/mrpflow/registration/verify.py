"""A rerun's tables beside the recorded ones."""

import json
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd

from mrpflow.errors import InputError
from mrpflow.layout import Layout
from mrpflow.posterior.draws import CONSTANT_RANGE
from mrpflow.registration.noise import effective_draws, standard_errors
from mrpflow.tables import read_csv

# The chance that a faithful rerun is called different, over all of its numbers together.
FALSE_ALARM = 0.001
WORST_ROWS = 5
# These say how the chains ran, not what they found.
NOT_RESULTS = ("diagnostics.csv", "fits.csv", "imputation.csv", "imputation-trace.csv")
# Near ties swap; `lpd`, which the rank follows, is judged.
_NOT_JUDGED = ("rank",)
_PRINTED_PRECISION = 1e-5


class Verdict(IntEnum):
    IDENTICAL = 0
    WITHIN_MONTE_CARLO_ERROR = 1
    DIFFERENT = 2

    def __str__(self) -> str:
        return ("identical", "within Monte Carlo error", "different")[self]


@dataclass(frozen=True)
class Change:
    row: str
    column: str
    recorded: str
    rerun: str
    errors: float  # its size in Monte Carlo standard errors; infinite where there are none


@dataclass(frozen=True)
class TableComparison:
    name: str
    faults: list[str] = field(default_factory=list)  # whatever is not a change of a value
    worst: list[Change] = field(default_factory=list)
    uncertain_numbers: int = 0
    changed: bool = True


@dataclass(frozen=True)
class Verification:
    tables: list[TableComparison]
    limit: float  # in Monte Carlo standard errors

    def verdict_of(self, table: TableComparison) -> Verdict:
        if table.faults or any(change.errors > self.limit for change in table.worst):
            return Verdict.DIFFERENT
        return Verdict.WITHIN_MONTE_CARLO_ERROR if table.changed else Verdict.IDENTICAL

    @property
    def verdict(self) -> Verdict:
        return max(map(self.verdict_of, self.tables))


def verify(recorded: Path, rerun: Path) -> Verification:
    """Compare each table under `recorded` with the one at the same place under `rerun`."""
    for folder in (recorded, rerun):
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Name two folders of results.")
    if recorded.samefile(rerun):
        raise InputError(f"{recorded} is named twice. Rerun into another folder, with --results.")
    names = [path.relative_to(recorded) for path in _result_tables(recorded)]
    if not names:
        raise InputError(f"{recorded} holds no table of results.")
    if not any((rerun / name).is_file() for name in names):
        raise InputError(
            f"{rerun} holds none of the recorded tables, such as {names[0]}. Name folders of the "
            "same level: two results folders, two studies' folders or two outcomes'."
        )
    _diagnostics.cache_clear()
    recorded, rerun = recorded.resolve(), rerun.resolve()
    tables = [_compare(name.as_posix(), recorded / name, rerun / name) for name in names]
    numbers = max(sum(table.uncertain_numbers for table in tables), 1)
    return Verification(tables, -NormalDist().inv_cdf(FALSE_ALARM / 2 / numbers))


def _result_tables(folder: Path) -> list[Path]:
    layout = Layout(folder)
    is_study = (layout.work / ".snakemake").is_dir() or layout.study.exists()
    found = []
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir() and not (is_study and path == layout.work):
            found += _result_tables(path)
        elif path.suffix == ".csv" and path.name not in NOT_RESULTS:
            found.append(path)
    return found


def _compare(name: str, recorded: Path, rerun: Path) -> TableComparison:
    if not rerun.is_file():
        return TableComparison(name, ["the rerun has no such table"])
    old, new = _read(recorded), _read(rerun)
    if lost := old.columns.difference(new.columns).tolist():
        return TableComparison(name, [f"the rerun has no column {', '.join(lost)}"])
    keys = _keys(old, new)
    old.index, new.index = _labels(old, keys), _labels(new, keys)
    faults = [
        f"the {side} lacks {len(rows):,} of the rows, such as {rows[0][0]}"
        for side, own, other in (("rerun", new, old), ("record", old, new))
        if len(rows := other.index.difference(own.index, sort=False))
    ]
    if "data" in new and "data" not in old and len(new):
        faults.append(f"the rerun is marked '{new['data'].iloc[0]}', and the record is not")
    old = old[old.index.isin(new.index)]
    new = new.loc[old.index]
    errors = _errors_of_difference(recorded, rerun, _numbers(old), _numbers(new))
    new = new[old.columns]
    sizes = _sizes(old, new, errors).drop(columns=list(_NOT_JUDGED), errors="ignore")
    worst = []
    for row, size in sizes.max(axis=1).nlargest(WORST_ROWS).items():
        if size > 0:
            column = sizes.loc[row].idxmax()
            worst.append(Change(row[0], column, old.at[row, column], new.at[row, column], size))
    uncertain = int((errors > 0).to_numpy().sum())
    return TableComparison(name, faults, worst, uncertain, not old.equals(new))


def _errors_of_difference(
    recorded: Path, rerun: Path, old: pd.DataFrame, new: pd.DataFrame
) -> pd.DataFrame:
    """A record may lack some columns, or the diagnostics; the rerun's then stand in."""
    outcome = _outcome_folder(rerun)
    table = rerun.relative_to(outcome).with_suffix("").as_posix()
    new_diagnostics = _diagnostics(outcome)
    old_diagnostics = _diagnostics(recorded.parents[table.count("/")])
    old_draws = effective_draws(
        table, new_diagnostics if old_diagnostics is None else old_diagnostics
    )
    completed, varies = new.assign(**old), _is_among_others(outcome)
    first = standard_errors(completed, new, old_draws, varies)
    second = standard_errors(new, completed, effective_draws(table, new_diagnostics), varies)
    return ((first**2 + second**2) ** 0.5).reindex(columns=old.columns, fill_value=0.0)


def _sizes(old: pd.DataFrame, new: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    before, after = _numbers(old), _numbers(new)
    gaps = (after - before).abs() - _PRINTED_PRECISION * before.abs() - CONSTANT_RANGE
    return (gaps / errors).fillna(np.inf).mask((gaps <= 0) | (old == new), 0.0)


def _read(path: Path) -> pd.DataFrame:
    """Every value as text."""
    try:
        return read_csv(path, pd.read_csv(path, nrows=0).columns).fillna("")
    except ValueError as error:
        raise InputError(f"{path} is not a table as mrpflow writes them: {error}") from None


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    numbers = {name: pd.to_numeric(column, errors="coerce") for name, column in table.items()}
    return pd.DataFrame(numbers, dtype=float)


def _keys(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    """The fewest leading columns that tell the rows apart."""
    columns = list(old.columns)
    # A repeated row is a fault to report, and no reason to take results for keys.
    columns = columns[: columns.index("mean")] if "mean" in columns else columns
    for count in range(len(columns)):
        keys = columns[:count]
        if all(len(t) <= 1 or (keys and not t.duplicated(keys).any()) for t in (old, new)):
            return keys
    return columns


def _labels(table: pd.DataFrame, keys: list[str]) -> pd.MultiIndex:
    """Each row's name, and how many rows before it have the same."""
    names = pd.Series([", ".join(filter(None, row)) or "all" for row in table[keys].to_numpy()])
    return pd.MultiIndex.from_arrays([names, names.groupby(names).cumcount()])


def _outcome_folder(table: Path) -> Path:
    above = table.parent.parent
    return above if (above / "diagnostics.csv").is_file() else table.parent


@cache
def _diagnostics(outcome: Path) -> pd.DataFrame | None:
    file = outcome / "diagnostics.csv"
    if not file.is_file():
        return None
    text = _read(file)
    if absent := {"kind", "quantity", "ess_bulk", "ess_tail"}.difference(text.columns):
        raise InputError(f"{file} has no column {', '.join(sorted(absent))}.")
    return _numbers(text).assign(kind=text["kind"], quantity=text["quantity"])


def _is_among_others(outcome: Path) -> bool:
    """Then its population, such as the voters, is itself an estimate."""
    file = outcome.parent / "provenance.json"
    outcomes = json.loads(file.read_bytes())["study"]["outcomes"] if file.is_file() else {}
    return bool(outcomes.get(outcome.name, {}).get("among"))
