"""What a raw file holds, before any study says how to read it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mrpflow.sources.files import Paths, read_blocks
from mrpflow.sources.raw import Notes, RawColumn
from mrpflow.study.codes import code_key
from mrpflow.study.recodes import Table

ROWS_DESCRIBED = 1_000_000


@dataclass(frozen=True)
class Code:
    """One value that a column has, in all its spellings."""

    index: int  # as in `row_codes`
    text: str
    label: str
    number: float  # NaN for text
    rows: int
    marked_missing: bool

    @property
    def name(self) -> str:
        return self.label or self.text

    @cached_property
    def key(self) -> str:
        return code_key(self.name)


@dataclass(frozen=True, eq=False)
class Column:
    raw: RawColumn
    label: str

    @property
    def name(self) -> str:
        return self.raw.name

    @property
    def rows(self) -> int:
        return len(self.raw.positions)

    @cached_property
    def distinct(self) -> int:
        """Quick where `codes` would be long."""
        return int((~self.raw.values.blank).sum())

    @property
    def numeric(self) -> bool:
        return 0 < self._numerals == self.distinct

    @property
    def mostly_numeric(self) -> bool:
        """As are numbers among which a few cells hold a footnote or a spreadsheet's error."""
        return self._numerals > self.distinct / 2

    @cached_property
    def _numerals(self) -> int:
        return len(self.numbers) + int(self.raw.values.in_doubt.sum())

    @cached_property
    def numbers(self) -> np.ndarray:
        """The distinct numbers, but for those that the file marks as missing."""
        values = self.raw.values
        return values.numbers[~values.blank & ~np.isnan(values.numbers)]

    @property
    def whole(self) -> bool:
        return self.numeric and len(self.numbers) == self.distinct and not (self.numbers % 1).any()

    @cached_property
    def codes(self) -> list[Code]:
        """Numbers in rising order, then text as it first occurs. Blanks are left out."""
        values = self.raw.values
        keys, texts = values.keys.tolist(), values.texts.tolist()
        rows = np.bincount(self._ids, self.raw.rows_of_each(np.ones(self.rows, bool)))
        found: dict[str, Code] = {}
        for at in np.argsort(values.numbers, kind="stable"):
            marked = bool(values.marked_missing[at])
            if (marked or not values.blank[at]) and keys[at] not in found:
                index = int(self._ids[at])
                found[keys[at]] = Code(
                    index,
                    texts[at],
                    values.labels[at],
                    values.numbers[at],
                    int(rows[index]),
                    marked,
                )
        return list(found.values())

    @cached_property
    def row_codes(self) -> np.ndarray:
        """A number for each row, equal where two rows spell the same value."""
        return self._ids[self.raw.positions]

    @cached_property
    def _ids(self) -> np.ndarray:
        return pd.factorize(self.raw.values.keys)[0]


def describe_file(table: Table, paths: Paths) -> list[Column]:
    """Every column of a file, from its first ROWS_DESCRIBED rows or so."""
    blocks = []
    for block in read_blocks(table, None, paths):
        blocks.append(block)
        if sum(len(each.data) for each in blocks) >= ROWS_DESCRIBED:
            break
    columns = []
    for name, data in pd.concat([block.data for block in blocks]).items():
        notes = blocks[0].notes.get(str(name), Notes())
        columns.append(Column(RawColumn.of(data, notes, table), notes.label or ""))
    return columns
