"""A training part and a test part, chosen by person and without a look at the outcomes."""

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, PERSON, POLL
from mrpflow.errors import InputError
from mrpflow.seeds import derive_seed


def split_people(
    respondents: pd.DataFrame, test_share: float, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training and the test part. All interviews of one person fall in the same part.

    In a poll of cell counts, each counted person is held out with probability `test_share`.
    """
    count = respondents[COUNT].to_numpy(float)
    in_cells = respondents[POLL].isin(respondents.loc[count != 1, POLL]).to_numpy()
    held = np.zeros(len(count))

    people, person = np.unique(respondents[PERSON].to_numpy()[~in_cells], return_inverse=True)
    rank = np.random.default_rng(derive_seed(seed, "people")).permutation(len(people))
    held[~in_cells] = rank[person] < round(test_share * len(people))

    rng = np.random.default_rng(derive_seed(seed, "cells"))
    fraction, whole = np.modf(count[in_cells])
    held[in_cells] = rng.binomial(whole.astype(np.int64), test_share)
    held[in_cells] += fraction * (rng.random(len(fraction)) < test_share)

    train, test = (
        respondents.assign(**{COUNT: part})[part > 0].reset_index(drop=True)
        for part in (count - held, held)
    )
    if train.empty or test.empty:
        raise InputError(
            f"comparison.test_share: {test_share:g} of so few people leaves the "
            f"{'training' if train.empty else 'test'} part empty. Choose a share nearer 0.5."
        )
    return train, test
