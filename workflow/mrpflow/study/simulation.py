"""The part of a study that asks for simulated stand-ins of its raw files."""

from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from mrpflow.study.analysis import Calibration
from mrpflow.study.analysis_checks import require
from mrpflow.study.base import Identifier, Label, Slug, Spec
from mrpflow.study.codes import is_number
from mrpflow.study.source_checks import has_numeric_periods, supplied_by
from mrpflow.study.sources import Census, Poll, Predictor, Source, files_of
from mrpflow.study.variables import Variables

if TYPE_CHECKING:
    from mrpflow.study.schema import Study

MAX_RESPONDENTS = 10_000_000
Positive = Annotated[float, Field(gt=0)]


class Effect(Spec):
    """One term of the true log odds: a coefficient for each combination of `by`, times `times`."""

    by: list[Identifier] = []
    """The variables that it varies by; none for a single coefficient."""
    times: list[Identifier] = []
    """Variables and predictors that multiply it, each with mean 0 and sd 1 in the population."""
    mean: list[float] | float = 0.0
    """The coefficient, or one for each level of the only variable in `by`."""
    sd: float = Field(default=0.0, ge=0)
    """The sd of a normal draw that is added to each coefficient."""
    phi: float | None = Field(default=None, gt=-1, lt=1)
    """Makes the draws a stationary AR(1) along the last of `by`, with innovations of `sd`."""


class Trait(Spec):
    """How one variable is spread in the population, and how polls distort it."""

    shares: list[Positive] = []
    """The relative size of each level, in the first period; by default they are drawn."""
    final_shares: list[Positive] = []
    """The same in the last period; by default `shares`."""
    spread: float = Field(default=0.2, ge=0, le=3)
    """The sd of its log shares between areas; for the area variable, of the areas' log sizes."""
    response: list[Positive] = []
    """Each level's relative chance of being polled; by default they are drawn."""
    missing: float = Field(default=0.01, ge=0, le=0.9)
    """The share of respondents who do not give it, where a poll's recode can say so."""


class StandIn(Spec):
    """What the study's own description of a file leaves open."""

    covers: dict[Identifier, list[Label]] = {}
    """The levels that the file holds, such as its years; by default all that its recodes allow."""
    lacks: dict[Identifier, list[Label]] = {}
    """For a census: cells with one of these levels on each of these variables have no rows."""
    columns: list[str] = []
    """For a joined file: the raw columns that it holds, besides those that it is joined on."""


class Simulation(Spec):
    """Write the study's raw files from a known truth."""

    respondents: int = Field(default=15_000, ge=100, le=MAX_RESPONDENTS)
    """Respondents with an answer, for each outcome, shared equally among its polls' periods."""
    no_answer: float = Field(default=0.05, ge=0, le=1)
    """Further rows with no usable answer, as a share of the respondents."""
    people: int = Field(default=100_000_000, ge=1000, le=10_000_000_000)
    """The size of the population in the first period."""
    traits: dict[Identifier, Trait] = {}
    """The population and the polls' biases, by variable."""
    truth: dict[Slug, dict[Slug, Effect]] = {}
    """For each outcome, its terms by name. By default each variable has an effect of sd 0.4."""
    files: dict[str, StandIn] = {}
    """Details of stand-ins, by the file's name."""
    keep: list[str] = []
    """Predictor, code and census tables that are used as they are, and not simulated."""


class Sources(Spec):
    """All that the simulator knows of an outcome: nothing of its models."""

    polls: list[Poll]
    population: list[Census]
    predictors: dict[Identifier, Predictor]
    among: Slug | None
    calibration: Calibration | None


class Scenario(Spec):
    """The parts of a study that decide its stand-ins."""

    variables: Variables
    outcomes: dict[Slug, Sources]
    simulation: Simulation

    @property
    def stand_ins(self) -> list[str]:
        """The names of the files that the simulator writes."""
        return [name for name in self._files if name not in self.simulation.keep]

    @property
    def kept(self) -> list[str]:
        """The names of the real files that it reads."""
        return [name for name in self._files if name in self.simulation.keep]

    @property
    def _files(self) -> list[str]:
        named = (name for sources in self.outcomes.values() for name in files_of(sources))
        return list(dict.fromkeys(named))


def scenario_of(study: "Study") -> Scenario:
    assert study.simulation is not None
    outcomes = {
        name: Sources(**{key: getattr(outcome, key) for key in Sources.model_fields})
        for name, outcome in study.outcomes.items()
    }
    return Scenario(variables=study.variables, outcomes=outcomes, simulation=study.simulation)


def check_simulation(study: "Study") -> None:
    """Raise ValueError, naming the key, where the simulation does not fit the study."""
    if study.simulation is None:
        return
    try:
        _check(scenario_of(study))
    except ValueError as error:
        raise ValueError(f"simulation.{error}") from None


def _check(scenario: Scenario) -> None:
    simulation, variables = scenario.simulation, scenario.variables
    plain = [name for name, variable in variables.items() if variable.of is None]
    for name, trait in simulation.traits.items():
        require(name, plain, "traits", "a variable with levels of its own")
        for key in ("shares", "final_shares", "response"):
            _one_for_each_level(getattr(trait, key), name, variables, f"traits.{name}.{key}")
    for outcome, effects in simulation.truth.items():
        require(outcome, list(scenario.outcomes), "truth", "an outcome")
        predictors = list(scenario.outcomes[outcome].predictors)
        for name, effect in effects.items():
            _check_effect(effect, variables, predictors, f"truth.{outcome}.{name}")
    _check_files(scenario, plain)


def _check_files(scenario: Scenario, plain: list[str]) -> None:
    keep = scenario.simulation.keep
    for name in keep:
        require(name, scenario.stand_ins + scenario.kept, "keep", "a file of this study")
    for name in scenario.stand_ins:
        if PurePath(name).is_absolute() or ".." in PurePath(name).parts:
            raise ValueError(
                f"keep: a stand-in for '{name}' would be written outside the results. "
                "Give the file's name alone, or list it here."
            )
    for sources in scenario.outcomes.values():
        for poll in sources.polls:
            if poll.file in keep:
                raise ValueError(f"keep: {poll.file} is a poll, and has no known truth.")
        for source in (*sources.polls, *sources.population):
            _check_source(source, scenario.simulation.files)
        if len({census.file in keep for census in sources.population}) > 1:
            raise ValueError("keep: list all of an outcome's censuses, or none.")
    for file, stand_in in scenario.simulation.files.items():
        require(file, scenario.stand_ins, "files", "a simulated file of this study")
        for key, chosen in (("covers", stand_in.covers), ("lacks", stand_in.lacks)):
            for name, levels in chosen.items():
                require(name, plain, f"files.{file}.{key}", "a variable with levels of its own")
                variable = scenario.variables[name]
                for level in levels:
                    if not (has_numeric_periods(variable) and is_number(level)):
                        require(level, variable.levels, f"files.{file}.{key}.{name}", "a level")


def _check_source(source: Source, files: dict[str, StandIn]) -> None:
    if source.todo:
        raise ValueError(
            f"files: the entry for {source.file} has a `todo`, so nothing says what to write. "
            "Fill it in first."
        )
    for name in files.get(source.file, StandIn()).lacks:
        censused = sorted(supplied_by(source)) if isinstance(source, Census) else []
        require(name, censused, f"files.{source.file}.lacks", "a variable of this census")
    for join in source.join:
        for name in files.get(join.file, StandIn()).columns:
            require(name, source.raw_columns, f"files.{join.file}.columns", "a column that is read")


def _check_effect(effect: Effect, variables: Variables, predictors: list[str], key: str) -> None:
    for name in effect.by:
        require(name, list(variables), f"{key}.by", "a variable")
    counted = [name for name, variable in variables.items() if variable.role != "poll"]
    for name in effect.times:
        require(name, [*counted, *predictors], f"{key}.times", "a census variable or a predictor")
    if effect.phi is not None and not effect.by:
        raise ValueError(f"{key}.phi: it needs a variable in `by`.")
    if isinstance(effect.mean, list):
        if len(effect.by) != 1:
            raise ValueError(f"{key}.mean: a list needs exactly one variable in `by`.")
        _one_for_each_level(effect.mean, effect.by[0], variables, f"{key}.mean")


def _one_for_each_level(numbers: list[float], name: str, variables: Variables, key: str) -> None:
    levels = len(variables[name].levels)
    if numbers and len(numbers) != levels:
        raise ValueError(f"{key}: it has {len(numbers)} numbers, and {name} has {levels} levels.")
