"""A made-up population that differs between areas and drifts over time."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from mrpflow.simulate.streams import Streams
from mrpflow.study.simulation import Simulation, Trait
from mrpflow.study.variables import Variables, with_role

Floats = NDArray[np.float64]

# On the log scale, from the first period to the last.
GROWTH = 0.5
GROWTH_SD = 0.3
# The sd of the log odds that tie two traits together, which gives imputation something to use.
ASSOCIATION_SD = 0.15
DEFAULT_SHARE_SD = 0.4
DEFAULT_RESPONSE_SD = 0.3
RAKING_ROUNDS = 5
DEFAULT_AREA = Trait(spread=1)


@dataclass(frozen=True)
class People:
    variables: Variables
    simulation: Simulation
    streams: Streams

    def trait(self, name: str) -> Trait:
        default = DEFAULT_AREA if self.variables[name].role == "area" else Trait()
        return self.simulation.traits.get(name, default)

    def counts(self, names: list[str], period: float | None) -> Floats:
        """Whole people, at least one in each cell, with an axis for each of `names`."""
        area = with_role(self.variables, "area")
        traits = [name for name in names if name != area]
        progress = self._progress(period)
        axes = ["_area", *traits]
        sizes = self._area_sizes(area if area in names else None, progress)
        log_shares = np.zeros([len(sizes), *(self._size(name) for name in traits)])
        for name in traits:
            local = self.streams("spread", name).normal(size=(len(sizes), self._size(name)))
            local = self.log_shares(name, progress) + self.trait(name).spread * local
            log_shares += spread_over(local, ["_area", name], axes)
        for pair in combinations(sorted(traits), 2):
            shape = [self._size(name) for name in pair]
            tie = self.streams("association", *pair).normal(0, ASSOCIATION_SD, shape)
            tie -= tie.mean(axis=0)
            log_shares += spread_over(tie - tie.mean(axis=1, keepdims=True), list(pair), axes)
        margins = [softmax(self.log_shares(name, progress)) * sizes.sum() for name in traits]
        counts = np.ceil(_rake(np.exp(log_shares), [sizes, *margins]))
        return np.moveaxis(counts, 0, names.index(area)) if area in names else counts[0]

    def log_shares(self, name: str, progress: float = 0.5) -> Floats:
        trait = self.trait(name)
        first = self._logs(trait.shares, DEFAULT_SHARE_SD, "shares", name)
        last = np.log(trait.final_shares) if trait.final_shares else first
        return first + progress * (last - first)

    def response(self, name: str) -> Floats:
        """Each level's relative chance of being polled."""
        return np.exp(self._logs(self.trait(name).response, DEFAULT_RESPONSE_SD, "response", name))

    def _area_sizes(self, area: str | None, progress: float) -> Floats:
        total = self.simulation.people * np.exp(GROWTH * progress)
        if area is None:
            return np.array([total])
        trait = self.trait(area)
        log_sizes = self._logs(trait.shares, trait.spread, "shares", area)
        growth = self.streams("growth").normal(0, GROWTH_SD, len(log_sizes))
        if trait.final_shares:
            growth = np.log(trait.final_shares) - log_sizes
        return total * softmax(log_sizes + progress * growth)

    def _logs(self, given: list[float], sd: float, purpose: str, name: str) -> Floats:
        if given:
            return np.log(given)
        return self.streams(purpose, name).normal(0, sd, self._size(name))

    def _progress(self, period: float | None) -> float:
        time = with_role(self.variables, "time")
        if time is None or period is None:
            return 0.0
        numbers = self.variables[time].numbers
        return (period - min(numbers)) / (max(numbers) - min(numbers) or 1)

    def _size(self, name: str) -> int:
        return len(self.variables[name].levels)


def _rake(counts: Floats, margins: list[Floats]) -> Floats:
    """Scale along each axis in turn, until the totals are close to these margins."""
    for _ in range(RAKING_ROUNDS):
        for axis, margin in enumerate(margins):
            others = tuple(other for other in range(counts.ndim) if other != axis)
            counts *= np.expand_dims(margin / counts.sum(axis=others), others)
    return counts


def spread_over(values: NDArray, own: list[str], axes: list[str]) -> NDArray:
    """`values`, whose axes are `own`, shaped to broadcast over `axes`."""
    ordered = values.transpose([own.index(name) for name in axes if name in own])
    return np.expand_dims(ordered, [place for place, name in enumerate(axes) if name not in own])
