"""A raw file of any format, as blocks of rows."""

import codecs
import csv
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mrpflow.errors import InputError, suggest
from mrpflow.sources.formats.headers import Wanted
from mrpflow.sources.raw import Block, RawTable
from mrpflow.study.codes import fold
from mrpflow.study.recodes import Table

Paths = Mapping[str, Path]

# Of a table that is held whole: a poll, or a file that is joined. A census may be any length.
MAX_ROWS = 10_000_000


def read_blocks(table: Table, wanted: Wanted, paths: Paths) -> Iterator[Block]:
    """The wanted columns that the file has. It must have some rows."""
    rows = 0
    try:
        codecs.lookup(table.encoding or "utf-8")
    except LookupError:
        raise InputError(f"{table.file}: '{table.encoding}' is not an encoding.") from None
    try:
        for block in _read_format(table, wanted, paths):
            if len(block.data) or block.data.columns.empty:
                rows += max(len(block.data), 1)
                yield block
    except UnicodeError:
        raise InputError(
            f"{table.file} has text that is not {table.encoding or 'UTF-8'}. Save it as UTF-8, or "
            "add its `encoding` beside `file`, such as windows-1252 or utf-16."
        ) from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise InputError(f"{table.file} cannot be read: {error}.") from None
    if not rows:
        raise InputError(f"{table.file} has no rows.")


def read_whole(table: Table, wanted: Wanted, paths: Paths) -> Block:
    blocks, rows = [], 0
    for block in read_blocks(table, wanted, paths):
        blocks.append(block)
        if (rows := rows + len(block.data)) > MAX_ROWS:
            raise InputError(
                f"{table.file} has over {MAX_ROWS:,} rows. Split it, or sum it into cells."
            )
    return replace(blocks[0], data=pd.concat([block.data for block in blocks], ignore_index=True))


def read_table(table: Table, wanted: list[str], paths: Paths) -> RawTable:
    block = read_whole(table, wanted, paths)
    require_columns(table.file, block.header, wanted)
    return RawTable.of(block, table)


def require_columns(file: str, header: list[str], wanted: list[str]) -> None:
    present = set(map(fold, header))
    for name in sorted(wanted):
        if fold(name) not in present:
            # A file without a header has a respondent's row in its place.
            names = [each for each in header if each[:1].isalpha()]
            raise InputError(f"{file} has no column '{name}'. {suggest(name, names)}")


def _read_format(table: Table, wanted: Wanted, paths: Paths) -> Iterator[Block]:
    # Each reader is imported when it is needed, since most jobs need one.
    path = paths[table.file]
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if table.layout:
        from mrpflow.sources.formats.fixed_width import read_layout

        return read_layout(path, table, wanted)
    if suffix in (".dta", ".sav", ".zsav", ".por"):
        from mrpflow.sources.formats.statistical import read_statistical

        return read_statistical(path, table, wanted)
    if suffix in (".rda", ".rdata", ".rds"):
        from mrpflow.sources.formats.r_data import read_r_data

        return read_r_data(path, table, wanted)
    if suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        from mrpflow.sources.formats.workbook import read_workbook

        return read_workbook(path, table, wanted)
    if suffix in (".parquet", ".pq"):
        from mrpflow.sources.formats.parquet import read_parquet

        return read_parquet(path, table, wanted)
    if table.codebook and suffix != ".csv":
        from mrpflow.sources.formats.fixed_width import read_extract

        return read_extract(path, paths[table.codebook], table, wanted)
    from mrpflow.sources.formats.delimited import read_delimited

    return read_delimited(path, table, wanted)
