"""A formula laid out as one vector of effects, `u`, so that `eta = Z u` for any cells."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from mrpflow.columns import COUNT
from mrpflow.errors import InputError
from mrpflow.levels import all_combinations, level_codes, with_levels
from mrpflow.study.base import Spec
from mrpflow.study.formula import Input, parse_formula
from mrpflow.study.models import Priors, Standardizations
from mrpflow.study.terms import Column, expand_columns
from mrpflow.study.variables import Variable, Variables, base_of, with_role

Ints = NDArray[np.int64]


class Factor(Spec):
    """A number for each level of one variable: a z-score, an area's predictor or a dummy."""

    label: str
    variable: str  # never a grouping variable
    values: tuple[float, ...]
    reference: float  # its value for the average respondent

    def __hash__(self) -> int:
        return hash(self.label)


class Basis(Spec):
    """All that fixes a design. Stored with the draws."""

    formula: str
    variables: dict[str, Variable]
    factors: dict[str, Factor]
    priors: Priors
    positive_ar1: list[str]


@dataclass(frozen=True, eq=False)
class Batch:
    """The effects of one column of the formula: the product of `factors`, varying by `group`."""

    name: str
    kind: Literal["fixed", "varying", "ar1"]
    factors: tuple[Factor, ...]
    group: tuple[str, ...]
    keys: tuple[str, ...]  # the variables that set an effect: `group`, less what others imply
    levels: pd.DataFrame  # a row for each effect, polled or not; columns for `group` and `by`
    effects: slice  # its place in `u`
    scales: Ints  # each effect's index among the design's scales; -1 if fixed
    correlations: Ints  # each effect's index among the design's correlations; -1 if none
    partner: int | None  # for a correlated slope, the index of its intercept's batch


class Design:
    def __init__(self, basis: Basis) -> None:
        self.basis = basis
        self.variables = basis.variables
        self.priors = basis.priors
        self.batches: list[Batch] = []
        self.scale_names: list[str] = []
        self.correlation_names: list[str] = []  # the `phi` of an ar1() term is one
        self.size = 0
        for column in expand_columns(parse_formula(basis.formula), basis.variables):
            self._add(column)

    def _add(self, column: Column) -> None:
        levels = with_levels(
            all_combinations(self.variables, column.keys), self.variables, column.group + column.by
        )
        strata = np.zeros(len(levels), dtype=np.int64)
        suffixes = [""]
        if column.by:
            grouped = levels.groupby(list(column.by), observed=True)
            strata = grouped.ngroup().to_numpy()
            suffixes = _level_labels(grouped.size().index.to_frame(), column.by)
        scales = correlations = np.full(len(levels), -1)
        if column.kind != "fixed":
            scales = len(self.scale_names) + strata
            self.scale_names += [f"sd({column.name}){suffix}" for suffix in suffixes]
        if column.kind == "ar1" or column.correlated:
            correlations = len(self.correlation_names) + strata
            symbol = "cor" if column.correlated else "phi"
            self.correlation_names += [f"{symbol}({column.name}){suffix}" for suffix in suffixes]
        self.batches.append(
            Batch(
                name=column.name,
                kind=column.kind,
                factors=tuple(self.basis.factors[label] for label in column.factors),
                group=column.group,
                keys=column.keys,
                levels=levels,
                effects=slice(self.size, self.size + len(levels)),
                scales=scales,
                correlations=correlations,
                partner=len(self.batches) - 1 if column.correlated else None,
            )
        )
        self.size += len(levels)

    @cached_property
    def inputs(self) -> list[str]:
        """The variables that make up a cell."""
        return [name for name, variable in self.variables.items() if variable.of is None]

    @cached_property
    def effect_names(self) -> list[str]:
        return [
            batch.name + suffix
            for batch in self.batches
            for suffix in (_level_labels(batch.levels, batch.group) if batch.group else [""])
        ]

    def matrix(
        self, cells: pd.DataFrame, batches: Iterable[Batch] | None = None
    ) -> sparse.csr_array:
        """`Z`, for all batches or some.

        An input that `cells` lacks is at its average, on the logit scale: factors take their
        reference value, and effects are averaged over its levels with equal weights.
        """
        chosen = self.batches if batches is None else batches
        entries = [self.entries(batch, cells) for batch in chosen]
        columns = np.hstack([np.empty((len(cells), 0), int), *(each[0] for each in entries)])
        values = np.hstack([np.empty((len(cells), 0)), *(each[1] for each in entries)])
        starts = np.arange(len(cells) + 1) * columns.shape[1]
        matrix = sparse.csr_array(
            (values.ravel(), columns.ravel(), starts), shape=(len(cells), self.size)
        )
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix

    def factor_values(self, factors: Iterable[Factor], cells: pd.DataFrame) -> NDArray[np.float64]:
        values = np.ones(len(cells))
        for factor in factors:
            if factor.variable in cells:
                values *= np.asarray(factor.values)[self.codes(cells, factor.variable)]
            else:
                values *= factor.reference
        return values

    def codes(self, cells: pd.DataFrame, name: str) -> Ints:
        codes = level_codes(cells, self.variables, name)
        if (codes < 0).any():
            value = cells[name if name in cells else base_of(self.variables, name)][codes < 0]
            raise InputError(f"'{value.iloc[0]}' is not a level of {name} in the fitted model.")
        return codes

    def entries(self, batch: Batch, cells: pd.DataFrame) -> tuple[Ints, NDArray[np.float64]]:
        """For each cell, the effects of `batch` that it uses, and their multipliers."""
        bases = dict.fromkeys(base_of(self.variables, key) for key in batch.keys)
        absent = all_combinations(self.variables, [name for name in bases if name not in cells])
        index = np.zeros((len(cells), len(absent)), dtype=np.int64)
        for key in batch.keys:
            index *= len(self.variables[key].levels)
            if base_of(self.variables, key) in cells:
                index += self.codes(cells, key)[:, None]
            else:
                index += self.codes(absent, key)
        values = self.factor_values(batch.factors, cells)[:, None] / len(absent)
        return index + batch.effects.start, np.broadcast_to(values, index.shape)


def _level_labels(levels: pd.DataFrame, names: tuple[str, ...]) -> list[str]:
    return [f"[{', '.join(row)}]" for row in zip(*(levels[name] for name in names), strict=True)]


def build_design(
    formula: str,
    variables: Variables,
    respondents: pd.DataFrame,
    predictors: pd.DataFrame | None = None,
    priors: Priors | None = None,
    standardize: Standardizations | None = None,
) -> Design:
    """Fix the levels, centres and sds. Pass all of an outcome's respondents, before imputation.

    `predictors` has the area variable's column, and one for each predictor.
    """
    parsed = parse_formula(formula)
    factors = [
        factor
        for each in parsed.inputs
        for factor in _factors(each, variables, respondents, predictors, standardize or {})
    ]
    named = [name for name in parsed.names if name in variables]
    used = {*named, *(base_of(variables, name) for name in named)}
    used |= {factor.variable for factor in factors}
    kept = {"levels", "range", "role", "of", "groups"}
    return Design(
        Basis(
            formula=formula,
            variables={
                name: Variable.model_validate(variables[name].model_dump(include=kept))
                for name in sorted(used)
            },
            factors={factor.label: factor for factor in factors},
            priors=priors or Priors(),
            positive_ar1=[
                name for name in parsed.autoregressive if _even_gaps(respondents, variables, name)
            ],
        )
    )


def _even_gaps(respondents: pd.DataFrame, variables: Variables, name: str) -> bool:
    """Whether the polls show only even powers of `phi`, and so not its sign."""
    codes = level_codes(respondents, variables, name)
    return bool((np.diff(np.unique(codes[codes >= 0])) % 2 == 0).all())


def _factors(
    term: Input,
    variables: Variables,
    respondents: pd.DataFrame,
    predictors: pd.DataFrame | None,
    standardize: Standardizations,
) -> list[Factor]:
    def factor(label: str, values: NDArray[np.float64], reference: float) -> Factor:
        return Factor(label=label, variable=base, values=tuple(values), reference=reference)

    if term.name in variables:
        variable, base = variables[term.name], base_of(variables, term.name)
        own = level_codes(all_combinations(variables, [base]), variables, term.name)
        if term.sds is None and variable.range is None:
            return [
                factor(f"{term.name}={level}", 1.0 * (own == code), np.mean(own == code))
                for code, level in enumerate(variable.levels)
            ]
        values = np.array(variable.numbers)[own]
        codes = level_codes(respondents, variables, base)
        counts = respondents[COUNT].to_numpy() if COUNT in respondents else np.ones(len(codes))
        weights = np.bincount(codes[codes >= 0], counts[codes >= 0], minlength=len(values))
    else:
        assert predictors is not None
        base = str(with_role(variables, "area"))
        by_area = predictors.set_index(predictors[base].astype(str))[term.name]
        values = by_area.loc[variables[base].levels].to_numpy(float)
        weights = np.ones(len(values))
    centre = float(np.average(values, weights=weights))
    if term.sds is None:
        return [factor(term.name, values, centre)]
    if term.name in standardize:
        centre, sd = standardize[term.name].centre, standardize[term.name].sd
    elif np.ptp(values[weights > 0]) == 0:
        raise InputError(f"{term} is undefined: {term.name} never varies. Remove the term.")
    else:
        sd = np.sqrt(weights @ (values - centre) ** 2 / (weights.sum() - 1))
    return [factor(str(term), (values - centre) / (term.sds * sd), 0.0)]
