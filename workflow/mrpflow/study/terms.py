"""A formula's terms as columns, each of which becomes one batch of effects."""

from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Literal

from mrpflow.study.formula import MAX_TERMS, Formula, Input, Product, Varying
from mrpflow.study.variables import Variables


@dataclass(frozen=True)
class Column:
    name: str  # `Intercept`, `z(year):z(black)`, `1 | state`, `z(year) | age:state`, `ar1(year)`
    kind: Literal["fixed", "varying", "ar1"]
    factors: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()  # `group`, less the groupings that its other variables imply
    by: tuple[str, ...] = ()
    correlated: bool = False  # with the column before it

    def size(self, variables: Variables) -> int:
        return prod(len(variables[key].levels) for key in self.keys)


def expand_columns(formula: Formula, variables: Variables) -> list[Column]:
    """Raises ValueError for a formula that cannot be fitted on these variables."""
    columns = [
        Column(":".join(factors) or "Intercept", "fixed", factors)
        for factors in _factor_products(formula.fixed, variables)
    ]
    columns += [Column(f"ar1({t})", "ar1", (), (t,), (t,)) for t in formula.autoregressive]
    for term in formula.varying:
        columns += _varying_columns(term, variables)
    seen = set()
    for column in columns:
        identity = (column.kind, frozenset(column.factors), frozenset(column.keys))
        if identity in seen:
            raise ValueError(
                f"the formula has ({column.name}) twice. A bar implies an intercept: write "
                "(0 + x | g) for a slope alone."
            )
        seen.add(identity)
    if not columns:
        raise ValueError("the formula has no terms.")
    return columns


def _varying_columns(term: Varying, variables: Variables) -> list[Column]:
    group = ":".join(term.group)
    for name in term.by:
        if name not in term.group and variables[name].of not in term.group:
            raise ValueError(
                f"in gr({group}, by = ...), each level of {group} must lie in one level of {name}. "
                f"Write gr({group}:{name}, by = {name}), or declare {name} with `of` and `groups`."
            )
    products = _factor_products(term.products, variables)
    if term.correlated and len(products) > 2:
        raise ValueError(
            f"(... | {group}) has {len(products)} coefficients, and at most two can be correlated. "
            "Write || for uncorrelated ones."
        )
    keys = tuple(name for name in term.group if variables[name].of not in term.group)
    return [
        Column(
            f"{':'.join(factors) or 1} | {group}",
            "varying",
            factors,
            term.group,
            keys,
            term.by,
            correlated=term.correlated and position == 1,
        )
        for position, factors in enumerate(products)
    ]


def _factor_products(products: tuple[Product, ...], variables: Variables) -> list[tuple[str, ...]]:
    """As in R, a category loses its first level where the term without it is present."""
    present = {frozenset(inputs) for inputs in products}

    def labels(each: Input, inputs: Product) -> list[str]:
        if each.sds is not None or each.name not in variables or variables[each.name].range:
            return [str(each)]
        margin = frozenset(inputs) - {each}
        levels = variables[each.name].levels[1 if margin in present else 0 :]
        present.add(margin)
        return [f"{each.name}={level}" for level in levels]

    expanded: list[tuple[str, ...]] = []
    for inputs in products:
        choices = [labels(each, inputs) for each in inputs]
        if len(expanded) + prod(map(len, choices)) > MAX_TERMS:
            raise ValueError(
                f"the formula has more than {MAX_TERMS} columns. Write (1 | g) for a variable "
                "with many levels."
            )
        expanded += product(*choices)
    return expanded
