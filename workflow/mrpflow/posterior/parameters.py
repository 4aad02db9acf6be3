"""Contrasts, their finite-population sds, scales and correlations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mrpflow.levels import all_combinations
from mrpflow.model.design import Batch, Design
from mrpflow.model.fit import Fit
from mrpflow.posterior.contrasts import area_predictors, contrasts
from mrpflow.posterior.draws import Draws, Floats

_KEYS = ["kind", "batch", "term", "group", "level"]


def parameter_draws(fit: Fit) -> Draws:
    design = fit.design
    effects = contrasts(design, fit.pooled_effects)
    keys = [
        _keys("contrast", batch, design.effect_names[batch.effects]) for batch in design.batches
    ]
    parts = [Draws(pd.concat(keys, ignore_index=True), effects)]
    for batch in design.batches:
        parts.extend(_finite_sds(design, batch, effects[batch.effects]))
    for kind, names, values, places in (
        ("scale", design.scale_names, fit.scales, [b.scales for b in design.batches]),
        (
            "correlation",
            design.correlation_names,
            fit.correlations,
            [b.correlations for b in design.batches],
        ),
    ):
        for batch, each in zip(design.batches, places, strict=True):
            if chosen := np.unique(each[each >= 0]).tolist():
                draws = values[:, :, chosen].reshape(-1, len(chosen)).T
                parts.append(Draws(_keys(kind, batch, [names[at] for at in chosen]), draws))
    return Draws.stack(parts)


def parameter_table(draws: Draws, model: str) -> pd.DataFrame:
    table = draws.summary().drop(columns="quantity")
    table.insert(0, "model", model)
    return table


def compare_parameters(parameters: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """Pairs of models of one formula side by side, from the rows of `parameter_table`."""
    tables = []
    for model, against in pairs:
        first, second = (
            parameters.loc[parameters["model"] == name, [*_KEYS, "mean", "sd"]]
            for name in (model, against)
        )
        second = second.rename(columns={"mean": "against_mean", "sd": "against_sd"})
        table = first.merge(second, on=_KEYS)
        table.insert(0, "against", against)
        table.insert(0, "model", model)
        tables.append(table.assign(difference=table["mean"] - table["against_mean"]))
    return pd.concat(tables, ignore_index=True)


def _finite_sds(design: Design, batch: Batch, effects: Floats) -> Iterator[Draws]:
    """The sd over a batch's levels in each stratum, or over areas of a predictor's term."""
    if batch.kind == "fixed":
        predictors = area_predictors(design)
        if factors := [factor for factor in batch.factors if factor.label in predictors]:
            area = factors[0].variable
            values = design.factor_values(factors, all_combinations(design.variables, [area]))
            term = ":".join(each.label for each in batch.factors if each not in factors) or "1"
            keys = _keys("sd", batch, [batch.name]).assign(term=term, group=area)
            yield Draws(keys, np.abs(effects) * float(values.std(ddof=1)))
        return
    strata, sizes = np.unique(batch.scales, return_counts=True)
    if varied := strata[sizes > 1].tolist():
        sds = [effects[batch.scales == stratum].std(axis=0, ddof=1) for stratum in varied]
        yield Draws(_keys("sd", batch, [design.scale_names[at] for at in varied]), np.array(sds))


def _keys(kind: str, batch: Batch, quantities: list[str]) -> pd.DataFrame:
    """A quantity's name is its batch's, perhaps within a function, and then `[level]`."""
    ends = [name.partition(batch.name)[2].removeprefix(")") for name in quantities]
    return pd.DataFrame(
        {
            "kind": kind,
            "quantity": quantities,
            "batch": batch.name,
            "term": ":".join(factor.label for factor in batch.factors) or "1",
            "group": ":".join(batch.group),
            "level": [end[1:-1] for end in ends],
        }
    )
