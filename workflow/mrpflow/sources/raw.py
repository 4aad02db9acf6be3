"""Raw columns of any format, held as their distinct values, so that each is judged once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError, printable
from mrpflow.sources.numbers import parse_numbers, spell
from mrpflow.study.codes import BLANK, code_key, code_range, fold
from mrpflow.study.recodes import Condition, Table

Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]

# How programs write a missing value. A map or a level may still claim one, as Namibia's NA.
_WRITTEN_MISSING = ["", "na", "n/a", "nan", ".", "#n/a", "#null!"]
_LEADING_CODE = re.compile(r"^(-?\d+)(?:\.(?!\d)|[):]|\s+-(?=\s+\D)|(?=\s+[A-Za-z]))\s*(.*)$")
_LARGEST_EXACT_INTEGER = 2**53
_MOST_SHOWN = 5


@dataclass(frozen=True)
class Notes:
    """What a file says about one of its columns."""

    label: str | None = None
    value_labels: dict[Any, str] = field(default_factory=dict)
    missing: list[tuple[Any, Any]] = field(default_factory=list)  # ranges, ends included


@dataclass(frozen=True)
class Block:
    """Consecutive rows of a file, in the columns that were asked for and found."""

    data: pd.DataFrame
    header: list[str]
    notes: dict[str, Notes] = field(default_factory=dict)


class Values:
    """The distinct values of a column. The last is always the blank."""

    def __init__(self, distinct: pd.Index, notes: Notes, table: Table) -> None:
        self._distinct, self._notes, self._table = distinct, notes, table
        self._is_numeric = distinct.dtype.kind in "iuf"

    def __len__(self) -> int:
        return len(self._distinct) + 1

    @cached_property
    def texts(self) -> pd.Series:
        """Each value as it would be typed, without the label that may follow a leading code."""
        if self._table.leading_codes:
            return self._whole_texts.map(lambda text: _LEADING_CODE.sub(r"\1", text))
        return self._whole_texts

    @cached_property
    def _whole_texts(self) -> pd.Series:
        return pd.Series([*map(_text, self._distinct.tolist()), ""], dtype="str")

    @cached_property
    def _parsed(self) -> tuple[NDArray[np.float64], Mask]:
        if self._is_numeric:
            return np.append(self._distinct.to_numpy(float), np.nan), np.zeros(len(self), bool)
        # A workbook's column may mix real numbers with text.
        stored = np.array([v if isinstance(v, float) else np.nan for v in self._distinct.tolist()])
        stored = np.append(stored, np.nan)
        numbers, in_doubt = parse_numbers(
            self.texts.where(np.isnan(stored), ""), self._table.decimal
        )
        return np.where(np.isnan(stored), numbers, stored), in_doubt

    @property
    def numbers(self) -> NDArray[np.float64]:
        return self._parsed[0]

    @property
    def in_doubt(self) -> Mask:
        return self._parsed[1]

    @cached_property
    def keys(self) -> pd.Index:
        """The form in which values are compared with codes, levels and IDs."""
        return pd.Index(
            [
                spell(number) if abs(number) < _LARGEST_EXACT_INTEGER else code_key(text)
                for number, text in zip(self.numbers.tolist(), self.texts.tolist(), strict=True)
            ],
            dtype="str",
        )

    @cached_property
    def labels(self) -> list[str]:
        """Each value's label, without the code that it may repeat; empty where it has none."""
        labelled = {code_key(_text(code)): text for code, text in self._notes.value_labels.items()}
        if not labelled and not self._table.leading_codes:
            return [""] * len(self)
        labels = []
        for key, text in zip(self.keys, self._whole_texts, strict=True):
            label = labelled.get(key, "").strip()
            found = _LEADING_CODE.match(label or text)
            labels.append(found[2] if found and code_key(found[1]) == key else label)
        return labels

    @cached_property
    def label_keys(self) -> pd.Index:
        return pd.Index([label and code_key(label) for label in self.labels], dtype="str")

    @cached_property
    def marked_missing(self) -> Mask:
        """SPSS's user-missing codes."""
        marked = np.zeros(len(self), bool)
        for low, high in self._notes.missing:
            if isinstance(low, str):
                marked |= self.keys == code_key(low)
            else:
                marked |= (self.numbers >= low) & (self.numbers <= high)
        return marked

    @cached_property
    def blank(self) -> Mask:
        if self._is_numeric:
            return np.isnan(self.numbers) | self.marked_missing
        return self.texts.str.lower().isin(_WRITTEN_MISSING).to_numpy() | self.marked_missing


def _text(value: object) -> str:
    if isinstance(value, float):
        return spell(value)
    return str(value).strip().removesuffix(" 00:00:00")


@dataclass(frozen=True)
class RawColumn:
    file: str
    name: str
    values: Values
    positions: Positions  # of each row's value; -1 is the blank

    @classmethod
    def of(cls, data: pd.Series, notes: Notes, table: Table) -> Self:
        positions, distinct = pd.factorize(data)
        if isinstance(distinct, pd.CategoricalIndex):
            distinct = distinct.astype(distinct.categories.dtype)
        return cls(table.file, str(data.name), Values(distinct, notes, table), positions)

    def __str__(self) -> str:
        return f"{self.file}, column {self.name}"

    def rows_of_each(self, rows: Mask) -> NDArray[np.int64]:
        """How many of these rows have each distinct value."""
        return np.bincount(self.positions[rows] % len(self.values), minlength=len(self.values))

    def show(self, rows: Mask) -> str:
        """The commonest values of these rows, with their counts, for a message."""
        counts = self.rows_of_each(rows)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        shown = []
        for at in order[:_MOST_SHOWN]:
            text, label = printable(self.values.texts[at][:60]), printable(self.values.labels[at])
            code = f"'{text}'" if text else BLANK
            shown.append(f"{code} ({f'{label}; ' if label else ''}{count_rows(counts[at])})")
        more = f" and {len(order) - _MOST_SHOWN:,} more" if len(order) > _MOST_SHOWN else ""
        return ", ".join(shown) + more

    def distinct_numbers(self) -> NDArray[np.float64]:
        if self.values.in_doubt.any():
            raise InputError(
                f"{self}: in '{self.values.texts[self.values.in_doubt].iloc[0]}', the mark may "
                "set off decimals or thousands. Say which is the decimal mark: add "
                '`decimal: "."` or `decimal: ","` beside `file`.'
            )
        return self.values.numbers

    def numbers(self, rows: Mask) -> NDArray[np.float64]:
        """Each row's number, NaN where it is blank. Anything else in `rows` is an error."""
        numbers, blank = self.distinct_numbers(), self.values.blank
        if (wrong := rows & (~np.isfinite(numbers) & ~blank)[self.positions]).any():
            raise InputError(
                f"{self}: numbers are needed, but it holds {self.show(wrong)}. "
                "Mend these, or leave their rows out with `exclude`."
            )
        return np.where(blank, np.nan, numbers)[self.positions]

    def matching(self, codes: Iterable[str]) -> Mask:
        """Which distinct values these codes, labels and ranges name."""
        values = self.values
        found = np.zeros(len(values), bool)
        for code in codes:
            key = code_key(code)
            if ends := code_range(code):
                numbers = self.distinct_numbers()
                within = (numbers >= ends[0]) & (numbers <= ends[1])
                found |= within if np.isfinite(ends).all() else within & ~values.blank
            elif key in values.keys:
                found |= values.keys == key
            else:
                found |= values.label_keys == key
            if key == BLANK:
                found |= values.blank
        return found

    def has(self, codes: Iterable[str]) -> Mask:
        return self.matching(codes)[self.positions]

    def keys(self) -> pd.Series:
        """Each row's key; missing where it is blank."""
        return pd.Series(self.values.keys.where(~self.values.blank).take(self.positions))

    def take(self, rows: Positions) -> Self:
        """These rows; -1 gives a blank."""
        return replace(self, positions=np.append(self.positions, -1)[rows])


@dataclass(frozen=True)
class RawTable:
    file: str
    length: int
    columns: dict[str, RawColumn]  # by folded name

    @classmethod
    def of(cls, block: Block, table: Table) -> Self:
        columns = {
            fold(str(name)): RawColumn.of(data, block.notes.get(str(name), Notes()), table)
            for name, data in block.data.items()
        }
        return cls(table.file, len(block.data), columns)

    def __getitem__(self, name: str) -> RawColumn:
        return self.columns[fold(name)]

    def where(self, condition: Condition) -> Mask:
        holds = np.ones(self.length, bool)
        for name, codes in sorted(condition.items()):
            holds &= self[name].has(codes)
        return holds

    def keys(self, names: list[str]) -> pd.Series:
        """One text for each row's values in these columns; missing where any is blank."""
        first, *others = (self[name].keys() for name in names)
        return first.str.cat(others, sep="\x1f") if others else first


def count_rows(count: int | np.integer) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"
