"""Raw columns recoded into the levels of variables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from mrpflow.errors import InputError, suggest
from mrpflow.sources.code_levels import check_labels, check_open_ends, value_levels
from mrpflow.sources.files import Paths
from mrpflow.sources.ledger import Ledger
from mrpflow.sources.raw import Mask, RawColumn, RawTable
from mrpflow.sources.targets import DROPPED, MISSING, UNKNOWN, Levels, Target
from mrpflow.study.codes import fold
from mrpflow.study.recodes import Recode

_TOTALS = {"total", "totals", "all", "sum", "national", "overall", "gesamt", "insgesamt", "summe"}


@dataclass(frozen=True)
class Step:
    """One `from` or one list of `cases`, applied to every row."""

    recode: Recode
    columns: list[RawColumn]
    levels: Levels
    of_values: Levels | None = None  # for a `from`: the level of each distinct value


@dataclass(frozen=True)
class Recoded:
    levels: Levels
    steps: list[Step]
    weights: list[tuple[str, Mask]] = field(default_factory=list)  # a column, and its rows


# Sees each step, and the rows that it is applied to, before any is dropped or refused.
Watcher = Callable[[Step, Target, Mask], None]


def recode_columns(
    table: RawTable,
    recodes: Mapping[str, Recode],
    targets: Mapping[str, Target],
    ledger: Ledger,
    paths: Paths,
    watch: Watcher | None = None,
) -> dict[str, Recoded]:
    """Apply recodes, drop the rows that they drop, and refuse any code that they leave open."""
    recoded = {name: apply(table, recodes[name], targets[name], paths) for name in sorted(recodes)}
    if watch:
        for name, result in recoded.items():
            for step in result.steps:
                watch(step, targets[name], ledger.kept)
    for name, result in recoded.items():
        ledger.drop(result.levels == DROPPED, f"{name} outside the study")
    rows = ledger.kept
    for name, result in recoded.items():
        for step in result.steps:
            _check(step, targets[name], rows)
    return recoded


def apply(table: RawTable, recode: Recode, target: Target, paths: Paths) -> Recoded:
    weights: list[tuple[str, Mask]] = []
    if recode.source:
        column = table[recode.source]
        of_values = value_levels(column, recode, target, paths)
        levels = of_values[column.positions]
        steps = [Step(recode, [column], levels, of_values)]
    elif recode.cases:
        steps = [_by_cases(table, recode, target)]
        levels = steps[0].levels
    else:
        levels, steps = np.full(table.length, MISSING, np.int32), []
        for choice in recode.choices:
            result, waiting = apply(table, choice, target, paths), levels == MISSING
            levels[waiting] = result.levels[waiting]
            steps += result.steps
            weights += [(name, rows & waiting) for name, rows in result.weights]
    if recode.weight:
        weights.insert(0, (recode.weight, levels >= 0))
    return Recoded(levels, steps, weights)


def _by_cases(table: RawTable, recode: Recode, target: Target) -> Step:
    levels = np.full(table.length, UNKNOWN, np.int32)
    for case in recode.cases:
        level = MISSING if case.then is None else target.position(case.then)
        levels[(levels == UNKNOWN) & table.where(case.when)] = level
    names = sorted({fold(name) for case in recode.cases for name in case.when})
    columns = [table[name] for name in names]
    for column in columns:
        levels[(levels == UNKNOWN) & column.values.blank[column.positions]] = MISSING
    return Step(recode, columns, levels)


def _check(step: Step, target: Target, rows: Mask) -> None:
    unknown = rows & (step.levels == UNKNOWN)
    if step.of_values is None:
        if unknown.any():
            held = "; ".join(f"{column.name} is {column.show(unknown)}" for column in step.columns)
            raise InputError(
                f"{step.columns[0].file}: no case of {target.name} holds where {held}. Add a case, "
                "or end with `{then: null}` to make the rest missing."
            )
        return
    [column] = step.columns
    if unknown.any():
        column.distinct_numbers()
        raise InputError(
            f"{column}: {column.show(unknown)}: neither mapped to a level of {target.name} nor "
            f"declared missing. {_advice(step, target, unknown)}"
        )
    check_labels(column, step.recode, target, step.of_values, rows)
    check_open_ends(column, step.recode, step.of_values, rows)


def names_a_total(text: str) -> bool:
    return not _TOTALS.isdisjoint(fold(text).split())


def _advice(step: Step, target: Target, unknown: Mask) -> str:
    [column] = step.columns
    commonest = int(column.rows_of_each(unknown).argmax())
    text = column.values.labels[commonest] or column.values.texts[commonest]
    if names_a_total(text):
        return "If these rows are totals, list the code under `drop`."
    if target.is_outcome:
        return "An outcome is binary: `map` each code to 1 or 0, or list it under `missing`."
    if step.recode.cut:
        return "It lies outside `cut`. List it under `missing`, or under `drop` to leave rows out."
    nearest = "" if step.recode.codes or text.isdigit() else f" {suggest(text, target.levels)}"
    return f"List it under `map`, `missing` or `drop`.{nearest}"
