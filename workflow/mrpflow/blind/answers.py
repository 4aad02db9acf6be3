"""Answers drawn from the study's own model, with effects of a size that polls commonly show."""

import numpy as np
import pandas as pd
from scipy.special import expit

from mrpflow.columns import COUNT, OUTCOME
from mrpflow.levels import level_codes
from mrpflow.model.design import Design

# The priors allow effects so large that whole groups agree, which would be a poor rehearsal.
_SD_OF_LOG_ODDS = 0.8


def simulate_answers(respondents: pd.DataFrame, design: Design, seed: int) -> pd.DataFrame:
    """The respondents with new outcomes. A row that stands for many is split by answer."""
    rng = np.random.default_rng(seed)
    log_odds = design.matrix(_filled(respondents, design, rng)) @ rng.standard_normal(design.size)
    log_odds -= log_odds.mean()
    chance = expit(log_odds * _SD_OF_LOG_ODDS / (log_odds.std() or 1))
    count = respondents[COUNT].to_numpy()
    whole = np.floor(count)
    ones = rng.binomial(whole.astype(int), chance)
    ones = ones + (count - whole) * (rng.random(len(count)) < chance)
    rows = respondents.iloc[np.repeat(np.arange(len(count)), 2)].assign(
        **{
            OUTCOME: np.tile([1.0, 0.0], len(count)),
            COUNT: np.column_stack([ones, count - ones]).ravel(),
        }
    )
    return rows[rows[COUNT] > 0].reset_index(drop=True)


def _filled(respondents: pd.DataFrame, design: Design, rng: np.random.Generator) -> pd.DataFrame:
    """The model's inputs, with another respondent's value wherever one is missing."""
    filled = pd.DataFrame(index=respondents.index)
    for name in design.inputs:
        codes = level_codes(respondents, design.variables, name)
        codes = np.where(codes < 0, rng.choice(codes[codes >= 0], len(codes)), codes)
        filled[name] = pd.Categorical.from_codes(codes, design.variables[name].levels)
    return filled
