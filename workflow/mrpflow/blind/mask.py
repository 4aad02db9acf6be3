"""Wipe the real answers before a poll is first written to disk."""

import pandas as pd

from mrpflow.columns import COUNT, OUTCOME


def mask_answers(rows: pd.DataFrame, counted: bool) -> pd.DataFrame:
    """What `read_poll` gave, with nothing left of an answer but whether there is one.

    A `counted` poll has a row for each of a cell's two answers; the first gets all its people.
    """
    masked = rows.assign(**{OUTCOME: 0 * rows[OUTCOME]})
    if counted:
        counts = rows[COUNT].to_numpy().reshape(-1, 2)
        masked[COUNT] = (counts.sum(axis=1, keepdims=True) * [1.0, 0.0]).ravel()
    return masked
