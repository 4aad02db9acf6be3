"""The published tables that a figure can draw on, known from the study alone."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mrpflow.study.analysis import Estimate, table_name
from mrpflow.study.base import Spec
from mrpflow.study.figures import Unit
from mrpflow.study.variables import Variables, with_role

if TYPE_CHECKING:
    from mrpflow.study.schema import Study

SUMMARY = ["mean", "sd", "q2.5", "q25", "q50", "q75", "q97.5"]
_RAW = ["n", "raw", "raw_se"]
_BATCH_KEYS = ["model", "kind", "batch", "term", "group", "level"]
_SCORES = [
    *("deviance_train", "deviance_test", "pd", "dic"),
    *("lpd", "lpd_difference", "lpd_difference_se", "rank"),
]


class Published(Spec):
    """What a table holds."""

    keys: list[str]
    values: list[str]  # columns, and the prefixes of a comparison's two sides
    unit: Unit
    side_unit: Unit | None = None  # of the two sides, where the table's own values are differences

    def reachable(self, variables: Variables) -> list[str]:
        """Its keys, and the variables that group them."""
        groupings = [name for name, each in variables.items() if each.of in self.keys]
        return list(dict.fromkeys([*self.keys, *groupings]))


def unshadowed(variables: Variables, tables: Iterable[Published]) -> Variables:
    """In a table of parameters, `group` or `kind` is its own column and no variable so named."""
    taken = {key for table in tables if table.keys == _BATCH_KEYS for key in table.keys}
    return {name: each for name, each in variables.items() if not {name, each.of} & taken}


def catalogue(study: Study, name: str) -> dict[str, Published]:
    """An outcome's tables, by their paths in its folder, without `.csv`."""
    outcome, area = study.outcomes[name], with_role(study.variables, "area")
    tables: dict[str, Published] = {}

    def add(path: str, keys: list[str], values: list[str], unit: Unit) -> None:
        tables[path] = Published(keys=keys, values=values, unit=unit)

    for estimate in outcome.estimates:
        values = [*SUMMARY, *_RAW, "population", "share"]
        if outcome.calibration and estimate.calibrated:
            values.append("uncalibrated")
        add(f"estimates/{estimate.stem}", estimate.by, values, unit_of(estimate))
        if study.replicates:
            tables[f"replication/{estimate.stem}"] = Published(
                keys=estimate.by,
                values=[*SUMMARY, "original", "replication", "z"],
                unit="points",
                side_unit=unit_of(estimate),
            )
    for stem, partial in outcome.partials.items():
        keys = [key for key in partial.by if key != partial.slope]
        unit: Unit = "points" if partial.minus or partial.slope else "share"
        add(f"partials/{stem}", keys, SUMMARY, "number" if partial.logit else unit)
    for stem, observed in outcome.observed.items():
        keys = [key for key in observed.by if key != observed.slope]
        differs = observed.minus_by is not None or observed.slope
        add(f"observed/{stem}", keys, _RAW, "points" if differs else "share")
    for keys in outcome.checks:
        add(f"checks/{table_name(keys)}", keys, [*SUMMARY, "n", "raw", "p_value"], "share")
    add("parameters", _BATCH_KEYS, SUMMARY, "number")
    for path, twins in (
        ("rounding", outcome.twins("rounding")),
        ("laplace", outcome.twins("method")),
    ):
        if twins:
            add(path, _BATCH_KEYS, ["mean", "sd", "against", "difference"], "number")
    if outcome.predictive_comparisons:
        add("apc", ["input"], SUMMARY, "points")
    if outcome.calibration and area:
        add("calibration", ["model", area], [*SUMMARY, "target", "uncalibrated"], "number")
    if outcome.comparison:
        add("comparison", ["model"], _SCORES + ["area_rmse"] * bool(area), "number")
    if outcome.comparison and area:
        add("comparison-areas", ["model", area], ["n", "raw", "predicted", "error"], "share")
    if outcome.imputation:
        add("imputation-trace", ["variable", "level", "chain", "iteration"], ["share"], "share")
    return tables


def unit_of(estimate: Estimate) -> Unit:
    differs = estimate.difference or estimate.minus_outcome or estimate.minus_by is not None
    return "points" if differs else "share"
