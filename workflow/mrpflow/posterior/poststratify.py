"""Poststratification, draw by draw: weighted by another outcome, and calibrated, where asked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from mrpflow.columns import COUNT
from mrpflow.errors import InputError
from mrpflow.levels import level_codes
from mrpflow.model.fit import Fit
from mrpflow.posterior.calibration import solve_shifts, split_areas, target_shares
from mrpflow.posterior.draws import Draws, Floats, partner_draws
from mrpflow.posterior.groups import Grouping, group_rows, locate
from mrpflow.posterior.prediction import Chosen, population_predictor, to_shares
from mrpflow.study.analysis import MAIN, Calibration
from mrpflow.study.variables import Variables, with_role


@dataclass(frozen=True)
class Fitted:
    """An outcome's fits, with all else that its estimates depend on."""

    fits: Mapping[str, Fit]
    population: pd.DataFrame
    respondents: pd.DataFrame | None = None  # before imputation; for `n` and `raw`
    predictors: pd.DataFrame | None = None  # for the calibration's targets
    calibration: Calibration | None = None
    among: "Fitted | None" = None


@dataclass(frozen=True)
class Shifts:
    draws: Draws  # a row for each area with people
    targets: Floats  # posterior means, as shares
    uncalibrated: Floats


# A grouping, and whether its shares are calibrated.
Request = tuple[Grouping, bool]


class Poststratifier:
    """One model's shares in the outcome's own population, or in `other_population`."""

    def __init__(
        self,
        fitted: Fitted,
        variables: Variables,
        model: str = MAIN,
        other_population: pd.DataFrame | None = None,
    ) -> None:
        self._fitted, self._variables, self._model = fitted, variables, model
        self._own = other_population is None
        population = fitted.population if other_population is None else other_population
        self.cells = population[population[COUNT] > 0].reset_index(drop=True)
        self._counts = self.cells[COUNT].to_numpy(np.float64)
        self._predictor = population_predictor(fitted.fits[model], self.cells, variables)
        self._among = None
        if fitted.among:
            self._among = Poststratifier(fitted.among, variables, MAIN, self.cells)
            self._partners = partner_draws(self._predictor.draws, self._among._predictor.draws)

    def run(self, requests: Iterable[Request]) -> tuple[dict[Request, Draws], Floats]:
        """The groups' shares, and the people in each cell (with `among`, their posterior mean)."""
        requests = list(dict.fromkeys(requests))
        groupings = list(dict.fromkeys(grouping for grouping, _ in requests))
        grouped = {each: group_rows(self.cells, self._variables, each) for each in groupings}
        averaging = {each: grouped[each].averaging(self._counts) for each in groupings}
        shares = {
            (each, calibrated): Draws(
                grouped[each].keys,
                np.empty((len(grouped[each].keys), self._predictor.draws), np.float32),
            )
            for each, calibrated in requests
        }
        included = np.zeros(len(self.cells)) if self._among else np.ones(len(self.cells))
        for draws in self._predictor.blocks():
            weights = self._weights(draws)
            if weights is not None:
                included += weights.sum(axis=1) / self._predictor.draws
            for calibrated in {calibrated for _, calibrated in requests}:
                cell_shares = self._shares(draws, calibrated).astype(np.float64)
                if weights is not None:
                    cell_shares *= weights
                for each in groupings:
                    if (each, calibrated) in shares:
                        values = _ratio(averaging[each], cell_shares, weights)
                        shares[each, calibrated].values[:, draws] = values
        return shares, self._counts * included

    @cached_property
    def shifts(self) -> Shifts | None:
        """They always come from the outcome's own population, which the official results count."""
        fitted, variables = self._fitted, self._variables
        if fitted.calibration is None:
            return None
        if not self._own:
            return Poststratifier(fitted, variables, self._model).shifts
        assert fitted.predictors is not None
        area = str(with_role(variables, "area"))
        areas = group_rows(self.cells, variables, Grouping.of([area]))
        rows = locate(areas.keys, fitted.predictors[[area]], variables)
        results = np.append(fitted.predictors[fitted.calibration.to].to_numpy(float), np.nan)[rows]
        summing, runs = areas.summing(self._counts), split_areas(areas)
        shifts, targets, before = np.empty((3, len(areas.keys), self._predictor.draws))
        for draws in self._predictor.blocks():
            logits, weights = self._predictor.logits(draws), self._weights(draws)
            weights = np.ones((len(logits), 1)) if weights is None else weights
            targets[:, draws] = target_shares(
                fitted.calibration, results, summing @ weights, areas.keys[area]
            )
            for run, cells, grouped in runs:
                people = self._counts[cells, None] * weights[cells]
                shifts[run, draws], before[run, draws] = solve_shifts(
                    logits[cells], people, grouped, targets[run, draws]
                )
        return Shifts(Draws(areas.keys, shifts), targets.mean(axis=1), before.mean(axis=1))

    @cached_property
    def _cell_shifts(self) -> tuple[Floats, np.ndarray]:
        """A row of shifts for each level of the area, and each cell's row."""
        assert self.shifts is not None
        keys, area = self.shifts.draws.keys, self.shifts.draws.keys.columns[0]
        if area not in self.cells:
            raise InputError(f"The calibration is by {area}, so the population needs that column.")
        table = np.zeros((len(self._variables[area].levels), self._predictor.draws), np.float32)
        table[level_codes(keys, self._variables, area)] = self.shifts.draws.values
        return table, level_codes(self.cells, self._variables, area)

    def _shares(self, draws: Chosen, calibrated: bool) -> Floats:
        logits = self._predictor.logits(draws)
        if calibrated and self._fitted.calibration:
            table, rows = self._cell_shifts
            logits += table[:, draws][rows]
        return to_shares(logits)

    def _weights(self, draws: Chosen) -> Floats | None:
        """The share of each cell that the outcome is about, such as its voters."""
        if self._among is None:
            return None
        partners = self._partners[draws]
        weights = self._among._shares(partners, calibrated=True).astype(np.float64)
        further = self._among._weights(partners)
        return weights if further is None else weights * further


def _ratio(averaging: sparse.csc_array, weighted: Floats, weights: Floats | None) -> Floats:
    means = averaging @ weighted
    return means if weights is None else means / (averaging @ weights)
