"""The population of every period, from a study's censuses."""

from itertools import product
from math import prod

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, HELD
from mrpflow.errors import InputError
from mrpflow.population.census import read_census
from mrpflow.population.checks import check_shares
from mrpflow.population.interpolate import interpolate
from mrpflow.sources.files import Paths
from mrpflow.sources.numbers import spell
from mrpflow.study.source_checks import has_numeric_periods, supplied_by
from mrpflow.study.sources import Census
from mrpflow.study.variables import Variables, base_of, with_role

MAX_ROWS = 50_000_000


def build_population(
    censuses: list[Census], variables: Variables, names: list[str] | None, paths: Paths
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """People by `names` and period, and the censuses' part of sample.csv.

    Without `names`, it is by every variable that all the censuses supply.
    """
    read = [read_census(census, variables, paths) for census in censuses]
    return combine_censuses(read, censuses, variables, names)


def combine_censuses(
    read: list[tuple[pd.Series, pd.DataFrame]],
    censuses: list[Census],
    variables: Variables,
    names: list[str] | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The same, from what `read_census` gave for each."""
    if not censuses:
        raise InputError("The study has no `population`. Add a census file.")
    time, area = with_role(variables, "time"), with_role(variables, "area")
    common = set.intersection(*map(supplied_by, censuses))
    keys = _keys(censuses, variables, common if names is None else set(names))
    dated = time if time in common else None
    cells = pd.concat(
        [
            counts.reset_index()[[*sorted(common), COUNT]].assign(_file=number)
            for number, (counts, _) in enumerate(read)
        ]
    )
    by_period = {}
    for period, found in cells.groupby(cells[dated].to_numpy() if dated else np.zeros(len(cells))):
        used = [censuses[number] for number in found["_file"].unique()]
        where = ", ".join(census.file for census in used)
        if dated:
            where += f", {dated} {_period_name(float(period), variables, dated)}"  # type: ignore[arg-type]
        by_period[period] = _one_census(found, sorted(common - {time}), used, variables, where)
    wide = pd.concat(by_period, axis=1).fillna(0.0)
    if area in common:
        files = ", ".join(dict.fromkeys(census.file for census in censuses))
        _require_levels(wide.index, str(area), variables, files)
    population = _every_period(wide, keys, variables, dated)
    return population, pd.concat([sample for _, sample in read], ignore_index=True)


def _keys(censuses: list[Census], variables: Variables, names: set[str]) -> list[str]:
    bases = {base_of(variables, name) for name in names}
    keys = sorted(name for name in bases if variables[name].role in ("person", "area"))
    for name, census in product(keys, censuses):
        if name not in supplied_by(census):
            raise InputError(
                f"{census.file} does not supply '{name}', which a model or an estimate uses. "
                "Add it under `columns`."
            )
    return keys


def _period_name(period: float, variables: Variables, time: str) -> str:
    variable = variables[time]
    return spell(period) if has_numeric_periods(variable) else variable.levels[int(period)]


def _one_census(
    cells: pd.DataFrame, names: list[str], used: list[Census], variables: Variables, where: str
) -> pd.Series:
    """The checked counts of one period, which may come from several files."""
    area = with_role(variables, "area")
    grouped = cells.assign(_all=0).groupby(["_all", *names])
    if len(used) > 1 and (grouped["_file"].nunique() > 1).any():
        raise InputError(
            f"{where}: the files repeat each other's cells. Remove one; or, if they are "
            "censuses of different periods, give each its period under `set`."
        )
    counts = grouped[COUNT].sum()
    if not counts.any():
        raise InputError(f"{where}: every count is zero. Check `count`.")
    check_shares(counts, used[0].shares, where)
    for name in names:
        if name != area:
            _require_levels(counts.index, name, variables, where)
    if not any(census.microdata or census.sparse for census in used):
        _require_cells(counts.index, names, variables, where)
    return counts / 100 if used[0].shares and counts.sum() > 2 else counts


def _require_levels(cells: pd.Index, name: str, variables: Variables, where: str) -> None:
    present = set(cells.unique(name))
    absent = [level for at, level in enumerate(variables[name].levels) if at not in present]
    if absent:
        raise InputError(
            f"{where}: no row has {name} {', '.join(map(repr, absent[:8]))}"
            f"{' and others' if absent[8:] else ''}, so nobody of that level could be counted. "
            "Mend the recode, add the rows, or take the level out of the study."
        )


def _require_cells(cells: pd.Index, names: list[str], variables: Variables, where: str) -> None:
    present = [sorted(cells.unique(name)) for name in names]
    if absent := prod(map(len, present)) - len(cells):
        found = set(cells)
        first = next(cell for cell in product(*present) if (0, *cell) not in found)
        example = ", ".join(
            f"{name} {variables[name].levels[at]!r}" for name, at in zip(names, first, strict=True)
        )
        raise InputError(
            f"{where}: cells are missing, {absent:,} in all, such as {example}. Add them; or, if "
            "they have no people, add `sparse: true`."
        )


def _every_period(
    wide: pd.DataFrame, keys: list[str], variables: Variables, dated: str | None
) -> pd.DataFrame:
    time, area = with_role(variables, "time"), with_role(variables, "area")
    # The area stays until the end, since each has its own censuses.
    area = area if area in wide.index.names else None
    wide = wide.groupby(["_all", *sorted({*keys, *filter(None, [area])})]).sum()
    periods = variables[time].numbers if time else [0.0]
    if len(wide) * len(periods) > MAX_ROWS:
        raise InputError(
            f"The population would have {len(wide):,} cells in each of {len(periods):,} periods, "
            f"over the limit of {MAX_ROWS:,} in all. Use fewer levels or periods."
        )
    if dated and not has_numeric_periods(variables[dated]):
        periods = list(range(len(periods)))
    long = interpolate(wide, periods if dated else [0.0] * len(periods), area)
    codes = {name: wide.index.get_level_values(name).to_numpy()[long["cell"]] for name in keys}
    cells = long.assign(_period=long["period"]).drop(columns=["cell", "period"]).assign(**codes)
    cells = cells.groupby(["_period", *keys]).agg({COUNT: "sum", HELD: "any"}).reset_index()
    named = {name: cells[name] for name in keys} | ({time: cells["_period"]} if time else {})
    levels = {
        name: pd.Categorical.from_codes(named[name], variables[name].levels)
        for name in sorted(named)
    }
    return pd.DataFrame({**levels, COUNT: cells[COUNT], HELD: cells[HELD]})
