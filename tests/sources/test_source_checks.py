import pytest
from support.inputs import parse, population_of, predictor_of, respondents_of, variables_of

from mrpflow.errors import InputError
from mrpflow.study.source_checks import check_sources
from mrpflow.study.sources import Census, Poll, files_of


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("columns: {y: q, sex: {from: s, map: {1: Mael}}}", r"\[1\].columns.sex.*mean 'Male'"),
        ("columns: {y: q}, set: {year: 1999}", "'1999' is not a level"),
        ("columns: {y: q, sx: s}", "'sx' is not a variable. Did you mean 'sex'"),
        ("columns: {y: {from: q, map: {1: 1, 2: 2}}}", "'2' is not a level"),
        ("columns: {sex: s}", "a recode for 'y'"),
        ("columns: {y: q, age: {from: a, cut: [18]}}", "1 numbers for 2 levels"),
        ("columns: {y: q, age: {from: a, cut: [45, 18]}}", "must rise"),
        ("columns: {y: {from: q, map: {1..3: 1, 3..: 0}}}", "overlap"),
        ("columns: {y: {from: q, map: {1: 1, '01': 0}}}", "is both"),
        ("columns: {y: {from: q, map: {1: 1}, missing: 1}}", "both '1' and missing"),
        ("columns: {y: {from: q, map: {.d: 0}}}", "Stata"),
        ("columns: {y: q, area: {from: a, codes: fips}}", "for US states"),
        ("columns: {y: q, sex: s}, set: {sex: Male}", "both `set` and `columns`"),
        ("columns: {y: q}, repeats: first", "needs the columns of the `id`"),
        ("columns: {y: q}, earlier: [{poll: old, from: i}]", "not another poll"),
    ],
)
def test_a_poll_that_does_not_fit_is_refused_before_it_is_read(tmp_path, entry, message):
    with pytest.raises(ValueError, match=message):
        respondents_of(tmp_path, f"{{file: p.csv, {entry}}}", modelled=[])


def test_each_poll_supplies_what_is_modelled(tmp_path):
    with pytest.raises(ValueError, match=r"uses 'sex', which p\.csv does not supply"):
        respondents_of(tmp_path, "{file: p.csv, columns: {y: q}}", modelled=["sex"])


def test_the_population_supplies_what_is_not_the_polls_alone():
    census = Census.model_validate(parse("{file: c.csv, count: n, columns: {area: a}}"))
    check_sources("y", [], [census], {}, variables_of(), ["area", "mode", "year"])
    with pytest.raises(ValueError, match=r"uses 'sex', which c\.csv does not supply.*role: poll"):
        check_sources("y", [], [census], {}, variables_of(), ["area", "sex"])


def test_dated_and_undated_censuses_do_not_mix(tmp_path):
    census = "- {file: c.csv, count: n, columns: {area: a}%s}\n"
    with pytest.raises(ValueError, match="only some files give 'year'"):
        population_of(tmp_path, census % "" + census % ", set: {year: 1990}")


def test_a_trend_needs_its_period(tmp_path):
    with pytest.raises(ValueError, match="needs `period`"):
        predictor_of(tmp_path, "{take: slope, file: t.csv, area: a, value: v}")


def test_an_unfinished_entry_loads_but_is_not_read(tmp_path):
    with pytest.raises(InputError, match="not filled in: give the columns"):
        respondents_of(tmp_path, "{file: p.csv, todo: give the columns}", modelled=["sex"])


def test_all_files_are_listed():
    poll = "{file: a, codebook: b, join: [{file: c, on: i}], columns: {x: {from: x, codes: %s}}}"
    assert files_of(Poll.model_validate(parse(poll % "{file: d, level: l}"))) == list("abcd")
