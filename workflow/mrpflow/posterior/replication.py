"""Two studies' estimates of the same thing, side by side."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from mrpflow.posterior.draws import QUANTILES

_SHOWN = ["mean", "sd", "q2.5", "q97.5", "n"]
_SIDES = ("original", "replication")


def compare_studies(
    original: pd.DataFrame, replication: pd.DataFrame, keys: list[str]
) -> pd.DataFrame:
    """The rows that both tables have, and the replication minus the original.

    The studies are taken as independent, and the difference as normal. Where calibration has made
    either estimate a constant, both are compared as they were before calibration.
    """
    first, second = (
        table.astype(dict.fromkeys(keys, str)).set_index(keys if keys else np.zeros(len(table)))
        for table in (original, replication)
    )
    shared = second.index[second.index.isin(first.index)]
    sides = [first.loc[shared], second.loc[shared]]
    uncalibrated = np.any(
        [(side["sd"] == 0) & ("uncalibrated_sd" in side) for side in sides], axis=0
    )
    table = pd.DataFrame(index=shared)
    for name, side in zip(_SIDES, sides, strict=True):
        shown = side[_SHOWN]
        if "uncalibrated_sd" in side:
            before = _normal(side["uncalibrated_mean"], side["uncalibrated_sd"]).assign(n=side["n"])
            shown = shown.mask(pd.Series(uncalibrated, shared), before[_SHOWN], axis=0)
        table[[f"{name}_{column}" for column in _SHOWN]] = shown
    difference = _normal(
        table["replication_mean"] - table["original_mean"],
        np.hypot(table["replication_sd"], table["original_sd"]),
    )
    table[list(difference)] = difference
    table["z"] = table["mean"] / table["sd"].where(table["sd"] > 0)
    return table.assign(uncalibrated=uncalibrated).reset_index(drop=not keys)


def _normal(mean: pd.Series, sd: pd.Series) -> pd.DataFrame:
    quantiles = {name: mean + NormalDist().inv_cdf(p) * sd for name, p in QUANTILES.items()}
    return pd.DataFrame({"mean": mean, "sd": sd, **quantiles})
