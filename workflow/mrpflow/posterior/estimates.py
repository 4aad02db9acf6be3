"""An outcome's estimates, from one pass over the population for each model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mrpflow.columns import HELD
from mrpflow.errors import InputError
from mrpflow.posterior.draws import Draws, partner_draws
from mrpflow.posterior.groups import Grouping, add, combine, group_rows, locate, parts_of
from mrpflow.posterior.observed import raw_columns
from mrpflow.posterior.poststratify import Fitted, Poststratifier
from mrpflow.study.analysis import Estimate
from mrpflow.study.variables import Variables, base_of, with_role


@dataclass(frozen=True)
class Estimates:
    tables: dict[str, pd.DataFrame]  # by the file's name
    calibration: pd.DataFrame | None
    judged: dict[str, Draws]  # for each model, what the gate judges: its uncalibrated estimates


def estimate_all(
    estimates: list[Estimate],
    fitted: Fitted,
    variables: Variables,
    others: Mapping[str, Fitted] | None = None,
) -> Estimates:
    """`others` has each outcome that a `minus_outcome` names."""
    estimator = Estimator(estimates, fitted, variables, others or {})
    tables = {estimate.stem: estimator.table(estimate) for estimate in estimates}
    judged, shifts = {}, []
    for model in dict.fromkeys(estimate.model for estimate in estimates):
        own = [estimate for estimate in estimates if estimate.model == model]
        judged[model] = Draws.stack([estimator.judged(estimate) for estimate in own])
        if found := estimator.passes[None, model].poststratifier.shifts:
            keys = found.draws.keys.assign(target=found.targets, uncalibrated=found.uncalibrated)
            keys.insert(0, "model", model)
            shifts.append(Draws(keys, found.draws.values).summary())
    return Estimates(tables, pd.concat(shifts, ignore_index=True) if shifts else None, judged)


class _Pass:
    """All the shares that some estimates need from one model of one outcome."""

    def __init__(
        self,
        estimates: list[Estimate],
        fitted: Fitted,
        variables: Variables,
        population: pd.DataFrame | None,
    ) -> None:
        self.fitted, self.variables = fitted, variables
        self.poststratifier = Poststratifier(fitted, variables, estimates[0].model, population)
        self.shares, self.people = self.poststratifier.run(
            (part.grouping, calibrated)
            for estimate in estimates
            for part in parts_of(estimate, variables)
            for calibrated in (False, self.calibrates(estimate.calibrated))
        )

    def calibrates(self, wanted: bool) -> bool:
        return wanted and self.fitted.calibration is not None

    def draws(self, estimate: Estimate, calibrated: bool) -> Draws:
        return combine(
            parts_of(estimate, self.variables),
            lambda grouping: self.shares[grouping, self.calibrates(calibrated)],
            self.variables,
        )

    def total(self, keys: pd.DataFrame, grouping: Grouping, values: np.ndarray) -> np.ndarray:
        groups = group_rows(self.poststratifier.cells, self.variables, grouping)
        return groups.total(values)[locate(keys, groups.keys, self.variables)]

    def extrapolated(self, keys: pd.DataFrame, estimate: Estimate) -> np.ndarray:
        cells = self.poststratifier.cells
        held = cells[HELD].to_numpy(float) if HELD in cells else np.zeros(len(cells))
        parts = parts_of(estimate, self.variables)
        own = [self.total(keys, part.grouping, held) for part in parts if not part.wider]
        return np.sum(own, axis=0) > 0


class Estimator:
    """The draws and the tables of some estimates, in the study's population or in another."""

    def __init__(
        self,
        estimates: list[Estimate],
        fitted: Fitted,
        variables: Variables,
        others: Mapping[str, Fitted],
        population: pd.DataFrame | None = None,
    ) -> None:
        self.variables = variables
        wanted: dict[tuple[str | None, str], list[Estimate]] = {}
        for estimate in estimates:
            for outcome in dict.fromkeys([None, estimate.minus_outcome]):
                wanted.setdefault((outcome, estimate.model), []).append(estimate)
        self.passes = {
            (outcome, model): _Pass(
                chosen, others[outcome] if outcome else fitted, variables, population
            )
            for (outcome, model), chosen in wanted.items()
        }

    def draws(self, estimate: Estimate, calibrated: bool = True) -> Draws:
        calibrated = calibrated and estimate.calibrated
        draws, *subtracted = (side.draws(estimate, calibrated) for side in self._sides(estimate))
        for other in subtracted:
            partners = partner_draws(draws.values.shape[1], other.values.shape[1])
            draws = add(draws, Draws(other.keys, other.values[:, partners]), -1, self.variables)
        if len(draws.keys) == 0:
            raise InputError(
                f"estimates: {estimate.stem} has no rows, as nobody in the population has the "
                "levels that it asks for. Check its `where` and `difference`."
            )
        return draws

    def judged(self, estimate: Estimate) -> Draws:
        """Uncalibrated, and before any other outcome, which has its own gate, is subtracted."""
        draws = self._sides(estimate)[0].draws(estimate, calibrated=False)
        rows = zip(*(draws.keys[name] for name in draws.keys), strict=True)
        names = [f"{estimate.stem}[{', '.join(row)}]" for row in rows] or [estimate.stem]
        return Draws(pd.DataFrame({"kind": "estimate", "quantity": names}), draws.values)

    def table(self, estimate: Estimate) -> pd.DataFrame:
        variables, sides = self.variables, self._sides(estimate)
        draws, parts, own = self.draws(estimate), parts_of(estimate, variables), sides[0]
        sources = [
            (replace(part, sign=sign * part.sign), side.fitted.respondents)
            for sign, side in zip((1, -1), sides, strict=False)
            for part in parts
        ]
        table = draws.summary().join(raw_columns(draws.keys, sources, variables))
        table["population"] = own.total(draws.keys, parts[0].grouping, own.people)
        everybody = own.total(draws.keys, _place_and_period(estimate, variables), own.people)
        table["share"] = table["population"] / everybody
        if with_role(variables, "time") in own.poststratifier.cells:
            flags = [side.extrapolated(draws.keys, estimate) for side in sides]
            table["extrapolated"] = np.any(flags, axis=0)
        if any(side.calibrates(estimate.calibrated) for side in sides):
            before = self.draws(estimate, calibrated=False).summary()
            table["uncalibrated_mean"], table["uncalibrated_sd"] = before["mean"], before["sd"]
        return table

    def _sides(self, estimate: Estimate) -> list[_Pass]:
        outcomes = dict.fromkeys([None, estimate.minus_outcome])
        return [self.passes[outcome, estimate.model] for outcome in outcomes]


def _place_and_period(estimate: Estimate, variables: Variables) -> Grouping:
    """Everybody who is in the same area and period as a row of the estimate."""

    def counts(name: str) -> bool:
        return variables[base_of(variables, name)].role in ("area", "time")

    where = parts_of(estimate, variables)[0].grouping.where
    return Grouping.of(
        filter(counts, estimate.by), {name: levels for name, levels in where if counts(name)}
    )
