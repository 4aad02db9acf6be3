"""One variable of a drafted study: its levels, and its recode in the poll and in the census."""

import shlex
from dataclasses import dataclass, field
from itertools import takewhile
from math import inf, isnan

import numpy as np

from mrpflow.draft import hints
from mrpflow.draft.pairing import Pair, fits_bands, level_names
from mrpflow.draft.text import (
    Lines,
    about_code,
    about_column,
    block,
    comment,
    entry,
    inline,
    quote,
    some,
    undecided,
)
from mrpflow.sources.describe import Code, Column
from mrpflow.sources.numbers import spell
from mrpflow.sources.recode import names_a_total
from mrpflow.sources.targets import Target
from mrpflow.study.codes import fold, is_number
from mrpflow.study.us_states import STATES

_MOST_MAPPED = 200


@dataclass
class Drafted:
    """`poll` and `census` are the lines of the recodes after their `from`."""

    pair: Pair
    levels: list[str]
    ordered: bool = False
    poll: Lines = field(default_factory=list)
    census: Lines = field(default_factory=list)

    @property
    def states(self) -> int:
        """How many US states its levels are, if they are little else."""
        found = Target.of("", self.levels).state_codes("postal").values()
        count = sum(position >= 0 for position in found)
        return count if count > 0.9 * len(self.levels) else 0

    @property
    def is_every_state(self) -> bool:
        return self.states == len(self.levels) == len(STATES)


def draft_variable(pair: Pair, count: Column | None, is_area: bool) -> Drafted:
    census, poll = pair.census, pair.poll
    codes = level_names(census)
    people = _people(census, codes, count)
    totals = [level for level in codes if _is_total(level, people)]
    doubtful = [level for level in codes if names_a_total(level) and level not in totals]
    drafted = Drafted(pair, [level for level in codes if level not in totals + doubtful])
    if poll and fits_bands(census, names := [code.name for code in hints.answers(poll)]):
        return _band_the_census(pair, poll, hints.bands_of(names) or [])
    if bands := hints.bands_of(drafted.levels):
        drafted.levels, drafted.ordered = [band.level for band in bands], True
    if poll:
        drafted.poll, polled = _poll_recode(poll, drafted)
        unpolled = [level for level in drafted.levels if polled and level not in polled]
        if is_area:
            # Small areas go unpolled by chance. One larger than any polled may be a sum of others.
            largest = max((people.get(level, 0) for level in polled), default=inf)
            unpolled = [level for level in unpolled if people.get(level, 0) > largest]
        if fits_bands(poll, drafted.levels):
            # A `cut` can have no gap, so only the lowest bands can go.
            unpolled = list(takewhile(unpolled.__contains__, drafted.levels))
        if unpolled:
            drafted.levels = [level for level in drafted.levels if level not in unpolled]
            drafted.poll = _poll_recode(poll, drafted)[0]
            doubtful += unpolled
    if doubtful:
        drafted.census = undecided(
            "drop",
            f"{inline(codes[level].text for level in totals + doubtful)} if these are totals, or "
            "people whom the poll does not cover; else add them to `levels`",
        )
    elif totals:
        dropped = inline(codes[level].text for level in totals)
        drafted.census = entry("drop", dropped, "the sum of the other rows")
    return drafted


def _people(census: Column, codes: dict[str, Code], count: Column | None) -> dict[str, float]:
    if count is None:
        return {}
    amounts = np.nan_to_num(count.raw.values.numbers[count.raw.positions])
    sums = np.bincount(census.row_codes, amounts)
    return {level: sums[code.index] for level, code in codes.items()}


def _is_total(level: str, people: dict[str, float]) -> bool:
    """With two other levels, one is now and then their sum by chance; the name must then agree."""
    if len(people) < 3 or not people[level] or not (len(people) > 3 or names_a_total(level)):
        return False
    return bool(np.isclose(2 * people[level], sum(people.values()), rtol=1e-4))


def _poll_recode(poll: Column, drafted: Drafted) -> tuple[Lines, set[str]]:
    """Also the levels that have respondents; none while that is open."""
    levels = drafted.levels
    if fits_bands(poll, levels):
        bands = hints.bands_of(levels) or []
        reached = {b.level for b in bands for n in poll.numbers if b.low <= n <= b.high}
        return _cut(poll, bands), reached
    target = Target.of(poll.name, levels)
    found = {code: target.position(code.name) for code in poll.codes if not code.marked_missing}
    missing = [code for code, at in found.items() if at < 0 and hints.is_no_answer(code)]
    answers = {code: at for code, at in found.items() if code not in missing}
    lines = _missing(missing)
    if drafted.states and poll.numeric and max(answers.values(), default=-1) < 0:
        return undecided("codes", "fips or icpsr; the codebook says which") + lines, set()
    polled = {levels[at] for at in answers.values() if at >= 0}
    complete = min(answers.values(), default=0) >= 0
    if sum(map(is_number, levels)) > len(levels) / 2:
        mine = some(f"{code.text}={code.label}" if code.label else code.text for code in answers)
        return undecided(
            "map",
            f"the poll has {mine}; the population has {some(levels)}. If equal numbers mean the "
            "same, write {}; if not, {poll's code: level, ...}",
        ) + lines, polled if complete else set()
    if complete:
        return lines, polled
    if len(answers) > _MOST_MAPPED + len(levels):
        question = (
            f"{len(answers):,} codes need levels; a `cut` or a table of `codes` may be shorter"
        )
        return undecided("map", question) + lines, set()
    mapped = [
        line
        for code, at in answers.items()
        for line in (
            entry(quote(code.text), quote(levels[at]), about_code(code))
            if at >= 0
            else undecided(quote(code.text), about_code(code))
        )
    ]
    unused = [level for level in levels if level not in polled]
    advice = comment("Give each code one of the levels, or move it to `missing`.")
    if unused:
        advice += comment(
            f"None goes to these yet: {some(unused)}. If the poll does not cover one, move it from "
            "the `levels` to a `drop` in the population."
        )
    return [*advice, *block("map", mapped), *(lines or entry("missing", "[]"))], set()


def _missing(codes: list[Code]) -> Lines:
    if not codes:
        return []
    return entry("missing", inline(code.text for code in codes), some(c.name for c in codes))


def _cut(column: Column, bands: list[hints.Band]) -> Lines:
    ends = [band.low for band in bands] + [bands[-1].high] * (bands[-1].high < inf)
    lines = entry("cut", inline(map(spell, map(float, ends))), "the lowest value of each level")
    codes = [code for code in column.codes if not code.marked_missing]
    missing = [code for code in codes if hints.is_no_answer(code)]
    real = [code for code in codes if code not in missing and not isnan(code.number)]
    if texts := [code for code in codes if code not in missing + real]:
        question = "its level; or move it to `missing`, or to `drop` if it is a total"
        mapped = [line for code in texts for line in undecided(quote(code.text), question)]
        lines += block("map", mapped)
    # A code for no answer is negative, or all nines, or has a label that holds no number.
    doubtful = [
        code
        for code in real
        if code.number < 0
        or (code.label and not any(map(str.isdigit, code.label)) and "old" not in code.key)
        or (not code.label and set(code.text) == {"9"} and _stands_apart(code, real))
    ]
    if doubtful:
        lines += undecided(
            "missing",
            f"{some(f'{code.text} ({about_code(code)})' for code in doubtful)}: no answer? If so, "
            f"write {inline(code.text for code in missing + doubtful)}",
        )
    else:
        lines += _missing(missing)
    numbers = [code.number for code in real if code not in doubtful]
    lowest = min(numbers, default=bands[0].low)
    if lowest < bands[0].low:
        below = inline([f"0..{bands[0].low - 1:g}"])
        lines += entry("drop", below, f"below {bands[0].level}, the lowest level")
    elif lowest > bands[0].low + 1:
        lines += comment(f"Note: {bands[0].level} has nobody under {lowest:g} in this file.")
    return lines


def _stands_apart(code: Code, codes: list[Code]) -> bool:
    return all(other.number != code.number - 1 for other in codes)


def _band_the_census(pair: Pair, poll: Column, bands: list[hints.Band]) -> Drafted:
    """The poll asks for a band, and the census has single years."""
    drafted = Drafted(pair, [band.level for band in bands], ordered=True)
    drafted.census = _cut(pair.census, bands)
    drafted.poll = _poll_recode(poll, drafted)[0]
    return drafted


def recode(name: str, column: Column, lines: Lines) -> Lines:
    note = column.label[:70] if fold(column.label) != fold(column.name) else ""
    if not lines:
        return entry(name, quote(column.name), note)
    return block(name, entry("from", quote(column.name), note) + lines)


def open_recode(name: str, pair: Pair) -> Lines:
    """For a column of the population that has no clear partner in the poll."""
    guesses = f" Perhaps {some(map(about_column, pair.candidates), 4)}." * bool(pair.candidates)
    return [
        *comment(f"mrpflow init --pair {shlex.quote(pair.census.name)}=COLUMN writes this recode."),
        *comment("If the poll has no such column, leave COLUMN empty; the population is summed."),
        *undecided(name, f"the poll's column for {pair.census.name}.{guesses}"),
    ]
