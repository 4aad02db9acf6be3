import json
import re
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.editor import as_an_editor_reads
from support.shipped import ShippedOutcome

from mrpflow.columns import COUNT, OUTCOME
from mrpflow.draft.hints import bands_of
from mrpflow.draft.text import entry, listed, quote
from mrpflow.study.load import read_yaml, undecided_lines

AREAS = ["North", "East", "South", "West"]
AGES = ["18-29", "30-64", "65+"]
STUDY = Path("study.yaml")


def poll(**columns):
    rng = np.random.default_rng(3)
    levels = {"y": [0, 1], "area": AREAS, "sex": ["Male", "Female"], **columns}
    return pd.DataFrame({name: rng.choice(each, 400) for name, each in levels.items() if each})


def census(**columns):
    levels = {"area": AREAS, "sex": ["Male", "Female"], **columns}
    table = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    return table.assign(people=np.random.default_rng(4).integers(100, 900, len(table)))


@pytest.fixture
def init(mrpflow):
    """Draft a study from two tables, and return its open decisions."""

    def run(respondents, people, *options, labels=None):
        if labels:
            pyreadstat.write_sav(respondents, "poll.sav", variable_value_labels=labels)
        else:
            respondents.to_csv("poll.csv", index=False)
        people.to_csv("census.csv", index=False)
        file = "poll.sav" if labels else "poll.csv"
        mrpflow("init", file, "census.csv", "--outcome", "y", *options)
        lines = STUDY.read_bytes().splitlines()
        keys = [lines[at - 1].decode().split(": ")[0] for at in undecided_lines(STUDY.read_bytes())]
        return [key.strip() for key in keys]

    return run


def decide(*choices):
    text = STUDY.read_text()
    for choice in choices:
        text = re.sub(r"(?<=: )TODO", choice, text, count=1)
    STUDY.write_text(text)


def read():
    return ShippedOutcome("study.yaml", "y", Path())


def totals(name):
    return read().population.groupby(name, observed=True)[COUNT].sum().to_dict()


def test_clean_files_need_no_decision_and_pass_the_schema(init):
    respondents, people = poll(age=list(range(18, 90))), census(age=AGES[::-1])
    assert init(respondents, people) == []
    study = read()
    assert study.outcome.models["main"].formula == "sex + (1 | area) + (1 | age)"
    assert (study.variables["area"].role, study.variables["age"].levels) == ("area", AGES)
    assert study.respondents[OUTCOME].tolist() == respondents["y"].tolist()
    bands = pd.cut(respondents["age"], [17, 29, 64, 99], labels=AGES)
    assert study.respondents["age"].tolist() == bands.tolist()
    assert totals("age") == people.groupby("age")["people"].sum().to_dict()
    schema = json.loads(Path("study.schema.json").read_bytes())
    jsonschema.validate(as_an_editor_reads(STUDY.read_bytes()), schema)


def test_labels_decide_and_not_the_order_of_codes(init):
    respondents = poll(y=[1, 2, 8], sex=None, gender=[1, 2])
    labels = {"y": {1: "No", 2: "Yes", 8: "Don't know"}, "gender": {1: "female", 2: "male"}}
    assert init(respondents, census(), labels=labels) == []
    answered = respondents[respondents["y"] < 8]
    assert read().respondents[OUTCOME].tolist() == (answered["y"] == 2).tolist()
    assert (read().respondents["sex"] == "Female").tolist() == (answered["gender"] == 1).tolist()


@pytest.mark.parametrize(
    ("respondents", "people", "open_keys"),
    [
        (poll(y=[1, 2]), census(), ["1", "2"]),
        (poll(y=["Yes", "No", "Other or don't know"]), census(), ['"Other or don\'t know"']),
        (poll(sex=[1, 2]), census(), ["1", "2"]),
        (poll(sex=[1, 2]), census(sex=[1, 2]), ["map"]),
        (poll(sex=None), census(), ["sex"]),
        (poll(sex=None, a=["Male", "Female"], b=["Male", "Female"]), census(), ["sex"]),
        (poll(sex=None, partner_gender=["Male", "Female"]), census(), ["sex"]),
        (poll(votes=["yes", "no"]), census(married=["yes", "no"]), ["married"]),
        (poll(age=[1, 2, 3]), census(age=AGES), ["1", "2", "3"]),
        (poll(age=[*range(18, 80), 99]), census(age=AGES), ["missing"]),
        (poll(age=AGES), census(age=["0-17", *AGES]), ["drop"]),
        (poll(age=list(range(18, 30))), census(age=list(range(30))), ["drop", "map"]),
        (poll(), census(area=[*AREAS, "All others"]), ["drop"]),
        (poll(), census(year=[2011, 2021]), ["year"]),
        (poll(), census().assign(adults=lambda table: table["people"] - 50), ["count"]),
        (
            poll(),
            census().assign(people=lambda table: table["people"].map("1.{}".format)),
            ["decimal"],
        ),
        (poll(), pd.concat([census(), census()]), ["microdata"]),
        (poll(), census(sex=["Male", "Female", "NA"]), ["drop_incomplete"]),
        (poll(weight=list(range(50, 100))), census(), ["weight"]),
        (poll(w1=[0.5, 1.5], weight=[0.75, 1.25]), census(), ["weight"]),
        (poll(weight=["0.75", "1.25", "#DIV/0!"]), census(), ["weight"]),
        (poll(id=list(range(300))), census(), ["id"]),
    ],
)
def test_what_the_files_leave_open_stops_the_study(init, mrpflow, respondents, people, open_keys):
    assert init(respondents, people) == open_keys
    assert mrpflow("check", STUDY, status=1).count("  line ") == len(open_keys)


def test_codes_for_bands_are_not_cut_as_if_they_were_years(init):
    labels = {"tenure": {code: f"{3 * code}-{3 * code + 2}" for code in range(1, 8)}}
    respondents = poll(tenure=list(range(1, 8)))
    open_keys = init(respondents, census(tenure=["0-2", "3-5", "6+"]), labels=labels)
    assert open_keys == list("234567")


def test_a_total_is_dropped_whatever_its_name(init):
    people = census()
    nation = people.groupby("sex", as_index=False)["people"].sum().assign(area="Ruritania")
    assert init(poll(), pd.concat([people, nation])) == []
    assert totals("area") == people.groupby("area")["people"].sum().to_dict()


def test_an_unpolled_area_stays_unless_it_may_be_a_sum_of_others(init):
    people = census(area=[*AREAS, "Isle", "Mainland"])
    people.loc[people["area"] == "Isle", "people"] = 10
    people.loc[people["area"] == "Mainland", "people"] = 1000
    assert init(poll(), people) == ["drop"]
    decide("Mainland")
    assert list(totals("area")) == [*AREAS, "Isle"]


def test_single_years_in_the_census_are_put_in_the_polls_bands(init):
    people = census(age=[*range(100), "100+"])
    assert init(poll(age=AGES), people) == ['"100+"']
    decide("65+")
    years = people["age"].replace("100+", 100).astype(int)
    expected = people.groupby(pd.cut(years, [17, 29, 64, 100], labels=AGES))["people"].sum()
    assert totals("age") == expected.to_dict()


def test_codes_and_regions_beside_an_areas_name_are_left_out(init):
    people = census()
    people["code"] = people["area"].map(dict(zip(AREAS, [11, 12, 21, 22], strict=True)))
    people["half"] = np.where(people["code"] < 20, "Upper", "Lower")
    assert init(poll(), people[["code", "half", "area", "sex", "people"]]) == []
    assert list(read().variables) == ["area", "sex"]


def test_pairs_can_be_named_or_ruled_out(init):
    people = census(tenure=["Own", "Rent"])
    respondents = poll(sex=None, a=["Male", "Female"], b=["Male", "Female"])
    assert init(respondents, people, "--pair", "sex=b", "--pair", "tenure=") == []
    assert read().respondents["sex"].tolist() == respondents["b"].tolist()
    assert read().modelled == ["area", "sex"]
    assert sum(totals("sex").values()) == people["people"].sum()


def test_years_in_the_poll_become_time(init):
    assert init(poll(year=[2016, 2020], birth_year=[1950, 1990]), census(year=[2011, 2021])) == []
    assert read().variables["year"].range == (2016, 2020)
    assert [each.by for each in read().outcome.estimates][:2] == [["year"], ["area", "year"]]
    assert len(totals("year")) == 5


def test_awkward_labels_and_names_stay_text(init, mrpflow):
    levels = ["no", "null", "TODO", "01", "~", "<script>", "$x$", "=1+1", "a'; b", "a: #b", "*x,]"]
    levels += ['say "hi"\nseed: 9', "Ελλάδα"]
    column = "mean: {x}"
    assert init(poll(**{column: levels, "n": ["a", "b"]}), census(**{column: levels})) == []
    assert sorted(read().variables["mean_x"].levels) == sorted(levels)
    assert "ready to run" in mrpflow("check", STUDY)


@given(st.lists(st.text(min_size=1), min_size=1, max_size=12))
def test_any_text_comes_back_from_the_yaml(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "texts.yaml"
    lines = listed("levels", texts) + entry(f"_{len(texts)}", quote(texts[0]), note=texts[-1])
    path.write_text("\n".join(lines), encoding="utf-8")
    assert list(read_yaml(path).values()) == [texts, texts[0]]
    assert not undecided_lines(path.read_bytes())


@pytest.mark.parametrize(
    ("levels", "lows"),
    [
        (["65 and over", "Under 18", "18 to 64"], [0, 18, 65]),
        (["18\u201329", "30 bis 64 Jahre", "Over 64"], [18, 30, 65]),
        (["18-30", "30-64", "65+"], None),
        (["18-29", "35-64", "65+"], None),
        (["1", "2", "3"], None),
    ],
)
def test_bands_need_clear_edges(levels, lows):
    bands = bands_of(levels)
    assert (bands and [band.low for band in bands]) == lows


def test_nothing_is_overwritten(init, mrpflow):
    Path("study.schema.json").write_text("mine")
    init(poll(), census())
    STUDY.write_text("mine too")
    assert "is not overwritten" in mrpflow("init", "poll.csv", "census.csv", status=1)
    assert (Path("study.schema.json").read_text(), STUDY.read_text()) == ("mine", "mine too")


def test_a_study_in_another_folder_finds_its_files(init, mrpflow):
    init(poll(), census())
    mrpflow("init", "poll.csv", "census.csv", "--outcome", "y", "-o", "studies/second.yaml")
    assert "ready to run" in mrpflow("check", "studies/second.yaml")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("poll.csv census.csv --outcome yy", "no column 'yy'. Did you mean 'y'"),
        ("poll.csv census.csv --pair sex=gender", "poll.csv has no column 'gender'"),
        ("poll.csv census.csv --outcome age", "an outcome needs 2 to 30"),
        ("poll.csv absent.xlsx", "absent.xlsx is not a file"),
        ("poll.csv census.csv --outlines poll.csv", "not a GeoJSON"),
    ],
)
def test_bad_arguments_are_named_and_nothing_is_written(mrpflow, arguments, message):
    poll(age=list(range(18, 90))).to_csv("poll.csv", index=False)
    census().to_csv("census.csv", index=False)
    assert message in mrpflow("init", *arguments.split(), status=1)
    assert not STUDY.exists()


@pytest.mark.slow
def test_pew_and_the_election_census(mrpflow, public_data):
    files = ["pew_research_center_june_elect_wknd_data.dta", "mrp.census.rda"]
    summed = [f"--pair={name}=" for name in ("race", "income", "education", "married", "kid")]
    mrpflow("init", *(public_data / file for file in files), "--outcome=heat2", *summed)
    decide(
        "weighted2008",
        "true",
        "weight",
        "[survey, rid]\n        repeats: first",
        "1",
        "0",
        "0",
        "DC",
    )
    printed = mrpflow("check", STUDY)
    raw = pd.read_stata(public_data / files[0], convert_categoricals=False)
    raw = raw.drop_duplicates(["survey", "rid"]).query("heat2 > 0 and age < 99")
    assert f"\n{len(raw):,} respondents" in printed
