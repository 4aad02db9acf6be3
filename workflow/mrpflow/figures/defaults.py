"""Figures that a study gets without asking."""

from math import prod
from pathlib import Path
from typing import Any

from mrpflow.figures.words import describe_estimate
from mrpflow.study.analysis import Estimate
from mrpflow.study.figure_checks import MAX_COLOURS
from mrpflow.study.figures import Figure
from mrpflow.study.schema import Study
from mrpflow.study.variables import Variables, with_role

_MOST_PANELS = 60
_MOST_MAPS = 20
_MOST_PAIRS = 20
_PERIODS_MAPPED = 6
_SCORES = {
    "deviance_train": "Deviance, training",
    "deviance_test": "Deviance, test",
    "pd": "pD",
    "dic": "DIC",
    "lpd_difference": "Held-out log density, to best",
    "lpd_difference_se": "Its standard error",
    "area_rmse": "RMSE by area",
}


def default_figures(study: Study, name: str) -> dict[str, Figure]:
    """For each estimate, whichever of a map, a trend and intervals suit its keys."""
    outcome, variables = study.outcomes[name], study.variables
    figures = {}
    for estimate in outcome.estimates:
        title = describe_estimate(outcome.label or name, estimate, variables)
        for kind, plan in (("map", _map), ("trend", _trend), ("intervals", _intervals)):
            if (settings := plan(estimate.by, variables)) is not None:
                figures[f"{kind}-{estimate.stem}"] = Figure.model_validate(
                    {
                        "kind": kind,
                        "title": title,
                        "table": f"estimates/{estimate.stem}",
                        **settings,
                    }
                )
    return figures


def standard_figures(study: Study, name: str, replicated: list[str]) -> dict[str, Figure]:
    """The figures that come with imputation, model comparison and replication."""
    outcome = study.outcomes[name]
    figures: dict[str, dict[str, Any]] = {}
    if outcome.imputation:
        figures["imputation-trace"] = {
            "kind": "trace",
            "table": "imputation-trace",
            "title": "The chains that impute missing answers",
            "caption": "Each line is a chain. They should share a range, with no drift.",
        }
    if outcome.comparison:
        has_area = with_role(study.variables, "area") is not None
        figures["comparison"] = {
            "kind": "table",
            "table": "comparison",
            "title": "The models compared on people who were held out",
            "caption": "Lower deviance is better, and the best model has a log density of 0.",
            "columns": [column for column in _SCORES if has_area or column != "area_rmse"],
            "rename": _SCORES,
        }
    for estimate in outcome.estimates:
        if estimate.stem in replicated and estimate.by:
            figures[f"replication-{estimate.stem}"] = {
                "title": describe_estimate(outcome.label or name, estimate, study.variables),
                **_replication(estimate, study),
            }
    return {key: Figure.model_validate(figure) for key, figure in figures.items()}


def _replication(estimate: Estimate, study: Study) -> dict[str, Any]:
    table = f"replication/{estimate.stem}"
    own = {"table": table, "value": "replication"}
    label = f"The original study, {Path(str(study.replicates)).stem}"
    original = {"table": table, "value": "original", "label": label}
    if _size(estimate.by, study.variables) <= _MOST_PAIRS:
        return {"kind": "intervals", **own, "label": "This study", "layers": [original]}
    few = (key for key in estimate.by if _size([key], study.variables) <= MAX_COLOURS)
    return {
        "kind": "scatter",
        **own,
        "caption": "Each point is a group. On the diagonal, the two studies agree.",
        "axis": "This study",
        "against": original,
        "colour": next(few, None),
        "diagonal": True,
    }


def _size(keys: list[str], variables: Variables) -> int:
    return prod(len(variables[key].levels) for key in keys)


def _map(keys: list[str], variables: Variables) -> dict[str, Any] | None:
    area, time = with_role(variables, "area"), with_role(variables, "time")
    if area not in keys or not variables[str(area)].outlines:
        return None
    others = [key for key in keys if key not in (area, time)]
    if len(others) > 2 or _size(others, variables) > _MOST_MAPS:
        return None
    if time not in keys:
        return {"panels": others}
    return {"panels": [time, *others], "at_most": {time: 1 if others else _PERIODS_MAPPED}}


def _trend(keys: list[str], variables: Variables) -> dict[str, Any] | None:
    time = with_role(variables, "time")
    if time not in keys:
        return None
    others = sorted((key for key in keys if key != time), key=lambda key: _size([key], variables))
    if not others:
        return {"label": "Estimate"}
    colour = others.pop(0) if _size(others[:1], variables) <= 5 else None
    if len(others) <= 2 and _size(others, variables) <= _MOST_PANELS:
        return {"colour": colour, "panels": others}
    return {"lines": others[0]} if len(others) == 1 and not colour else None


def _intervals(keys: list[str], variables: Variables) -> dict[str, Any] | None:
    time = with_role(variables, "time")
    others = sorted((key for key in keys if key != time), key=lambda key: -_size([key], variables))
    if not others or len(others) > 2 or _size(others[1:], variables) > 6:
        return None if keys else {}
    settings: dict[str, Any] = {"rows": others[:1], "panels": others[1:]}
    if time in keys:
        settings |= {"panels": [time, *others[1:]], "at_most": {time: 1}}
    return settings
