"""A finished study, for notebooks: its tables, its draws, and estimates that it did not ask for."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr
from pydantic import ValidationError

from mrpflow.errors import InputError, suggest
from mrpflow.gate.diagnostics import diagnose, fit_row
from mrpflow.gate.verdict import check_convergence
from mrpflow.layout import Layout
from mrpflow.levels import with_levels
from mrpflow.model.fit import Fit
from mrpflow.posterior.draws import Draws
from mrpflow.posterior.estimates import Estimator
from mrpflow.posterior.new_population import prepare_population
from mrpflow.posterior.poststratify import Fitted
from mrpflow.study.analysis import MAIN, Estimate
from mrpflow.study.analysis_checks import check_estimate
from mrpflow.study.limits import check_estimate_size
from mrpflow.study.messages import describe
from mrpflow.study.schema import Study
from mrpflow.study.variables import base_of
from mrpflow.tables import read_csv

FORMAT = 1


def load_results(folder: str | Path) -> "Results":
    """`folder` is `results/<study>`, from a run that finished and so passed the gate."""
    layout = Layout(Path(folder))
    if not layout.study.is_file():
        raise InputError(
            f"{folder} holds no finished study. Give the folder that has report.html; if its last "
            "run stopped, or a fit did not converge, run the study again to see why."
        )
    saved = json.loads(layout.study.read_text(encoding="utf-8"))
    if saved.get("format") != FORMAT:
        raise InputError(f"{layout.study} is not in format {FORMAT}. Upgrade mrpflow.")
    study = Study.model_validate(saved["study"])
    mark = "blind rehearsal" if saved["blind"] else "simulated" if study.simulation else None
    return Results(layout, study, mark)


@dataclass(frozen=True, repr=False)
class Results:
    layout: Layout
    study: Study
    mark: str | None  # says that the data are not real

    def __repr__(self) -> str:
        mark = f" ({self.mark})" if self.mark else ""
        return f"<{self.study.title}{mark}: {', '.join(self.study.outcomes)}>"

    def __getitem__(self, outcome: str) -> "OutcomeResults":
        if outcome not in self.study.outcomes:
            raise InputError(
                f"'{outcome}' is not an outcome. {suggest(outcome, self.study.outcomes)}"
            )
        return OutcomeResults(self, outcome)


@dataclass(frozen=True)
class OutcomeResults:
    results: Results
    name: str

    @property
    def tables(self) -> list[str]:
        folder = self.results.layout.published(self.name)
        paths = sorted(folder.rglob("*.csv"))
        return [path.relative_to(folder).with_suffix("").as_posix() for path in paths]

    def table(self, name: str) -> pd.DataFrame:
        """A published table, such as `estimates/state-year`, with levels in the study's order."""
        if name not in self.tables:
            raise InputError(f"'{name}' is not a table. {suggest(name, self.tables)}")
        variables = self.results.study.variables
        path = self.results.layout.published(self.name) / f"{name}.csv"
        table = read_csv(path, [*variables, "level", "term", "model"])
        return with_levels(table, variables, [key for key in variables if key in table])

    def inference_data(self, model: str = MAIN) -> xr.DataTree:
        """The draws of a model's effects, scales and correlations, as ArviZ takes them."""
        return xr.load_datatree(self._draws_path(self.name, model), engine="h5netcdf")

    def poststratify(
        self,
        by: list[str],
        population: pd.DataFrame | None = None,
        count: str = "count",
        **more: Any,
    ) -> pd.DataFrame:
        """A table like those under estimates/. `more` takes the other keys of an estimate.

        `population` has a column for each variable of the model, and the people in `count`. Any
        other column may be a key too.
        """
        estimate, estimator = self._estimate(by, population, count, more)
        table = estimator.table(estimate)
        return table.assign(data=self.results.mark) if self.results.mark else table

    def draws(
        self,
        by: list[str],
        population: pd.DataFrame | None = None,
        count: str = "count",
        **more: Any,
    ) -> Draws:
        """The draws behind `poststratify`: `.keys`, and `.values` with a row for each."""
        estimate, estimator = self._estimate(by, population, count, more)
        return estimator.draws(estimate)

    def _estimate(
        self, by: list[str], population: pd.DataFrame | None, count: str, more: dict[str, Any]
    ) -> tuple[Estimate, Estimator]:
        study, asked = self.results.study, {"by": by, **more}
        for key in sorted(more.keys() - Estimate.model_fields.keys()):
            raise InputError(f"'{key}' is not a setting. {suggest(key, Estimate.model_fields)}")
        try:
            estimate = Estimate.model_validate(asked)
        except ValidationError as error:
            raise InputError(describe(error, "poststratify")) from None
        if population is not None:
            population, variables = prepare_population(
                population, count, study.variables, estimate.names
            )
            study = study.model_copy(update={"variables": variables})
        try:
            check_estimate(estimate, study, self.name, "poststratify")
            check_estimate_size(
                [estimate], study.variables, study.outcomes[self.name].sampler.draws
            )
        except ValueError as error:
            raise InputError(str(error)) from None
        names = filter(None, (self.name, estimate.minus_outcome))
        sides = {name: self._fitted(name, estimate.model) for name in names}
        for key in estimate.names:
            for side in sides.values():
                cells = side.population if population is None else population
                if base_of(study.variables, key) not in cells:
                    raise InputError(
                        f"The population has no column '{key}'. Pass a `population` that has it."
                    )
        fitted = sides[self.name]
        estimator = Estimator([estimate], fitted, study.variables, sides, population)
        fit = fitted.fits[estimate.model]
        check_convergence(
            diagnose(estimator.judged(estimate), fit, estimate.model),
            fit_row(fit, estimate.model, 0),
        )
        return estimate, estimator

    def _fitted(self, name: str, model: str) -> Fitted:
        layout, outcome = self.results.layout, self.results.study.outcomes[name]
        return Fitted(
            fits={model: Fit.load(self._draws_path(name, model))},
            population=pd.read_parquet(layout.population(name)),
            respondents=pd.read_parquet(layout.respondents(name)),
            predictors=pd.read_parquet(layout.predictors(name)) if outcome.calibration else None,
            calibration=outcome.calibration,
            among=self._fitted(outcome.among, MAIN) if outcome.among else None,
        )

    def _draws_path(self, name: str, model: str) -> Path:
        fitted = self.results.study.outcomes[name].fully_fitted
        if model not in fitted:
            raise InputError(
                f"'{model}' is not a model fitted on all respondents. {suggest(model, fitted)}"
            )
        return self.results.layout.draws(name, model)
