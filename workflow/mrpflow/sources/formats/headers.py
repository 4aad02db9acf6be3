"""Finding a table's header, and the wanted columns in it."""

from collections.abc import Sequence

from mrpflow.errors import InputError
from mrpflow.study.codes import fold

# The names of the columns to read, or None for all.
Wanted = Sequence[str] | None
ROWS_SEARCHED = 100


def pick_columns(header: Sequence[str], wanted: Wanted, file: str) -> dict[str, int]:
    """The name and place of each wanted column that the header has, in any case."""
    places: dict[str, list[int]] = {}
    for place, name in enumerate(header):
        places.setdefault(fold(name), []).append(place)
    if wanted is None:
        return {header[found[0]]: found[0] for name, found in places.items() if name}
    picked = set()
    for name in sorted(wanted):
        found = places.get(fold(name), [])
        if len(found) > 1:
            raise InputError(f"{file} has {len(found)} columns named '{name}'. Rename all but one.")
        picked.update(found)
    return {header[place]: place for place in sorted(picked)}


def count_wanted(row: Sequence[str], wanted: Wanted) -> int:
    return len({*map(fold, row)} & {*map(fold, wanted or ())})


def find_header(rows: Sequence[Sequence[str]], wanted: Wanted) -> int:
    """The first row with most of the wanted names; failing that, the first that is no title."""
    named = [count_wanted(row, wanted) for row in rows]
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    if max(named):
        return named.index(max(named))
    # A title or a note fills a cell or two; a header may lack the name of a column of row names.
    widest = max(filled)
    enough = widest if widest <= 2 else max(widest // 2 + 1, 2 if widest == 3 else 3)
    return next(place for place, count in enumerate(filled) if count >= enough)
