"""Census cells for the periods between and beyond the censuses."""

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, HELD


def interpolate(wide: pd.DataFrame, periods: list[float], area: str | None) -> pd.DataFrame:
    """Counts for each period's position, from cells by census. Cells with no people are left out.

    Each area is linear between the censuses that have it, and holds the nearest beyond them.
    """
    counts = wide.to_numpy()
    present = counts > 0
    if area:
        present = wide.groupby(area).transform("sum").to_numpy() > 0
    else:
        present = np.broadcast_to(present.any(axis=0), counts.shape)
    patterns, pattern_of = np.unique(present, axis=0, return_inverse=True)
    censuses = wide.columns.to_numpy(float)
    parts = []
    for number, pattern in enumerate(patterns):
        if not pattern.any():
            continue
        cells, dates = np.flatnonzero(pattern_of == number), censuses[pattern]
        weights = np.array([np.interp(periods, dates, unit) for unit in np.eye(len(dates))])
        between = counts[np.ix_(cells, pattern)] @ weights
        row, period = np.nonzero(between)
        held = (np.array(periods) < dates[0]) | (np.array(periods) > dates[-1])
        parts.append(
            pd.DataFrame(
                {
                    "cell": cells[row],
                    "period": period,
                    COUNT: between[row, period],
                    HELD: held[period],
                }
            )
        )
    return pd.concat(parts, ignore_index=True)
