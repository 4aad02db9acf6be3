import json

import pytest
from support.fits import study_content

from mrpflow.errors import InputError
from mrpflow.study.load import validate_study
from mrpflow.study.schema import Study

YEARS = {"variable": "year", "level": 2004, "minus": 2001}


def refusal(content):
    with pytest.raises(InputError) as error:
        validate_study(content)
    return str(error.value)


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ({"estimates": [["aera"]]}, "estimates[1]: 'aera' is not a variable. Did you mean 'area'?"),
        ({"estimates": [["age", "age"]]}, "'age' occurs 2 times"),
        ({"estimates": [["mode"]]}, "belongs to the polls alone"),
        ({"estimates": [{"by": [], "where": {"age": "olde"}}]}, "Did you mean 'old'?"),
        ({"estimates": [["age"], {"by": ["age"], "where": {"sex": "f"}}]}, "its own `name`"),
        ({"estimates": [{"by": [], "model": "mian"}]}, "Did you mean 'main'?"),
        ({"estimates": [{"by": ["year"], "difference": YEARS}]}, "already fixes year"),
        ({"estimates": [{"difference": {**YEARS, "minus": 1999}}]}, "not a level of year"),
        ({"estimates": [{"by": ["area"], "minus_by": ["year"]}]}, "minus_by: 'year'"),
        ({"estimates": [{"minus_outcome": "vote"}]}, "not another outcome"),
        ({"partials": {"p": {"without": ["1 | aeg"]}}}, "Did you mean '1 | age'?"),
        ({"partials": {"p": {"by": ["mode"]}}}, "not an input of the main model"),
        ({"partials": {"p": {"by": ["age"], "slope": "year"}}}, "partials.p.slope"),
        ({"partials": {"p": {"minus": {"by": ["year"]}}}}, "partials.p.minus.by"),
        ({"partials": {"p": {"at": {"area": "A", "zone": "South"}}}}, "'A' is not in 'South'"),
        ({"observed": {"o": ["yaer"]}}, "Did you mean 'year'?"),
        ({"checks": [["sex"], ["sxe"]]}, "checks[2]"),
        ({"predictive_comparisons": ["zone"]}, "not an input of the main model"),
        ({"among": "turnuot"}, "Did you mean 'turnout'?"),
        ({"among": "vote"}, "a circle"),
        ({"calibration": "reslut"}, "Did you mean 'result'?"),
        ({"calibration": "result"}, "several periods"),
        ({"population": []}, "at least one census"),
        ({"models": {"main": "1", "main-train": "1"}}, "marks training fits"),
    ],
)
def test_mistake_is_named(outcome, message):
    text = refusal(study_content(**outcome))
    assert "outcomes.vote." in text
    assert message in text


def test_longer_circle_of_among():
    content = study_content(among="turnout")
    content["outcomes"]["turnout"]["among"] = "vote"
    assert "vote is among turnout is among vote" in refusal(content)


@pytest.mark.parametrize("use", [{"estimates": [["age"]]}, {"among": "turnout"}])
def test_census_must_supply_what_estimates_and_among_use(use):
    census = {"file": "small.csv", "count": "n", "columns": {"area": "area"}}
    content = study_content(models={"main": "(1 | area)"}, population=[census], **use)
    assert "uses 'age', which small.csv does not supply" in refusal(content)


def test_names_that_would_clash_with_outputs():
    content = study_content()
    content["outcomes"]["Work"] = content["outcomes"].pop("turnout")
    assert "folder of work files" in refusal(content)
    content = study_content()
    content["variables"]["population"] = ["urban", "rural"]
    assert "variables.population: the results have a column" in refusal(content)


def test_default_estimates_and_population_survive_a_round_trip():
    study = validate_study(study_content(models={"main": "(1|sex) + (1|mode)"}, among="turnout"))
    stems = [estimate.stem for estimate in study.outcomes["turnout"].estimates]
    assert stems == ["year", "area-year", "age-year"]
    assert study.population_variables("vote") == ["age", "area", "sex", "year"]
    saved = json.dumps(study.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
    assert Study.model_validate_json(saved).model_dump() == study.model_dump()


def test_twins_differ_in_one_setting():
    quick = {"formula": "(1 | age)", "method": "laplace"}
    models = {
        "main": "(1 | age)",
        "other": "1",
        "quick": quick,
        "whole": {**quick, "rounding": True},
    }
    outcome = validate_study(study_content(models=models)).outcomes["vote"]
    assert outcome.twins("method") == [("quick", "main")]
    assert outcome.twins("rounding") == [("whole", "quick")]


def large(areas, ages, formula="(1 | area) + (1 | age) + (1 | sex)", **outcome):
    content = study_content(models={"main": formula}, **outcome)
    del content["variables"]["zone"]
    content["variables"]["area"] = {"range": [1, areas], "role": "area"}
    content["variables"]["age"] = {"range": [1, ages]}
    return content


def test_three_thousand_areas_and_a_million_cells_are_accepted():
    study = validate_study(large(3000, 42, "(1 | area:year) + (1 | area:sex) + (1 | age)"))
    assert study.population_variables("vote") == ["age", "area", "sex", "year"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (large(10**9, 2), "area.levels: it has more than 100,000 members"),
        (large(20_000, 100), "16,000,000 cells, and the limit is 10,000,000"),
        (large(3000, 100, "(1 | area:age:sex)"), "600,001 effects, and the limit is 500,000"),
        (large(3000, 50, "(1 | area:age)"), "Lower `sampler.draws`, or remove a term"),
        (large(3000, 50, estimates=[["area", "age"]]), "150,000 rows in 2,000 draws"),
        (large(3000, 50, partials={"p": {"by": ["area", "age"]}}), "partials.p: its rows"),
        (large(6000, 2, predictive_comparisons=["sex"]), "6,004 levels"),
    ],
)
def test_study_past_a_limit_is_refused(content, message):
    assert message in refusal(content)
