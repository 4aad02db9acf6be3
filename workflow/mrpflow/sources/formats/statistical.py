"""The files of Stata and SPSS."""

import gzip
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyreadstat

from mrpflow.errors import InputError
from mrpflow.sources.formats.headers import Wanted, pick_columns
from mrpflow.sources.raw import Block, Notes
from mrpflow.study.recodes import Table

_BLOCK_VALUES = 4_000_000


def read_statistical(path: Path, table: Table, wanted: Wanted) -> Iterator[Block]:
    if path.suffix.lower() != ".gz":
        yield from _read_plain(path, table, wanted)
        return
    # IPUMS sends .dta.gz, and reading in blocks needs a file in which to seek.
    with TemporaryDirectory() as folder:
        plain = Path(folder, path.stem)
        with gzip.open(path) as packed, plain.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        yield from _read_plain(plain, table, wanted)


def _read_plain(path: Path, table: Table, wanted: Wanted) -> Iterator[Block]:
    # Stata's .a to .z arrive as blanks. SPSS's missing codes are kept, so that a map can claim one.
    readers: dict[str, Any] = {
        ".dta": partial(pyreadstat.read_dta, encoding=table.encoding),
        ".por": pyreadstat.read_por,
    }
    read_sav = partial(pyreadstat.read_sav, encoding=table.encoding, user_missing=True)
    read = partial(readers.get(path.suffix.lower(), read_sav), path)
    try:
        _, about = read(metadataonly=True)
        picked = list(pick_columns(about.column_names, wanted, table.file))
        notes = {name: _notes(about, name) for name in picked}
        picked = picked or about.column_names[:1]
        size = _BLOCK_VALUES // len(picked)
        for offset in count(0, size):
            data, _ = read(usecols=picked, row_offset=offset, row_limit=size)
            yield Block(data, about.column_names, notes)
            if len(data) < size:
                break
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        if "encoding" in str(error) or "byte sequence" in str(error):
            raise UnicodeError from None
        raise InputError(f"{table.file} cannot be read as a {path.suffix} file: {error}.") from None


def _notes(about: Any, name: str) -> Notes:
    return Notes(
        about.column_names_to_labels.get(name),
        about.variable_value_labels.get(name, {}),
        [(each["lo"], each["hi"]) for each in about.missing_ranges.get(name, [])],
    )
