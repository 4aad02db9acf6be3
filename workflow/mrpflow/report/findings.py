"""The main results in plain sentences. Each number is one that a published table holds."""

from collections.abc import Iterator

import pandas as pd

from mrpflow.figures.words import level_name, listed, noun, write_number
from mrpflow.report.outcome import Results
from mrpflow.study.analysis import MAIN, Estimate
from mrpflow.study.catalogue import unit_of
from mrpflow.study.figures import Unit
from mrpflow.study.variables import with_role

_MOST_BREAKDOWNS = 5
_MOST_DIFFERENCES = 3


def findings(results: Results) -> list[str]:
    time = with_role(results.variables, "time")
    published = [
        each
        for each in results.outcome.estimates
        if each.model == MAIN and each.calibrated and len(results.estimates(each))
    ]
    shares = [each for each in published if unit_of(each) == "share" and not each.where]
    shares.sort(key=lambda each: (len(set(each.by) - {time}), time not in each.by))
    sentences: list[str] = []
    covered: set[str] = set()
    for estimate in shares:
        keys = [key for key in estimate.by if key != time]
        if not keys and not sentences:
            sentences += _overall(results, estimate, time)
        elif not covered.issuperset(keys) and len(sentences) <= _MOST_BREAKDOWNS:
            sentences.append(_breakdown(results, estimate, keys, time))
            covered.update(keys)
    differences = [each for each in published if each.difference or each.minus_outcome]
    sentences += [_difference(results, each) for each in differences[:_MOST_DIFFERENCES]]
    if not sentences:
        sentences += [_breakdown(results, each, each.by, None) for each in published[:2]]
    return [*sentences, *_inputs(results), *_replication(results), *_recovery(results)]


def _value(row: pd.Series, unit: Unit = "share") -> str:
    mean, low, high = (write_number(row[name], unit) for name in ("mean", "q2.5", "q97.5"))
    mean += " points" * (unit == "points")
    return mean if low == high else f"{mean} ({low.rstrip('%')} to {high})"


def _group(results: Results, row: pd.Series, keys: list[str]) -> str:
    names = (level_name(key, row[key], results.variables, alone=len(keys) > 1) for key in keys)
    return ", ".join(names) or "everybody"


def _polled(table: pd.DataFrame, time: str) -> pd.DataFrame:
    """Periods without a poll are no findings: the model only fills them in."""
    asked = table.groupby(time)["n"].transform("sum") > 0
    return table[asked] if asked.any() else table


def _last_period(results: Results, table: pd.DataFrame, time: str) -> pd.DataFrame:
    table = _polled(table, time)
    found = set(table[time])
    return table[
        table[time] == [each for each in results.variables[time].levels if each in found][-1]
    ]


def _overall(results: Results, estimate: Estimate, time: str | None) -> Iterator[str]:
    table = results.estimates(estimate)
    if time is None or time not in estimate.by:
        source = ", after calibration to official results" if results.outcome.calibration else ""
        yield f"Overall, the estimate is {_value(table.iloc[0])}{source}."
        return
    table = _polled(table, time)
    first, last = table.iloc[0], table.iloc[-1]
    sentence = f"In {last[time]}, the estimate is {_value(last)}"
    yield sentence + (f", against {_value(first)} in {first[time]}." if len(table) > 1 else ".")
    extremes = {"highest": table["mean"].argmax(), "lowest": table["mean"].argmin()}
    within = [
        f"{word} in {table.iloc[at][time]}, at {_value(table.iloc[at])}"
        for word, at in extremes.items()
        if 0 < at < len(table) - 1
    ]
    if within:
        yield f"Of the periods with a poll, it is {', and '.join(within)}."
    if last.get("extrapolated", False):
        yield f"In {last[time]}, the population is extrapolated from the nearest census."


def _breakdown(results: Results, estimate: Estimate, keys: list[str], time: str | None) -> str:
    table, unit = results.estimates(estimate), unit_of(estimate)
    lead = f"By {listed([noun(key, results.variables) for key in keys])}"
    if not keys or estimate.where or unit != "share":
        lead = results.title(estimate)
    if time is not None and time in estimate.by:
        table = _last_period(results, table, time)
        held = "extrapolated" in table and table["extrapolated"].any()
        lead += f", in {table[time].iloc[0]}{' (population extrapolated)' * bool(held)}"
    low, high = table.iloc[table["mean"].argmin()], table.iloc[table["mean"].argmax()]
    if len(table) == 1:
        return f"{lead}: {_value(low, unit)}."
    sentence = (
        f"{lead}, it runs from {_value(low, unit)} for {_group(results, low, keys)} "
        f"to {_value(high, unit)} for {_group(results, high, keys)}."
    )
    if results.outcome.calibration and keys == [with_role(results.variables, "area")]:
        return f"{sentence} These are the official results, to which the model is calibrated."
    return sentence + " Even these two intervals overlap." * bool(low["q97.5"] > high["q2.5"])


def _difference(results: Results, estimate: Estimate) -> str:
    table = results.estimates(estimate)
    if len(table) == 1:
        return f"{results.title(estimate)}: {_value(table.iloc[0], 'points')}."
    above, below = (table["q2.5"] > 0).sum(), (table["q97.5"] < 0).sum()
    return (
        f"{results.title(estimate)}: of {len(table):,} groups, the difference is clearly above "
        f"zero in {above:,} and clearly below in {below:,}."
    )


def _inputs(results: Results) -> Iterator[str]:
    if results.has("apc") and len(table := results.table("apc")) > 1:
        gaps = [
            f"{noun(row['input'], results.variables)} {100 * row['mean']:.0f}"
            for _, row in table.sort_values("mean", ascending=False).iterrows()
        ]
        yield (
            "Between two people who differ in one thing and are otherwise alike, the typical gap "
            f"in percentage points is: {listed(gaps)}."
        )


def _replication(results: Results) -> Iterator[str]:
    compared = [
        each for each in results.outcome.estimates if results.has(f"replication/{each.stem}")
    ]
    tables = [(each, results.table(f"replication/{each.stem}")) for each in compared]
    if tables := [(each, table) for each, table in tables if len(table)]:
        # The finest table of at most two keys, where there is one.
        estimate, table = max(tables, key=lambda pair: (len(pair[0].by) <= 2, len(pair[1])))
        by = listed([noun(key, results.variables) for key in estimate.by])
        yield (
            f"Against the original study, the estimates{f' by {by}' if by else ''} differ by "
            f"{100 * table['mean'].abs().mean():.1f} points on average."
        )


def _recovery(results: Results) -> Iterator[str]:
    if results.has("recovery") and len(table := results.table("recovery")):
        row = table.iloc[table["rows"].argmax()]
        yield (
            f"The simulated truth is known. In {row['estimate']}, {row['coverage']:.0%} of the "
            f"{row['rows']:,} intervals hold it."
        )
