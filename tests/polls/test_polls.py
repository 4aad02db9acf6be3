import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support.inputs import counted, respondents_of, write_lines

from mrpflow.columns import COUNT, OUTCOME, PERSON, POLL, WEIGHT
from mrpflow.errors import InputError


def poll_of(folder, lines, entry="", columns="y: y", **options):
    write_lines(folder / "p.csv", lines)
    return respondents_of(folder, f"{{file: p.csv, columns: {{{columns}}}, {entry}}}", **options)


GAPS = (
    "y,area,sex,age,adult / 1,North,Male,45+,1 / 0,South,Male,,1 / 1,North,,,1 / 0,,Male,45+,1"
    " / ,North,Male,45+,1 / 1,North,Male,45+,0"
)
ALL = "y: y, area: area, sex: sex, age: age"


def test_without_imputation_only_modelled_variables_drop_rows(tmp_path):
    rows, sample = poll_of(tmp_path, GAPS, "keep: {adult: 1}", ALL, modelled=["area", "sex"])
    assert rows["age"].isna().tolist() == [False, True]
    assert sample.to_numpy().tolist() == [
        ["p", "read", "", 6],
        ["p", "dropped", "missing area", 1],
        ["p", "dropped", "missing sex", 1],
        ["p", "dropped", "missing y", 1],
        ["p", "dropped", "not kept by adult", 1],
        ["p", "kept", "", 2],
    ]


def test_with_imputation_the_area_and_outcome_are_still_required(tmp_path):
    rows, sample = poll_of(tmp_path, GAPS, "exclude: {adult: 0}", ALL, impute=True)
    assert len(rows) == 3
    assert counted(sample, "imputed") == {"missing age": 1, "missing age and sex": 1}
    assert counted(sample, "dropped") == {"excluded by adult": 1, "missing area": 1, "missing y": 1}


def test_the_order_of_keys_changes_nothing(tmp_path):
    one = poll_of(tmp_path, GAPS, "keep: {adult: 1, y: 0..1}", ALL, modelled=["area", "sex"])
    backwards = ", ".join(ALL.split(", ")[::-1])
    other = poll_of(
        tmp_path, GAPS, "keep: {y: 0..1, adult: 1}", backwards, modelled=["sex", "area"]
    )
    for first, second in zip(one, other, strict=True):
        pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize(
    ("lines", "entry", "message"),
    [
        ("y,w / 1,1 / 0,0", "weight: w", "weight is zero in 1 row"),
        ("y,w / 1,1 / 0,-2", "weight: w", "cannot be negative"),
        ("y,w / 1,1 / 0,", "weight: w", "weight is missing in 1 row"),
        ("y,w / 1,1 / 1,1", "", "constant"),
        ("y,w / 1,1 / 0,1 / 2,1", "", "An outcome is binary"),
        ("y,w / 1,1 / 0,1", "keep: {w: 2}", r"no row is left \(not kept by w: 2\)"),
        ("y,w / 1,1 / 0,-1", "counts: {successes: y, failures: w}", "must be 0 or more"),
    ],
)
def test_silent_mistakes_are_errors(tmp_path, lines, entry, message):
    with pytest.raises(InputError, match=message):
        poll_of(tmp_path, lines, entry, "" if "counts" in entry else "y: y")


def test_unusable_weights_are_dropped_where_the_study_says_so(tmp_path):
    lines = "y,w / 1,1 / 0,3 / 0,0 / 1, / ,-1"
    rows, sample = poll_of(tmp_path, lines, "weight: {from: w, zero: drop, blank: drop}")
    assert rows[WEIGHT].tolist() == [0.5, 1.5]
    assert counted(sample, "dropped") == {"missing weight": 1, "missing y": 1, "weight is zero": 1}


def test_each_poll_in_a_file_gets_weights_of_mean_one(tmp_path):
    lines = "y,w,s / 1,1,a / 0,3,a / 0,100,b / 1,400,b / 1,100,b"
    rows, _ = poll_of(tmp_path, lines, "weight: {from: w, within: s}")
    assert rows[WEIGHT].tolist() == [0.5, 1.5, 0.5, 2, 0.5]


def test_an_answer_takes_the_weight_of_its_wave_from_a_joined_file(tmp_path):
    write_lines(tmp_path / "w.txt", "KEY\tw1\tw2 / 03\t5\t / 1\t2\t3 / 2\t4\t9")
    rows, _ = poll_of(
        tmp_path,
        "key,a,b / 1,1,0 / 2,1, / 3,0,1 / 4,0,",
        "join: [{file: w.txt, on: key}], weight: {blank: 1, rescale: false}",
        "y: {last: [{from: a, weight: w1}, {from: b, weight: w2}]}",
    )
    assert rows[OUTCOME].tolist() == [0, 1, 1, 0]
    assert rows[WEIGHT].tolist() == [3, 4, 1, 1]


@pytest.mark.parametrize(
    ("other", "message"),
    [("i,area / 1,North / 1,South", "identify one row"), ("i,area / 7,North", "matches no row")],
)
def test_a_join_neither_multiplies_nor_misses_all_rows(tmp_path, other, message):
    write_lines(tmp_path / "s.csv", other)
    with pytest.raises(InputError, match=message):
        poll_of(tmp_path, "i,y / 1,1 / 2,0", "join: [{file: s.csv, on: i}]", "y: y, area: area")


def test_cell_counts_become_two_rows(tmp_path):
    lines = "sex,yes,no / Male,3,0 / Female,1.5,4 / ,1,1"
    rows, sample = poll_of(tmp_path, lines, "counts: {successes: yes, failures: no}", "sex: sex")
    assert rows[[OUTCOME, COUNT]].to_numpy().tolist() == [[1, 3], [0, 0], [1, 1.5], [0, 4]]
    assert sample["rows"].tolist() == [3, 1, 2]


def test_an_exact_copy_counts_once_and_rows_without_an_id_all_count(tmp_path):
    rows, sample = poll_of(tmp_path, "i,y / 7,1 / 8,0 / 07,1.0 / ,1 / ,1", "id: i")
    assert rows[OUTCOME].tolist() == [1, 0, 1, 1]
    assert rows[PERSON].is_unique
    assert counted(sample, "dropped") == {"repeated respondent": 1}


def test_a_conflicting_copy_needs_a_choice_and_its_id_is_not_shown(tmp_path):
    lines = "i,y / 4711,1 / 2,0 / 3,1 / 4711,0"
    with pytest.raises(InputError, match="another value of y") as raised:
        poll_of(tmp_path, lines, "id: i")
    assert "4711" not in str(raised.value)
    for repeats, expected in [("first", [1, 0, 1]), ("last", [0, 1, 0]), ("all", [1, 0, 1, 0])]:
        rows, _ = poll_of(tmp_path, lines, f"id: i, repeats: {repeats}")
        assert rows[OUTCOME].tolist() == expected


def made_up(size, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "y": random.integers(0, 2, size),
            "area": random.choice(["North", "South"], size),
            "sex": random.choice(["Male", "Female"], size),
            "year": random.integers(2000, 2011, size),
            "w": random.uniform(0.2, 3, size).round(2),
        }
    )


def read_made_up(folder, *frames, entry=""):
    polls = []
    for number, frame in enumerate(frames):
        frame.to_csv(folder / f"p{number}.csv", index=False)
        columns = "{y: y, area: area, sex: sex, year: year}"
        polls.append(f"- {{file: p{number}.csv, columns: {columns}, {entry}}}")
    return respondents_of(folder, "\n".join(polls))[0]


def test_a_repeated_block_is_refused_unless_declared(tmp_path):
    twice = pd.concat([made_up(100, 1), made_up(500, 2), made_up(100, 1)])
    with pytest.raises(InputError, match="from about row 60"):
        read_made_up(tmp_path, twice)
    assert len(read_made_up(tmp_path, twice, entry="repeats: all")) == 700
    with pytest.raises(InputError, match="from about row 26"):
        read_made_up(tmp_path, pd.concat([made_up(25, 1)] * 2))


def test_a_repeated_poll_is_found_in_a_shuffled_file(tmp_path):
    shuffled = pd.concat([made_up(300, 1)] * 2).sample(frac=1, random_state=1)
    with pytest.raises(InputError, match="exactly twice"):
        read_made_up(tmp_path, shuffled, entry="weight: w")


@pytest.mark.parametrize(
    "other", [made_up(200, 1)[::-1], pd.concat([made_up(900, 2), made_up(200, 1)])]
)
def test_one_poll_in_two_files_is_refused(tmp_path, other):
    with pytest.raises(InputError, match="p0 and p1 hold the same respondents"):
        read_made_up(tmp_path, made_up(200, 1), other)


@pytest.mark.parametrize("size", [30, 100, 300, 20_000])
@pytest.mark.parametrize("entry", ["", "weight: w"])
def test_people_who_are_alike_by_chance_pass(tmp_path, size, entry):
    in_order = made_up(size, 2).sort_values(["year", "area", "sex", "y"])
    assert len(read_made_up(tmp_path, made_up(size, 1), in_order, entry=entry)) == 2 * size


PANEL = """
- {file: a.csv, id: i, columns: {y: y}}
- {file: b.csv, id: i, columns: {y: y}, earlier: [{poll: a, from: old, missing: %s}]}
- {file: c.csv, columns: {y: y}, earlier: [{poll: b, from: old}]}
"""


def test_a_person_is_followed_through_a_wave_without_an_answer(tmp_path):
    write_lines(tmp_path / "a.csv", "i,y / 1,1 / 2,0")
    write_lines(tmp_path / "b.csv", "i,old,y / 1,2, / 2,0,1 / 3,0,1 / 4,0,0")
    write_lines(tmp_path / "c.csv", "old,y / 2,1 / 1,0 / ,1")
    rows, _ = respondents_of(tmp_path, PANEL % 0)
    assert rows[POLL].tolist() == list("aabbbccc")
    assert rows[PERSON].tolist() == [0, 1, 2, 3, 4, 2, 1, 5]
    with pytest.raises(InputError, match="3 rows share a value"):
        respondents_of(tmp_path, PANEL % 9)


def test_a_code_whose_meaning_changed_is_refused(tmp_path):
    for name, labels in [("a", {1: "Favor", 2: "Oppose"}), ("b", {1: "Oppose", 2: "Favor"})]:
        answers = pd.DataFrame({"q": [1, 2, 2]})
        pyreadstat.write_sav(answers, tmp_path / f"{name}.sav", variable_value_labels={"q": labels})
    polls = "\n".join(
        f"- {{file: {name}.sav, columns: {{y: {{from: q, map: MAP}}}}}}" for name in "ab"
    )
    with pytest.raises(InputError, match="'favor' becomes y '1' in a, but '0' in b"):
        respondents_of(tmp_path, polls.replace("MAP", "{1: 1, 2: 0}"))
    rows, _ = respondents_of(tmp_path, polls.replace("MAP", "{Favor: 1, Oppose: 0}"))
    assert rows[OUTCOME].tolist() == [1, 0, 0, 0, 1, 1]
