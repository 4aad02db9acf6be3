"""Survey weights."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError
from mrpflow.sources.ledger import Ledger
from mrpflow.sources.raw import Mask, RawColumn, RawTable, count_rows
from mrpflow.study.sources import Weight


def read_weights(
    table: RawTable, weight: Weight, by_wave: list[tuple[str, Mask]], ledger: Ledger
) -> NDArray[np.float64]:
    """Each row's weight as the file has it. A wave's own column beats the poll's."""
    names = [weight.source, *(name for name, _ in by_wave)]
    chosen = np.zeros(table.length, int)
    for number, (_, rows) in enumerate(by_wave, 1):
        chosen[rows] = number
    weights = np.full(table.length, np.nan)
    for number, name in enumerate(names):
        if name:
            rows = ledger.kept & (chosen == number)
            weights[rows] = table[name].numbers(rows)[rows]
            _check_signs(table[name], weights, rows, weight)
    ledger.drop(weights == 0, "weight is zero")
    blank = np.isnan(weights)
    if weight.blank == "error" and (unweighted := blank & ledger.kept).any():
        name = names[chosen[unweighted][0]]
        raise InputError(
            f"{table[name] if name else table.file}: the weight is missing in "
            f"{count_rows(unweighted.sum())}. Under `weight`, add `blank: drop`, or a weight to "
            "give them, as `blank: 1`."
        )
    if isinstance(weight.blank, str):
        ledger.drop(blank, "missing weight")
        return weights
    return np.where(blank, weight.blank, weights)


def _check_signs(
    column: RawColumn, weights: NDArray[np.float64], rows: Mask, weight: Weight
) -> None:
    if (negative := rows & (weights < 0)).any():
        raise InputError(
            f"{column}: a weight cannot be negative, but it holds {column.show(negative)}. "
            "If that is a code, leave those rows out with `exclude`."
        )
    if weight.zero == "error" and (zero := rows & (weights == 0)).any():
        raise InputError(
            f"{column}: the weight is zero in {count_rows(zero.sum())} with an answer. "
            "To leave them out, add `zero: drop` under `weight`."
        )


def weight_groups(table: RawTable, weight: Weight) -> NDArray[np.intp]:
    return (
        pd.factorize(table.keys(weight.within))[0] if weight.within else np.zeros(table.length, int)
    )


def rescaled(weights: pd.Series, counts: pd.Series, groups: pd.Series) -> pd.Series:
    """Weights with mean 1 over the people of each group."""
    people = counts.groupby(groups).transform("sum")
    return (weights * people / (weights * counts).groupby(groups).transform("sum")).fillna(1.0)
