"""Parquet files."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from mrpflow.errors import InputError
from mrpflow.sources.formats.headers import Wanted, pick_columns
from mrpflow.sources.raw import Block
from mrpflow.study.recodes import Table

_BLOCK_ROWS = 500_000


def read_parquet(path: Path, table: Table, wanted: Wanted) -> Iterator[Block]:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            header = file.schema_arrow.names
            picked = list(pick_columns(header, wanted, table.file))
            for batch in file.iter_batches(_BLOCK_ROWS, columns=picked):
                yield Block(batch.to_pandas(ignore_metadata=True), header)
    except pa.ArrowException as error:
        raise InputError(f"{table.file} cannot be read as Parquet: {error}") from None
