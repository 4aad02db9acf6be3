"""How a study names raw codes, and when two spellings are the same code."""

import re
import unicodedata
from decimal import Decimal
from math import inf

BLANK = "blank"
# The outcome's levels are 0 and 1; these spell them too.
OUTCOME_WORDS = {"0": 0, "1": 1, "no": 0, "yes": 1, "false": 0, "true": 1}

_NUMBER = r"[+-]?\d+(?:\.\d+)?"
_RANGE = re.compile(rf"\s*({_NUMBER})?\s*\.\.\s*({_NUMBER})?\s*")
_PLAIN_NUMBER = re.compile(_NUMBER)
_TYPOGRAPHY = str.maketrans("\u2010\u2011\u2013\u2014\u2212\u2018\u2019", "-----''")


def fold(text: str) -> str:
    """Text without its differences of case, spacing and typography."""
    plain = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return " ".join(plain.casefold().split())


def code_key(code: str) -> str:
    """Equal for `1`, `1.0` and `01`, and for `Male` and ` male`."""
    folded = fold(code)
    if not _PLAIN_NUMBER.fullmatch(folded):
        return folded
    digits = f"{Decimal(folded):f}"
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


def code_range(code: str) -> tuple[float, float] | None:
    """The ends of `1..9`, `..0` or `98..`, both included; None for a single code."""
    found = _RANGE.fullmatch(code)
    if not found or not any(found.groups()):
        return None
    return float(found[1] or -inf), float(found[2] or inf)


def is_number(code: str) -> bool:
    return _PLAIN_NUMBER.fullmatch(code.strip()) is not None
