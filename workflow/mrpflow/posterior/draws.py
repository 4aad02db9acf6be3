"""Quantities with their posterior draws, and the summary that every published table shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

QUANTILES = {"q2.5": 0.025, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q97.5": 0.975}
# Single-precision rounding moves a constant, such as a calibrated total, by less than this.
CONSTANT_RANGE = 2e-6
_BLOCK_VALUES = 2_000_000

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Draws:
    """A row of `keys` and of `values` for each quantity. Chains follow one another in a row."""

    keys: pd.DataFrame
    values: Floats

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        keys = pd.concat([part.keys for part in parts], ignore_index=True)
        return cls(keys, np.concatenate([part.values for part in parts]))

    def summary(self) -> pd.DataFrame:
        """The keys, then the mean, the sd and five quantiles."""
        count, draws = self.values.shape
        positions = np.array(list(QUANTILES.values())) * (draws - 1)
        below, above = np.floor(positions).astype(int), np.ceil(positions).astype(int)
        columns = np.empty((count, 2 + len(QUANTILES)))
        for rows in blocks(count, draws):
            # One sort is several times faster than np.quantile's partitions.
            ordered = np.sort(self.values[rows], axis=1).astype(np.float64)
            varies = ordered[:, -1] - ordered[:, 0] > CONSTANT_RANGE
            low, high = ordered[:, below], ordered[:, above]
            columns[rows, 0] = ordered.mean(axis=1)
            columns[rows, 1] = ordered.std(axis=1, ddof=1) * varies
            columns[rows, 2:] = low + (high - low) * (positions - below)
        return self.keys.assign(**dict(zip(["mean", "sd", *QUANTILES], columns.T, strict=True)))


def blocks(count: int, width: int, least: int = 1) -> Iterator[slice]:
    """Slices of `count` things, each of `width` numbers, that take a bounded amount of memory."""
    step = max(_BLOCK_VALUES // max(width, 1), least)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def partner_draws(count: int, available: int) -> NDArray[np.int64]:
    """For each of `count` draws, a draw of another fit.

    The two posteriors are independent, so any pairing is valid. A fixed shuffle keeps the other
    fit's chains and imputations from lining up with this one's.
    """
    return np.resize(np.random.default_rng(0).permutation(available), count)
