"""The right-hand side of an lme4 or brms formula, expanded into terms."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

MAX_LENGTH = 10_000
MAX_TERMS = 500

_GRAMMAR = r"""
?start: sum
?sum: cross | sum "+" cross -> add | sum "-" NUMBER -> minus
?cross: join | cross "*" join -> star
?join: atom | join ":" atom -> colon
?atom: NAME -> name
     | NUMBER -> number
     | NAME "(" NAME ("," NUMBER)? ")" -> call
     | "(" sum ")"
     | "(" sum BAR grouping ")" -> varying
grouping: names ("/" names)* -> nested
        | NAME "(" names ("," "by" "=" names)? ")" -> grouped
names: NAME (":" NAME)*
BAR: "||" | "|"
NAME: /[A-Za-z][A-Za-z0-9_]*/
NUMBER: /\d+(\.\d+)?/
%ignore /\s+/
"""


@dataclass(frozen=True)
class Input:
    """A variable or a predictor: as it stands, or centred and divided by `sds` sds."""

    name: str
    sds: float | None = None

    def __str__(self) -> str:
        if self.sds is None:
            return self.name
        return f"z({self.name})" if self.sds == 1 else f"z({self.name}, {self.sds:g})"


Product = tuple[Input, ...]  # the empty product is the intercept


@dataclass(frozen=True)
class Varying:
    """Coefficients that vary by `group`, with a scale for each combination of `by`."""

    products: tuple[Product, ...]
    group: tuple[str, ...]
    by: tuple[str, ...]
    correlated: bool


@dataclass(frozen=True)
class Autoregressive:
    name: str


@dataclass(frozen=True)
class Formula:
    fixed: tuple[Product, ...]
    varying: tuple[Varying, ...]
    autoregressive: tuple[str, ...]

    @property
    def inputs(self) -> list[Input]:
        products = [*self.fixed, *(each for term in self.varying for each in term.products)]
        return list(dict.fromkeys(each for inputs in products for each in inputs))

    @property
    def groupings(self) -> list[str]:
        names = [name for term in self.varying for name in term.group + term.by]
        return list(dict.fromkeys([*names, *self.autoregressive]))

    @property
    def names(self) -> list[str]:
        """Every variable and predictor that the formula uses."""
        return list(dict.fromkeys([*(each.name for each in self.inputs), *self.groupings]))


_NO_INTERCEPT = "0"


@cache
def parse_formula(text: str) -> Formula:
    """Raises ValueError, which says what is wrong and where."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the formula is over {MAX_LENGTH:,} characters long.")
    right = " ".join(text.split("~", 1)[-1].split())
    try:
        terms = _expand(_parser().parse(right))
    except UnexpectedInput as error:
        at = error.pos_in_stream or 0
        raise ValueError(
            f"cannot read the formula at '{right[max(at - 20, 0) : at + 20]}'. Terms look like "
            "z(x), a * b, (1 | g), (z(x) || gr(g, by = b)) and ar1(t), joined by +."
        ) from None
    except RecursionError:
        raise ValueError(f"the formula has more than {MAX_TERMS} terms.") from None
    return Formula(
        fixed=_products(terms),
        varying=tuple(dict.fromkeys(term for term in terms if isinstance(term, Varying))),
        autoregressive=tuple(
            dict.fromkeys(term.name for term in terms if isinstance(term, Autoregressive))
        ),
    )


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _expand(tree: Tree[Token]) -> list[Any]:
    parts: list[Any] = tree.children
    match tree.data:
        case "name":
            return [(Input(str(parts[0])),)]
        case "number" if parts[0] in ("0", "1"):
            return [() if parts[0] == "1" else _NO_INTERCEPT]
        case "minus" if parts[1] == "1":
            return [*_expand(parts[0]), _NO_INTERCEPT]
        case "call":
            return [_call(*map(str, parts))]
        case "add":
            return _expand(parts[0]) + _expand(parts[1])
        case "colon":
            return _interactions(_expand(parts[0]), _expand(parts[1]))
        case "star":
            left, right = _expand(parts[0]), _expand(parts[1])
            return left + right + _interactions(left, right)
        case "varying":
            inner = _expand(parts[0])
            if any(isinstance(term, Varying | Autoregressive) for term in inner):
                raise ValueError("only variables and z() may stand to the left of a bar.")
            return [
                Varying(_products(inner), group, by, correlated=parts[1] == "|")
                for group, by in _groupings(parts[2])
            ]
    raise ValueError(f"'{parts[-1]}' is not a term. The only numbers are 1, 0 and - 1.")


def _call(function: str, name: str, number: str | None = None) -> Product | Autoregressive:
    if function == "z" and float(number or 1) > 0:
        return (Input(name, float(number or 1)),)
    if function == "ar1" and number is None:
        return Autoregressive(name)
    raise ValueError(f"cannot read {function}({name}...). Use z(x), z(x, 2) or ar1(t).")


def _groupings(tree: Any) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    def names(*nodes: Any) -> tuple[str, ...]:
        return tuple(dict.fromkeys(str(name) for node in nodes for name in node.children))

    if tree.data == "nested":
        return [(names(*tree.children[: depth + 1]), ()) for depth in range(len(tree.children))]
    function, group, *by = tree.children
    if function != "gr":
        raise ValueError(f"{function}() cannot group. Use g, a:b or gr(g, by = b).")
    return [(names(group), names(*by))]


def _interactions(left: list[Any], right: list[Any]) -> list[Any]:
    if not all(isinstance(term, tuple) for term in left + right):
        raise ValueError("* and : join variables and z() only. Write (1 | a:b) for groups.")
    if len(left) * len(right) > MAX_TERMS:
        raise ValueError(f"the formula has more than {MAX_TERMS} terms.")
    return [tuple(dict.fromkeys(one + other)) for one, other in product(left, right)]


def _products(terms: list[Any]) -> tuple[Product, ...]:
    """Each product once, lower orders first, with an intercept unless 0 or - 1 removes it."""
    distinct: dict[frozenset[Input], Product] = {frozenset(): ()}
    for term in terms:
        if isinstance(term, tuple):
            distinct.setdefault(frozenset(term), term)
    if _NO_INTERCEPT in terms:
        del distinct[frozenset()]
    return tuple(sorted(distinct.values(), key=len))
