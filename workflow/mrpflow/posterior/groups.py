"""Rows of a table sorted into groups by their keys, and differences between such groups."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from mrpflow.levels import level_codes, with_levels
from mrpflow.posterior.draws import Draws
from mrpflow.study.analysis import Estimate, Groups
from mrpflow.study.variables import Variables, base_of


@dataclass(frozen=True)
class Grouping:
    """People who meet `where`, by the levels of `by`."""

    by: tuple[str, ...]
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def of(cls, by: Iterable[str], where: Mapping[str, Iterable[str]] | None = None) -> "Grouping":
        kept = sorted((name, tuple(levels)) for name, levels in (where or {}).items())
        return cls(tuple(by), tuple(kept))


@dataclass(frozen=True)
class Grouped:
    keys: pd.DataFrame  # a row for each group that occurs, in the study's order
    index: NDArray[np.int64]  # each row's group; -1 if it is left out, or lacks a key

    def total(self, values: ArrayLike) -> NDArray[np.float64]:
        return np.bincount(self.index + 1, np.asarray(values), minlength=len(self.keys) + 1)[1:]

    def summing(self, weights: ArrayLike) -> sparse.csc_array:
        """The matrix that takes each group's weighted sum of rows."""
        rows = np.flatnonzero(self.index >= 0)
        return sparse.csc_array(
            (np.asarray(weights, dtype=np.float64)[rows], (self.index[rows], rows)),
            shape=(len(self.keys), len(self.index)),
        )

    def averaging(self, weights: ArrayLike) -> sparse.csc_array:
        return self.summing(np.asarray(weights) / np.append(self.total(weights), 1)[self.index])


def group_rows(frame: pd.DataFrame, variables: Variables, grouping: Grouping) -> Grouped:
    combined = _combined_codes(frame, variables, grouping.by)
    for name, levels in grouping.where:
        wanted = np.append(pd.Index(variables[name].levels).isin(levels), False)
        combined[~wanted[level_codes(frame, variables, name)]] = -1
    rows = np.flatnonzero(combined >= 0)
    index = np.full(len(frame), -1)
    index[rows], distinct = pd.factorize(combined[rows], sort=True)
    examples = np.empty(len(distinct), dtype=np.int64)
    examples[index[rows]] = rows
    keys = with_levels(frame.iloc[examples], variables, grouping.by)[list(grouping.by)]
    return Grouped(keys.reset_index(drop=True), index)


def locate(frame: pd.DataFrame, keys: pd.DataFrame, variables: Variables) -> NDArray[np.int64]:
    """For each row of `frame`, the row of `keys` that it falls in, or -1."""
    names = tuple(keys.columns)
    known = pd.Index(_combined_codes(keys, variables, names))
    return known.get_indexer(_combined_codes(frame, variables, names))


def _combined_codes(
    frame: pd.DataFrame, variables: Variables, names: tuple[str, ...]
) -> NDArray[np.int64]:
    if not names:
        return np.zeros(len(frame), dtype=np.int64)
    codes = np.array([level_codes(frame, variables, name) for name in names])
    sizes = [len(variables[name].levels) for name in names]
    combined = np.ravel_multi_index(tuple(codes), sizes, mode="clip")
    return np.where((codes >= 0).all(axis=0), combined, -1)


@dataclass(frozen=True)
class Part:
    """One of the shares that are added or subtracted to give a table."""

    sign: int
    grouping: Grouping
    wider: bool = False  # a benchmark, whose people are not the row's own


def parts_of(spec: Groups, variables: Variables) -> list[Part]:
    sides = [(1, spec.where)]
    if isinstance(spec, Estimate) and (difference := spec.difference):
        sides = [
            (sign, {**spec.where, difference.variable: [level]})
            for sign, level in ((1, difference.level), (-1, difference.minus))
        ]
    parts = [Part(sign, Grouping.of(spec.by, where)) for sign, where in sides]
    if spec.minus_by is not None:
        # Showing only two states must not shrink the nation that they are compared with.
        pooled = {base_of(variables, name) for name in spec.by if name not in spec.minus_by}
        lifted = {name for name in spec.where if base_of(variables, name) in pooled}
        for sign, where in sides:
            kept = {name: levels for name, levels in where.items() if name not in lifted}
            parts.append(Part(-sign, Grouping.of(spec.minus_by, kept), wider=True))
    return parts


def combine(parts: list[Part], shares: Callable[[Grouping], Draws], variables: Variables) -> Draws:
    """The signed sum, for the groups of the first part that all the others have too."""
    total = shares(parts[0].grouping)
    for part in parts[1:]:
        total = add(total, shares(part.grouping), part.sign, variables)
    return total


def add(first: Draws, second: Draws, sign: int, variables: Variables) -> Draws:
    matches = locate(first.keys, second.keys, variables)
    both = matches >= 0
    values = second.values[matches[both]]
    values *= sign
    values += first.values[both]
    return Draws(first.keys[both].reset_index(drop=True), values)
