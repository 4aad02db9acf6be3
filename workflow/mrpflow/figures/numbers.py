"""A plot's series, read from the published tables into one shape."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from mrpflow.errors import InputError
from mrpflow.figures.drawing import Drawing
from mrpflow.figures.toplines import read_toplines
from mrpflow.figures.words import heading, level_name
from mrpflow.study.catalogue import unshadowed
from mrpflow.study.figures import Plot, Series, Source, Unit
from mrpflow.study.variables import with_role
from mrpflow.tables import read_csv

# These start with an underscore, which no key does.
VALUE, LOW, HIGH, LOW50, HIGH50 = "_value", "_low", "_high", "_low50", "_high50"
SE, N, PEOPLE, SHARE, POSITION = "_se", "_n", "_people", "_share", "_position"
UNPOLLED, EXTRAPOLATED = "_unpolled", "_extrapolated"

_Z95 = 1.959964


@dataclass
class Numbers:
    series: Series
    rows: pd.DataFrame  # the table's own columns, and those named above
    keys: list[str]  # those of the table, and the variables that group them
    unit: Unit
    raw: bool


@dataclass
class Tables:
    """The tables and files of one figure, each read once."""

    drawing: Drawing
    results: Path
    paths: Mapping[str, Path]
    _read: dict[str, pd.DataFrame] = field(default_factory=dict)

    def read(self, source: Source) -> pd.DataFrame:
        name = source.path(self.drawing.outcome)
        if name not in self._read:
            keys = self.drawing.tables[name].keys
            table = read_csv(self.results / f"{name}.csv", keys)
            self._read[name] = table.fillna(dict.fromkeys(keys, ""))
        return self._read[name]


class PlotData:
    """One plot's numbers, with the order and the names of their levels."""

    def __init__(self, plot: Plot, tables: Tables) -> None:
        self.plot, self.tables, self.drawing = plot, tables, tables.drawing
        read = [self.drawing.tables[each.path(self.drawing.outcome)] for each in plot.sources]
        self.variables = unshadowed(self.drawing.variables, read)
        self.time = with_role(self.variables, "time")
        self.all = [self._load(series) for series in plot.series]
        for key, most in plot.at_most.items():
            kept = evenly_spaced(self.levels(key), most)
            for numbers in self.all:
                if key in numbers.keys:
                    numbers.rows = numbers.rows[numbers.rows[key].isin(kept)]

    @property
    def unit(self) -> Unit:
        return self.plot.unit or self.all[0].unit

    @property
    def axis_name(self) -> str:
        names = {"share": self.drawing.label, "points": "Difference, in points", "number": "Value"}
        return names[self.unit] if self.plot.axis is None else self.plot.axis

    @property
    def reference(self) -> float | None:
        if self.plot.reference is None and self.unit == "points":
            return 0.0
        return self.plot.reference

    @property
    def always_shown(self) -> list[list[float]]:
        """Values that an axis holds, whatever the data."""
        return [[] if self.reference is None else [self.reference], list(self.plot.limits or [])]

    @property
    def shows_uncalibrated_totals(self) -> bool:
        compared = [each for each in self.all if str(each.series.table).startswith("replication/")]
        return any(each.rows["uncalibrated"].any() for each in compared)

    def in_order(self, keys: list[str], found: set[tuple[str, ...]]) -> list[tuple[str, ...]]:
        positions = [{level: at for at, level in enumerate(self.levels(key))} for key in keys]
        return sorted(found, key=lambda row: list(map(dict.__getitem__, positions, row)))

    def levels(self, key: str) -> list[str]:
        """Those in the tables, in the study's order, or else that of `where` or of the table."""
        found = dict.fromkeys(
            level for each in self.all if key in each.keys for level in each.rows[key].unique()
        )
        order = (
            self.variables[key].levels if key in self.variables else self.plot.where.get(key, [])
        )
        return list(dict.fromkeys([*(level for level in order if level in found), *found]))

    def ranks(self, keys: list[str]) -> dict[tuple[str, ...], float]:
        """By `order`, for sorting: the highest has the least. Keys that it lacks are left out."""
        if self.plot.order is None:
            return {}
        order = self._load(Series(**self.plot.order.model_dump()))
        if not keys or not set(keys) <= set(order.keys):
            return {}
        means = order.rows.groupby(keys)[VALUE].mean().dropna().reset_index()
        return {tuple(row[:-1]): -row[-1] for row in means.itertuples(index=False)}

    def select(self, numbers: Numbers, levels: Mapping[str, str]) -> pd.DataFrame:
        """The rows at these levels. A state finds its region in a table that has only regions."""
        rows = numbers.rows
        for key, level in levels.items():
            if key in numbers.keys:
                rows = rows[rows[key].to_numpy() == level]
                continue
            for name in numbers.keys:
                if name in self.variables and self.variables[name].of == key:
                    rows = rows[rows[name] == self.variables[name].group_of[level]]
        return rows

    def key_name(self, key: str) -> str:
        return heading(key, self.variables)

    def level_name(self, key: str, level: str, alone: bool = False) -> str:
        if level in self.plot.rename:
            return self.plot.rename[level]
        if key in self.variables:
            return level_name(key, level, self.variables, alone)
        if key in ("input", "variable"):
            return self.key_name(level)
        if key == "model":
            return self.drawing.model_labels.get(level, level)
        return level or ("fixed effects" if key == "group" else "")

    def refuse_repeats(self, rows: pd.DataFrame, keys: list[str], numbers: Numbers) -> None:
        if rows.duplicated(keys).any() if keys else len(rows) > 1:
            loose = [key for key in numbers.keys if key not in keys and rows[key].nunique() > 1]
            raise InputError(
                f"A figure of {self.drawing.outcome} has several rows of {numbers.series.table} "
                f"for one mark, as they differ in {', '.join(loose)}. Keep one level with `where`."
            )

    def _load(self, series: Series) -> Numbers:
        if series.toplines:
            position, share = read_toplines(series.toplines, self.tables.paths)
            rows = pd.DataFrame({POSITION: position, "raw": share})
            return Numbers(series, _standardize(rows, "raw"), [], "share", raw=True)
        published = self.drawing.tables[series.path(self.drawing.outcome)]
        rows, keys = self.tables.read(series), list(published.keys)
        filters = self.plot.filters(series)
        group = filters.get("group", []) if "batch" in keys else []
        if len(group) == 1 and group[0] in self.variables:
            rows, keys = rows.assign(**{group[0]: rows["level"]}), [*keys, *group]
        for name, variable in self.variables.items():
            if variable.of in keys and name not in keys:
                rows = rows.assign(**{name: rows[variable.of].map(variable.group_of)})
                keys.append(name)
        whole = len(rows)
        for key in filters.keys() & keys:
            rows = rows[rows[key].isin(filters[key])]
        if whole and rows.empty and series is self.plot:
            raise InputError(
                f"A figure of {self.drawing.outcome} would be empty: no row of {series.table} has "
                f"the levels of its `where`, {filters}. Choose levels that the table holds."
            )
        value = series.value or next(
            each for each in ("mean", "raw", published.values[0]) if each in published.values
        )
        rows = _standardize(rows, value)
        if series.polled:
            source = Source(table=series.polled, outcome=series.outcome)
            asked = self.tables.read(source)
            shared = [key for key in keys if key in asked]
            found = rows[shared].merge(asked[shared].drop_duplicates(), "left", indicator=True)
            rows[UNPOLLED] = (found["_merge"] == "left_only").to_numpy()
        side = f"{value}_mean" in rows and published.side_unit
        unit = side or published.unit
        if unit == "share":  # a raw share's normal interval can pass the ends
            rows[[LOW, HIGH]] = rows[[LOW, HIGH]].clip(0, 1)
        return Numbers(series, rows, keys, unit, raw=value == "raw")


def _standardize(rows: pd.DataFrame, value: str) -> pd.DataFrame:
    prefix = "" if value == "mean" else f"{value}_"

    def column(name: str) -> pd.Series:
        return rows[name].astype(float) if name in rows else pd.Series(np.nan, rows.index)

    centre = column(f"{prefix}mean" if f"{prefix}mean" in rows else value)
    se = column(f"{prefix}sd").fillna(column(f"{prefix}se"))
    added = {
        VALUE: centre,
        SE: se,
        LOW: column(f"{prefix}q2.5").fillna(centre - _Z95 * se),
        HIGH: column(f"{prefix}q97.5").fillna(centre + _Z95 * se),
        LOW50: column(f"{prefix}q25").fillna(centre - 0.6745 * se),
        HIGH50: column(f"{prefix}q75").fillna(centre + 0.6745 * se),
        N: column("n"),
        PEOPLE: column("population"),
        SHARE: column("share"),
        UNPOLLED: pd.Series(False, rows.index),
        EXTRAPOLATED: (column("extrapolated") > 0) & (value != "raw"),
    }
    return pd.concat([rows, pd.DataFrame(added)], axis=1)


def evenly_spaced(levels: list[str], most: int) -> list[str]:
    """At most so many: round numbers where the levels are years or the like. One is the last."""
    if len(levels) <= most or most == 1:
        return levels[-most:]
    if all(level.isdecimal() for level in levels):
        for step in (2, 5, 10, 20, 50, 100):
            starts = (0, step // 2) if step >= 10 else (0,)
            rounded = [[each for each in levels if int(each) % step == start] for start in starts]
            fitting = [kept for kept in rounded if most / 2 < len(kept) <= most]
            if fitting:
                return max(fitting, key=len)
    return levels[:: -int(np.ceil(len(levels) / most))][::-1]
