"""The part of a study that says which tables are computed from the draws."""

from typing import Any

from pydantic import model_validator

from mrpflow.study.base import Identifier, Label, Slug, Spec

MAIN = "main"


def table_name(keys: list[str]) -> str:
    return "-".join(keys) or "overall"


def squeeze(batch: str) -> str:
    """A batch's name without its spaces, which users may type as they like."""
    return "".join(batch.split())


class Difference(Spec):
    """One level of a variable minus another."""

    variable: Identifier
    """The variable. It is not among the keys."""
    level: Label
    """The level that is compared."""
    minus: Label
    """The level that is subtracted."""


class Groups(Spec):
    """Groups of people. Short form: the keys."""

    by: list[Identifier] = []
    """The keys; none for everybody together."""
    where: dict[Identifier, list[Label]] = {}
    """Keep only people with these levels."""
    minus_by: list[Identifier] | None = None
    """Subtract the value for the wider group with only these keys, as the nation from a state."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        if isinstance(given, list):
            return {"by": given}
        if isinstance(given, dict) and isinstance(given.get("where"), dict):
            where = {
                name: levels if isinstance(levels, list) else [levels]
                for name, levels in given["where"].items()
            }
            return {**given, "where": where}
        return given

    @property
    def names(self) -> list[str]:
        """Every variable that it uses."""
        return list(dict.fromkeys([*self.by, *self.where]))


class Estimate(Groups):
    """A poststratified table. Short form: its keys."""

    name: Slug | None = None
    """The file's name; by default the keys joined by `-`, or `overall`."""
    model: Slug = MAIN
    """The model whose draws are used."""
    calibrated: bool = True
    """Apply the outcome's calibration, if it has one."""
    difference: Difference | None = None
    """Report a difference between two levels, for each combination of the keys."""
    minus_outcome: Slug | None = None
    """Subtract the same estimate of another outcome, draw by draw."""

    @property
    def stem(self) -> str:
        """The file's name, without `.csv`."""
        return self.name or table_name(self.by)

    @property
    def names(self) -> list[str]:
        compared = [self.difference.variable] if self.difference else []
        return list(dict.fromkeys([*super().names, *compared]))


class Observed(Groups):
    """Raw shares of respondents, with no model. Short form: the keys."""

    slope: Identifier | None = None
    """Report the least-squares line over this one of the keys."""


class Terms(Spec):
    """A prediction from chosen terms, with all inputs not among `by` or `at` at their average."""

    by: list[Identifier] = []
    """The inputs that vary."""
    at: dict[Identifier, Label] = {}
    """Inputs that are held at a level."""
    without: list[str] = []
    """Batches whose finite-population contrasts are left out, such as `ar1(year)`."""


class Partial(Terms):
    """A partial prediction of the main model, for the average respondent."""

    minus: Terms | None = None
    """Subtract this prediction, draw by draw. Its `by` are among those of the first."""
    slope: Identifier | None = None
    """Report the least-squares slope over this one of `by`, for each unit of it."""
    logit: bool = False
    """Stay on the logit scale."""


class Calibration(Spec):
    """Shift each area, draw by draw, to its official result. Short form: the predictor."""

    to: Identifier
    """The predictor that holds the results."""
    counts: bool = False
    """The results count people, and are not shares."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        return {"to": given} if isinstance(given, str) else given
