"""Lines of commented YAML, in which a user's words stay text."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable

import yaml

from mrpflow.errors import printable
from mrpflow.sources.describe import Code, Column
from mrpflow.sources.raw import count_rows
from mrpflow.study.load import UNDECIDED

Lines = list[str]

_WIDTH = 88
_PLAIN = re.compile(r"[^\W\d][\w.-]*( [\w.-]+)*|-?[1-9]\d{0,14}|0")
# Words that mrpflow, or an editor that checks the file, would not take for text.
_WORDS = {UNDECIDED.casefold(), "null", "true", "false", "yes", "no", "on", "off"}


def quote(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.casefold() not in _WORDS:
        return text
    return yaml.dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()


def inline(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(quote, texts))}]"


def comment(text: str) -> Lines:
    return [f"# {line}" for line in textwrap.wrap(printable(text), _WIDTH, break_on_hyphens=False)]


def entry(key: str, value: str = "", note: str = "") -> Lines:
    """`key` and `value` are YAML already."""
    return [f"{key}: {value}".rstrip() + (f"  # {printable(note)}" if note else "")]


def undecided(key: str, question: str) -> Lines:
    return entry(key, UNDECIDED, question)


def block(key: str, lines: Lines, note: str = "") -> Lines:
    return [*entry(key, note=note), *(line and f"  {line}" for line in lines)]


def item(lines: Lines) -> Lines:
    return [f"- {lines[0]}", *(f"  {line}" for line in lines[1:])]


def listed(key: str, texts: list[str]) -> Lines:
    if len(inline(texts)) <= _WIDTH:
        return entry(key, inline(texts))
    rows = [""]
    for text in map(quote, texts):
        if rows[-1] and len(rows[-1]) + len(text) > _WIDTH:
            rows.append("")
        rows[-1] += f" {text},"
    return [f"{key}: [", *(f" {row}" for row in rows), "  ]"]


def some(texts: Iterable[str], most: int = 8) -> str:
    named = list(texts)
    return ", ".join(named[:most]) + (f" and {len(named) - most:,} more" if named[most:] else "")


def about_code(code: Code) -> str:
    return f"{code.label}, " * bool(code.label) + count_rows(code.rows)


def about_column(column: Column) -> str:
    return column.name + (f" ({column.label[:70]})" if column.label else "")


def identifier(text: str, taken: set[str]) -> str:
    """A name that a formula can hold. It joins those that are taken."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    name = "_".join(re.findall(r"[a-z0-9]+", plain))[:50]
    stem = name = name if name[:1].isalpha() else f"v{name}"
    number = 1
    while name in taken or name in _WORDS:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name
