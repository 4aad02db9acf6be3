"""Numbers for each area: a table's column, a trend over time, or a share of periods."""

import numpy as np
import pandas as pd

from mrpflow.errors import InputError
from mrpflow.sources.files import Paths
from mrpflow.sources.raw import Mask, RawTable, count_rows
from mrpflow.sources.recode import recode_columns
from mrpflow.sources.rows import read_amounts, read_rows
from mrpflow.sources.targets import Levels, Target
from mrpflow.study.sources import Predictor, PredictorTable
from mrpflow.study.variables import Variables, with_role


def read_predictors(
    predictors: dict[str, Predictor], variables: Variables, paths: Paths
) -> pd.DataFrame:
    """A row for each area, and a column for each predictor."""
    name = with_role(variables, "area")
    if not predictors or name is None:
        return pd.DataFrame()
    area = Target.of(name, variables[name].levels)
    table = pd.DataFrame({name: pd.Categorical(area.levels, area.levels)})
    for title, predictor in sorted(predictors.items()):
        compute = _share_of_periods if predictor.take == "share-of-periods" else _value_or_trend
        table[title] = compute(predictor, area, paths).reindex(table.index)
        if absent := table.loc[~np.isfinite(table[title]), name].tolist():
            needs = "two periods" if predictor.take in ("intercept", "slope") else "a value"
            raise InputError(
                f"{', '.join(each.file for each in predictor.tables)}: the predictor {title} "
                f"needs {needs} for every {name}, and lacks that for {', '.join(absent[:8])}"
                f"{' and others' if absent[8:] else ''}. Add the rows, or check the filters."
            )
    return table


def _read(source: PredictorTable, area: Target, paths: Paths) -> tuple[RawTable, Levels, Mask]:
    table, ledger = read_rows(source, paths)
    recoded = recode_columns(table, {area.name: source.area}, {area.name: area}, ledger, paths)
    areas, column = recoded[area.name].levels, recoded[area.name].steps[0].columns[0]
    blank = column.values.blank[column.positions] & ~column.has(source.area.missing)
    if (unplaced := ledger.kept & (areas < 0) & blank).any():
        raise InputError(
            f"{column}: {area.name} is missing in {count_rows(unplaced.sum())}. Fill it in, or "
            "leave those rows out with `drop: blank`."
        )
    return table, areas, ledger.kept & (areas >= 0)


def _observations(
    source: PredictorTable, predictor: Predictor, area: Target, paths: Paths
) -> pd.Series:
    """A table's value for each area and period."""
    table, areas, rows = _read(source, area, paths)
    periods = table[source.period].numbers(rows) if source.period else np.zeros(table.length)
    if (undated := rows & np.isnan(periods)).any():
        raise InputError(
            f"{table[str(source.period)]}: the period is missing in {count_rows(undated.sum())}."
        )
    if predictor.periods:
        rows &= (periods >= predictor.periods[0]) & (periods <= predictor.periods[1])
    amounts = source.value + source.over
    rows &= np.any([table.where(amount.when) for amount in amounts], axis=0)
    found = pd.DataFrame({"area": areas, "period": periods})
    found["value"] = read_amounts(table, source.value, rows)
    if source.over:
        found["over"] = read_amounts(table, source.over, rows)
    found = found[rows].set_index(["area", "period"])
    if not source.add_rows:
        _refuse_repeats(found.index, source, area, "Keep one, or add `add_rows: true` to sum them.")
    sums = found.groupby(["area", "period"]).sum(skipna=False)
    values = sums["value"] / sums["over"] if source.over else sums["value"]
    if len(unusable := values.index[~np.isfinite(values)]):
        columns = ", ".join(dict.fromkeys(name for each in amounts for name in each.source))
        raise InputError(
            f"{source.file}, column {columns}: {_name(unusable[0], source, area)} has no value, or "
            "a denominator of zero. Fill it in, or leave the row out with `exclude`."
        )
    return values


def _name(key: tuple[int, float], source: PredictorTable, area: Target) -> str:
    return area.levels[key[0]] + (f" in {key[1]:g}" if source.period else "")


def _refuse_repeats(keys: pd.Index, source: PredictorTable, area: Target, advice: str) -> None:
    if len(repeated := keys[keys.duplicated()]):
        raise InputError(f"{source.file}: {_name(repeated[0], source, area)} comes twice. {advice}")


def _value_or_trend(predictor: Predictor, area: Target, paths: Paths) -> pd.Series:
    values = None
    for source in predictor.tables:
        values = pd.concat([values, _observations(source, predictor, area, paths)])
        if source.replaces:
            values = values[~values.index.duplicated(keep="last")]
        _refuse_repeats(values.index, source, area, "To correct a table, add `replaces: true`.")
    found = pd.Series(values, name="value").sort_index().reset_index()
    if predictor.take == "value":
        return found.set_index("area")["value"]
    means = found.groupby("area").mean()
    centred = found[["period", "value"]] - means.loc[found["area"]].to_numpy()
    moments = centred.mul(centred["period"], axis=0).groupby(found["area"]).sum()
    slope = moments["value"] / moments["period"]
    if predictor.take == "slope":
        return slope
    at = found["period"].drop_duplicates().mean() if predictor.at is None else predictor.at
    return means["value"] + slope * (at - means["period"])


def _share_of_periods(predictor: Predictor, area: Target, paths: Paths) -> pd.Series:
    first, last = predictor.periods or (0, 0)
    spells: dict[int, list[tuple[float, float]]] = {}
    for source in predictor.tables:
        table, areas, rows = _read(source, area, paths)
        starts, ends = (table[str(name)].numbers(rows)[rows] for name in (source.start, source.end))
        if source.replaces:
            spells |= {at: [] for at in areas[rows].tolist()}
        for at, start, end in zip(areas[rows].tolist(), starts, ends, strict=True):
            own = spells.setdefault(at, [])
            if start > end or (np.isnan(start) and not np.isnan(end)):
                raise InputError(
                    f"{source.file}: a spell of {area.levels[at]} ends in {end:g} without having "
                    f"started. Check {source.start} and {source.end}."
                )
            if not np.isnan(start):
                own.append((np.ceil(start), np.floor(np.fmin(end, last))))
    covered = {at: _covered(own, first) for at, own in spells.items()}
    return pd.Series(covered, dtype=float) / (last - first + 1)


def _covered(spells: list[tuple[float, float]], first: float) -> float:
    """The periods from `first` on that lie in any spell, each counted once."""
    count = 0.0
    for start, end in sorted(spells):
        count += max(end - max(start, first) + 1, 0)
        first = max(first, end + 1)
    return count
