import time
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from support.stand_ins import simulate

from mrpflow.areas.predictors import read_predictors
from mrpflow.columns import COUNT, OUTCOME
from mrpflow.errors import InputError
from mrpflow.simulate.truth import TRUTH
from mrpflow.study.load import validate_study

COLUMNS = {
    "town": {"from": "TOWN", "map": {"11..13": "Aby", "20": "Bury", "30": "Cole"}, "missing": "99"},
    "age": {"from": "AGE", "cut": ["18", "50", "95"], "missing": "97..", "drop": "0..17"},
}
ANSWER = {"from": "Q", "map": {"1": "1", "2": "0"}, "missing": ["8", "9"]}
LAYOUT = {
    "TOWN": {"start": 5, "width": 2},
    "AGE": {"card": 2, "start": 79, "width": 2},
    "Q": {"card": 2, "start": 9},
    "YEAR": {"start": 20, "width": 4},
    "W": {"start": 30, "width": 4, "decimals": 2},
}
FORMATS = [
    {"file": "poll.csv"},
    {"file": "semicolons.csv", "separator": ";", "decimal": ","},
    {"file": "poll.tsv.gz"},
    {"file": "poll.dta"},
    {"file": "poll.sav"},
    {"file": "poll.por"},
    {"file": "poll.rda"},
    {"file": "poll.xlsx"},
    {"file": "poll.parquet"},
    {"file": "cards.dat", "cards": 2, "card_id": {"start": 1, "width": 3}, "layout": LAYOUT},
    {"file": "extract.dat.gz", "codebook": "extract.xml"},
]


def tiny(simulation=None, polls=FORMATS[:1], census=None, variables=None, seed=1, **outcome):
    poll = {"columns": {**COLUMNS, "year": "YEAR", "yes": ANSWER}, "weight": "W"}
    plain = {"town": "town", "age": "age", "year": "year"}
    return validate_study(
        {
            "title": "Tiny",
            "seed": seed,
            "variables": {
                "town": {"levels": ["Aby", "Bury", "Cole"], "role": "area"},
                "age": ["young", "old"],
                "year": {"range": [2001, 2004], "role": "time"},
                **(variables or {}),
            },
            "population": [
                {"file": "census.csv", "count": "n", "columns": plain, **(census or {})}
            ],
            "predictors": {"wealth": {"file": "towns.csv", "area": "town", "value": "wealth"}},
            "outcomes": {
                "yes": {
                    "polls": [{"name": f"p{n}", **poll, **each} for n, each in enumerate(polls)],
                    "models": {"main": "(1 | town) + age + z(year)"},
                    **outcome,
                }
            },
            "simulation": {"respondents": 1000, **(simulation or {})},
        }
    )


def test_every_format_reads_back(tmp_path):
    simulate(tiny(polls=FORMATS), tmp_path).assert_respondents_read_back("yes")


def test_polls_with_panel_links_read_back(tmp_path):
    link = {"poll": "p0", "from": "BEFORE", "missing": "0"}
    polls = [{"file": "a.csv", "id": "ID"}, {"file": "b.csv", "id": "ID", "earlier": [link]}]
    simulate(tiny(polls=polls), tmp_path).assert_respondents_read_back("yes")


def test_files_hold_no_time_and_follow_the_seed(tmp_path, monkeypatch):
    def contents(name, zone, seed):
        monkeypatch.setenv("TZ", zone)
        time.tzset()
        paths = simulate(tiny(polls=FORMATS, seed=seed), tmp_path / name).paths
        return {file: path.read_bytes() for file, path in paths.items()}

    try:
        first = contents("first", "WEST+12", 1)
        time.sleep(1)
        assert contents("again", "EAST-13:30", 1) == first
        assert contents("other", "UTC", 2)["poll.csv"] != first["poll.csv"]
    finally:
        monkeypatch.undo()
        time.tzset()


def test_the_size_leaves_the_truth_and_the_census_alone(tmp_path):
    small, large = (simulate(tiny({"respondents": n}), tmp_path / str(n)) for n in (101, 2000))
    assert [len(each.outcomes["yes"].respondents) for each in (small, large)] == [101, 2000]
    pd.testing.assert_frame_equal(small.outcomes["yes"].truth, large.outcomes["yes"].truth)
    for name in ("census.csv", "towns.csv"):
        assert small.paths[name].read_bytes() == large.paths[name].read_bytes()


@pytest.mark.parametrize(
    "census",
    [
        {},
        {"shares": True},
        {"microdata": True, "drop_incomplete": True},
        {"microdata": True, "count": []},
    ],
)
def test_censuses_between_and_before_the_periods_read_back(tmp_path, census):
    settings = {"people": 1000, "files": {"census.csv": {"covers": {"year": ["1995", "2003"]}}}}
    simulate(tiny(settings, census=census), tmp_path).assert_population_reads_back("yes")


def test_a_census_that_is_kept_is_the_population(tmp_path):
    rows = [
        f"{town},{age},2002,{7 + n}"
        for n, (town, age) in enumerate(product(["Aby", "Bury", "Cole"], ["young", "old"]))
    ]
    (tmp_path / "census.csv").write_text("\n".join(["town,age,year,n", *rows]))
    truth = (
        simulate(tiny({"keep": ["census.csv"]}), tmp_path / "out", tmp_path).outcomes["yes"].truth
    )
    assert set(truth.query("town == 'Bury' and age == 'old'")[COUNT]) == {10}
    assert not (tmp_path / "out" / "census.csv").exists()


def test_the_truth_equals_a_hand_calculation(tmp_path):
    effects = {
        "intercept": {"mean": 0.5},
        "towns": {"by": ["town"], "mean": [0, 1, -1]},
        "wealth": {"by": ["age"], "times": ["wealth"], "mean": [0.2, 0.4]},
    }
    made = simulate(tiny({"truth": {"yes": effects}}), tmp_path)
    wealth = pd.read_csv(made.paths["towns.csv"], index_col="town")["wealth"]
    z = (wealth - wealth.mean()) / wealth.std(ddof=0)
    for _, cell in made.outcomes["yes"].truth.iterrows():
        level = {"Aby": 0.5, "Bury": 1.5, "Cole": -0.5}[cell["town"]]
        slope = {"young": 0.2, "old": 0.4}[cell["age"]]
        assert cell[TRUTH] == pytest.approx(expit(level + slope * z[cell["town"]]))


def test_an_autoregressive_term_has_its_phi_and_sd(tmp_path):
    settings = {"truth": {"yes": {"years": {"by": ["year"], "sd": 0.17, "phi": 0.92}}}}
    settings["files"] = {name: {"covers": {"year": ["1"]}} for name in ("poll.csv", "census.csv")}
    study = tiny(settings, variables={"year": {"range": [1, 3000], "role": "time"}})
    truth = simulate(study, tmp_path).outcomes["yes"].truth
    series = logit(truth.groupby("year", observed=True)[TRUTH].first().to_numpy())
    assert np.polyfit(series[:-1], series[1:], 1)[0] == pytest.approx(0.92, abs=0.025)
    assert np.std(series[1:] - 0.92 * series[:-1]) == pytest.approx(0.17, abs=0.01)


def test_answers_follow_the_truth_and_the_sample_follows_the_response(tmp_path):
    traits = {"age": {"response": [1, 3], "missing": 0}, "town": {"response": [1, 1, 1]}}
    made = simulate(tiny({"respondents": 20_000, "traits": traits}), tmp_path).outcomes["yes"]
    joined = made.respondents.merge(made.truth, on=["town", "age", "year"])
    cells = joined.groupby(["town", "age", "year"], observed=True)
    chance = cells[TRUTH].first()
    scores = (cells[OUTCOME].mean() - chance) / np.sqrt(chance * (1 - chance) / cells.size())
    assert 0.4 < (scores**2).mean() < 2
    people, polled = (
        made.truth.groupby("age", observed=True)[COUNT].sum(),
        joined["age"].value_counts(),
    )
    assert polled["old"] / polled["young"] == pytest.approx(
        3 * people["old"] / people["young"], rel=0.06
    )


@pytest.mark.parametrize(("hold", "expected"), [({}, 0.0), ({"hold": "web"}, 1.0)])
def test_a_poll_variable_moves_answers_but_is_averaged_or_held_in_the_truth(
    tmp_path, hold, expected
):
    study = tiny(
        {"truth": {"yes": {"mode": {"by": ["mode"], "mean": [-1, 1]}}}},
        polls=[{"file": f"{mode}.csv", "set": {"mode": mode}} for mode in ("phone", "web")],
        variables={"mode": {"levels": ["phone", "web"], "role": "poll", **hold}},
    )
    made = simulate(study, tmp_path).outcomes["yes"]
    np.testing.assert_allclose(logit(made.truth[TRUTH]), expected, atol=1e-12)
    means = made.respondents.groupby("mode", observed=True)[OUTCOME].mean()
    np.testing.assert_allclose(means, expit([-1, 1]), atol=0.06)


def test_a_trend_and_spells_can_be_read_from_their_stand_ins(tmp_path):
    table = {"area": "town", "periods": [1990, 2000]}
    predictors = {
        "trend": {
            **table,
            "take": "slope",
            "file": "votes.csv",
            "period": "year",
            "value": "a",
            "over": {"from": ["a", "b"]},
        },
        "law": {
            **table,
            "take": "share-of-periods",
            "file": "laws.csv",
            "start": "since",
            "end": "until",
        },
    }
    made = simulate(tiny(predictors=predictors), tmp_path)
    read = read_predictors(made.study.outcomes["yes"].predictors, made.study.variables, made.paths)
    votes = pd.read_csv(made.paths["votes.csv"]).query("town == 'Aby'")
    assert read["trend"][0] == pytest.approx(
        np.polyfit(votes["year"], votes.eval("a / (a + b)"), 1)[0]
    )
    laws = pd.read_csv(made.paths["laws.csv"])
    np.testing.assert_allclose(read["law"], laws.eval("(until - since + 1) / 11").fillna(0))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"simulation": {"traits": {"agee": {}}}}, "Did you mean 'age'"),
        ({"simulation": {"traits": {"age": {"shares": [1, 2, 3]}}}}, "3 numbers, and age has 2"),
        ({"simulation": {"truth": {"yes": {"a": {"times": ["welth"]}}}}}, "Did you mean 'wealth'"),
        ({"simulation": {"keep": ["poll.csv"]}}, "no known truth"),
        ({"simulation": {"files": {"poll.csv": {"lacks": {"age": ["old"]}}}}}, "of this census"),
        ({"polls": [{"file": "poll.csv", "todo": "map Q"}]}, "Fill it in"),
        ({"simulation": {"respondents": 10**9}}, "respondents"),
        ({"polls": [{"file": "../real.csv"}]}, "outside the results"),
        ({"polls": [{"file": "poll.csv", "keep": {"YEAR": "1990"}}]}, "no code for 'year'"),
        (
            {"polls": [{"file": "a.csv"}, {"file": "a.csv", "keep": {"YEAR": "2001"}}]},
            "do not agree",
        ),
    ],
)
def test_a_simulation_that_cannot_be_made_names_the_cause(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        simulate(tiny(**changes), tmp_path)
