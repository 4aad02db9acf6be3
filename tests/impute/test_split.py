import numpy as np
import pandas as pd
import pytest
from support.imputation import MODELLED, VARIABLES, hide, people

from mrpflow.columns import COUNT, OUTCOME, PERSON
from mrpflow.errors import InputError
from mrpflow.impute.chains import impute_split
from mrpflow.split import split_people
from mrpflow.study.models import Imputation


@pytest.mark.parametrize("seed", range(5))
def test_a_person_is_in_one_part_and_no_row_is_lost(seed):
    person = np.random.default_rng(seed).integers(400, size=1000) * 7919
    train, test = split_people(people(1000).assign(**{PERSON: person}), 0.2, seed)
    assert not set(train[PERSON]) & set(test[PERSON])
    assert len(train) + len(test) == 1000
    assert test[PERSON].nunique() == round(0.2 * len(set(person)))


def test_the_split_follows_the_seed_and_not_the_order_of_rows():
    everyone = people(500)
    held = [
        set(split_people(rows, 0.2, seed)[1][PERSON])
        for rows, seed in [(everyone, 1), (everyone[::-1], 1), (everyone, 2)]
    ]
    assert held[0] == held[1] != held[2]


def test_the_people_of_a_cell_are_divided():
    cells = people(200).assign(**{COUNT: np.tile([1, 50, 20.5, 300], 50)})
    train, test = split_people(cells, 0.2, 1)
    rejoined = pd.concat([train, test]).groupby(PERSON)[COUNT].sum()
    assert rejoined.tolist() == cells[COUNT].tolist()
    large = test.loc[test[PERSON] % 4 == 3, COUNT]
    assert large.mean() == pytest.approx(60, abs=3)
    assert large.std() == pytest.approx(np.sqrt(300 * 0.2 * 0.8), rel=0.3)


def test_an_empty_part_is_refused():
    with pytest.raises(InputError, match="leaves the test part empty"):
        split_people(people(10), 0.01, 1)


def test_held_out_outcomes_change_no_training_input_and_no_imputation():
    def prepare(respondents):
        parts = split_people(respondents, 0.2, 5)
        return impute_split(*parts, VARIABLES, MODELLED, Imputation(iterations=6), 5)

    everyone = hide(hide(people(1500), "income", 0.3), "group", 0.1, seed=2)
    train, test = prepare(everyone)
    assert pd.concat([train, test])[MODELLED].notna().all(axis=None)

    held, outcome = everyone[PERSON].isin(test[PERSON]), everyone[OUTCOME]
    same_train, same_test = prepare(everyone.assign(**{OUTCOME: outcome.mask(held, 1 - outcome)}))
    pd.testing.assert_frame_equal(same_train, train)
    pd.testing.assert_frame_equal(same_test, test.assign(**{OUTCOME: 1 - test[OUTCOME]}))

    shuffled = np.where(held, outcome, np.roll(outcome, 1))
    other_train, _ = prepare(everyone.assign(**{OUTCOME: shuffled}))
    assert not other_train["income"].equals(train["income"])
