"""Checks that a study's figures ask only for tables, keys and levels that it will have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import prod
from typing import TYPE_CHECKING

from mrpflow.errors import suggest
from mrpflow.study.catalogue import Published, catalogue, unshadowed
from mrpflow.study.figures import Plot, Source
from mrpflow.study.formula import parse_formula
from mrpflow.study.terms import expand_columns
from mrpflow.study.variables import Variables, with_role

if TYPE_CHECKING:
    from mrpflow.study.schema import Study

MAX_PANELS = 120
MAX_COLOURS = 8
MAX_TABLE_ROWS = 120
MAX_TABLE_COLUMNS = 12
_NEEDS = {"residuals": "checks/", "trace": "imputation-trace"}


def check_figures(study: Study) -> None:
    if not any(outcome.figures for outcome in study.outcomes.values()):
        return
    tables = {name: catalogue(study, name) for name in study.outcomes}
    for name, outcome in study.outcomes.items():
        for figure_name, figure in outcome.figures.items():
            for number, plot in enumerate(figure.plots, 1):
                try:
                    _check_plot(plot, study, name, tables)
                except ValueError as error:
                    part = f".parts[{number}]" if figure.parts else ""
                    raise ValueError(
                        f"outcomes.{name}.figures.{figure_name}{part}: {error}"
                    ) from None


def _require(word: str, choices: Iterable[str], what: str) -> None:
    choices = list(choices)
    if word not in choices:
        raise ValueError(f"'{word}' is not {what}. {suggest(word, choices)}")


def _check_plot(
    plot: Plot, study: Study, own: str, tables: Mapping[str, Mapping[str, Published]]
) -> None:
    if plot.kind == "graph":
        _require(plot.model, study.outcomes[own].models, "a model")
        return
    read = [(each, _find(each, own, tables)) for each in plot.sources]
    variables = unshadowed(study.variables, [table for _, table in read])
    for source, table in read:
        _check_source(source, table, study, source.outcome or own)
    first = read[0][1]
    if not str(plot.table).startswith(_NEEDS.get(str(plot.kind), "")):
        raise ValueError(f"a {plot.kind} figure needs a table `{_NEEDS[str(plot.kind)]}...`.")
    for column in plot.columns:
        _require(column, first.values, f"a column of {plot.table}")
    if plot.hide_under and "share" not in first.values:
        raise ValueError("`hide_under` needs a table of estimates.")
    placed = _placed_keys(plot, variables)
    known = [key for source, table in read for key in _keys(source, table, variables)]
    for key in [*placed, *plot.at_most]:
        _require(key, known, f"a key of {plot.table}")
    if plot.kind in ("trend", "residuals", "map"):
        _require(placed[0], first.reachable(variables), f"a key of {plot.table}")
    every_key_is_placed = plot.kind in ("trend", "residuals", "map") or plot.rows
    for source, table in read:
        for key in table.keys if every_key_is_placed and source in plot.series else []:
            several = key in variables and _count(plot, source, key, variables) > 1
            groups_placed = several and variables[key].of in placed
            if several and key not in placed and not groups_placed:
                raise ValueError(
                    f"{source.table} has a row for each {key}, which the figure does not place. "
                    f"Add it to `panels`, or keep one level with `where: {{{key}: ...}}`."
                )
    if plot.order:
        _check_order(plot, _find(plot.order, own, tables))
    _check_size(plot, first, variables)


def _find(source: Source, own: str, tables: Mapping[str, Mapping[str, Published]]) -> Published:
    outcome = source.outcome or own
    _require(outcome, tables, "an outcome")
    if source.table is None:
        raise ValueError(f"`table` is required. {suggest('', tables[outcome])}")
    _require(source.table, tables[outcome], f"a table of {outcome}")
    return tables[outcome][source.table]


def _keys(source: Source, table: Published, variables: Variables) -> list[str]:
    """In a table of parameters, one `group` makes `level` a level of that variable."""
    group = source.where.get("group", []) if "batch" in table.keys else []
    if len(group) == 1 and group[0] in variables:
        table = table.model_copy(update={"keys": [*table.keys, *group]})
    return table.reachable(variables)


def _check_source(source: Source, table: Published, study: Study, outcome: str) -> None:
    if source.value is not None:
        _require(source.value, table.values, f"a column of {source.table}")
    for key, levels in source.where.items():
        _require(key, _keys(source, table, study.variables), f"a key of {source.table}")
        choices = _levels(key, table, study, outcome)
        for level in levels if choices else []:
            _require(level, choices, f"a level of {key}")


def _levels(key: str, table: Published, study: Study, name: str) -> list[str]:
    """Empty where only the table itself can tell."""
    outcome = study.outcomes[name]
    if "batch" in table.keys and key in ("batch", "kind"):
        formulas = [parse_formula(model.formula) for model in outcome.models.values()]
        columns = [
            each for formula in formulas for each in expand_columns(formula, study.variables)
        ]
        kinds = ["contrast", "sd", "scale", "correlation"]
        return kinds if key == "kind" else [column.name for column in columns]
    if key in unshadowed(study.variables, [table]):
        return study.variables[key].levels
    return {"model": list(outcome.models), "input": outcome.predictive_comparisons}.get(key, [])


def _placed_keys(plot: Plot, variables: Variables) -> list[str]:
    """The keys that the plot lays out, starting with its horizontal axis or its areas."""
    lead = plot.x
    if plot.kind in ("trend", "residuals") and not (lead := lead or with_role(variables, "time")):
        raise ValueError("the study has no time, so `x` must name the horizontal axis.")
    if plot.kind == "map" and not (
        (lead := with_role(variables, "area")) and variables[lead].outlines
    ):
        raise ValueError("a map needs a variable with `role: area` and `outlines`.")
    keys = [lead, *plot.rows, *plot.panels, plot.colour, plot.lines, plot.names]
    return [key for key in keys if key]


def _count(plot: Plot, source: Source, key: str, variables: Variables) -> int:
    if key not in variables:
        return 1
    count = len(plot.filters(source).get(key) or variables[key].levels)
    return min(count, plot.at_most.get(key, count))


def _check_order(plot: Plot, table: Published) -> None:
    if plot.kind != "intervals" and not set(table.keys) & set(plot.panels):
        raise ValueError("the table of `order` has none of the keys of `panels`.")


def _check_size(plot: Plot, table: Published, variables: Variables) -> None:
    limits = [("panels", plot.panels, MAX_PANELS), ("colours", [plot.colour or ""], MAX_COLOURS)]
    if plot.kind == "table":
        if bool(plot.x) == bool(plot.columns):
            raise ValueError("a table needs either `x`, the key of its columns, or `columns`.")
        rows = plot.rows or [key for key in table.keys if key != plot.x]
        limits += [("rows", rows, MAX_TABLE_ROWS), ("columns", [plot.x or ""], MAX_TABLE_COLUMNS)]
    for what, keys, most in limits:
        count = prod(_count(plot, plot, key, variables) for key in keys)
        if count > most:
            raise ValueError(
                f"{count:,} {what} are too many to read; the limit is {most}. "
                "Keep fewer levels with `where` or `at_most`."
            )
