"""From a study's scenario to its raw files, and the truth behind them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mrpflow.areas.predictors import read_predictors
from mrpflow.columns import COUNT
from mrpflow.levels import level_codes
from mrpflow.population.build import build_population
from mrpflow.simulate.census import simulate_population
from mrpflow.simulate.people import People
from mrpflow.simulate.polls import Pollster
from mrpflow.simulate.predictors import PredictorWriter, counted_columns
from mrpflow.simulate.raw import RawTables
from mrpflow.simulate.streams import streams_of
from mrpflow.simulate.truth import (
    TRUTH,
    Term,
    by_area,
    default_effects,
    draw_terms,
    matching_term,
    true_chances,
)
from mrpflow.simulate.writers import write_table
from mrpflow.study.simulation import Scenario, Sources
from mrpflow.study.source_checks import supplied_by
from mrpflow.study.sources import files_of
from mrpflow.study.variables import with_role


@dataclass(frozen=True)
class Simulated:
    truth: pd.DataFrame  # the population's cells in every period, with COUNT and TRUTH
    respondents: pd.DataFrame  # what reading and merging the polls gives


def simulate_files(
    scenario: Scenario, paths: Mapping[str, Path], folder: Path, seed: int
) -> dict[str, Simulated]:
    """Write `scenario.stand_ins` into `folder`. `paths` finds the files that are kept."""
    variables, simulation = scenario.variables, scenario.simulation
    paths = {**paths, **{name: folder / name for name in scenario.stand_ins}}
    people = People(variables, simulation, streams_of(seed))
    raw = RawTables(simulation, paths)
    # An outcome that weights another comes before it.
    outcomes = dict(
        sorted(scenario.outcomes.items(), key=lambda item: (bool(item[1].among), item[0]))
    )
    populations = {name: _population(each, people, raw, paths) for name, each in outcomes.items()}
    _add_predictors(outcomes, next(iter(populations.values())), people, raw)
    for file in files_of([each.predictors for each in outcomes.values()]):
        if file in raw.formats:
            write_table(raw.table(file), raw.formats[file], folder)
    terms: dict[str, list[Term]] = {}
    simulated = {}
    for name, sources in outcomes.items():
        cells = populations[name]
        terms[name] = _terms(name, sources, cells, people, paths, terms)
        chances = partial(true_chances, terms[name], variables=variables)
        respondents = Pollster(name, cells, chances, people, raw).run(sources.polls)
        simulated[name] = Simulated(cells.assign(**{TRUTH: chances(cells)}), respondents)
    for file, table in raw.formats.items():
        write_table(raw.table(file), table, folder)
    return simulated


def _population(
    sources: Sources, people: People, raw: RawTables, paths: Mapping[str, Path]
) -> pd.DataFrame:
    variables, censuses = people.variables, sources.population
    supplied = set.intersection(*map(supplied_by, censuses or sources.polls)) & variables.keys()
    names = sorted(name for name in supplied if variables[name].role in ("person", "area"))
    if censuses and censuses[0].file in people.simulation.keep:
        cells, _ = build_population(censuses, variables, names, paths)
        return cells[[name for name in cells if name in variables or name == COUNT]]
    return simulate_population(censuses, names, people, raw)


def _add_predictors(
    outcomes: dict[str, Sources], cells: pd.DataFrame, people: People, raw: RawTables
) -> None:
    area, time = (with_role(people.variables, role) for role in ("area", "time"))
    if area is None:
        return
    areas = people.variables[area].levels
    sizes = people.counts([area], None)
    if area in cells and cells[COUNT].sum() > len(cells):
        sizes = np.bincount(level_codes(cells, people.variables, area), cells[COUNT], len(areas))
        sizes = sizes / (cells[time].nunique() if time else 1)
    counted = set()
    for sources in outcomes.values():
        official = sources.calibration
        for name, predictor in sources.predictors.items():
            counted |= counted_columns(
                predictor, bool(official and official.counts and official.to == name)
            )
    writer = PredictorWriter(areas, sizes, counted, raw, people.streams)
    for sources in outcomes.values():
        for name in sorted(sources.predictors):
            writer.write(sources.predictors[name])


def _terms(
    outcome: str,
    sources: Sources,
    cells: pd.DataFrame,
    people: People,
    paths: Mapping[str, Path],
    earlier: dict[str, list[Term]],
) -> list[Term]:
    """The outcome's truth, shifted where needed so that it gives the official results."""
    variables = people.variables
    predictors = read_predictors(sources.predictors, variables, paths)
    felt = [name for name in variables if name in cells or variables[name].role == "poll"]
    effects = people.simulation.truth.get(outcome) or default_effects(felt)
    terms = draw_terms(outcome, effects, variables, cells, predictors, people.streams)
    if sources.calibration is None:
        return terms
    weights = cells[COUNT].to_numpy()
    if sources.among:
        weights = weights * true_chances(earlier[sources.among], cells, variables)
    totals = by_area(predictors, sources.calibration.to, variables)
    if not sources.calibration.counts:
        areas = level_codes(cells, variables, str(with_role(variables, "area")))
        totals = totals * np.bincount(areas, weights, len(totals))
    return [*terms, matching_term(terms, cells, weights, totals, variables)]
