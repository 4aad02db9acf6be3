"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something that the user can mend. The command line prints it without a traceback."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest valid value, or else lists the first few."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    listed = list(by_folded.values())
    if not listed:
        return "None is declared."
    return f"Choose from: {', '.join(listed[:12])}{', ...' if len(listed) > 12 else '.'}"


def printable(text: str) -> str:
    """A user's text on one line, with nothing that a terminal or a YAML parser would act on."""
    return "".join(each if each.isprintable() else " " for each in text)
