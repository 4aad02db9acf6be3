"""A whole study, and the checks that span its parts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from mrpflow.layout import WORK
from mrpflow.study.analysis import MAIN, Calibration, Estimate, Observed, Partial
from mrpflow.study.analysis_checks import check_among, check_analysis, require, require_distinct
from mrpflow.study.base import Identifier, Slug, Spec
from mrpflow.study.figure_checks import check_figures
from mrpflow.study.figures import Figure
from mrpflow.study.formula import parse_formula
from mrpflow.study.limits import check_limits
from mrpflow.study.models import (
    Comparison,
    Imputation,
    Model,
    Priors,
    Sampler,
    Standardizations,
)
from mrpflow.study.simulation import Simulation, check_simulation
from mrpflow.study.source_checks import check_sources
from mrpflow.study.sources import Census, FileNote, Poll, Predictor
from mrpflow.study.terms import expand_columns
from mrpflow.study.variables import (
    Variable,
    Variables,
    base_of,
    census_regions,
    check_variables,
    with_role,
)

# A published table has these columns beside the study's variables.
RESERVED_COLUMNS = {
    *("mean", "sd", "q25", "q50", "q75", "n", "raw", "raw_se", "population", "share", "data"),
    *("extrapolated", "uncalibrated", "uncalibrated_mean", "uncalibrated_sd", "target", "model"),
    *("residual", "p_value", "intercept", "predicted", "error", "z"),
}


class Shared(Spec):
    """Settings of an outcome that may also stand at the top, as defaults for all outcomes."""

    population: list[Census] = []
    """Census files. Several periods are interpolated linearly."""
    predictors: dict[Identifier, Predictor] = {}
    """Numbers for each area, for formulas and calibration."""
    priors: Priors = Field(default_factory=Priors)
    """The priors of all models."""
    standardize: Standardizations = {}
    """Centres and sds for `z()`, where those of the data are not wanted."""
    sampler: Sampler = Field(default_factory=Sampler)
    """How long the chains run."""
    imputation: Imputation | None = None
    """Impute missing predictors. Without it, incomplete rows are dropped and counted."""


class Outcome(Shared):
    """A yes-or-no answer, and all that is computed for it."""

    label: str | None = None
    """What a 1 means, for figures and the report, such as `Support for the death penalty`."""
    note: str | None = None
    """A caveat that its figures and the report carry."""
    polls: list[Poll] = Field(min_length=1)
    """The files of respondents."""
    models: dict[Slug, Model]
    """Models by name. `main` is the one that is published."""
    comparison: Comparison | None = None
    """Compare models on held-out people."""
    among: Slug | None = None
    """Another outcome, such as turnout, whose draws weight the population for this one."""
    calibration: Calibration | None = None
    """Make each area's total equal its official result."""
    estimates: list[Estimate] = []
    """Poststratified tables. By default: overall, and by each variable of the main model."""
    partials: dict[Slug, Partial] = {}
    """Predictions from chosen terms of the model. Each is written to `partials/<name>.csv`."""
    observed: dict[Slug, Observed] = {}
    """Raw shares of respondents, with no model. Each is written to `observed/<name>.csv`."""
    checks: list[list[Identifier]] = []
    """Posterior predictive checks: the keys of each."""
    predictive_comparisons: list[Identifier] = []
    """Inputs for which to compute average predictive comparisons."""
    figures: dict[Slug, Figure] = {}
    """Figures to draw from the tables. Each is written to `figures/<name>.pdf` and `.png`."""

    def model_variables(self, variables: Variables, model: str | None = None) -> list[str]:
        """The variables that polls must supply for one model or all, sorted by name."""
        models = self.models.values() if model is None else [self.models[model]]
        used = {
            base_of(variables, name) if name in variables else with_role(variables, "area")
            for each in models
            for name in parse_formula(each.formula).names
        }
        return sorted(name for name in variables if name in used)

    @property
    def fully_fitted(self) -> list[str]:
        """Models fitted on all respondents: all but those that are only compared."""
        compared = self.comparison.models if self.comparison else []
        wanted = {MAIN, *(estimate.model for estimate in self.estimates)}
        return [name for name in self.models if name in wanted or name not in compared]

    def twins(self, setting: Literal["rounding", "method"]) -> list[tuple[str, str]]:
        """Pairs of fitted models that differ in this setting alone; the second has its default."""
        default = Model.model_fields[setting].default
        fitted = {
            name: self.models[name].model_dump(exclude={"label"}) for name in self.fully_fitted
        }
        return [
            (name, other)
            for name, model in fitted.items()
            for other, plain in fitted.items()
            if model != plain and {**model, setting: default} == plain
        ]


class Study(Shared):
    """A study file."""

    format: Literal[1, "1"] = 1
    """The version of this file format."""
    title: str
    """The title of the report."""
    description: str | None = None
    """A paragraph for the report."""
    seed: int = Field(default=1, ge=0)
    """Every random number derives from this."""
    variables: dict[Identifier, Variable]
    """What describes a respondent, with its levels. `us-states` also declares `region`, the four of
    the Census Bureau."""
    files: dict[str, FileNote] = {}
    """Where raw files come from, by their names."""
    outcomes: dict[Slug, Outcome] = Field(min_length=1)
    """The yes-or-no answers to estimate. Each name becomes a folder of results."""
    simulation: Simulation | None = None
    """Simulate the raw files, and label every result as simulated."""
    replicates: str | None = None
    """A study whose estimates are compared with this one's."""

    def among_chain(self, name: str) -> list[str]:
        """The outcome that weights this one, the one that weights that, and so on."""
        among = self.outcomes[name].among
        return [among, *self.among_chain(among)] if among else []

    def population_variables(self, name: str) -> list[str]:
        """The columns of an outcome's population, sorted by name."""
        outcome = self.outcomes[name]
        used = {*outcome.model_variables(self.variables), with_role(self.variables, "time")}
        for other_name, other in self.outcomes.items():
            for estimate in other.estimates:
                if name in (other_name, estimate.minus_outcome):
                    used |= {base_of(self.variables, key) for key in estimate.names}
        for each in (outcome, *map(self.outcomes.__getitem__, self.among_chain(name))):
            used |= set(each.model_variables(self.variables, MAIN))
            if each.calibration:
                used.add(with_role(self.variables, "area"))
        return sorted(key for key in filter(None, used) if self.variables[key].role != "poll")

    @model_validator(mode="before")
    @classmethod
    def _add_regions(cls, given: Any) -> Any:
        variables = given.get("variables") if isinstance(given, dict) else None
        if isinstance(variables, dict) and "region" not in variables:
            for name, variable in variables.items():
                if variable == "us-states":
                    return {**given, "variables": {**variables, "region": census_regions(name)}}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        variables = self.variables
        check_variables(variables)
        _check_names(self)
        for name, outcome in self.outcomes.items():
            check_among(name, self.outcomes)
            with _under(name):
                _check_models(outcome, variables)
                modelled = outcome.model_variables(variables)
                check_sources(
                    name, outcome.polls, outcome.population, outcome.predictors, variables, modelled
                )
            if not outcome.estimates:
                estimates = _default_estimates(outcome, variables)
                self.outcomes[name] = outcome.model_copy(update={"estimates": estimates})
        for name in self.outcomes:
            with _under(name):
                check_analysis(self, name)
        for name, outcome in self.outcomes.items():
            with _under(name):
                check_limits(outcome, variables, self.population_variables(name))
        check_figures(self)
        check_simulation(self)
        return self


@contextmanager
def _under(outcome: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"outcomes.{outcome}.{error}") from None


def _default_estimates(outcome: Outcome, variables: Variables) -> list[Estimate]:
    """Each is for every period, since an average over the years is seldom wanted."""
    time = [*filter(None, [with_role(variables, "time")])]
    groups = [
        name
        for name in outcome.model_variables(variables, MAIN)
        if variables[name].role in ("area", "person")
    ]
    groups.sort(key=lambda name: variables[name].role != "area")
    return [Estimate(by=time), *(Estimate(by=[name, *time]) for name in groups)]


def _check_names(study: Study) -> None:
    for name in sorted(study.variables.keys() & RESERVED_COLUMNS):
        raise ValueError(f"variables.{name}: the results have a column of this name. Rename it.")
    require_distinct(study.outcomes, "outcomes", "Names must differ in more than case.")
    for name, outcome in study.outcomes.items():
        if name in study.variables:
            raise ValueError(f"outcomes.{name}: a variable has this name too. Rename one.")
        if name.casefold() == WORK:
            raise ValueError(f"outcomes.{name}: the folder of work files has this name. Rename it.")
        for key in ("models", "partials", "observed", "figures"):
            require_distinct(
                getattr(outcome, key),
                f"outcomes.{name}.{key}",
                "Names must differ in more than case.",
            )
        for model in outcome.models:
            if model.casefold().endswith("-train"):
                raise ValueError(
                    f"outcomes.{name}.models.{model}: `-train` marks training fits. Rename it."
                )


def _check_models(outcome: Outcome, variables: Variables) -> None:
    if MAIN not in outcome.models:
        raise ValueError(f"models: one model must be named '{MAIN}'.")
    for clash in sorted(outcome.predictors.keys() & variables.keys()):
        raise ValueError(f"predictors.{clash}: a variable has this name too. Rename one.")
    if outcome.predictors and with_role(variables, "area") is None:
        raise ValueError("predictors: they need a variable with `role: area`.")
    known = [*variables, *outcome.predictors]
    for name in outcome.standardize:
        require(name, known, "standardize", "declared")
    for name, model in outcome.models.items():
        formula = parse_formula(model.formula)
        for used in formula.names:
            choices = list(variables) if used in formula.groupings else known
            require(used, choices, f"models.{name}", "a variable")
        try:
            expand_columns(formula, variables)
        except ValueError as error:
            raise ValueError(f"models.{name}: {error}") from None
        if model.method == "laplace" and (
            formula.autoregressive or any(term.by for term in formula.varying)
        ):
            raise ValueError(f"models.{name}: ar1() and gr(by =) need `method: bayes`.")
    compared = outcome.comparison.models if outcome.comparison else []
    for name in compared:
        require(name, outcome.models, "comparison.models", "a model")
    require_distinct(compared, "comparison.models")
