"""Raw shares of respondents. A share of fewer than five would come close to showing an answer."""

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, OUTCOME, WEIGHT
from mrpflow.posterior.draws import Floats
from mrpflow.posterior.groups import Grouped, Grouping, Part, group_rows, locate, parts_of
from mrpflow.study.analysis import Observed
from mrpflow.study.variables import Variables, base_of

FEWEST_SHOWN = 5


def raw_shares(respondents: pd.DataFrame, groups: Grouped) -> pd.DataFrame:
    """For each group: `n`, and the weighted share with its standard error, never blanked."""
    count, weight = respondents[COUNT].to_numpy(), respondents[WEIGHT].to_numpy()
    total = groups.total(count * weight)
    with np.errstate(invalid="ignore", divide="ignore"):
        share = groups.total(count * weight * respondents[OUTCOME].to_numpy()) / total
        effective = total**2 / groups.total(count * weight**2)
        error = np.sqrt(np.maximum(share * (1 - share), 0) / effective)
    return pd.DataFrame({"n": groups.total(count), "raw": share, "raw_se": error})


def blank_small(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return table.assign(**{name: table[name].where(table["n"] >= FEWEST_SHOWN) for name in columns})


def raw_columns(
    keys: pd.DataFrame, sources: list[tuple[Part, pd.DataFrame | None]], variables: Variables
) -> pd.DataFrame:
    """`n`, `raw` and `raw_se` of a signed sum of shares, each part with its own respondents."""
    n, raw, variance = np.zeros((3, len(keys)))
    for part, respondents in sources:
        names = [*part.grouping.by, *dict(part.grouping.where)]
        if respondents is None or any(base_of(variables, key) not in respondents for key in names):
            return pd.DataFrame(np.nan, keys.index, ["n", "raw", "raw_se"])
        groups = group_rows(respondents, variables, part.grouping)
        shares = blank_small(raw_shares(respondents, groups), ["raw", "raw_se"])
        shares = shares.reindex(locate(keys, groups.keys, variables))
        raw += part.sign * shares["raw"].to_numpy()
        if not part.wider:
            n += shares["n"].fillna(0).to_numpy()
            variance += shares["raw_se"].to_numpy() ** 2
    return pd.DataFrame({"n": n, "raw": raw, "raw_se": np.sqrt(variance)}, keys.index)


def observed_table(spec: Observed, respondents: pd.DataFrame, variables: Variables) -> pd.DataFrame:
    respondents = respondents[respondents[COUNT] > 0]
    parts = parts_of(spec, variables)
    groups = group_rows(respondents, variables, parts[0].grouping)
    if spec.slope is None:
        sources = [(part, respondents) for part in parts]
        return groups.keys.join(raw_columns(groups.keys, [*sources], variables))
    points = groups.keys.join(raw_shares(respondents, groups))
    points["variance"] = points["raw"] * (1 - points["raw"])
    for part in parts[1:]:
        wider = group_rows(respondents, variables, part.grouping)
        benchmark = raw_shares(respondents, wider)["raw"].to_numpy()
        points["raw"] -= benchmark[locate(groups.keys, wider.keys, variables)]
    weights, squares = (groups.total(respondents[COUNT] * respondents[WEIGHT] ** k) for k in (1, 2))
    others = [name for name in spec.by if name != spec.slope]
    return _lines(points, weights, squares, spec.slope, others, variables)


def _lines(
    points: pd.DataFrame,
    weights: Floats,
    squares: Floats,
    over: str,
    others: list[str],
    variables: Variables,
) -> pd.DataFrame:
    """Each group's weighted least-squares line, the same as that through its respondents.

    `squares` sums each point's squared weights, for the slope's sandwich standard error.
    """
    lines = group_rows(points, variables, Grouping.of(others))
    x = np.array(variables[over].numbers)[points[over].cat.codes]
    y = points["raw"].to_numpy()
    averaging = lines.averaging(weights)
    centred = x - (averaging @ x)[lines.index]
    count, n = lines.total(np.ones(len(x))), lines.total(points["n"])
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = averaging @ centred**2
        slope = averaging @ (centred * y) / spread
        intercept = averaging @ y - slope * (averaging @ x)
        residuals = y - intercept[lines.index] - slope[lines.index] * x
        scatter = squares * centred**2 * (points["variance"] + residuals**2)
        error = np.sqrt(lines.total(scatter)) / (spread * lines.total(weights))
    # A line holds two numbers, and one through two points gives both of them away.
    shown = (n >= 2 * FEWEST_SHOWN) & (count > 2)
    columns = {"raw": slope, "raw_se": error, "intercept": intercept}
    return lines.keys.assign(
        n=n, **{name: np.where(shown, values, np.nan) for name, values in columns.items()}
    )
