"""A simulated study's estimates beside the truth."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT
from mrpflow.posterior.draws import CONSTANT_RANGE, Draws
from mrpflow.posterior.groups import Grouping, combine, group_rows, locate, parts_of
from mrpflow.study.analysis import Estimate
from mrpflow.study.variables import Variables

TRUTH = "_truth"
_COLUMNS = ["estimate", "rows", "coverage", "rmse_all", "rows_raw", "rmse", "rmse_raw"]


def recovery_table(
    estimates: list[Estimate],
    tables: Mapping[str, pd.DataFrame],
    truth: pd.DataFrame,
    variables: Variables,
    among_truth: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """`rmse` and `rmse_raw` are over the same rows: those that have a raw share.

    A difference between outcomes has no row, since its truth is not this outcome's alone.
    """
    if among_truth is not None:
        shared = [name for name in variables if name in truth and name in among_truth]
        included = _true_shares(among_truth, variables, Grouping.of(shared))
        shares = np.append(included.values, 0)[locate(truth, included.keys, variables)]
        truth = truth.assign(**{COUNT: truth[COUNT] * shares})
    rows = []
    for estimate in estimates:
        if estimate.minus_outcome is None:
            parts, table = parts_of(estimate, variables), tables[estimate.stem]
            known = combine(parts, lambda each: _true_shares(truth, variables, each), variables)
            matches = locate(table, known.keys, variables)
            table = table.assign(**{TRUTH: known.values[matches, 0]})[matches >= 0]
            rows.append([estimate.stem, *_measures(table)])
    return pd.DataFrame(rows, columns=_COLUMNS)


def _true_shares(truth: pd.DataFrame, variables: Variables, grouping: Grouping) -> Draws:
    truth = truth[truth[COUNT] > 0]
    groups = group_rows(truth, variables, grouping)
    return Draws(groups.keys, groups.averaging(truth[COUNT]) @ truth[[TRUTH]].to_numpy())


def _measures(table: pd.DataFrame) -> list[float]:
    def rmse(rows: pd.DataFrame, column: str) -> float:
        return float(np.sqrt(((rows[column] - rows[TRUTH]) ** 2).mean()))

    covered = table[TRUTH].between(table["q2.5"] - CONSTANT_RANGE, table["q97.5"] + CONSTANT_RANGE)
    polled = table[table["raw"].notna()]
    everywhere = [len(table), covered.mean(), rmse(table, "mean")]
    return [*everywhere, len(polled), rmse(polled, "mean"), rmse(polled, "raw")]
