"""The estimates, packed for the page's searchable table."""

from typing import Any

import pandas as pd

from mrpflow.figures.words import heading, level_name
from mrpflow.report.outcome import Results
from mrpflow.study.analysis import Estimate
from mrpflow.study.catalogue import unit_of
from mrpflow.study.variables import with_role

# About 3 MB of page. Larger tables are left to their CSV files.
MOST_ROWS = 100_000


def searchable(outcomes: list[Results]) -> tuple[list[dict[str, Any]], list[str]]:
    """The packed tables, and the paths of those that are too large."""
    every = [(results, each) for results in outcomes for each in results.outcome.estimates]
    sizes = [len(results.estimates(each)) for results, each in every]
    room, kept = MOST_ROWS, set()
    for index in sorted(range(len(every)), key=sizes.__getitem__):
        if (room := room - sizes[index]) >= 0:
            kept.add(index)
    packed = [_pack(*pair) for index, pair in enumerate(every) if index in kept]
    left_out = [
        f"{results.name}/estimates/{each.stem}.csv"
        for index, (results, each) in enumerate(every)
        if index not in kept
    ]
    return packed, left_out


def _pack(results: Results, estimate: Estimate) -> dict[str, Any]:
    """A row is its levels' positions, three percentages, n, the raw share, and extrapolated."""
    table, variables = results.estimates(estimate), results.variables
    keys, columns = [], []
    for key in estimate.by:
        codes, levels = pd.factorize(table[key])
        names = [level_name(key, level, variables) for level in levels]
        shown = [
            name if name == level else f"{name} ({level})"
            for name, level in zip(names, levels, strict=True)
        ]
        keys.append({"name": heading(key, variables), "levels": shown})
        columns.append(codes.tolist())

    def numbers(values: pd.Series) -> list[float | None]:
        return [None if pd.isna(value) else value for value in values.round(1).tolist()]

    columns += [numbers(100 * table[name]) for name in ("mean", "q2.5", "q97.5")]
    columns += [numbers(table["n"]), numbers(100 * table["raw"])]
    columns.append(table.get("extrapolated", pd.Series(0, table.index)).astype(int).tolist())
    return {
        "title": results.title(estimate),
        "points": unit_of(estimate) == "points",
        "byArea": with_role(variables, "area") in estimate.by,
        "keys": keys,
        "rows": list(zip(*columns, strict=True)),
    }
