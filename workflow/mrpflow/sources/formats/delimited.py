"""Delimited text, plain or gzipped."""

import csv
import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mrpflow.errors import InputError
from mrpflow.sources.formats.headers import (
    ROWS_SEARCHED,
    Wanted,
    count_wanted,
    find_header,
    pick_columns,
)
from mrpflow.sources.raw import Block
from mrpflow.study.recodes import Table

_SEPARATORS = "\t;,| "
# Arrow reads some dozens of blocks ahead.
_BLOCK_BYTES = 2**22


@dataclass(frozen=True)
class _Header:
    separator: str
    names: list[str]
    last_line: int
    fit: tuple[int, float]


def open_text(path: Path, encoding: str | None) -> TextIO:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding=encoding or "utf-8-sig")  # type: ignore[return-value]


def read_delimited(path: Path, table: Table, wanted: Wanted) -> Iterator[Block]:
    with open_text(path, table.encoding) as text:
        lines = list(islice(text, ROWS_SEARCHED))
    if not "".join(lines).strip():
        raise InputError(f"{table.file} is empty.")
    if "\0" in lines[0]:
        raise UnicodeError
    candidates = (_header_with(mark, lines, wanted) for mark in table.separator or _SEPARATORS)
    header = max(candidates, key=lambda candidate: candidate.fit)
    picked = pick_columns(header.names, wanted, table.file)
    for batch in _batches(path, table, header):
        _refuse_swallowed_rows(batch, table, header)
        rows = _without_fillers(batch, header.names)
        data = rows.select(list(picked.values())).rename_columns(list(picked))
        yield Block(data.to_pandas(), header.names)


def _header_with(separator: str, lines: list[str], wanted: Wanted) -> _Header:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    rows, last_lines = zip(*((row, reader.line_num) for row in reader), strict=True)
    at = find_header(rows, wanted)
    names = [name.strip() for name in rows[at]]
    below = [row for row in rows[at:] if "".join(row).strip()]
    regular = sum(len(row) == len(names) for row in below) / len(rows) if len(names) > 1 else 0
    # Labels hold spaces, so a space separates only where nothing else does.
    regular /= ROWS_SEARCHED if separator == " " else 1
    return _Header(separator, names, last_lines[at], (count_wanted(names, wanted), regular))


def _batches(path: Path, table: Table, header: _Header) -> Iterator[pa.RecordBatch]:
    names = [str(place) for place in range(len(header.names))]
    uneven = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(f" \t{header.separator}"):
            return "skip"
        uneven.append(row)
        return "error"

    try:
        yield from pyarrow.csv.open_csv(
            pa.input_stream(path, "gzip" if path.suffix.lower() == ".gz" else None),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=_BLOCK_BYTES,
                skip_rows=header.last_line,
                column_names=names,
                encoding=table.encoding or "utf8",
            ),
            pyarrow.csv.ParseOptions(
                delimiter=header.separator, newlines_in_values=True, invalid_row_handler=judge
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        # Arrow's own message would quote a respondent's row.
        if uneven:
            raise InputError(
                f"{table.file}: row {uneven[0].number} has {uneven[0].actual_columns} fields, but "
                f"the header has {len(names)}, separated by {header.separator!r}. Remove notes "
                "below the table, and put quotes around values that hold the separator."
            ) from None
        if "UTF8" in str(error):
            raise UnicodeError from None
        if "Empty CSV" not in str(error) and "Could not skip" not in str(error):
            raise InputError(f"{table.file} has a quote that is never closed.") from None


def _refuse_swallowed_rows(batch: pa.RecordBatch, table: Table, header: _Header) -> None:
    """A stray quote makes one value of the rows after it, which then shows their separators."""
    per_row = len(header.names) - 1
    for name, column in zip(header.names, batch.columns, strict=True):
        if b"\n" not in column.buffers()[2].to_pybytes():
            continue
        for value in column.filter(pc.match_substring(column, "\n")).to_pylist():
            lines = value.rstrip().count("\n")
            if lines and value.count(header.separator) == lines * per_row:
                raise InputError(
                    f"{table.file}, column {name}: a quote is opened and not closed, so that "
                    "the rows after it are read as one value. Remove the stray quote."
                )


def _without_fillers(batch: pa.RecordBatch, names: list[str]) -> pa.RecordBatch:
    """Leave out empty rows, and copies of the header, as in files that were pasted together."""
    first = pc.utf8_trim_whitespace(batch.column(0))
    if not pc.any(pc.is_in(first, pa.array(["", names[0]]))).as_py():
        return batch
    cells = [pc.utf8_trim_whitespace(column) for column in batch.columns]
    empty = reduce(pc.and_, (pc.equal(column, "") for column in cells))
    repeated = reduce(pc.and_, map(pc.equal, cells, names))
    return batch.filter(pc.invert(pc.or_(empty, repeated)))
