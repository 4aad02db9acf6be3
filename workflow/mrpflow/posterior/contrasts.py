"""Finite-population contrasts: Shirley and Gelman's equations 4 to 7, for any formula.

Only sums of effects are identified. So each batch hands to the coarser batches whatever they can
express: states give their means to regions, regions theirs to the intercept, and years their
linear trend to `z(year)`. No cell's linear predictor changes.
"""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from mrpflow.model.design import Batch, Design
from mrpflow.posterior.draws import Floats, blocks
from mrpflow.posterior.groups import Grouping, group_rows, locate
from mrpflow.study.formula import parse_formula


def area_predictors(design: Design) -> set[str]:
    """The labels of the factors that are numbers about areas, and not variables."""
    inputs = parse_formula(design.basis.formula).inputs
    return {str(each) for each in inputs if each.name not in design.variables}


def contrasts(design: Design, effects: Floats) -> Floats:
    """From draws by effects to contrasts by draws."""
    varying = [batch for batch in design.batches if batch.kind != "fixed"]
    varying.sort(key=lambda batch: -len(batch.levels))
    sweeps = [
        sweep
        for batch in varying
        for sweep in (*_mean_sweeps(design, batch, varying), *_trend_sweeps(design, batch))
    ]
    result = np.empty(effects.shape[::-1], dtype=effects.dtype)
    for draws in blocks(len(effects), design.size):
        values = np.array(effects[draws].T, dtype=np.float64, order="C")
        for source, targets, spreading, extracting in sweeps:
            moved = extracting @ values[source]
            values[source] -= spreading @ moved
            values[targets] += moved
        result[:, draws] = values
    return result


Matrix: TypeAlias = sparse.sparray | np.ndarray
# Where effects come from and go to, the targets as effects of the source, and least squares.
Sweep: TypeAlias = tuple[slice, slice | list[int], Matrix, Matrix]


def _mean_sweeps(design: Design, batch: Batch, largest_first: list[Batch]) -> list[Sweep]:
    variables, sweeps = design.variables, list[Sweep]()
    for target in largest_first:
        coarser = len(target.levels) < len(batch.levels) and all(
            key in batch.keys or variables[key].of in batch.keys for key in target.keys
        )
        if coarser and _labels(target) == _labels(batch):
            groups = group_rows(batch.levels, variables, Grouping.of(target.keys))
            places = target.effects.start + locate(
                groups.keys, target.levels[list(target.keys)], variables
            )
            ones = np.ones(len(batch.levels))
            sweeps.append(
                (batch.effects, places.tolist(), groups.summing(ones).T, groups.averaging(ones))
            )
    return sweeps


def _trend_sweeps(design: Design, batch: Batch) -> list[Sweep]:
    """As in the paper, an area's effect is what its predictors leave, so they take nothing."""
    own, predictors = _labels(batch), area_predictors(design)
    places, columns = [], []
    for target in design.batches:
        extra = [factor for factor in target.factors if factor.label not in own]
        expressible = all(
            factor.variable in batch.keys and factor.label not in predictors for factor in extra
        )
        if target.kind == "fixed" and own <= _labels(target) and expressible:
            places.append(target.effects.start)
            columns.append(design.factor_values(extra, batch.levels))
    if not places:
        return []
    spreading = np.column_stack(columns)
    return [(batch.effects, places, spreading, np.linalg.pinv(spreading))]


def _labels(batch: Batch) -> set[str]:
    return {factor.label for factor in batch.factors}
