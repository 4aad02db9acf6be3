"""Numbers that are stored as text, with either decimal mark."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_SPACED_THOUSANDS = "[ '\u00a0\u202f\u2019]"


def parse_numbers(
    texts: pd.Series, decimal: str | None
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The number that each text spells, or NaN; and which are NaN because the mark is in doubt.

    `1.234` is read only where `decimal` or another of the texts, such as `0.5`, settles the mark.
    """
    texts = texts.str.replace("\u2212", "-").str.removeprefix("+")
    spaced = texts.str.fullmatch(rf"-?[1-9]\d{{0,2}}({_SPACED_THOUSANDS}\d{{3}})+([.,]\d+)?")
    texts = texts.mask(spaced, texts.str.replace(_SPACED_THOUSANDS, "", regex=True))
    if decimal:
        return _read_with(texts, decimal), np.zeros(len(texts), bool)
    point, comma = _read_with(texts, "."), _read_with(texts, ",")
    needs_point = (np.isnan(comma) & ~np.isnan(point)).any()
    needs_comma = (np.isnan(point) & ~np.isnan(comma)).any()
    if needs_point != needs_comma:
        return point if needs_point else comma, np.zeros(len(texts), bool)
    agreed = point == comma
    return np.where(agreed, point, np.nan), ~agreed & ~(np.isnan(point) & np.isnan(comma))


def _read_with(texts: pd.Series, decimal: str) -> NDArray[np.float64]:
    thousands = "," if decimal == "." else "."
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{thousands}][0-9]{{3}})+"
    fits = texts.str.fullmatch(
        rf"-?(({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]{{1,3}})?"
    )
    plain = texts.where(fits).str.replace(thousands, "").str.replace(decimal, ".")
    return plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)


def spell(number: float) -> str:
    """A number as a code: `1`, not `1.0`."""
    return np.format_float_positional(number + 0.0, trim="-")
