"""A source's rows: read, joined to its other files, and filtered."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError
from mrpflow.sources.files import Paths, read_blocks, read_whole, require_columns
from mrpflow.sources.ledger import Ledger
from mrpflow.sources.raw import Mask, RawTable, count_rows
from mrpflow.study.recodes import Amount
from mrpflow.study.sources import Join, Rows, Source


def read_rows(source: Rows, paths: Paths) -> tuple[RawTable, Ledger]:
    return next(stream_rows(source, paths, whole=True))


def stream_rows(
    source: Rows, paths: Paths, whole: bool = False
) -> Iterator[tuple[RawTable, Ledger]]:
    """Blocks of rows, each with a ledger in which the filters have dropped theirs."""
    if isinstance(source, Source) and source.todo:
        raise InputError(
            f"{source.file}: its entry in the study is not filled in: "
            f"{source.todo.rstrip('. ')}. Then delete `todo`."
        )
    wanted = source.raw_columns
    others = [(join, read_whole(join, wanted, paths)) for join in source.join]
    for join, other in others:
        require_columns(join.file, other.header, join.on)
    for block in (
        [read_whole(source, wanted, paths)] if whole else read_blocks(source, wanted, paths)
    ):
        header = block.header + [name for _, other in others for name in other.header]
        require_columns(source.file, header, wanted)
        table, header = RawTable.of(block, source), block.header
        for join, other in others:
            require_columns(source.file, header, join.on)
            table, header = _join(table, RawTable.of(other, join), join), header + other.header
        yield table, _filter(table, source)


def _join(table: RawTable, other: RawTable, join: Join) -> RawTable:
    keys = other.keys(join.on).dropna()
    if repeated := int(keys.duplicated().sum()):
        raise InputError(
            f"{join.file}: {' and '.join(join.on)} of an earlier row come again in "
            f"{count_rows(repeated)}. `on` must name columns that identify one row."
        )
    found = pd.Index(keys).get_indexer(table.keys(join.on))
    if (found < 0).all():
        raise InputError(
            f"{join.file} matches no row of {table.file} on {' and '.join(join.on)}. "
            "Check that the two files belong together."
        )
    rows = np.append(keys.index, -1)[found]
    joined = {name: column.take(rows) for name, column in other.columns.items()}
    return replace(table, columns=joined | table.columns)


def _filter(table: RawTable, source: Rows) -> Ledger:
    ledger = Ledger(table.length)
    for name, codes in sorted(source.keep.items()):
        ledger.drop(~table[name].has(codes), f"not kept by {name}")
    for name, codes in sorted(source.exclude.items()):
        ledger.drop(table[name].has(codes), f"excluded by {name}")
    return ledger


def read_amounts(table: RawTable, amounts: list[Amount], rows: Mask) -> NDArray[np.float64]:
    """Each row's first amount whose condition holds: 0 where none does, NaN where it is blank."""
    numbers, waiting = np.zeros(table.length), rows.copy()
    for amount in amounts:
        chosen = waiting & table.where(amount.when)
        for name in amount.source:
            numbers[chosen] += table[name].numbers(chosen)[chosen]
        waiting &= ~chosen
    return numbers
