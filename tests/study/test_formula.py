import pytest
from support.small_model import VARIABLES

from mrpflow.study.formula import parse_formula
from mrpflow.study.terms import expand_columns


def names(formula):
    return [column.name for column in expand_columns(parse_formula(formula), VARIABLES)]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("y ~ z(year) * sex", ["Intercept", "z(year)", "sex=female", "z(year):sex=female"]),
        ("z(year):(z(age) + z(sex, 2)) - 1", ["z(year):z(age)", "z(year):z(sex, 2)"]),
        ("0 + z(age):z(sex) + z(sex):z(age)", ["z(age):z(sex)"]),
        ("0 + sex + income", ["sex=male", "sex=female", "income=high"]),
        ("0 + year + ar1(year)", ["year", "ar1(year)"]),
        ("0 + (z(age) | state)", ["1 | state", "z(age) | state"]),
        ("0 + (0 + z(age) || gr(sex:state, by = sex:region))", ["z(age) | sex:state"]),
        ("0 + (1 | region/state)", ["1 | region", "1 | region:state"]),
    ],
)
def test_terms_expand_as_in_lme4(formula, expected):
    assert names(formula) == expected


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("(1 | state", "cannot read the formula"),
        ("log(year)", r"Use z\(x\)"),
        ("(1 | state) * sex", "join variables"),
        ("(ar1(year) | state)", "left of a bar"),
        ("(z(age) + z(sex) | state)", "at most two can be correlated"),
        ("(1 | state) + (z(age) | state)", "twice"),
        ("(1 | gr(age, by = region))", "must lie in one level"),
        ("2 + sex", "not a term"),
        (" * ".join(f"x{n}" for n in range(40)), "more than 500 terms"),
    ],
)
def test_a_bad_formula_names_its_cause(formula, cause):
    with pytest.raises(ValueError, match=cause):
        names(formula)
