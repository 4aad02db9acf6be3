"""Interviews of one person in several polls."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError
from mrpflow.polls.columns import ID, LINK
from mrpflow.polls.repeats import Hashes
from mrpflow.sources.raw import Mask, RawTable
from mrpflow.study.sources import Poll


def id_columns(table: RawTable, poll: Poll, rows: Mask) -> dict[str, Hashes]:
    """The hashed IDs of these rows, in this poll and in earlier ones."""
    found = {ID: _hashed(table.keys(poll.id), rows)} if poll.id else {}
    for number, panel in enumerate(poll.earlier):
        column = table[panel.source]
        found[f"{LINK}{number}"] = _hashed(column.keys(), rows & ~column.has(panel.missing))
    return found


def _hashed(keys: pd.Series, rows: Mask) -> Hashes:
    hashes = pd.util.hash_pandas_object(keys, index=False).to_numpy()
    return np.where(rows & keys.notna().to_numpy(), hashes, np.uint64(0))


def link_people(parts: list[pd.DataFrame], polls: list[Poll]) -> NDArray[np.int64]:
    """A number for each row of all the polls, equal along any chain of links.

    Dropped rows take part, since a person may skip the question in the middle wave.
    """
    starts = np.cumsum([0, *map(len, parts)])
    rows = np.arange(starts[-1])
    mentions: dict[str, list[pd.Series]] = {poll.title: [] for poll in polls}
    for start, part, poll in zip(starts, parts, polls, strict=False):
        named = {ID: poll.title} if poll.id else {}
        named |= {f"{LINK}{number}": panel.poll for number, panel in enumerate(poll.earlier)}
        for column, title in named.items():
            ids = pd.Series(part[column].to_numpy(), start + np.arange(len(part)))
            mentions[title].append(ids[ids != 0])
    _check_links(parts, polls)
    groups = [pd.concat(found) for found in mentions.values() if found]
    person, settled = rows, False
    while not settled:
        before, person = person, person.copy()
        for ids in groups:
            lowest = pd.Series(person[ids.index]).groupby(ids.to_numpy()).transform("min")
            np.minimum.at(person, ids.index, lowest.to_numpy())
        person = person[person]
        settled = np.array_equal(person, before)
    return person


def _check_links(parts: list[pd.DataFrame], polls: list[Poll]) -> None:
    by_title = {poll.title: part for poll, part in zip(polls, parts, strict=True)}
    for poll, part in zip(polls, parts, strict=True):
        for number, panel in enumerate(poll.earlier):
            links = part[f"{LINK}{number}"].loc[lambda ids: ids != 0]
            known = links.isin(by_title[panel.poll][ID])
            where = f"{poll.file}, column {panel.source}"
            if not known.any():
                raise InputError(f"{where}: none of its values is an `id` of {panel.poll}.")
            if (times := links[~known].value_counts().max()) > 2:
                raise InputError(
                    f"{where}: {times:,} rows share a value that is no `id` of {panel.poll}. If it "
                    "marks people who were not in that poll, list it under the link's `missing`."
                )
