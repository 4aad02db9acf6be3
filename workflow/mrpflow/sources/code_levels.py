"""The level of each distinct value of one raw column."""

import re

import numpy as np

from mrpflow.errors import InputError
from mrpflow.sources.files import Paths, read_table
from mrpflow.sources.numbers import spell
from mrpflow.sources.raw import Mask, RawColumn
from mrpflow.sources.targets import DROPPED, MISSING, UNKNOWN, Levels, Target, look_up
from mrpflow.study.codes import BLANK, code_key, code_range, is_number
from mrpflow.study.recodes import CodeTable, Recode

_NO_ANSWER = re.compile(
    r"\b(refus\w*|don'?t know|do not know|no answer|not ascertained|missing|dk|n/a|inap\w*)\b"
)
_FILLER_CODE = re.compile(r"9{2,}[6-9]|8{3,}|7{3,}")


def names_no_answer(label_key: str) -> bool:
    return bool(_NO_ANSWER.search(label_key))


def value_levels(column: RawColumn, recode: Recode, target: Target, paths: Paths) -> Levels:
    """Later rules beat earlier ones, so an exact code beats a range, whatever their order."""
    values = column.values
    levels = _by_default(column, recode, target, paths)
    rules = [
        *((code, target.position(level)) for code, level in sorted(recode.map.items())),
        *((code, DROPPED) for code in recode.drop),
        *((code, MISSING) for code in recode.missing),
    ]
    for code, level in rules:
        if code_range(code):
            levels[column.matching([code])] = level
    # Text such as NA is a blank unless it is, or might have been meant as, a level.
    could_be_level = look_up(values.keys, target.spellings) >= 0
    levels[values.marked_missing | (values.blank & ~could_be_level & (levels == UNKNOWN))] = MISSING
    for code, level in sorted(rules, key=lambda rule: code_key(rule[0]) != BLANK):
        if code_key(code) == BLANK:
            levels[values.blank & ~could_be_level] = level
        elif not code_range(code):
            levels[column.matching([code])] = level
    return levels


def _by_default(column: RawColumn, recode: Recode, target: Target, paths: Paths) -> Levels:
    values = column.values
    if recode.cut:
        numbers = column.distinct_numbers()
        count = len(target.levels)
        bands = np.searchsorted(recode.cut[:count], numbers, side="right") - 1
        highest = recode.cut[count] if len(recode.cut) > count else np.finfo(float).max
        return np.where((bands >= 0) & (numbers <= highest), bands, UNKNOWN).astype(np.int32)
    if isinstance(recode.codes, CodeTable):
        return look_up(values.keys, _read_code_table(recode.codes, target, paths))
    if recode.codes:
        spellings = target.state_codes(recode.codes)
    elif not recode.map:
        spellings = target.spellings
    elif target.is_outcome:
        spellings = {}
    else:
        # Beside a map, a name may stand for itself; a number that is left out is an oversight.
        return np.where(np.isnan(values.numbers), look_up(values.keys, target.spellings), UNKNOWN)
    levels = look_up(values.keys, spellings)
    return np.where(levels >= 0, levels, look_up(values.label_keys, spellings))


def _read_code_table(table: CodeTable, target: Target, paths: Paths) -> dict[str, int]:
    read = read_table(table, [table.level, *filter(None, [table.code])], paths)
    numbers = [str(row + 1) for row in range(read.length)]
    codes, levels = (
        read[name].values.keys.take(read[name].positions).tolist() if name else numbers
        for name in (table.code, table.level)
    )
    found: dict[str, int] = {}
    for code, level in zip(codes, look_up(levels, target.spellings).tolist(), strict=True):
        if code and found.setdefault(code, level) != level:
            raise InputError(f"{table.file} gives the code '{code}' two levels. Keep one.")
    return found


def mapped_by_label(column: RawColumn, recode: Recode) -> Mask:
    """The values for which the study has spelt out the label, so that it cannot be mistaken."""
    return column.values.label_keys.isin([code_key(code) for code in recode.map])


def check_labels(
    column: RawColumn, recode: Recode, target: Target, levels: Levels, rows: Mask
) -> None:
    """Refuse a code that goes to one level while its label names another."""
    labels = column.values.label_keys
    named = look_up(labels, target.spellings)
    differs = (levels >= 0) & (named >= 0) & (named != levels) & ~mapped_by_label(column, recode)
    if recode.map or recode.cut:
        # A reversed question makes `No` a 1, and a number as a label is seldom a level.
        differs &= ~np.array([target.is_outcome or is_number(label) for label in labels])
    if (wrong := rows & differs[column.positions]).any():
        level = target.levels[levels[column.positions[wrong][0]]]
        first = column.positions == column.positions[wrong][0]
        raise InputError(
            f"{column}: the code {column.show(wrong & first)} would become {target.name} "
            f"'{level}', against its label. Mend the recode; or, if it is meant, put the label "
            "in `map` in place of the code."
        )


def check_open_ends(column: RawColumn, recode: Recode, levels: Levels, rows: Mask) -> None:
    """Refuse a code for no answer that a band would swallow, as 65+ would an age of 999."""
    open_ended = [code for code in recode.map if code.endswith("..")]
    if not recode.cut and not open_ended:
        return
    values, counts = column.values, column.rows_of_each(rows)
    spelt_out = column.matching(code for code in recode.map if code not in open_ended)
    banded = (levels >= 0) & (counts > 0) & ~spelt_out
    suspect = np.array([names_no_answer(label) for label in values.label_keys])
    numbers = np.where(banded, values.numbers, np.nan)
    filler = np.array([bool(_FILLER_CODE.fullmatch(key)) for key in values.keys])
    highest = float(np.nanmax(numbers[~filler], initial=0))
    suspect |= filler & (numbers > 3 * highest) & (highest > 0)
    heap = np.isin(numbers, (98, 99))
    just_below = int(counts[(numbers >= 90) & (numbers < 98)].sum())
    if (
        highest <= 99
        and counts[heap].sum() > max(2, 2 * just_below)
        and (banded & ~heap).sum() > 20
    ):
        suspect |= heap
    if (wrong := rows & (suspect & banded)[column.positions]).any():
        example = spell(numbers[column.positions[wrong][0]])
        raise InputError(
            f"{column}: {column.show(wrong)} would count as a real value, but looks like a code "
            f"for no answer. Add `missing: [{example}]`; or, if it is real, give it a level in "
            "`map`."
        )
