"""Raw tables in memory. Codes are categoricals of text, "" for a blank; amounts are numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError
from mrpflow.simulate.spellings import (
    Speller,
    Spelling,
    Spellings,
    examples,
    matches,
    unmatched,
)
from mrpflow.sources.files import read_table
from mrpflow.sources.raw import RawColumn
from mrpflow.study.codes import code_key
from mrpflow.study.recodes import Amount, CodeTable, Condition, Recode, Table
from mrpflow.study.simulation import Simulation, StandIn
from mrpflow.study.sources import Rows, Source

Ints = NDArray[np.int64]


def cannot_simulate(file: str, reason: str) -> InputError:
    return InputError(f"simulation: cannot write a stand-in for {file}: {reason}")


@dataclass
class RawTables:
    """Collects what each reader of a file needs from it."""

    simulation: Simulation
    paths: Mapping[str, Path]  # of the tables that are kept
    formats: dict[str, Table] = field(default_factory=dict)
    _parts: dict[str, list[tuple[Condition, pd.DataFrame]]] = field(default_factory=dict)

    def details(self, file: str) -> StandIn:
        return self.simulation.files.get(file, StandIn())

    def spell(self, rows: Rows, recode: Recode, levels: list[str]) -> Spellings:
        return Speller(rows, levels, self._code_table).spell(recode)

    def spell_source(self, source: Source, levels: Mapping[str, list[str]]) -> dict[str, Spellings]:
        """For each variable that the source supplies. One that it sets has one empty spelling."""
        found = {
            name: self.spell(source, source.columns[name], levels[name]) for name in source.columns
        }
        for name, level in source.set.items():
            found[name] = {[*map(code_key, levels[name])].index(code_key(level)): [{}]}
        for name, covered in self.details(source.file).covers.items():
            if name in found:
                found[name] = {
                    meaning: rows
                    for meaning, rows in found[name].items()
                    if meaning < 0 or levels[name][meaning] in covered
                }
        for name, spellings in found.items():
            if not any(meaning >= 0 for meaning in spellings):
                raise cannot_simulate(source.file, f"no code for '{name}' passes its filters.")
        return dict(sorted(found.items()))

    def add_rows(self, rows: Rows, frame: pd.DataFrame) -> None:
        """Add the columns that filters and joins need, and split the joined files off."""
        for column in sorted({*rows.keep, *rows.exclude} - set(frame)):
            banned = rows.exclude.get(column, [])
            values = examples(rows.keep[column]) if column in rows.keep else unmatched(banned)
            values = [value for value in values if not matches(value, banned)]
            if not values:
                raise cannot_simulate(rows.file, f"no code of '{column}' passes its filters.")
            frame[column] = pd.Categorical.from_codes(np.arange(len(frame)) % len(values), values)
        for join in rows.join:
            frame = frame.assign(**{key: serial(frame) for key in join.on if key not in frame})
            moved = [name for name in self.details(join.file).columns if name not in join.on]
            moved = [name for name in moved if name in frame]
            # In another order, so that pairing rows by position goes wrong.
            self._add(join, {}, frame[[*join.on, *moved]].drop_duplicates(join.on)[::-1])
            frame = frame.drop(columns=moved)
        self._add(rows, rows.keep, frame)

    def table(self, file: str) -> pd.DataFrame:
        frames = [frame for _, frame in self._parts[file]]
        return frames[0] if len(frames) == 1 else stack(frames)

    def _add(self, table: Table, keep: Condition, frame: pd.DataFrame) -> None:
        """Readers with one filter share their rows; those with other filters get their own."""
        frame = frame.reset_index(drop=True)
        known = self.formats.setdefault(table.file, table)
        self.formats[table.file] = known.model_copy(update={"layout": known.layout | table.layout})
        parts = self._parts.setdefault(table.file, [])
        for place, (other_keep, other) in enumerate(parts):
            if _disjoint(keep, other_keep):
                continue
            shared = frame.columns.intersection(other.columns)
            if len(frame) != len(other) or not frame[shared].astype(str).equals(
                other[shared].astype(str)
            ):
                raise cannot_simulate(
                    table.file,
                    "the study reads the same rows of it in ways that do not agree. Give each "
                    "entry a file of its own, or a `keep` that the others' rows fail.",
                )
            parts[place] = (other_keep, other.join(frame.drop(columns=shared)))
            return
        parts.append((keep, frame))

    def _code_table(self, table: CodeTable, levels: list[str]) -> dict[str, str]:
        if table.file in self.simulation.keep:
            kept = read_table(table, list(filter(None, [table.code, table.level])), self.paths)
            places = map(str, range(1, kept.length + 1))
            texts = _texts(kept[table.code]) if table.code else places
            return dict(zip(texts, _texts(kept[table.level]), strict=True))
        codes = [str(number + 1) for number in range(len(levels))]
        columns = {table.level: levels} | ({table.code: codes} if table.code else {})
        self._add(table, {}, pd.DataFrame(columns, dtype="category"))
        return dict(zip(codes, levels, strict=True))


def _texts(column: RawColumn) -> list[str]:
    return column.values.texts.take(column.positions).tolist()


def _disjoint(one: Condition, other: Condition) -> bool:
    return any(
        not any(matches(value, other[column]) for value in examples(one[column]))
        and not any(matches(value, one[column]) for value in examples(other[column]))
        for column in one.keys() & other.keys()
    )


def serial(frame: pd.DataFrame) -> Ints:
    return np.arange(1, len(frame) + 1)


def stack(frames: list[pd.DataFrame]) -> pd.DataFrame:
    stacked = pd.concat(frames, ignore_index=True)
    codes = stacked.select_dtypes(exclude="number").columns
    return stacked.assign(
        **{name: stacked[name].astype(object).fillna("").astype("category") for name in codes}
    )


def encode(
    file: str,
    spellings: Mapping[str, Spellings],
    meanings: Mapping[str, Ints],
    stream: Callable[[str], np.random.Generator],
) -> pd.DataFrame:
    """Raw columns for these meanings, each row with one of its spellings at random."""
    columns: dict[str, pd.Categorical] = {}
    for name, wanted in meanings.items():
        options = dict(sorted(spellings[name].items()))
        sizes = np.array([len(rows) for rows in options.values()])
        groups = np.searchsorted(list(options), wanted)
        within = (stream(name).random(len(wanted)) * sizes[groups]).astype(int)
        chosen = (np.cumsum(sizes) - sizes)[groups] + within
        listed = [row for rows in options.values() for row in rows]
        for column in sorted({column for row in listed for column in row}):
            if column in columns:
                raise cannot_simulate(file, f"two variables are read from its column '{column}'.")
            columns[column] = pd.Categorical([row.get(column, "") for row in listed]).take(chosen)
    return pd.DataFrame(columns, index=pd.RangeIndex(len(wanted)))


def meets(frame: pd.DataFrame, condition: Condition) -> NDArray[np.bool_]:
    met = np.ones(len(frame), dtype=bool)
    for column, codes in condition.items():
        values = frame[column].cat
        met &= np.array([matches(value, codes) for value in values.categories])[values.codes]
    return met


def with_constants(frame: pd.DataFrame, row: Spelling) -> pd.DataFrame:
    zeros = np.zeros(len(frame), dtype=int)
    return frame.assign(
        **{
            column: pd.Categorical.from_codes(zeros, [value])
            for column, value in sorted(row.items())
            if column not in frame
        }
    )


def with_amounts(frame: pd.DataFrame, amounts: list[Amount], values: NDArray) -> pd.DataFrame:
    """Put each row's value in the columns that its `when` picks, and zero in the others."""
    conditions = {name: codes for amount in amounts[::-1] for name, codes in amount.when.items()}
    frame = with_constants(frame, {name: examples(codes)[0] for name, codes in conditions.items()})
    columns = {name: np.zeros(len(frame)) for amount in amounts for name in amount.source}
    pending = np.ones(len(frame), dtype=bool)
    for amount in amounts:
        here = pending & meets(frame, amount.when)
        columns[amount.source[0]][here] = values[here]
        pending &= ~here
    return frame.assign(**columns)
