"""One shift on the logit scale for each area and draw, which gives the official result."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logit

from mrpflow.errors import InputError
from mrpflow.posterior.draws import Floats
from mrpflow.posterior.groups import Grouped
from mrpflow.study.analysis import Calibration

_TOLERANCE = 1e-9
_WIDEST_SHIFT = 200.0
_MOST_STEPS = 100
_CELLS_AT_ONCE = 10_000


def target_shares(
    calibration: Calibration, results: Floats, people: Floats, areas: pd.Series
) -> Floats:
    """Each area's official result as a share of `people`, which has a column for each draw."""
    shares = results[:, None] / people if calibration.counts else results[:, None] + 0 * people
    for row in np.flatnonzero(~((shares > 0) & (shares < 1)).all(axis=1)):
        expected = (
            f"a count between 0 and its population of {people[row].min():,.0f}"
            if calibration.counts
            else "a share between 0 and 1. Divide percentages by 100; for counts of people, "
            "write `counts: true`"
        )
        raise InputError(
            f"calibration: {calibration.to} is {results[row]:,.10g} for {areas.iloc[row]}, and "
            f"must be {expected}."
        )
    return shares


def split_areas(areas: Grouped) -> list[tuple[slice, NDArray[np.int64], Grouped]]:
    """Runs of areas, each with its cells and their grouping, small enough to solve in the cache."""
    order = np.argsort(areas.index, kind="stable")
    starts = np.searchsorted(areas.index[order], np.arange(len(areas.keys) + 1))
    step = max(_CELLS_AT_ONCE * len(areas.keys) // len(order), 1)
    runs = []
    for first in range(0, len(areas.keys), step):
        run = slice(first, min(first + step, len(areas.keys)))
        cells = order[starts[first] : starts[run.stop]]
        runs.append((run, cells, Grouped(areas.keys.iloc[run], areas.index[cells] - first)))
    return runs


def solve_shifts(
    logits: Floats, people: Floats, areas: Grouped, targets: Floats
) -> tuple[Floats, Floats]:
    """The shifts, and the areas' shares before them. `people` is for each cell, or cell and draw.

    Newton's method on the logit of the area's share, which is nearly linear in the shift. A step
    that leaves the bracket around the root gives way to bisection.
    """
    summing = areas.summing(np.ones(len(logits)))
    weights = people / (summing @ people)[areas.index]
    odds_against = np.exp(-np.clip(logits, -_WIDEST_SHIFT / 2, _WIDEST_SHIFT / 2), dtype=np.float64)
    shifts = np.zeros(targets.shape)
    low, high = shifts - _WIDEST_SHIFT, shifts + _WIDEST_SHIFT
    for step in range(_MOST_STEPS):
        shares = 1 / (1 + odds_against * np.exp(-shifts)[areas.index])
        weighted = weights * shares
        totals = summing @ weighted
        if step == 0:
            before = totals
        unsolved = np.abs(totals - targets) > _TOLERANCE
        if not unsolved.any():
            return shifts, before
        low, high = (
            np.where(totals < targets, shifts, low),
            np.where(totals > targets, shifts, high),
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            slopes = (totals - summing @ (weighted * shares)) / (totals * (1 - totals))
            proposed = shifts + (logit(targets) - logit(totals)) / slopes
        proposed = np.where((low < proposed) & (proposed < high), proposed, (low + high) / 2)
        shifts = np.where(unsolved, proposed, shifts)
    raise ArithmeticError("The calibration's shifts did not converge.")
