"""Which columns of the population table describe people, and which of the poll's say the same."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mrpflow.draft import hints
from mrpflow.errors import InputError, suggest
from mrpflow.sources.describe import Code, Column
from mrpflow.sources.recode import names_a_total
from mrpflow.sources.targets import Target
from mrpflow.study.codes import OUTCOME_WORDS, code_key, fold, is_number
from mrpflow.study.variables import MAX_LEVELS

_MOST_UNBALANCED_CODES = 120


@dataclass(frozen=True)
class Pair:
    census: Column
    poll: Column | None
    candidates: tuple[Column, ...] = ()  # where the choice is open
    summed: bool = False  # the user has said that the poll has no such column


def find_column(columns: list[Column], name: str) -> Column:
    for column in columns:
        if fold(column.name) == fold(name):
            return column
    nearest = suggest(name, [each.name for each in columns])
    raise InputError(f"{columns[0].raw.file} has no column '{name}'. {nearest}")


def level_names(column: Column) -> dict[str, Code]:
    """A census column's levels: its labels, unless two codes share one."""
    codes = [code for code in column.codes if not code.marked_missing]
    by_label = len({code.key for code in codes}) == len(codes)
    return {code.name if by_label else code.text: code for code in codes}


def split_census(
    census: list[Column], poll: list[Column], paired: list[Column]
) -> tuple[list[Column], list[Column]]:
    """The columns that tell cells apart, and those that might count their people."""
    in_poll = {fold(column.name) for column in poll}
    keys, amounts = [], []
    for column in census:
        if column in paired or _is_key(column, fold(column.name) in in_poll):
            keys.append(column)
        elif column.mostly_numeric:
            amounts.append(column)
    return keys, amounts


def _is_key(column: Column, in_poll: bool) -> bool:
    if not 0 < column.distinct <= MAX_LEVELS:
        return False
    if column.mostly_numeric and hints.hinted(column.name, hints.COUNT):
        return False
    if not column.numeric:
        return True
    if not column.whole or hints.hinted(column.name, hints.WEIGHT):
        return False
    if in_poll and not hints.hinted(column.name, hints.ID):
        return True
    if 2 * column.distinct > column.rows:
        return False
    sizes = {code.rows for code in column.codes}
    labelled = all(code.label for code in column.codes)
    return column.distinct <= _MOST_UNBALANCED_CODES or len(sizes) == 1 or labelled


def choose_count(amounts: list[Column], one_row_a_cell: bool) -> Column | None:
    """None where it is the user's choice: microdata may have no count, and a table several."""
    named = [each for each in amounts if hints.words(each.name) <= set(hints.COUNT.split("|"))]
    if len(amounts) == 1 and (named or one_row_a_cell):
        return amounts[0]
    rivals = [each for each in amounts if not hints.hinted(each.name, hints.ID)]
    return named[0] if len(named) == 1 and rivals == named else None


def pair_columns(
    keys: list[Column], poll: list[Column], chosen: dict[Column, Column | None]
) -> tuple[list[Pair], list[Column]]:
    """The pairs, in the table's order, and the keys that add nothing to them."""
    free = [column for column in poll if column not in chosen.values() and column.distinct]
    pairs = [
        Pair(key, chosen[key], summed=chosen[key] is None) if key in chosen else _pair(key, free)
        for key in keys
    ]
    kept: list[Pair] = []
    # The finest first, so that a region gives way to its districts, and a code to its name.
    for pair in sorted(
        pairs,
        key=lambda pair: (
            pair.poll is None,
            pair.census not in chosen,
            not pair.candidates,
            -pair.census.distinct,
            pair.census.numeric,
        ),
    ):
        if not _adds_nothing(pair, kept):
            taken = pair.poll is not None and pair.poll in [each.poll for each in kept]
            kept.append(replace(pair, poll=None) if taken else pair)
    kept.sort(key=lambda pair: keys.index(pair.census))
    return kept, [key for key in keys if key not in [pair.census for pair in kept]]


def _adds_nothing(pair: Pair, kept: list[Pair]) -> bool:
    others = [each.census for each in kept]
    within = [[each] for each in others] if pair.poll else [others]
    return pair.census.distinct < 2 or any(
        count_combinations([*columns, pair.census]) == count_combinations(columns)
        for columns in within
    )


def count_combinations(columns: list[Column]) -> int:
    codes = np.zeros(1, np.int64)
    for column in columns:
        codes = pd.factorize(codes * len(column.raw.values) + column.row_codes)[0]
    return int(codes.max()) + 1


def _pair(key: Column, poll: list[Column]) -> Pair:
    for column in poll:
        if fold(column.name) == fold(key.name):
            return Pair(key, column)
    levels = [name for name in level_names(key) if not names_a_total(name)]
    target = Target.of(key.name, levels)
    own = hints.words(key.name)
    related = [
        column
        for column in poll
        if own and (theirs := hints.words(column.name)) and (own <= theirs or theirs <= own)
    ]
    # Every yes-or-no question has the levels of every other.
    telling = not all(code_key(level) in OUTCOME_WORDS for level in levels)
    alike = [column for column in poll if telling and _shares_levels(column, target)]
    fitting = [column for column in related if column in alike or fits_bands(column, levels)]
    found = fitting or alike
    if len(found) == 1 and not hints.hinted(
        f"{found[0].name} {found[0].label}", hints.OF_SOMEBODY_ELSE
    ):
        return Pair(key, found[0])
    labelled = [column for column in poll if own and own <= hints.words(column.label)]
    return Pair(key, None, tuple(dict.fromkeys([*found, *related, *labelled])))


def _shares_levels(column: Column, target: Target) -> bool:
    if column.distinct > 2 * len(target.levels) + 10:
        return False
    answers = hints.answers(column)
    hits = sum(code.key in target.spellings and not is_number(code.key) for code in answers)
    return hits >= 2 and hits > len(answers) / 2


def fits_bands(column: Column, levels: list[str]) -> bool:
    """Whether a column holds the numbers that these levels put in bands, and not codes for them."""
    bands = hints.bands_of(levels)
    if not bands or len(column.numbers) <= max(2 * len(bands), column.distinct / 2):
        return False
    renamed = [
        code for code in column.codes if code.label and code.text not in hints.words(code.label)
    ]
    if len(renamed) > column.distinct / 2:
        return False
    reached = [((column.numbers >= b.low) & (column.numbers <= b.high)).any() for b in bands]
    return bool(sum(reached) > len(bands) / 2 and reached[-1])
