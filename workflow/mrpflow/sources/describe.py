"""What a raw file holds, and what a study's recodes make of it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mrpflow.sources.files import Paths, read_blocks
from mrpflow.sources.numbers import spell
from mrpflow.sources.raw import Mask, Notes, RawColumn
from mrpflow.sources.recode import Step, apply
from mrpflow.sources.rows import stream_rows
from mrpflow.sources.targets import DROPPED, MISSING, UNKNOWN, Target, census_targets
from mrpflow.study.codes import BLANK
from mrpflow.study.recodes import Table
from mrpflow.study.sources import Census, Poll
from mrpflow.study.variables import Variables

MOST_CODES = 500
ROWS_DESCRIBED = 1_000_000
NO_LEVEL = {MISSING: "(missing)", DROPPED: "(dropped)", UNKNOWN: "(not mapped)"}


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    label: str | None
    value_labels: dict[str, str]
    missing_codes: list[str]  # that occur, and that the file itself marks as missing
    counts: dict[str, int]  # rows with each code, in order; empty if there are over MOST_CODES
    distinct: int
    blank: int
    rows: int
    numeric: bool
    minimum: float | None
    maximum: float | None


def describe_file(path: Path, table: Table | None = None) -> list[ColumnSummary]:
    """Every column of a file, from its first ROWS_DESCRIBED rows or so."""
    table = table or Table(file=path.name)
    paths = {table.file: path} | {
        name: path.parent / name for name in filter(None, [table.codebook])
    }
    blocks = []
    for block in read_blocks(table, None, paths):
        blocks.append(block)
        if sum(len(each.data) for each in blocks) >= ROWS_DESCRIBED:
            break
    summaries = []
    for name, data in pd.concat([block.data for block in blocks]).items():
        notes = blocks[0].notes.get(str(name), Notes())
        summaries.append(_summarize(RawColumn.of(data, notes, table), notes))
    return summaries


def _summarize(column: RawColumn, notes: Notes) -> ColumnSummary:
    values = column.values
    counts = column.rows_of_each(np.ones(len(column.positions), bool))
    answered = ~values.blank
    numbers = values.numbers[answered]
    numeric = bool(len(numbers)) and bool((~np.isnan(numbers) | values.in_doubt[answered]).all())
    ranged = numeric and not np.isnan(numbers).any()
    codes: dict[str, int] = {}
    if answered.sum() <= MOST_CODES:
        for at in np.argsort(values.numbers, kind="stable"):
            if answered[at] or values.marked_missing[at]:
                codes[values.texts[at]] = codes.get(values.texts[at], 0) + int(counts[at])
    return ColumnSummary(
        name=column.name,
        label=notes.label or None,
        value_labels={
            spell(code) if isinstance(code, float) else str(code): label
            for code, label in notes.value_labels.items()
        },
        missing_codes=values.texts[values.marked_missing].tolist() if notes.missing else [],
        counts=codes,
        distinct=int(answered.sum()),
        blank=int(counts[values.blank].sum()),
        rows=len(column.positions),
        numeric=numeric,
        minimum=float(numbers.min()) if ranged else None,
        maximum=float(numbers.max()) if ranged else None,
    )


def cross_tables(
    source: Poll | Census, variables: Variables, paths: Paths
) -> dict[str, pd.DataFrame]:
    """For each recode: the rows that pass the filters, by raw code and by the level it gives."""
    found: dict[str, list[pd.DataFrame]] = {name: [] for name in sorted(source.columns)}
    for table, ledger in stream_rows(source, paths, whole=isinstance(source, Poll)):
        targets = census_targets(table, source, variables) if isinstance(source, Census) else {}
        for name, parts in found.items():
            target = targets.get(name) or (
                Target.of(name, variables[name].levels)
                if name in variables
                else Target.outcome(name)
            )
            steps = apply(table, source.columns[name], target, paths).steps
            parts += [_cross(step, target, ledger.kept) for step in steps if step.columns]
    keys = ["column", "code", "label", "level"]
    return {
        name: pd.concat(parts).groupby(keys, sort=False)["rows"].sum().reset_index()
        for name, parts in found.items()
        if parts
    }


def _cross(step: Step, target: Target, rows: Mask) -> pd.DataFrame:
    cells = pd.DataFrame(np.column_stack([*(each.positions for each in step.columns), step.levels]))
    lines = []
    for (*positions, level), count in cells[rows].value_counts().items():  # type: ignore[misc]
        held = [(each.values, at) for each, at in zip(step.columns, positions, strict=True)]
        order = [(np.nan_to_num(v.numbers[at], nan=np.inf), v.keys[at] or "~") for v, at in held]
        line = {
            "column": ", ".join(column.name for column in step.columns),
            "code": ", ".join(values.texts.iloc[at] or BLANK for values, at in held),
            "label": ", ".join(filter(None, (values.labels[at] for values, at in held))),
            "level": target.levels[level] if level >= 0 else NO_LEVEL[level],
            "rows": count,
        }
        lines.append((order, line))
    ordered = [line for _, line in sorted(lines, key=lambda each: each[0])]
    return pd.DataFrame(ordered, columns=["column", "code", "label", "level", "rows"])
