"""Files that several jobs read or write."""

from pathlib import Path

import pandas as pd

from mrpflow.tables import write_csv

MARK = "data"


def write_table(table: pd.DataFrame, target: Path, mark: str | None) -> None:
    """A table that does not come from real answers says so on every row."""
    write_csv(table.assign(**{MARK: mark}) if mark else table, target)


def write_tables(tables: dict[str, pd.DataFrame], folder: Path, mark: str | None) -> None:
    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv", mark)


def stack(folders: list[Path], name: str) -> pd.DataFrame:
    """One table from those of this name, in whichever of the folders have one."""
    parts = [pd.read_parquet(folder / name) for folder in folders if (folder / name).exists()]
    return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
