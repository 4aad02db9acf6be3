import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.fits import PREDICTORS, make_fit, make_population, make_respondents, study_content

from mrpflow.columns import COUNT
from mrpflow.errors import InputError
from mrpflow.layout import Layout
from mrpflow.results import load_results
from mrpflow.study.load import validate_study
from mrpflow.tables import write_csv, write_parquet

FORMULA = "(1 | area) + (1 | age) + z(sex)"
FIT = make_fit(FORMULA, draws=400)
POPULATION = make_population(["area", "sex", "age"])
OWN = POPULATION[["area", "sex", "age"]].astype(str).assign(count=POPULATION[COUNT])


def save_results(folder, fit=FIT, blind=False):
    content = study_content(models={"main": FORMULA}, among="turnout", calibration="result")
    content["variables"]["year"] = {"range": [2001, 2004]}
    study, layout = validate_study(content), Layout(folder)
    for name, each in {"vote": fit, "turnout": make_fit("(1 | area) + (1 | age)")}.items():
        each.save(layout.draws(name, "main"))
        write_parquet(POPULATION, layout.population(name))
        write_parquet(PREDICTORS, layout.predictors(name))
        write_parquet(make_respondents(), layout.respondents(name))
    saved = {"format": 1, "blind": blind, "study": study.model_dump(mode="json")}
    layout.study.write_text(json.dumps(saved))
    return load_results(folder)["vote"]


@pytest.fixture(scope="module")
def vote(tmp_path_factory):
    return save_results(tmp_path_factory.mktemp("results"))


def test_new_keys_honour_calibration_and_among(vote):
    areas, zones = vote.poststratify(["area"]), vote.poststratify(["zone"])
    np.testing.assert_allclose(areas["mean"], PREDICTORS["result"], atol=1e-6)
    assert (areas["population"] < 0.9 * POPULATION.groupby("area")[COUNT].sum().to_numpy()).all()
    north = np.average([0.2, 0.7], weights=areas["population"][[0, 3]])
    assert zones["mean"][0] == pytest.approx(north, abs=0.002)


def test_new_population_keeps_the_studys_shifts_and_may_bring_its_own_keys(vote):
    old = OWN.query("age == 'old'").assign(area=lambda table: table["area"].str.lower())
    old["district"] = np.where(old["area"] == "b", "Inner", "Outer")
    expected = vote.draws(["area"], where={"age": "old"}).values
    np.testing.assert_allclose(vote.draws(["area"], old).values, expected, atol=1e-6)
    districts = vote.poststratify(["district"], old)
    assert list(districts["district"]) == ["Inner", "Outer"]
    assert districts["mean"][0] == pytest.approx(expected[1].mean(), abs=1e-6)


@pytest.mark.parametrize(
    ("population", "message"),
    [
        (OWN.query("age == 'old'").drop(columns="age"), "uses age"),
        (OWN.rename(columns={"count": "counts"}), "Did you mean 'counts'"),
        (OWN.assign(count=-OWN["count"]), "zero or more"),
        (OWN.replace({"old": "Total"}), "age = 'Total'"),
        (OWN.replace({"old": None}), "has no age"),
        (OWN.assign(zone="North"), "another zone than the study"),
        (pd.concat([OWN, OWN[:1]]), "Row 31 of the population repeats"),
    ],
)
def test_mistakes_in_a_new_population(vote, population, message):
    with pytest.raises(InputError, match=message):
        vote.poststratify(["area"], population)


def test_mistakes_in_the_request(vote):
    with pytest.raises(InputError, match="Did you mean 'area'"):
        vote.poststratify(["aera"])
    with pytest.raises(InputError, match="Did you mean 'where'"):
        vote.poststratify(["area"], wher={})
    with pytest.raises(InputError, match="no column 'year'"):
        vote.poststratify(["year"])


def test_tables_and_arviz_data(vote):
    table = vote.poststratify(["age"])
    write_csv(table, vote.results.layout.published("vote") / "estimates" / "age.csv")
    pd.testing.assert_frame_equal(vote.table("estimates/age"), table, check_dtype=False)
    draws = vote.inference_data().posterior["effects"].sel(effect="1 | area[B]")
    np.testing.assert_array_equal(draws, FIT.effects[:, :, 3])


def test_new_estimates_face_the_gate(tmp_path):
    apart = replace(FIT, effects=FIT.effects + np.float32([0, 1])[:, None, None])
    with pytest.raises(InputError, match="has not converged"):
        save_results(tmp_path, apart).poststratify(["area"])


def test_rehearsal_is_marked_and_an_unfinished_run_refused(tmp_path):
    assert save_results(tmp_path, blind=True).poststratify([])["data"][0] == "blind rehearsal"
    Layout(tmp_path).study.unlink()
    with pytest.raises(InputError, match="no finished study"):
        load_results(tmp_path)
