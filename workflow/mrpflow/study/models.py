"""The part of a study that says what is fitted, and how."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, field_validator, model_validator

from mrpflow.study.base import Identifier, Slug, Spec
from mrpflow.study.formula import parse_formula

MAX_DRAWS = 40_000
_POSITIVE = r"\s*(?:[1-9]\d*(?:\.\d+)?|0\.\d*[1-9]\d*)\s*"
_NORMAL = rf"normal\(\s*0\s*,{_POSITIVE}\)"
_STUDENT = rf"student_t\({_POSITIVE},\s*0\s*,{_POSITIVE}\)"


class Priors(Spec):
    """Priors, written as in brms."""

    fixed: Annotated[str, StringConstraints(pattern=rf"^{_NORMAL}$")] = "normal(0, 5)"
    """On each fixed effect: `normal(0, sd)`."""
    scale: Annotated[str, StringConstraints(pattern=rf"^({_NORMAL}|{_STUDENT})$")] = (
        "student_t(3, 0, 5)"
    )
    """On each scale, its positive half: `normal(0, sd)` or `student_t(df, 0, scale)`."""
    correlation: Annotated[str, StringConstraints(pattern=rf"^lkj\({_POSITIVE}\)$")] = "lkj(2)"
    """On the correlation of an intercept and its slope: `lkj(eta)`."""

    @property
    def fixed_sd(self) -> float:
        return _arguments(self.fixed)[-1]

    @property
    def scale_width(self) -> float:
        return _arguments(self.scale)[-1]

    @property
    def scale_df(self) -> float | None:
        """None for a half-normal."""
        return _arguments(self.scale)[0] if self.scale.startswith("student_t") else None

    @property
    def lkj_eta(self) -> float:
        return _arguments(self.correlation)[0]


def _arguments(prior: str) -> list[float]:
    return [float(number) for number in re.findall(r"[\d.]+", prior)]


class Model(Spec):
    """A model. Short form: its formula."""

    formula: str
    """The right-hand side of an lme4 or brms formula, with terms such as `sex`, `z(x)`, `a * b`,
    `(1 | a:b)`, `(z(x) || gr(g, by = b))` and `ar1(year)`. `z()` standardizes."""
    method: Literal["bayes", "laplace"] = "bayes"
    """`bayes` samples the exact posterior. `laplace` is marginal maximum likelihood, as in lme4."""
    rounding: bool = False
    """Round each cell's effective successes and failures to whole numbers."""
    label: str | None = None
    """Its name in figures and the report."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        return {"formula": given} if isinstance(given, str) else given

    @field_validator("formula")
    @classmethod
    def _readable(cls, formula: str) -> str:
        parse_formula(formula)
        return " ".join(formula.split())


class Standardization(Spec):
    """The centre and sd that `z()` uses, in place of those of the data."""

    centre: float
    """The value that `z()` subtracts."""
    sd: float = Field(gt=0)
    """The value by which `z()` divides; `z(x, 2)` divides by twice this."""


Standardizations = dict[Identifier, Standardization]


class Sampler(Spec):
    """How long the chains run. The defaults suit most studies."""

    chains: int = Field(default=4, ge=2, le=100)
    """Chains of a fit without imputation. With imputation, each completed data set has one."""
    draws: int = Field(default=2000, ge=100, le=MAX_DRAWS)
    """Draws kept, over all chains."""
    warmup: int = Field(default=100, ge=20, le=10_000)
    """Iterations that tune each chain's step size."""
    target_acceptance: float = Field(default=0.8, ge=0.5, lt=1)
    """Higher takes smaller steps, with fewer divergences."""
    max_extension: int = Field(default=8, ge=1, le=100)
    """A chain short of effective draws runs on to this many times its length, and is thinned."""
    portable: bool = False
    """Compile without AVX2, for a cluster with nodes that lack it. Slower."""


class Imputation(Spec):
    """Multiple imputation of missing predictors, by chained equations."""

    count: int = Field(default=4, ge=2, le=100)
    """Completed data sets; each is the last state of a chain of its own."""
    iterations: int = Field(default=20, ge=4, le=1000)
    """Rounds over the incomplete variables in each chain."""


class Comparison(Spec):
    """Models to fit on a training part and score on the people held out."""

    models: list[Slug] = Field(min_length=2)
    """The names of the models to compare, from the outcome's `models`."""
    test_share: float = Field(default=0.2, gt=0, lt=1)
    """The share of people held out."""
    draws: int = Field(default=500, ge=100, le=MAX_DRAWS)
    """Draws kept for each, over two chains."""
