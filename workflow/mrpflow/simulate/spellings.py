"""A recode run backwards: for each level, the raw values that the recode turns into it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from math import ceil, floor, inf, nextafter, prod

import numpy as np

from mrpflow.errors import InputError
from mrpflow.study.codes import BLANK, OUTCOME_WORDS, code_key, code_range, is_number
from mrpflow.study.recodes import CodeTable, Condition, Recode
from mrpflow.study.sources import Rows
from mrpflow.study.us_states import STATES

# What raw values can mean besides a level, which is its position from 0.
MISSING, DROPPED = -1, -2
# In a spelling, the name of the weight column that goes with the answer.
WEIGHT_COLUMN = "_weight_column"

Spelling = dict[str, str]  # raw columns and their values; a column that is absent is blank
Spellings = dict[int, list[Spelling]]

_EXAMPLES_OF_RANGE = 100
_EXAMPLES_OF_OPEN_RANGE = 3
_MAX_COMBINATIONS = 100_000


def examples(codes: Iterable[str]) -> list[str]:
    """Raw values that these codes and ranges match."""
    found: list[str] = []
    for code in codes:
        ends = code_range(code)
        found += _between(*ends) if ends else ["" if code_key(code) == BLANK else code]
    return list(dict.fromkeys(found))


def _between(low: float, high: float) -> list[str]:
    first = floor(high) - _EXAMPLES_OF_OPEN_RANGE + 1 if low == -inf else ceil(low)
    last = first + _EXAMPLES_OF_OPEN_RANGE - 1 if high == inf else floor(high)
    if last < first:
        return [f"{low:f}"]
    spaced = np.linspace(first, last, min(last - first + 1, _EXAMPLES_OF_RANGE))
    return [str(round(number)) for number in spaced]


def matches(value: str, codes: Iterable[str]) -> bool:
    key = code_key(value) or BLANK
    return any(
        is_number(value) and ends[0] <= float(value) <= ends[1]
        if (ends := code_range(code))
        else code_key(code) == key
        for code in codes
    )


def holds(condition: Condition, row: Spelling) -> bool:
    return all(matches(row.get(column, ""), codes) for column, codes in condition.items())


def telling_rows(conditions: Iterable[Condition]) -> list[Spelling]:
    """Rows of the conditions' columns that meet and fail them in every possible way."""
    named: dict[str, list[str]] = defaultdict(list)
    for condition in conditions:
        for column in sorted(condition):
            named[column] += condition[column]
    values = {column: [*examples(codes), *unmatched(codes)] for column, codes in named.items()}
    if prod(map(len, values.values())) > _MAX_COMBINATIONS:
        raise InputError(
            f"simulation: the conditions on {', '.join(named)} are too many to invert."
        )
    return [dict(zip(values, row, strict=True)) for row in product(*values.values())]


def unmatched(codes: list[str]) -> list[str]:
    """A small number that none of the codes match, if there is one."""
    numbers = (str(number) for number in (*range(1, 100), 0))
    return next(([number] for number in numbers if not matches(number, codes)), [])


@dataclass(frozen=True)
class Speller:
    rows: Rows
    levels: list[str]
    code_table: Callable[[CodeTable, list[str]], dict[str, str]]  # gives each code's level

    def spell(self, recode: Recode) -> Spellings:
        """Only spellings that fit the file's layout, and that its filters let through."""
        if recode.choices:
            found = self._choices(recode.choices)
        else:
            found = defaultdict(list)
            for row, meaning in self._cases(recode) if recode.cases else self._column(recode):
                if meaning is not None and all(map(self._allowed, row.items())):
                    found[meaning].append(row)
        weight = {WEIGHT_COLUMN: recode.weight} if recode.weight else {}
        return {meaning: [weight | row for row in rows] for meaning, rows in found.items()}

    def _allowed(self, entry: tuple[str, str]) -> bool:
        column, value = entry
        position = self.rows.layout.get(column)
        return (
            (position is None or len(value) + position.decimals <= position.width)
            and (column not in self.rows.keep or matches(value, self.rows.keep[column]))
            and not matches(value, self.rows.exclude.get(column, []))
        )

    def _positions(self) -> dict[str, int]:
        words = OUTCOME_WORDS if self.levels == ["0", "1"] else {}
        return words | {code_key(level): place for place, level in enumerate(self.levels)}

    def _column(self, recode: Recode) -> list[tuple[Spelling, int | None]]:
        positions = self._positions()
        # From the weakest rule to the strongest.
        rules = [
            *((code, positions.get(code_key(level))) for code, level in sorted(recode.map.items())),
            *((code, DROPPED) for code in recode.drop),
            *((code, MISSING) for code in recode.missing),
        ]
        rules.sort(key=lambda rule: code_range(rule[0]) is None)
        meanings: dict[str, int | None] = {
            value: positions.get(code_key(level)) for value, level in self._regular(recode).items()
        }
        meanings |= {"": MISSING} | dict.fromkeys(examples(code for code, _ in rules))
        spelled = {code_key(value): value for value in meanings}
        for code, meaning in rules:
            if code_range(code):
                meanings |= {value: meaning for value in meanings if matches(value, [code])}
            else:
                meanings[spelled[code_key(examples([code])[0])]] = meaning
        return [({str(recode.source): value}, meanings[value]) for value in spelled.values()]

    def _regular(self, recode: Recode) -> dict[str, str]:
        """Raw values and their levels, before the exceptions of `map`, `missing` and `drop`."""
        if recode.cut:
            cuts = recode.cut
            top = cuts[-1] + (cuts[-1] - cuts[-2] if len(cuts) > 1 else 1)
            highs = [nextafter(cut, -inf) for cut in cuts[1 : len(self.levels)]]
            highs.append(cuts[-1] if len(cuts) > len(self.levels) else top)
            bands = zip(cuts, highs, self.levels, strict=False)
            return {value: level for low, high, level in bands for value in _between(low, high)}
        if isinstance(recode.codes, CodeTable):
            return self.code_table(recode.codes, self.levels)
        if recode.codes:
            known = self._positions()
            return {
                str(getattr(state, recode.codes)): level
                for state in STATES
                for level in (state.postal, state.name)
                if code_key(level) in known
            }
        return {} if recode.map else {level: level for level in self.levels}

    def _cases(self, recode: Recode) -> list[tuple[Spelling, int | None]]:
        positions = self._positions()
        rows = telling_rows(case.when for case in recode.cases)
        found: list[tuple[Spelling, int | None]] = []
        for row in [*rows, dict.fromkeys(rows[0], "")]:
            case = next((case for case in recode.cases if holds(case.when, row)), None)
            if case is not None:
                found.append((row, positions.get(code_key(case.then)) if case.then else MISSING))
            elif "" in row.values():
                found.append((row, MISSING))
        return found

    def _choices(self, choices: list[Recode]) -> Spellings:
        """Each answer in each place, behind unusable ones and before ones that contradict it."""
        each = [self.spell(choice) for choice in choices]
        found: Spellings = defaultdict(list)
        for place, spellings in enumerate(each):
            for level in [meaning for meaning in spellings if meaning >= 0]:
                unusable = [other.get(MISSING, [{}]) for other in each[:place]]
                overruled = [_other_answers(other, level) for other in each[place + 1 :]]
                found[level] += _in_turn([*overruled, *unusable, spellings[level]])
        found[MISSING] = _in_turn([spellings.get(MISSING, [{}]) for spellings in each])
        return found


def _other_answers(spellings: Spellings, level: int) -> list[Spelling]:
    rows = [rows[0] for meaning, rows in spellings.items() if meaning not in (level, DROPPED)]
    return rows or [{}]


def _in_turn(options: list[list[Spelling]]) -> list[Spelling]:
    """Rows that between them use every option; the weight column is that of the last list."""
    joined = []
    for turn in range(max(map(len, options))):
        *others, own = (rows[turn % len(rows)] for rows in options)
        row = {column: value for other in others for column, value in other.items()}
        row.pop(WEIGHT_COLUMN, None)
        joined.append(row | own)
    return joined
