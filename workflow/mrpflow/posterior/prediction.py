"""A fit's predictions for many cells, a block of draws at a time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.errors import InputError
from mrpflow.model.fit import Fit
from mrpflow.model.layers import layer_design
from mrpflow.posterior.draws import Floats, blocks
from mrpflow.study.variables import Variables

# With fewer columns, a sparse product spends its time on indices.
_LEAST_DRAWS = 8

Chosen = slice | NDArray[np.int64]


class Predictor:
    """Arrays have a row for each cell and a column for each chosen draw."""

    def __init__(self, fit: Fit, cells: pd.DataFrame) -> None:
        self._effects = fit.pooled_effects.astype(np.float32, copy=False)
        layers = layer_design(fit.design, cells)
        self._layers = [
            layer.astype(np.float32) for layer in (layers.inner, layers.middle, layers.gather)
        ]
        self.cells, self.draws = len(cells), len(self._effects)

    def blocks(self) -> Iterator[slice]:
        return blocks(self.draws, self.cells, _LEAST_DRAWS)

    def logits(self, draws: Chosen) -> Floats:
        values = np.ascontiguousarray(self._effects[draws].T)
        for layer in self._layers:
            values = layer @ values
        return values

    def shares(self, draws: Chosen) -> Floats:
        return to_shares(self.logits(draws))

    def mean_shares(self) -> Floats:
        totals = (self.shares(draws).sum(axis=1, dtype=np.float64) for draws in self.blocks())
        return sum(totals, np.zeros(self.cells)) / self.draws


def to_shares(logits: Floats) -> Floats:
    """The inverse logit, in place. NumPy's vectorised exp is several times faster than expit."""
    with np.errstate(over="ignore"):
        np.exp(np.negative(logits, out=logits), out=logits)
    logits += 1
    return np.reciprocal(logits, out=logits)


def held_levels(variables: Variables) -> dict[str, str]:
    return {name: found.hold for name, found in variables.items() if found.hold is not None}


def population_predictor(fit: Fit, population: pd.DataFrame, variables: Variables) -> Predictor:
    """Variables of the polls alone are held at their stated level, or else averaged out."""
    inputs = [name for name in fit.design.inputs if variables[name].role != "poll"]
    for name in inputs:
        if name not in population:
            raise InputError(
                f"The model uses {name}, and the population has no such column. Add it, or give "
                f"{name} `role: poll` if it belongs to the polls alone."
            )
    held = {
        name: pd.Categorical.from_codes(np.zeros(len(population), dtype=np.int8), [level])
        for name, level in held_levels(variables).items()
    }
    return Predictor(fit, population[inputs].assign(**held))
