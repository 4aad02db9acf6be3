"""Partial predictions: chosen terms of the model, for the average respondent."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from mrpflow.levels import all_combinations
from mrpflow.model.fit import Fit
from mrpflow.posterior.contrasts import contrasts
from mrpflow.posterior.draws import Draws
from mrpflow.posterior.groups import Grouping, add, group_rows
from mrpflow.posterior.prediction import held_levels, to_shares
from mrpflow.study.analysis import Partial, Terms, squeeze
from mrpflow.study.variables import Variables, base_of


def partial_tables(
    partials: Mapping[str, Partial], fit: Fit, variables: Variables
) -> dict[str, pd.DataFrame]:
    design = fit.design
    effects = cache(lambda: contrasts(design, fit.pooled_effects))

    def predict(terms: Terms, logit: bool) -> Draws:
        named = {base_of(variables, name) for name in (*terms.by, *terms.at)}
        held = {name: at for name, at in held_levels(variables).items() if name not in named}
        cells = all_combinations(variables, sorted(named)).assign(**held)
        where = {name: [level] for name, level in terms.at.items()}
        cells = cells[group_rows(cells, variables, Grouping.of([], where)).index >= 0]
        groups = group_rows(cells, variables, Grouping.of(terms.by))
        left_out = set(map(squeeze, terms.without))
        batches = [batch for batch in design.batches if squeeze(batch.name) not in left_out]
        matrix = groups.averaging(np.ones(len(cells))) @ design.matrix(cells, batches)
        logits = matrix.tocsr().astype(effects().dtype) @ effects()
        return Draws(groups.keys, logits if logit else to_shares(logits))

    tables = {}
    for name, partial in partials.items():
        draws = predict(partial, partial.logit)
        if partial.minus is not None:
            draws = add(draws, predict(partial.minus, partial.logit), -1, variables)
        if partial.slope:
            draws = _slopes(draws, partial.slope, variables)
        tables[name] = draws.summary()
    return tables


def _slopes(draws: Draws, over: str, variables: Variables) -> Draws:
    lines = group_rows(draws.keys, variables, Grouping.of(draws.keys.columns.drop(over)))
    x = np.array(variables[over].numbers)[draws.keys[over].cat.codes]
    centred = x - (lines.averaging(np.ones(len(x))) @ x)[lines.index]
    weights = centred / lines.total(centred**2)[lines.index]
    return Draws(lines.keys, lines.summing(weights) @ draws.values)
