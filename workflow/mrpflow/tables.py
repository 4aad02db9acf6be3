"""Our own tables on disk: Parquet between stages, CSV for people."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from mrpflow.atomic import atomic_path

# A leading apostrophe is how spreadsheets mark text; plain signed numbers need none.
_LOOKS_LIKE_FORMULA = re.compile(r"^(?![+-]\d+(?:\.\d+)?$)(?='*[=+\-@\t\r])")
_TEXT_MARK = re.compile(r"^'(?='*[=+\-@\t\r])")


def write_parquet(table: pd.DataFrame, target: Path) -> None:
    with atomic_path(target) as partial:
        table.to_parquet(partial, index=False)


def write_csv(table: pd.DataFrame, target: Path) -> None:
    """Write a table in which no label can act as a spreadsheet formula."""
    with atomic_path(target) as partial:
        _replace_in_text(table, _LOOKS_LIKE_FORMULA, "'").to_csv(
            partial, index=False, float_format=_format_number, lineterminator="\n"
        )


def read_csv(path: Path, labels: Iterable[str] = ()) -> pd.DataFrame:
    """Read what `write_csv` wrote. Columns in `labels` stay text, such as `01` or `NA`."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(labels, "str"), keep_default_na=False, na_values=[""]
    )
    return _replace_in_text(table, _TEXT_MARK, "")


def _format_number(value: float) -> str:
    return f"{value:.2f}".removesuffix(".00") if abs(value) >= 1e4 else f"{value:.6g}"


def _replace_in_text(table: pd.DataFrame, pattern: re.Pattern[str], mark: str) -> pd.DataFrame:
    def replace(value: object) -> object:
        return pattern.sub(mark, value) if isinstance(value, str) else value

    text = table.select_dtypes(exclude=["number", "bool"])
    return table.assign(**{name: column.map(replace) for name, column in text.items()})
