"""Posterior predictive checks: the polls' shares beside those of polls drawn from the model."""

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, WEIGHT
from mrpflow.model.fit import Fit
from mrpflow.posterior.draws import Draws, blocks
from mrpflow.posterior.groups import Grouping, group_rows
from mrpflow.posterior.observed import blank_small, raw_shares
from mrpflow.posterior.prediction import Predictor
from mrpflow.study.analysis import table_name
from mrpflow.study.variables import Variables, base_of

MOST_REPLICATES = 1000
_TIE = 1e-6


def check_tables(
    checks: list[list[str]], fit: Fit, completed: pd.DataFrame, variables: Variables, seed: int
) -> dict[str, pd.DataFrame]:
    """Every respondent answers anew, with the same inputs and weight, in each replicate."""
    if not checks:
        return {}
    completed = completed[completed[COUNT] > 0]
    names = sorted({*fit.design.inputs, *(base_of(variables, k) for by in checks for k in by)})
    alike = completed.groupby([*names, WEIGHT], observed=True, dropna=False)[COUNT].sum()
    rows = alike.reset_index()
    people = np.maximum(rows[COUNT].round().to_numpy(np.int64), 1)[:, None]
    weights = (rows[COUNT] * rows[WEIGHT]).to_numpy()
    groups = [group_rows(rows, variables, Grouping.of(keys)) for keys in checks]
    averaging = [each.averaging(weights) for each in groups]

    predictor, rng = Predictor(fit, rows), np.random.default_rng(seed)
    count = min(predictor.draws, MOST_REPLICATES)
    chosen = np.arange(count) * predictor.draws // count
    replicated = [
        Draws(each.keys, np.empty((len(each.keys), count), np.float32)) for each in groups
    ]
    for block in blocks(count, len(rows)):
        answers = rng.binomial(people, predictor.shares(chosen[block])) / people
        for draws, matrix in zip(replicated, averaging, strict=True):
            draws.values[:, block] = matrix @ answers

    tables = {}
    for keys, draws in zip(checks, replicated, strict=True):
        observed = raw_shares(completed, group_rows(completed, variables, Grouping.of(keys)))
        table = draws.summary().join(observed[["n", "raw"]])
        excess = draws.values - observed["raw"].to_numpy()[:, None]
        table["residual"] = table["raw"] - table["mean"]
        # Ties count half, so that small groups' p-values centre on 0.5 too.
        table["p_value"] = ((excess > _TIE).mean(axis=1) + (excess > -_TIE).mean(axis=1)) / 2
        tables[table_name(keys)] = blank_small(table, ["raw", "residual", "p_value"])
    return tables
