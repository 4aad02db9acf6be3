"""One poll, from its raw file to the study's variables."""

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, OUTCOME, WEIGHT
from mrpflow.errors import InputError
from mrpflow.polls.columns import DROPPED_FOR, MEANINGS, WEIGHT_GROUP
from mrpflow.polls.panels import id_columns
from mrpflow.polls.repeats import drop_repeats
from mrpflow.polls.weights import read_weights, weight_groups
from mrpflow.sources.code_levels import mapped_by_label
from mrpflow.sources.files import Paths
from mrpflow.sources.ledger import Ledger, require_rows
from mrpflow.sources.raw import Mask, RawColumn, RawTable
from mrpflow.sources.recode import Recoded, Watcher, recode_columns
from mrpflow.sources.rows import read_rows
from mrpflow.sources.targets import MISSING, Target
from mrpflow.study.source_checks import supplied_by
from mrpflow.study.sources import Counts, Poll, Weight
from mrpflow.study.variables import Variables


def read_poll(
    poll: Poll, outcome: str, variables: Variables, paths: Paths, watch: Watcher | None = None
) -> pd.DataFrame:
    """Every row of a poll, dropped ones too, as `merge_polls` takes them."""
    table, ledger = read_rows(poll, paths)
    rows = id_columns(table, poll, ledger.kept)
    drop_repeats(table, poll, ledger)
    names = sorted(supplied_by(poll) - {outcome})
    targets = {name: Target.of(name, variables[name].levels) for name in names}
    targets[outcome] = Target.outcome(outcome)
    recoded = recode_columns(table, poll.columns, targets, ledger, paths, watch)
    frame = pd.DataFrame(rows, index=pd.RangeIndex(table.length))
    for name in names:
        levels = recoded[name].levels if name in recoded else targets[name].position(poll.set[name])
        codes = np.broadcast_to(np.maximum(levels, MISSING), table.length)
        frame[name] = pd.Categorical.from_codes(codes, targets[name].levels)
    by_wave = []
    if answer := recoded.get(outcome):
        ledger.drop(answer.levels < 0, f"missing {outcome}")
        frame[OUTCOME], frame[COUNT] = np.where(answer.levels < 0, np.nan, answer.levels), 1.0
        by_wave = answer.weights
    weight = poll.weight or Weight()
    frame[WEIGHT] = read_weights(table, weight, by_wave, ledger) if poll.weight or by_wave else 1.0
    frame[WEIGHT_GROUP] = weight_groups(table, weight)
    require_rows(poll.file, int(ledger.kept.sum()), ledger.counts())
    frame[DROPPED_FOR] = ledger.reasons
    if poll.counts:
        frame = _two_rows_a_cell(frame, table, poll.counts, ledger)
    frame.attrs[MEANINGS] = {
        name: _meanings(result, targets[name]) for name, result in recoded.items()
    }
    return frame


def _two_rows_a_cell(
    frame: pd.DataFrame, table: RawTable, counts: Counts, ledger: Ledger
) -> pd.DataFrame:
    people = [_counts(table[name], ledger.kept) for name in (counts.successes, counts.failures)]
    doubled = frame.loc[frame.index.repeat(2)].reset_index(drop=True)
    doubled[OUTCOME] = np.tile([1.0, 0.0], len(frame))
    doubled[COUNT] = np.column_stack(people).ravel()
    return doubled


def _counts(column: RawColumn, rows: Mask) -> np.ndarray:
    counts = column.numbers(rows)
    if (wrong := rows & ~(counts >= 0)).any():
        raise InputError(f"{column}: counts must be 0 or more, but it holds {column.show(wrong)}.")
    return np.where(rows, counts, 0.0)


def _meanings(recoded: Recoded, target: Target) -> dict[str, str]:
    """The level of each value label whose code the study maps, to compare with other polls."""
    meanings: dict[str, set[str]] = {}
    for step in recoded.steps:
        if step.of_values is not None and step.recode.map:
            [column] = step.columns
            by_code = (step.of_values >= 0) & ~mapped_by_label(column, step.recode)
            for label, level in zip(
                column.values.label_keys[by_code], step.of_values[by_code], strict=True
            ):
                meanings.setdefault(label, set()).add(target.levels[level])
    return {
        label: min(levels)
        for label, levels in sorted(meanings.items())
        if len(levels) == 1 and any(map(str.isalpha, label))
    }
