"""Respondents, and whole polls, that are in the data more than once."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError
from mrpflow.sources.ledger import Ledger
from mrpflow.sources.raw import RawTable, count_rows
from mrpflow.study.sources import Poll

Hashes = NDArray[np.uint64]

# Even rows that hold a coin toss alone repeat so long a stretch by chance about once in 10^19.
_STRETCH = 40
# A whole poll is compared with one other, not with every stretch, so fewer rows are proof.
_SHORTEST_POLL = 16
_TWICE = (
    "as if a poll were in the file twice. Name the columns of the `id`, so that each respondent "
    "counts once; or, if the rows are different people, add `repeats: all`."
)


def hash_rows(frame: pd.DataFrame) -> Hashes:
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()


def drop_repeats(table: RawTable, poll: Poll, ledger: Ledger) -> None:
    """Count each ID once. Without IDs, refuse a file in which a block of rows comes again."""
    if poll.repeats == "all":
        return
    rows = np.flatnonzero(ledger.kept)
    content = pd.DataFrame(
        {
            name: pd.factorize(column.values.keys)[0][column.positions[rows]]
            for name, column in sorted(table.columns.items())
        },
        index=rows,
    )
    if not poll.id:
        hashes = hash_rows(content)
        _refuse_repeated_block(hashes, rows, poll)
        _refuse_scattered_copies(hashes, poll)
        return
    ids = table.keys(poll.id).iloc[rows].dropna()
    repeated = ids.duplicated(keep="last" if poll.repeats == "last" else "first")
    if poll.repeats == "error" and repeated.any():
        _refuse_conflicts(table, content.loc[ids.index], ids, poll)
    ledger.drop(np.isin(np.arange(table.length), ids.index[repeated]), "repeated respondent")


def _refuse_conflicts(table: RawTable, content: pd.DataFrame, ids: pd.Series, poll: Poll) -> None:
    differs = content != content.groupby(ids).transform("first")
    if conflicts := int(differs.any(axis=1).sum()):
        names = [table[str(name)].name for name in differs.columns[differs.any()]]
        raise InputError(
            f"{poll.file}: in {count_rows(conflicts)}, an earlier row's {' and '.join(poll.id)} "
            f"comes again with another value of {', '.join(names)}. Say which to keep, with "
            "`repeats: first` or `repeats: last`; if they are different people, lengthen `id`."
        )


def _runs(hashes: Hashes) -> tuple[Hashes, NDArray[np.intp]]:
    """Runs of equal rows, and where they start. Those of a sorted file prove nothing."""
    starts = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)])
    lengths = np.diff(starts, append=len(hashes))
    return hash_rows(pd.DataFrame({"row": hashes[starts], "length": lengths})), starts


def _stretches(runs: Hashes) -> Hashes:
    count = max(len(runs) - _STRETCH + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(_STRETCH):
        hashes = hashes * np.uint64(1_000_003) + runs[offset : offset + count]
    return hashes


def _refuse_repeated_block(hashes: Hashes, rows: NDArray[np.intp], poll: Poll) -> None:
    runs, starts = _runs(hashes)
    again = starts[np.flatnonzero(pd.Index(_stretches(runs)).duplicated())]
    half = len(hashes) // 2
    if len(runs) >= 2 * _SHORTEST_POLL and np.array_equal(hashes[:half], hashes[half:]):
        again = np.array([half])
    if len(again):
        raise InputError(
            f"{poll.file}: from about row {rows[again[0]] + 1:,}, a block of earlier rows is "
            f"repeated, {_TWICE}"
        )


def _refuse_scattered_copies(hashes: Hashes, poll: Poll) -> None:
    """Find a repeated poll in a file that has been sorted since.

    Where people are alike by chance, the numbers of rows that come once, twice and three times
    satisfy twice^2 <= 1.5 once thrice, as in any mixture of Poissons. Copies add pairs alone.
    """
    once, twice, thrice = np.bincount(pd.Series(hashes).value_counts(), minlength=4)[1:4]
    if twice**2 > 10 * (once + 15) * (thrice + 15):
        raise InputError(
            f"{poll.file}: {twice:,} rows come exactly twice, far more than by chance, {_TWICE}"
        )


def refuse_repeated_polls(polls: dict[str, Hashes]) -> None:
    """Refuse two polls with the same rows in any order, or one that lies within another."""
    runs = {name: _runs(hashes)[0] for name, hashes in polls.items()}
    stretches = {name: pd.Index(_stretches(found)).unique() for name, found in runs.items()}
    for one, another in combinations(polls, 2):
        shorter, longer = sorted((stretches[one], stretches[another]), key=len)
        within = len(shorter) > _STRETCH and (longer.get_indexer(shorter) >= 0).mean() > 0.5
        if within or _same_rows(polls[one], polls[another], len(runs[one])):
            raise InputError(
                f"The polls {one} and {another} hold the same respondents. Remove one; or, if they "
                "are different people, add `repeats: all` to either."
            )


def _same_rows(one: Hashes, another: Hashes, runs: int) -> bool:
    if len(one) != len(another) or runs < _SHORTEST_POLL:
        return False
    varied = len(pd.unique(one)) >= _SHORTEST_POLL
    return np.array_equal(one, another) or (
        varied and np.array_equal(np.sort(one), np.sort(another))
    )
