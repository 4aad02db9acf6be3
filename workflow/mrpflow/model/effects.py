"""The effects that the sampler sees, as flat arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from mrpflow.model.blocks import Floats
from mrpflow.model.design import Design, Ints
from mrpflow.model.unpolled import polled_effects


@dataclass(frozen=True)
class Effects:
    """An entry for each polled effect; -1 stands for none."""

    design: Design
    index: Ints  # in the design's `u`
    batch: Ints
    scale: Ints
    correlation: Ints
    parent: Ints  # a slope's intercept, or the polled period before, among these effects
    gap: Ints  # periods since the parent
    is_ar1: np.ndarray

    @classmethod
    def polled(cls, design: Design, cells: pd.DataFrame) -> Self:
        polled = polled_effects(design, cells)
        index = np.flatnonzero(polled)
        place = np.cumsum(polled) - 1
        batches = design.batches
        batch = np.repeat(np.arange(len(batches)), [len(each.levels) for each in batches])[index]
        parent, gap = np.full(len(index), -1), np.ones(len(index), dtype=np.int64)
        for number, each in enumerate(batches):
            own = np.flatnonzero(batch == number)
            if each.partner is not None:
                parent[own] = place[index[own] - len(each.levels)]
            elif each.kind == "ar1":
                parent[own[1:]], gap[own[1:]] = own[:-1], np.diff(index[own])
        return cls(
            design=design,
            index=index,
            batch=batch,
            scale=np.concatenate([each.scales for each in batches])[index],
            correlation=np.concatenate([each.correlations for each in batches])[index],
            parent=parent,
            gap=gap,
            is_ar1=np.array([each.kind == "ar1" for each in batches])[batch],
        )

    def prior_precision(self, scales: Floats, correlations: Floats) -> sparse.csr_array:
        size = len(self.index)
        rho = np.append(correlations, 0)[self.correlation]
        sd = np.append(scales, self.design.priors.fixed_sd)[self.scale]
        sd = sd / np.sqrt(1 - self.is_ar1 * rho**2)
        link = (self.parent >= 0) * rho**self.gap
        ties = sparse.csr_array((link, (np.arange(size), self.parent.clip(0))), shape=(size, size))
        whiten = (sparse.eye_array(size) - ties) / sd / np.sqrt(1 - link**2)[:, None]
        return sparse.csr_array(whiten.T @ whiten)
