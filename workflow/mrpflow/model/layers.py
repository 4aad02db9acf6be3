"""`Z` as a product of three sparse matrices with far fewer entries.

Terms are first summed on small tables, those on larger ones, and each cell then takes one number
from each of a few tables. A factor that all of a table's terms share, such as `z(year)`, is
applied as the table is read, so that its variable need not be among the table's keys.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from mrpflow.model.design import Batch, Design, Factor, Ints
from mrpflow.study.variables import base_of

# The middle tables are about this much smaller than the cells.
_MIDDLE_SHRINKAGE = 12


@dataclass(frozen=True)
class Layers:
    """`eta = gather @ (middle @ (inner @ u))`."""

    gather: sparse.csr_array
    middle: sparse.csr_array
    inner: sparse.csr_array

    def tables(self, effects: np.ndarray) -> np.ndarray:
        """What `gather`, or any slice of its rows, multiplies. Effects are the first axis."""
        return self.middle.astype(effects.dtype) @ (self.inner.astype(effects.dtype) @ effects)


@dataclass(frozen=True, eq=False)
class _Table:
    keys: frozenset[str]
    factors: tuple[Factor, ...]  # still to be applied by whoever reads the table
    parts: tuple["_Table", ...] = ()
    batch: Batch | None = None


def layer_design(design: Design, cells: pd.DataFrame) -> Layers:
    """The same map as `design.matrix(cells)`."""
    cells = cells[[name for name in design.inputs if name in cells]].reset_index(drop=True)
    rows = _Rows(design, cells)
    leaves = [
        _Table(
            frozenset(base_of(design.variables, key) for key in batch.keys) & set(cells),
            batch.factors,
            batch=batch,
        )
        for batch in design.batches
    ]
    small = _merge(leaves, rows, len(cells) / _MIDDLE_SHRINKAGE)
    large = _merge(small, rows, len(cells))
    small = [part for table in large for part in table.parts]
    gather = rows.read(np.arange(len(cells)), large, ())
    middle = [rows.read(rows.first(t.keys), t.parts, t.factors) for t in large]
    return Layers(
        gather=gather,
        middle=sparse.block_diag(middle, format="csr"),
        inner=sparse.vstack([rows.sum_batches(table) for table in small], format="csr"),
    )


class _Rows:
    """The distinct rows that the cells have on any set of keys."""

    def __init__(self, design: Design, cells: pd.DataFrame) -> None:
        self.design, self.cells = design, cells
        self.codes = {name: design.codes(cells, name) for name in cells}
        self.count = cache(lambda keys: int(self.index(keys).max(initial=-1)) + 1)

    def index(self, keys: frozenset[str]) -> Ints:
        combined = np.zeros(len(self.cells), dtype=np.int64)
        for key in sorted(keys):
            combined = combined * len(self.design.variables[key].levels) + self.codes[key]
        return pd.factorize(combined)[0]

    def first(self, keys: frozenset[str]) -> Ints:
        """A cell for each row."""
        return np.flatnonzero(~pd.Index(self.index(keys)).duplicated())

    def read(
        self, at: Ints, tables: "list[_Table] | tuple[_Table, ...]", deferred: tuple[Factor, ...]
    ) -> sparse.csr_array:
        """The matrix that sums `tables`, stacked, at the cells `at`."""
        cells = self.cells.iloc[at]
        blocks = [
            sparse.csr_array(
                (
                    self.design.factor_values(_without(table.factors, deferred), cells),
                    self.index(table.keys)[at],
                    np.arange(len(at) + 1),
                ),
                shape=(len(at), self.count(table.keys)),
            )
            for table in tables
        ]
        return sparse.hstack(blocks, format="csr")

    def sum_batches(self, table: _Table) -> sparse.csr_array:
        batches = [
            replace(part.batch, factors=_without(part.factors, table.factors))
            for part in table.parts
            if part.batch
        ]
        return self.design.matrix(self.cells.iloc[self.first(table.keys)], batches)


def _without(factors: tuple[Factor, ...], others: tuple[Factor, ...]) -> tuple[Factor, ...]:
    labels = {factor.label for factor in others}
    return tuple(factor for factor in factors if factor.label not in labels)


def _merge(parts: list[_Table], rows: _Rows, reading_cost: float) -> list[_Table]:
    """Join the cheapest pair of tables for as long as that saves entries."""

    def entries(table: _Table) -> int:
        return rows.count(table.keys) * len(table.parts)

    @cache
    def join(one: _Table, other: _Table) -> tuple[int, _Table]:
        unshared = _without(one.factors, other.factors) + _without(other.factors, one.factors)
        keys = one.keys | other.keys | {factor.variable for factor in unshared}
        joined = _Table(
            frozenset(key for key in keys if key in rows.codes),
            _without(one.factors, unshared),
            one.parts + other.parts,
        )
        return entries(joined) - entries(one) - entries(other), joined

    tables = [_Table(part.keys, part.factors, (part,)) for part in parts]
    while len(tables) > 1:
        pair = min(combinations(tables, 2), key=lambda pair: join(*pair)[0])
        cost, joined = join(*pair)
        if cost >= reading_cost:
            break
        tables = [table for table in tables if table not in pair] + [joined]
    return tables
