"""Axes: their ranges, their ticks and how numbers are written."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from mrpflow.figures.page import shorten, text_width
from mrpflow.figures.style import SMALL
from mrpflow.figures.words import write_number
from mrpflow.study.figures import Unit


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: list[float]
    labels: list[str]
    slanted: bool = False

    @property
    def widest(self) -> float:
        return max((text_width(label, SMALL) for label in self.labels), default=0.0)

    @property
    def depth(self) -> float:
        """The room that the labels need under a horizontal axis."""
        return 0.16 + 0.71 * self.widest if self.slanted else 0.2

    def uncrowded(self, length: float) -> "Scale":
        """Along a horizontal axis: every second tick, or fewer, if the labels would touch."""
        if self.slanted or len(self.ticks) < 3:
            return self
        room = length * min(np.diff(self.ticks)) / (self.high - self.low)
        every = int(np.ceil((self.widest + 0.03) / room))
        first = int(np.argmin(np.abs(self.ticks))) % every  # keeps zero
        kept = slice(first, None, every)
        if len(self.ticks[kept]) < 2:
            kept = slice(0, None, len(self.ticks) - 1)
        return replace(self, ticks=self.ticks[kept], labels=self.labels[kept])


def value_scale(
    values: Iterable[ArrayLike],
    unit: Unit,
    length: float,
    spacing: float = 0.4,
    pad: float = 0.05,
    bounded: bool = True,
) -> Scale:
    """A range that holds all the values, with a tick about every `spacing` inches."""
    joined = np.concatenate([[], *(np.asarray(each, float).ravel() for each in values)])
    finite = joined[np.isfinite(joined)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
    if high - low < 1e-6:
        low, high = low - 0.01, high + 0.01
    low, high = low - pad * (high - low), high + pad * (high - low)
    if unit == "share" and bounded:
        low, high = max(low, -0.03), min(high, 1.03)
    for count in range(max(2, min(7, round(length / spacing) + 1)), 14):
        found = MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high)
        ticks = [float(tick) for tick in found if low - 1e-9 <= tick <= high + 1e-9]
        if len(ticks) >= (3 if length > 2.5 * spacing else 2):
            break
    step = (found[1] - found[0]) * (1 if unit == "number" else 100)
    decimals = max(0, int(-np.floor(np.log10(step) + 1e-6)))
    return Scale(low, high, ticks, [write_number(tick, unit, decimals) for tick in ticks])


def time_scale(low: float, high: float, length: float) -> Scale:
    """For whole numbers, such as years."""
    count = max(2, min(8, int(length / 0.42)))
    found = MaxNLocator(count, steps=[1, 2, 5, 10], integer=True).tick_values(low, high)
    ticks = [float(tick) for tick in found if low <= tick <= high]
    if len(ticks) > 1 and (ticks[1] - ticks[0]) / (high - low) * length < 0.36:
        ticks = ticks[::2]
    pad = max(0.3, 0.06 / length * (high - low))
    return Scale(low - pad, high + pad, ticks or [low], [f"{tick:.0f}" for tick in ticks or [low]])


def level_scale(positions: list[float], names: list[str], length: float) -> Scale:
    """A tick for each level: slanted if the names are crowded, and thinned if they still are."""
    step = float(np.diff(sorted(positions)).min()) if len(positions) > 1 else 1.0
    low, high = min(positions, default=0) - 0.4 * step, max(positions, default=0) + 0.4 * step
    room = length * step / (high - low)
    names = [shorten(name, 1.3, SMALL) for name in names]
    slanted = any(text_width(name, SMALL) > room - 0.04 for name in names)
    every = int(np.ceil(0.13 / room))
    return Scale(low, high, positions[::every], names[::every], slanted)
