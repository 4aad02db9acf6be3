"""The study's variables. Each has a finite list of levels, in the order of the outputs."""

from collections import Counter
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from mrpflow.errors import suggest
from mrpflow.study import us_states
from mrpflow.study.base import Identifier, Label, Spec

MAX_LEVELS = 100_000


class Outlines(Spec):
    """A GeoJSON file with the areas' outlines, for maps."""

    file: str
    """A FeatureCollection of polygons: its path, found as a poll's is."""
    key: str
    """The property of each feature that holds the area's level."""


class Variable(Spec):
    """A variable. Short forms: a list of levels, or `us-states`."""

    levels: list[Label] = Field(default=[], max_length=MAX_LEVELS)
    """Its levels, in the order of the outputs."""
    range: tuple[int, int] | None = None
    """First and last of a run of whole numbers, such as years, in place of `levels`."""
    role: Literal["person", "area", "time", "poll"] = "person"
    """`area` and `time` mark at most one variable each. A `poll` variable, such as the house or
    the mode, belongs to the polls alone: estimates average it out, or hold it at `hold`."""
    hold: Label | None = None
    """For a `poll` variable, the level at which estimates hold it."""
    of: Identifier | None = None
    """The variable whose levels this one groups, as regions group states."""
    groups: dict[Label, list[Label]] = {}
    """With `of`: each level, and the levels of the other variable that it holds."""
    ordered: bool = False
    """Whether the levels have a natural order, which imputation then uses."""
    label: str | None = None
    """Its name in figures and the report."""
    outlines: Literal["us-states"] | Outlines | None = None
    """For the area variable, the outlines that maps draw."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        if isinstance(given, str):
            if given != "us-states":
                raise ValueError(f"'{given}' is not a list of levels. Write [a, b] or us-states.")
            levels = [state.postal for state in us_states.STATES]
            return {"levels": levels, "role": "area", "outlines": given}
        if isinstance(given, list):
            return {"levels": given}
        if isinstance(given, dict) and not given.get("levels"):
            if isinstance(given.get("groups"), dict):
                return {**given, "levels": list(given["groups"])}
            if isinstance(given.get("range"), list | tuple) and len(given["range"]) == 2:
                first, last = map(int, given["range"])
                levels = [str(level) for level in range(first, min(last, first + MAX_LEVELS) + 1)]
                return {**given, "levels": levels}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.levels:
            raise ValueError("has no levels. Give `levels`, `range`, or `of` with `groups`.")
        level, times = Counter(level.casefold() for level in self.levels).most_common(1)[0]
        if times > 1:
            raise ValueError(f"lists the level '{level}' {times} times. Keep one.")
        if (self.of is None) != (not self.groups):
            raise ValueError("`of` and `groups` go together. Give both.")
        if self.groups and set(self.groups) != set(self.levels):
            raise ValueError("`levels` and `groups` name different levels. Leave `levels` out.")
        if self.hold is not None and self.role != "poll":
            raise ValueError("`hold` needs `role: poll`.")
        if self.hold is not None and self.hold not in self.levels:
            raise ValueError(f"'{self.hold}' is not a level. {suggest(self.hold, self.levels)}")
        return self

    @property
    def group_of(self) -> dict[str, str]:
        """For a grouping variable: each level of `of`, and the group that holds it."""
        return {member: group for group, members in self.groups.items() for member in members}

    @property
    def numbers(self) -> list[float]:
        """The levels as numbers where all are numbers, and else their positions from 0."""
        try:
            numbers = [float(level) for level in self.levels]
        except ValueError:
            numbers = []
        if numbers and all(abs(number) < float("inf") for number in numbers):
            return numbers
        return [float(position) for position in range(len(self.levels))]


Variables = dict[str, Variable]


def with_role(variables: Variables, role: str) -> str | None:
    """The name of the area or the time variable, if the study has one."""
    return next((name for name, variable in variables.items() if variable.role == role), None)


def base_of(variables: Variables, name: str) -> str:
    """The variable that polls and censuses supply: `state` for `region`, else `name` itself."""
    return variables[name].of or name


def census_regions(area: str) -> Variable:
    groups = {
        region: [state.postal for state in us_states.STATES if state.region == region]
        for region in us_states.REGIONS
    }
    return Variable.model_validate({"of": area, "groups": groups})


def check_variables(variables: Variables) -> None:
    for role in ("area", "time"):
        named = [name for name, variable in variables.items() if variable.role == role]
        if len(named) > 1:
            raise ValueError(f"variables: {' and '.join(named)} both have `role: {role}`.")
    for name, variable in variables.items():
        if variable.of is not None:
            _check_grouping(name, variable, variables)


def _check_grouping(name: str, variable: Variable, variables: Variables) -> None:
    plain = {other: found for other, found in variables.items() if found.of is None}
    if variable.of not in plain:
        raise ValueError(
            f"variables.{name}.of: '{variable.of}' is not a variable with levels of its own. "
            + suggest(str(variable.of), plain)
        )
    levels = plain[str(variable.of)].levels
    members = Counter(member for group in variable.groups.values() for member in group)
    for unknown in sorted(members.keys() - set(levels)):
        raise ValueError(
            f"variables.{name}.groups: '{unknown}' is not a level of {variable.of}. "
            + suggest(unknown, levels)
        )
    for level in levels:
        if members[level] != 1:
            raise ValueError(
                f"variables.{name}.groups: '{level}' is in {members[level]} groups. "
                "Put it in exactly one."
            )
