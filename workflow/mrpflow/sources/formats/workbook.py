"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from mrpflow.errors import InputError, suggest
from mrpflow.sources.formats.headers import (
    ROWS_SEARCHED,
    Wanted,
    count_wanted,
    find_header,
    pick_columns,
)
from mrpflow.sources.numbers import spell
from mrpflow.sources.raw import Block
from mrpflow.study.recodes import Table

Rows = list[list[Any]]


def read_workbook(path: Path, table: Table, wanted: Wanted) -> Iterator[Block]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            if table.sheet and table.sheet not in book.sheet_names:
                raise InputError(
                    f"{table.file} has no sheet '{table.sheet}'. "
                    + suggest(table.sheet, book.sheet_names)
                )
            sheets = {
                name: _from_header(
                    book.get_sheet_by_name(name, load_merged_cells=False).to_python(), wanted
                )
                for name in ([table.sheet] if table.sheet else book.sheet_names)
            }
    except CalamineError as error:
        raise InputError(f"{table.file} cannot be read as a workbook: {error}.") from None
    header, *rows = _choose({name: rows for name, rows in sheets.items() if rows}, table, wanted)
    data = {
        name: [_cell(row[place]) for row in rows]
        for name, place in pick_columns(header, wanted, table.file).items()
    }
    yield Block(pd.DataFrame(data, dtype=object), header)


def _cell(value: object) -> float | str:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number else str(value).strip()  # type: ignore[arg-type]


def _texts(row: list[Any]) -> list[str]:
    return [spell(cell) if isinstance(cell, float) else cell for cell in map(_cell, row)]


def _from_header(rows: Rows, wanted: Wanted) -> Rows:
    rows = [row for row in rows if any(str(cell).strip() for cell in row)]
    if not rows:
        return []
    at = find_header([_texts(row) for row in rows[:ROWS_SEARCHED]], wanted)
    return [_texts(rows[at]), *(row for row in rows[at:] if row != rows[at])]


def _choose(sheets: dict[str, Rows], table: Table, wanted: Wanted) -> Rows:
    """The sheet with most of the wanted columns; where any will do, the one with most cells."""
    if not sheets:
        raise InputError(f"{table.file} is empty.")
    fit = {name: count_wanted(rows[0], wanted) for name, rows in sheets.items()}
    best = [name for name in sheets if fit[name] == max(fit.values())]
    if len(best) > 1 and fit[best[0]]:
        raise InputError(
            f"{table.file} has these columns on the sheets {', '.join(best)}. "
            "Name one with `sheet`."
        )
    return max((sheets[name] for name in best), key=lambda rows: len(rows) * len(rows[0]))
