import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrpflow.sources.numbers import parse_numbers
from mrpflow.study.codes import code_key


def parsed(texts, decimal=None):
    return parse_numbers(pd.Series(texts, dtype="str"), decimal)


@pytest.mark.parametrize(
    ("texts", "decimal", "expected"),
    [
        (["1.234", "0.5"], None, [1.234, 0.5]),
        (["1.234", "0,5"], None, [1234, 0.5]),
        (["1.234", "1.234.567"], None, [1234, 1234567]),
        (["1,234", "1,234.5"], None, [1234, 1234.5]),
        (["1.234"], ",", [1234]),
        (["1.234"], ".", [1.234]),
        (["1 234", "+01", "\u22122", "1e3", "x", ""], None, [1234, 1, -2, 1000, np.nan, np.nan]),
    ],
)
def test_numbers_whose_mark_is_settled(texts, decimal, expected):
    numbers, in_doubt = parsed(texts, decimal)
    np.testing.assert_array_equal(numbers, expected)
    assert not in_doubt.any()


@pytest.mark.parametrize("texts", [["1.234", "987"], ["1,234", "12"], ["0.5", "0,5"]])
def test_an_open_mark_is_never_guessed(texts):
    numbers, in_doubt = parsed(texts)
    assert in_doubt[0]
    assert np.isnan(numbers[0])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.integers(0, 4),
    st.sampled_from(["", ","]),
    st.booleans(),
)
def test_a_number_is_read_rightly_or_not_at_all(digits, places, grouping, german):
    values = np.array(digits) / 10**places
    texts = [f"{value:{grouping}.{places}f}" for value in values]
    if german:
        texts = [text.translate(str.maketrans(".,", ",.")) for text in texts]
    numbers, in_doubt = parsed(texts)
    np.testing.assert_array_equal(numbers[~in_doubt], values[~in_doubt])


def test_long_ids_stay_apart():
    assert code_key("0123456789012345678901234567890") != code_key("123456789012345678901234567891")
    assert code_key("100") == code_key("0100.00") != code_key("1")
