"""Which rows are dropped, and why."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from mrpflow.errors import InputError
from mrpflow.sources.raw import Mask


class Ledger:
    """A row that is dropped counts once, under the first reason that applied."""

    def __init__(self, length: int) -> None:
        self._reasons: dict[str, int] = {}
        self._codes = np.full(length, -1, np.int16)

    @property
    def kept(self) -> Mask:
        return self._codes < 0

    @property
    def reasons(self) -> pd.Categorical:
        """Missing for a row that is kept."""
        return pd.Categorical.from_codes(self._codes, pd.Index(list(self._reasons), dtype="str"))

    def drop(self, rows: Mask, reason: str) -> None:
        if (rows := rows & self.kept).any():
            self._codes[rows] = self._reasons.setdefault(reason, len(self._reasons))

    def counts(self) -> Counter[str]:
        counts = np.bincount(self._codes + 1)[1:].tolist()
        return Counter(dict(zip(self._reasons, counts, strict=True)))


def require_rows(file: str, kept: int, dropped: Mapping[str, int]) -> None:
    if not kept:
        reasons = "; ".join(f"{reason}: {rows:,}" for reason, rows in sorted(dropped.items()))
        raise InputError(f"{file}: no row is left ({reasons}). Check its filters and recodes.")


def sample_rows(
    source: str, kept: int, dropped: Mapping[str, int], imputed: Mapping[str, int] | None = None
) -> pd.DataFrame:
    """One source's part of sample.csv. Imputed rows are among those kept."""
    lines = [
        ("read", "", kept + sum(dropped.values())),
        *(("dropped", *line) for line in sorted(dropped.items())),
        *(("imputed", *line) for line in sorted((imputed or {}).items())),
        ("kept", "", kept),
    ]
    return pd.DataFrame(
        [(source, *line) for line in lines], columns=["source", "action", "reason", "rows"]
    )
