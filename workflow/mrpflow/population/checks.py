"""Mistakes in a census that would otherwise pass for people."""

from itertools import chain, combinations
from math import prod

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError
from mrpflow.sources.raw import Mask, RawTable, count_rows
from mrpflow.sources.recode import Recoded, Step, names_a_total
from mrpflow.study.sources import Census

# Published shares are rounded.
_SHARE_TOLERANCE = 0.02


def check_counts(table: RawTable, census: Census, people: NDArray[np.float64], rows: Mask) -> None:
    waiting = rows.copy()
    for amount in census.count:
        chosen = waiting & table.where(amount.when)
        if (wrong := chosen & ~(people >= 0)).any():
            column = table[amount.source[0]]
            raise InputError(
                f"{column}: a count cannot be missing or negative, but it holds "
                f"{column.show(wrong)}. Write 0 for a cell with no people."
            )
        waiting &= ~chosen
    if census.count and waiting.any():
        raise InputError(f"{census.file}: no `count` applies to {count_rows(waiting.sum())}.")


def check_table(
    table: RawTable,
    census: Census,
    recoded: dict[str, Recoded],
    people: NDArray[np.float64],
    rows: Mask,
) -> None:
    """In a table of cells, no row may repeat another or be the total of others."""
    steps = [step for result in recoded.values() for step in result.steps]
    columns = {column.name: column for step in steps for column in step.columns}
    keys = pd.DataFrame(
        {name: pd.factorize(each.values.keys)[0][each.positions] for name, each in columns.items()},
        index=pd.RangeIndex(table.length),
    )[rows]
    repeated = keys.index[keys.duplicated()] if columns else keys.index[1:]
    if len(repeated):
        cell = ", ".join(
            f"{name} '{column.values.texts.iloc[column.positions[repeated[0]]]}'"
            for name, column in columns.items()
        )
        raise InputError(
            f"{census.file}: a cell is repeated in {count_rows(len(repeated))}, first {cell}. "
            "Remove the copies. If the rows differ in another column, choose some with `keep`; "
            "or add `microdata: true`, and they are added up."
        )
    for step in steps:
        _refuse_total(step, people, rows)


def _refuse_total(step: Step, people: NDArray[np.float64], rows: Mask) -> None:
    """A total that is listed as a level, or swept into one, as is age 999 for all ages by a cut."""
    if step.of_values is None:
        return
    [column] = step.columns
    positions = column.positions % len(column.values)
    sums = np.bincount(positions[rows], people[rows], len(column.values))
    for half in np.flatnonzero(np.isclose(2 * sums, sums.sum(), rtol=1e-4) & (sums > 0)):
        shares_a_level = ((step.of_values == step.of_values[half]) & (sums > 0)).sum() > 1
        named = names_a_total(column.values.labels[half] or column.values.texts[half])
        # Among a few round numbers, one may be half of all by chance.
        if (sums > 0).sum() > (2 if named else 3 if shares_a_level else 5):
            raise InputError(
                f"{column}: {column.show(rows & (positions == half))} has as many people as all "
                "other codes together, so it is a total. List it under `drop`, and not as a level."
            )


def check_shares(counts: pd.Series, shares: bool, where: str) -> None:
    """For one period: shares are declared, and are shares of the whole, not of each group."""
    _refuse_shares_within_groups(counts, where)
    total = counts.sum()
    if shares and not (_near(total, 1) or _near(total, 100)) and not total < 1:
        raise InputError(f"{where}: `shares` is set, but they sum to {total:,.6g}, not 1 or 100.")
    if not shares and (total < 1 + _SHARE_TOLERANCE or (_near(total, 100) and (counts % 1).any())):
        raise InputError(
            f"{where}: the counts sum to {total:.6g}, so they are shares and not people. "
            "Give counts, or add `shares: true`."
        )


def _refuse_shares_within_groups(counts: pd.Series, where: str) -> None:
    """Such as percentages of each area, or of each area and sex."""
    levels = {str(name): len(counts.index.unique(name)) for name in counts.index.names}
    keys, total = [name for name in levels if levels[name] > 1], counts.sum()
    for names in chain.from_iterable(combinations(keys, size) for size in range(1, len(keys))):
        for whole in (1, 100):
            # Some combinations may have no row, but never most. This spares most of the sums.
            possible = 0.5 < total / whole / prod(map(levels.__getitem__, names)) < 1.1
            if possible and _near(counts.groupby(list(names)).sum(), whole):
                group = " and ".join(names)
                raise InputError(
                    f"{where}: the counts sum to {whole} within each {group}, so they are shares, "
                    f"and every {group} would weigh the same. Multiply them by its population."
                )


def _near(sums: pd.Series | float, whole: float) -> bool:
    return bool(np.allclose(sums, whole, rtol=_SHARE_TOLERANCE))
