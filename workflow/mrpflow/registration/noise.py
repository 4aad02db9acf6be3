"""How far each number of a published table may move when only the sampler's draws change."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from mrpflow.model.thresholds import LEAST_ESS
from mrpflow.posterior.draws import QUANTILES

_NORMAL = NormalDist()


@dataclass(frozen=True)
class EffectiveDraws:
    bulk: float
    tail: float


def effective_draws(table: str, diagnostics: pd.DataFrame | None) -> EffectiveDraws:
    """The fewest behind any row of a table, such as `estimates/year`; else what the gate demands.

    A row's own figure would be too high where it also rests on another outcome's fit.
    """
    folder, _, stem = table.partition("/")
    kinds = ["contrast", "scale", "correlation"]
    if folder == "estimates":
        kinds = ["estimate"]
    elif folder.startswith("comparison"):
        kinds = ["deviance"]
    if diagnostics is not None:
        rows = diagnostics[diagnostics["kind"].isin(kinds)].dropna(subset=["ess_bulk", "ess_tail"])
        if folder == "estimates":
            rows = rows[rows["quantity"].str.split("[").str[0] == stem]
        if len(rows):
            return EffectiveDraws(rows["ess_bulk"].min(), rows["ess_tail"].min())
    return EffectiveDraws(LEAST_ESS[kinds[0]], LEAST_ESS[kinds[0]])


def standard_errors(
    numbers: pd.DataFrame, other_run: pd.DataFrame, draws: EffectiveDraws, population_varies: bool
) -> pd.DataFrame:
    """The Monte Carlo error of each column that has any. The others must not change at all."""
    spreads = _spreads(numbers, population_varies)
    errors = {name: spread / np.sqrt(draws.bulk) for name, spread in spreads.items()}
    if all(name in numbers for name in ["sd", *QUANTILES]):
        errors |= _errors_of_shape(numbers, other_run, min(draws.bulk, draws.tail))
    if "coverage" in numbers:
        errors["coverage"] = 1 / numbers["rows"] + 0.1 / np.sqrt(draws.tail)
    return pd.DataFrame({name: errors[name] for name in numbers if name in errors}, numbers.index)


def _errors_of_shape(
    numbers: pd.DataFrame, other_run: pd.DataFrame, draws: float
) -> dict[str, pd.Series]:
    # Capped, or a quantile that is far off would widen its own tolerance.
    slopes = _quantile_slopes(numbers).clip(upper=2 * _quantile_slopes(other_run))
    errors = {
        name: slopes[name] * np.sqrt(p * (1 - p) / draws) / _NORMAL.pdf(_NORMAL.inv_cdf(p))
        for name, p in QUANTILES.items()
    }
    # In a long tail, one draw can raise the sd and leave every quantile where it was.
    steepest = slopes.max(axis=1)
    sd_if_normal = (numbers["q97.5"] - numbers["q2.5"]) / (2 * _NORMAL.inv_cdf(0.975))
    long_tail = (steepest / sd_if_normal - 1).fillna(1).clip(0, 1)
    excess = (numbers["sd"] - sd_if_normal).clip(lower=0)
    errors["sd"] = steepest / np.sqrt(2 * draws) + long_tail * excess / 2
    # A replicated share of n answers moves in steps.
    step = 1 / numbers["n"].clip(lower=1) if "p_value" in numbers else 0
    return {name: error + step for name, error in errors.items()}


def _quantile_slopes(numbers: pd.DataFrame) -> pd.DataFrame:
    """Each quantile's change for one normal score, which in a normal posterior is the sd."""
    scores = [_NORMAL.inv_cdf(p) for p in QUANTILES.values()]
    between = np.diff(numbers[list(QUANTILES)].to_numpy(float), axis=1) / np.diff(scores)
    low, inner_low, inner_high, high = between.T

    def outermost(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
        growth = np.divide(outer, inner, out=np.ones_like(outer), where=inner > 0)
        return outer * growth.clip(1, 4)

    slopes = [outermost(low, inner_low), np.fmax(low, inner_low), np.fmax(inner_low, inner_high)]
    slopes += [np.fmax(inner_high, high), outermost(high, inner_high)]
    return pd.DataFrame(dict(zip(QUANTILES, slopes, strict=True)), index=numbers.index)


def _spreads(numbers: pd.DataFrame, population_varies: bool) -> dict[str, pd.Series]:
    """The posterior sd behind each average over draws, or a bound on it where none is recorded."""
    spreads: dict[str, pd.Series] = {}
    for name in numbers.columns[numbers.columns.str.fullmatch(r"(\w+_)?sd")]:
        prefix, sd = name.removesuffix("sd"), numbers[name]
        spreads |= {f"{prefix}mean": sd, name: 3 * sd}
        spreads |= {f"{prefix}q2.5": 5 * sd, f"{prefix}q97.5": 5 * sd}
    if "sd" in numbers:
        sd = numbers["sd"]
        spreads["residual"] = sd
        spreads["difference"] = sd + numbers.get("against_sd", 0)
        spreads["p_value"] = pd.Series(0.5, numbers.index)
        if "z" in numbers:
            spreads["z"] = 1 + numbers["z"].abs()
        if "target" in numbers:  # calibration: the sd is that of a shift in logits
            spreads["uncalibrated"] = sd / 4
    if "pd" in numbers:
        # A deviance has an sd of about sqrt(2 pd), and more on people held out.
        deviance = pd.Series(3 * np.sqrt(numbers["pd"].abs().max() + 1), numbers.index)
        sums = ("deviance_train", "deviance_test", "pd", "dic", "lpd", "lpd_difference")
        spreads |= dict.fromkeys((*sums, "lpd_difference_se"), deviance)
        spreads["expected_log_score"] = deviance / numbers["deviance_test"]
    if "predicted" in numbers:
        spreads |= dict.fromkeys(("predicted", "error"), 0.5 / np.sqrt(numbers["n"] + 1))
    bounded_by_itself = ["rmse", "rmse_all", "area_rmse"]
    if population_varies:
        bounded_by_itself += ["population", "share"]
    return spreads | {name: numbers[name] for name in bounded_by_itself if name in numbers}
