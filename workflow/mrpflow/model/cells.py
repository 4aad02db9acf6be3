"""Respondents summed into the cells that a model is fitted on."""

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, OUTCOME, SUCCESSES, TRIALS, WEIGHT


def count_cells(
    respondents: pd.DataFrame, inputs: list[str], rounding: bool = False
) -> tuple[pd.DataFrame, float]:
    """Effective successes and trials for each combination of `inputs`, and the design effect.

    One design effect serves all cells: the mean of `1 + var(w) / mean(w)^2` over those with two
    or more respondents, weighted by their size.
    """
    count, weight = respondents[COUNT], respondents[WEIGHT]
    sums = pd.DataFrame(
        {
            "n": count,
            "weight": count * weight,
            "square": count * weight**2,
            "yes": count * weight * respondents[OUTCOME],
        }
    )
    keys = [respondents[name] for name in inputs] or np.zeros(len(sums))
    sums = sums.groupby(keys, observed=True, dropna=False).sum().query("n > 0")
    design_effect = _design_effect(sums.query("n >= 2"))
    trials = sums["n"] / design_effect
    successes = trials * sums["yes"] / sums["weight"]
    if rounding:
        successes, trials = successes.round(), successes.round() + (trials - successes).round()
    cells = pd.DataFrame({SUCCESSES: successes, TRIALS: trials}, dtype=float)
    return cells[trials > 0].reset_index(drop=not inputs), design_effect


def _design_effect(sums: pd.DataFrame) -> float:
    if sums.empty:
        return 1.0
    mean = sums["weight"] / sums["n"]
    variance = (sums["square"] - sums["n"] * mean**2) / (sums["n"] - 1)
    return float(np.average(1 + variance / mean**2, weights=sums["n"]))
