import numpy as np
import pandas as pd
import pytest
from support.stand_ins import SIMULATED_NAES, read_respondents, simulate

from mrpflow.areas.predictors import read_predictors
from mrpflow.columns import COUNT, OUTCOME, WEIGHT
from mrpflow.simulate.truth import TRUTH
from mrpflow.study.load import load_study

PHONE = "naes08-phone-nat-rcs-data-full.txt"
ONLINE = "naes08-online-all-waves-data-compact.txt"
WEIGHTS = "naes08-online-weights.txt"
INCOMES = ["$0-20k", "$20-40k", "$40-75k", "$75-150k", "$150k+"]
AGES = [
    (18, "18-29"),
    (29, "18-29"),
    (30, "30-44"),
    (44, "30-44"),
    (45, "45-64"),
    (64, "45-64"),
    (65, "65+"),
    (97, "65+"),
]

USUAL_PHONE = {
    **{f"RCa0{item}_c": "" for item in range(3, 9)},
    **{"RCa03_c": 1, "WFc01_c": 6, "WA02_c": 40, "WA04_c": 5, "WA05_c": ""},
    **{"WC01_c": 2, "WC03_c": 1, "WA01_c": 1, "WA03_c": 3, "WB01_c": 1},
}
# How a row differs from the usual one, the column to look at, and what it must hold.
PHONE_CASES = [
    ({}, OUTCOME, 1),
    ({"RCa03_c": 2}, OUTCOME, 0),
    *(({f"RCa0{item}_c": 2, f"RCa0{item - 1}_c": 1}, OUTCOME, 0) for item in range(4, 9)),
    ({"RCa08_c": 3, "RCa07_c": 998, "RCa06_c": 999, "RCa05_c": 2}, OUTCOME, 0),
    ({"WFc01_c": 11}, "state", "DC"),
    ({"WFc01_c": 56}, "state", "WY"),
    ({"WC03_c": 1, "WC01_c": 2}, "ethnicity", "White"),
    ({"WC03_c": 1, "WC01_c": 999}, "ethnicity", "White"),
    ({"WC03_c": 1, "WC01_c": 1}, "ethnicity", "Hispanic"),
    ({"WC03_c": 2, "WC01_c": 1}, "ethnicity", "Black"),
    ({"WC03_c": 2, "WC01_c": 2}, "ethnicity", "Black"),
    ({"WC03_c": 5, "WC01_c": 2}, "ethnicity", "Hispanic"),
    ({"WC03_c": 3, "WC01_c": 1}, "ethnicity", "Hispanic"),
    ({"WC03_c": 998, "WC01_c": 1}, "ethnicity", "Hispanic"),
    *(({"WC03_c": race}, "ethnicity", "Other") for race in (3, 4, 6, 7)),
    ({"WC03_c": 999}, "ethnicity", None),
    *(
        ({"WA04_c": code}, "income", INCOMES[band])
        for code, band in enumerate([0, 0, 1, 1, 2, 2, 3, 3, 4], 1)
    ),
    *(
        ({"WA04_c": "", "WA05_c": code}, "income", INCOMES[band])
        for code, band in enumerate([0, 0, 1, 1, 2, 2, 3, 3, 4, 4], 1)
    ),
    ({"WA04_c": 998}, "income", None),
    ({"WA04_c": "", "WA05_c": 999}, "income", None),
    *(({"WA02_c": years}, "age", band) for years, band in AGES),
    ({"WA02_c": 999}, "age", None),
    ({"WA01_c": 2}, "sex_code", "2"),
    ({"WA03_c": 9}, "education_code", "9"),
    ({"WA03_c": 998}, "education_code", None),
    ({"WB01_c": 999}, "employment_code", None),
]
USUAL_ONLINE = {
    **{f"RCa02_{wave}": "" for wave in range(1, 5)},
    **{"RCa01_1": 1, "RCa01_2": "", "WFc01_a": 48, "WA02_a": 40, "WA05_a": 1, "WC01_a": 1},
}
ONLINE_BANDS = [0] * 6 + [1] * 4 + [2] * 3 + [3] * 4 + [4] * 2
ONLINE_CASES = [
    ({}, "state", "TX"),
    ({"RCa01_1": 2}, OUTCOME, 0),
    *(({"WA05_a": code}, "income", INCOMES[band]) for code, band in enumerate(ONLINE_BANDS, 1)),
    *(
        ({"WC01_a": code}, "ethnicity", level)
        for code, level in enumerate(["White", "Black", "Other", "Hispanic", "Other"], 1)
    ),
    *(({"WA02_a": years}, "age", band) for years, band in AGES),
]


@pytest.fixture(scope="module")
def study():
    return load_study("election-2008-naes").study


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    study = load_study("election-2008-naes", SIMULATED_NAES).study
    return simulate(study, tmp_path_factory.mktemp("naes"))


def save(path, rows):
    pd.DataFrame(rows, dtype=object).to_csv(path, sep="\t", index=False)
    return {path.name: path}


def assert_cases(respondents, cases):
    assert len(respondents) == len(cases)
    for (changes, column, expected), (_, row) in zip(cases, respondents.iterrows(), strict=True):
        assert (None if pd.isna(row[column]) else row[column]) == expected, changes


def read_online(study, folder, changes, weights):
    rows = [{**USUAL_ONLINE, **change, "RKEY": key} for key, change in enumerate(changes)]
    paths = save(folder / ONLINE, rows) | save(folder / WEIGHTS, weights[::-1])
    return read_respondents(study, "vote-2008-online", paths)[0]


def test_telephone_recodes(study, tmp_path):
    unusable = [{"RCa03_c": 3}, {"RCa03_c": 998}, {"RCa03_c": ""}]
    unusable.append(dict.fromkeys(["WFc01_c", "WA02_c", "WA04_c", "WC01_c", "WC03_c"], 999))
    rows = [USUAL_PHONE | changes for changes in [*(case[0] for case in PHONE_CASES), *unusable]]
    respondents, sample = read_respondents(study, "vote-2008", save(tmp_path / PHONE, rows))
    assert_cases(respondents, PHONE_CASES)
    assert set(respondents[WEIGHT]) == {1}
    assert sample.query("action == 'dropped'")["rows"].sum() == 4


def test_online_recodes(study, tmp_path):
    weights = [{"RKEY": 0, "WT_1": 1, "WT_2": 1, "WT_3": 1, "WT_4": 1}]
    changes = [case[0] for case in ONLINE_CASES]
    assert_cases(read_online(study, tmp_path, changes, weights), ONLINE_CASES)


def test_online_vote_is_the_last_two_party_answer_with_its_waves_weight(study, tmp_path):
    answers = [
        ({}, 1, 2),
        ({"RCa01_2": 2}, 0, 3),
        ({"RCa01_2": 2, "RCa02_1": 1}, 1, 2),
        ({"RCa02_1": 1, "RCa02_2": 2}, 0, 3),
        ({"RCa02_2": 2, "RCa02_3": 1}, 1, 5),
        ({"RCa02_3": 1, "RCa02_4": 2}, 0, 7),
        ({"RCa02_3": 2, "RCa02_4": 3}, 0, 5),  # a third party is passed over
        ({"RCa02_4": 1}, 1, 1),  # its weight for wave 4 is blank
        ({"RCa02_4": 2}, 0, 1),  # it has no row of weights
    ]
    weights = [{"RKEY": key, "WT_1": 2, "WT_2": 3, "WT_3": 5, "WT_4": 7} for key in range(8)]
    weights[7]["WT_4"] = ""
    changes, votes, expected = zip(*answers, strict=True)
    respondents = read_online(study, tmp_path, [*changes, {"RCa01_1": 3}], weights)
    assert list(respondents[OUTCOME]) == list(votes)
    np.testing.assert_allclose(respondents[WEIGHT], np.array(expected) * 9 / 29)


def test_both_samples_get_the_same_model_and_population(study):
    phone, online = study.outcomes["vote-2008"], study.outcomes["vote-2008-online"]
    assert online.models["main"] == phone.models["main"]
    for part in ("population", "predictors", "priors", "standardize", "among", "calibration"):
        assert getattr(online, part) == getattr(phone, part)


@pytest.mark.parametrize("outcome", ["vote-2008", "vote-2008-online", "vote-2004", "turnout-2004"])
def test_stand_ins_read_back(stand_ins, outcome):
    stand_ins.assert_respondents_read_back(outcome)


def test_stand_ins_use_every_item_of_the_vote_and_of_income(stand_ins):
    phone = pd.read_csv(stand_ins.paths[PHONE], sep="\t")
    votes = phone[[f"RCa0{item}_c" for item in range(8, 2, -1)]].isin([1, 2])
    assert set(votes[votes.any(axis=1)].idxmax(axis=1)) == set(votes)
    assert set(phone["WA05_c"][~phone["WA04_c"].between(1, 10)].dropna()) >= set(range(1, 11))
    assert set(phone["WC03_c"].dropna()) >= {*range(1, 8), 998, 999}
    weights = pd.read_csv(stand_ins.paths[WEIGHTS], sep="\t", index_col="RKEY")
    assert list(weights.isna().any()) == [True] * 4


def test_the_truth_adds_up_to_the_official_results(stand_ins):
    def official(outcome):
        predictors = stand_ins.study.outcomes[outcome].predictors
        return read_predictors(predictors, stand_ins.study.variables, stand_ins.paths)["result"]

    turnout, vote = (stand_ins.outcomes[name].truth for name in ("turnout-2008", "vote-2008"))
    voters = turnout[COUNT] * turnout[TRUTH]
    by_state = (
        pd.DataFrame({"all": voters, "mccain": voters * vote[TRUTH]}).groupby(vote["state"]).sum()
    )
    np.testing.assert_allclose(by_state["all"], official("turnout-2008"))
    np.testing.assert_allclose(by_state["mccain"] / by_state["all"], official("vote-2008"))


def test_stand_ins_can_stand_beside_a_real_table_of_codes(tmp_path, public_data):
    simulation = SIMULATED_NAES["simulation"] | {"keep": ["state-stats.dat"]}
    study = load_study("election-2008-naes", {"simulation": simulation}).study
    simulate(study, tmp_path, public_data).assert_respondents_read_back("turnout-2008")
    assert not (tmp_path / "state-stats.dat").exists()
