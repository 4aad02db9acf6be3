import pandas as pd
import pyreadstat
import pytest
from support.inputs import counted, respondents_of, write_lines

from mrpflow.columns import OUTCOME
from mrpflow.errors import InputError
from mrpflow.sources.describe import describe_file
from mrpflow.study.recodes import Table


def recoded(folder, values, recode, levels="[Male, Female]", table=""):
    """What becomes of these values of the column `c`: a level, `-` for missing, or no entry."""
    lines = [f"{row};{row % 2};{value}" for row, value in enumerate(values)]
    write_lines(folder / "p.csv", " / ".join(["row;y;c", *lines]))
    poll = f"{{file: p.csv, id: row, {table} columns: {{y: y, v: {recode}}}}}"
    rows, _ = respondents_of(folder, poll, f"v: {levels}", modelled=[])
    return rows["v"].astype(object).fillna("-").tolist()


def test_levels_match_in_any_case_order_and_type(tmp_path):
    assert recoded(tmp_path, ["FEMALE", " male", ""], "c") == ["Female", "Male", "-"]
    assert recoded(tmp_path, ["1", "1.0", "02", "2"], "c", "['01', 2]") == ["01", "01", "2", "2"]
    assert recoded(tmp_path, ["18\u201344", "45+"], "c", "[45+, 18-44]") == ["18-44", "45+"]


def test_na_is_a_level_where_one_has_that_name_and_else_a_blank(tmp_path):
    assert recoded(tmp_path, ["NA", "EU", ""], "c", "[NA, EU]") == ["NA", "EU", "-"]
    assert recoded(tmp_path, ["NA", "EU"], "{from: c, missing: blank}", "[NA, EU]") == ["NA", "EU"]
    assert recoded(tmp_path, ["NA", "male"], "c") == ["-", "Male"]


def test_an_open_code_is_named_with_its_file_column_and_count(tmp_path):
    with pytest.raises(InputError, match=r"p.csv, column c: '7' \(2 rows\): neither mapped"):
        recoded(tmp_path, [1, 2, 7, 7], "{from: c, map: {1: Male, 2: Female}}")
    with pytest.raises(InputError, match=r"'Femal'.*Did you mean 'Female'"):
        recoded(tmp_path, ["Male", "Femal"], "c")


def test_a_number_left_out_of_a_map_does_not_pass_as_a_level(tmp_path):
    with pytest.raises(InputError, match="'2'"):
        recoded(tmp_path, [1, 2, 5], "{from: c, map: {1: 1, 5: 2}}", "[1, 2]")


def test_cuts_include_their_lowest_value_and_exact_codes_beat_ranges(tmp_path):
    recode = "{from: c, cut: [18, 45], drop: ..17, missing: [0, 90..], map: {95: old}}"
    found = recoded(tmp_path, [18, 44.9, 45, 17, 0, 95, 96], recode, "[young, old]")
    assert found == ["young", "young", "old", "-", "old", "-"]


@pytest.mark.parametrize(
    ("values", "cut", "message"),
    [
        ([20, 50, 17], "[18, 45]", "'17'.*outside `cut`"),
        ([20, 50, 121], "[18, 45, 120]", "'121'.*outside `cut`"),
        ([20, 50, 999], "[18, 45]", "'999'.*no answer"),
        ([*range(18, 90), 99, 99, 99, 99], "[18, 45]", "'99'.*no answer"),
    ],
)
def test_a_band_does_not_swallow_a_code(tmp_path, values, cut, message):
    with pytest.raises(InputError, match=message):
        recoded(tmp_path, values, f"{{from: c, cut: {cut}}}", "[young, old]")


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("postal", ["al", "DC"]),
        ("name", ["ALABAMA", "District of  Columbia"]),
        ("fips", ["01", 11]),
        ("icpsr", [41, 55.0]),
        ("{file: codes.csv, code: number, level: state}", [7, 8]),
        ("{file: codes.csv, level: state}", [1, 2]),
    ],
)
def test_state_codes(tmp_path, kind, values):
    write_lines(tmp_path / "codes.csv", "state,number / Alabama,07 / DC,8 / National,9")
    assert recoded(tmp_path, values, f"{{from: c, codes: {kind}}}", "us-states") == ["AL", "DC"]


def test_text_that_starts_with_its_code(tmp_path):
    values = ["1. Man", "2 - Woman", "-9. Refused", "1"]
    recode = "{from: c, map: {1: Male, Woman: Female}, missing: ..0}"
    found = recoded(tmp_path, values, recode, table="leading_codes: true,")
    assert found == ["Male", "Female", "-", "Male"]


def test_first_and_last_take_the_usable_answer(tmp_path):
    write_lines(tmp_path / "p.csv", "a,b / 1,0 / 9,1 / 0, / ,9")
    for order, expected in [("first", [1, 1, 0]), ("last", [0, 1, 0])]:
        choices = f"{{{order}: [a, {{from: b, missing: 9}}]}}".replace(
            "[a", "[{from: a, missing: 9}"
        )
        rows, sample = respondents_of(tmp_path, f"{{file: p.csv, columns: {{y: {choices}}}}}")
        assert rows[OUTCOME].tolist() == expected
        assert counted(sample, "dropped") == {"missing y": 1}


def test_cases_take_the_first_that_holds_and_leave_no_row_open(tmp_path):
    cases = "{cases: [{when: {c: 1, y: 0}, then: Male}, {when: {c: 1..2}, then: Female}%s]}"
    assert recoded(tmp_path, [1, 1, 2, ""], cases % "") == ["Male", "Female", "Female", "-"]
    assert recoded(tmp_path, [1, 3], cases % ", {then: null}") == ["Male", "-"]
    with pytest.raises(InputError, match="no case of v holds where c is '3'"):
        recoded(tmp_path, [1, 3], cases % "")


@pytest.fixture
def spss(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"q": [1, 2, 8, 9, 1], "sex": [1, 2, 1, 2, 1], "age": [20, 50, 30, 40, 97]}),
        tmp_path / "p.sav",
        column_labels={"q": "In favour?"},
        variable_value_labels={
            "q": {1: "Yes", 2: "No", 8: "Unsure"},
            "sex": {1: "Female", 2: "Male"},
            "age": {97: "Refused"},
        },
        missing_ranges={"q": [{"lo": 8, "hi": 9}]},
    )
    return tmp_path


@pytest.mark.parametrize(
    ("recode", "expected"),
    [
        ("q", [1, 0, 1]),
        ("{from: q, map: {yes: yes, no: no}}", [1, 0, 1]),
        ("{from: q, map: {1: 1, 2..: 0}}", [1, 0, 1]),
        ("{from: q, map: {1: 1, 2: 0, 8: 0}}", [1, 0, 0, 1]),
    ],
)
def test_spss_missing_codes_are_missing_unless_claimed(spss, recode, expected):
    rows, _ = respondents_of(spss, f"{{file: p.sav, columns: {{y: {recode}, sex: sex}}}}")
    assert rows[OUTCOME].tolist() == expected
    assert rows["sex"].tolist()[:2] == ["Female", "Male"]


@pytest.mark.parametrize(
    ("recode", "message"),
    [
        ("sex: {from: sex, map: {1: Male, 2: Female}}", r"'1' \(Female; 3 rows\).*its label"),
        ("age: {from: age, cut: [18, 45]}", r"'97' \(Refused; 1 row\).*no answer"),
    ],
)
def test_a_recode_against_the_labels_is_refused(spss, recode, message):
    with pytest.raises(InputError, match=message):
        respondents_of(spss, f"{{file: p.sav, columns: {{y: q, {recode}}}}}")


def test_statas_missing_values_never_become_zero(tmp_path):
    answers = pd.DataFrame({"y": [1, 0, "a", None, "n"]}, dtype=object)
    pyreadstat.write_dta(answers, tmp_path / "p.dta", missing_user_values={"y": ["a", "n"]})
    rows, sample = respondents_of(tmp_path, "{file: p.dta, columns: {y: y}}")
    assert rows[OUTCOME].tolist() == [1, 0]
    assert counted(sample, "dropped") == {"missing y": 3}


def describe(path):
    return describe_file(Table(file=path.name), {path.name: path})


def test_a_file_is_described_with_its_labels(spss):
    question, _, age = describe(spss / "p.sav")
    assert (question.label, question.distinct) == ("In favour?", 2)
    assert [(code.text, code.label, code.rows, code.marked_missing) for code in question.codes] == [
        ("1", "Yes", 2, False),
        ("2", "No", 1, False),
        ("8", "Unsure", 1, True),
        ("9", "", 1, True),
    ]
    assert (age.whole, age.numbers.min(), age.numbers.max()) == (True, 20, 97)


def test_text_is_described_below_its_title(tmp_path):
    write_lines(tmp_path / "c.csv", "People, by area /  / area;people / North;1,5 / NORTH;2")
    area, people = describe(tmp_path / "c.csv")
    assert [(code.text, code.rows) for code in area.codes] == [("North", 2)]
    assert (people.name, people.numbers.tolist()) == ("people", [1.5, 2])
