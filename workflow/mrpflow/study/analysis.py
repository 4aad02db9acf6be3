"""The part of a study that says which tables are computed from the draws."""

from typing import Any

from pydantic import model_validator

from mrpflow.study.base import Identifier, Label, Slug, Spec


class Difference(Spec):
    """One level of a variable minus another."""

    variable: Identifier
    """The variable."""
    level: Label
    """The level that is compared."""
    minus: Label
    """The level that is subtracted."""


class Estimate(Spec):
    """A poststratified table. Short form: its keys."""

    by: list[Identifier]
    """The keys; none for the whole population."""
    name: Slug | None = None
    """The file's name; by default the keys joined by `-`, or `overall`."""
    where: dict[Identifier, list[Label]] = {}
    """Restrict the population to these levels."""
    model: Slug = "main"
    """The model whose draws are used."""
    calibrated: bool = True
    """Apply the outcome's calibration, if it has one."""
    difference: Difference | None = None
    """Report a difference between two levels, for each combination of the keys."""
    minus_outcome: Slug | None = None
    """Subtract the same estimate of another outcome, draw by draw."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        return {"by": given} if isinstance(given, list) else given


class Terms(Spec):
    """A prediction from chosen terms, with all inputs not among `by` at their average."""

    by: list[Identifier] = []
    """The inputs that vary."""
    at: dict[Identifier, Label] = {}
    """Inputs that are held at a level."""
    without: list[str] = []
    """Batches whose finite-population contrasts are left out, such as `ar1(year)`."""


class Partial(Terms):
    """A partial prediction, for the average respondent."""

    minus: Terms | None = None
    """Subtract this prediction, draw by draw."""
    slope: Identifier | None = None
    """Report the least-squares slope over this one of the inputs, for each unit of it."""
    logit: bool = False
    """Stay on the logit scale."""


class Calibration(Spec):
    """Shift each area, draw by draw, to its official result."""

    to: Identifier
    """The predictor that holds the results."""
    counts: bool = False
    """The results count people, and are not shares."""
