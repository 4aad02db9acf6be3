import re

import numpy as np
import pandas as pd
import pytest

from mrpflow.areas.predictors import read_predictors
from mrpflow.errors import InputError
from mrpflow.levels import all_combinations
from mrpflow.model.design import build_design
from mrpflow.polls.read import read_poll
from mrpflow.resources import ROOT, STUDIES
from mrpflow.study.load import load_study
from mrpflow.study.sources import files_of


@pytest.fixture(scope="module")
def study():
    return load_study("death-penalty").study


def predictor(study, name, public=STUDIES):
    spec = {name: study.outcomes["favor"].predictors[name]}
    shipped = {path.name: path for path in (STUDIES / "parts").glob("*.csv")}
    paths = {file: shipped.get(file, public / file) for file in files_of(spec)}
    return read_predictors(spec, study.variables, paths).set_index("state")[name]


def test_the_main_model_has_the_papers_110_scales(study):
    favor, variables = study.outcomes["favor"], study.variables
    people = all_combinations(variables, ["year", "black", "female"])
    areas = all_combinations(variables, ["state"]).assign(
        **dict.fromkeys(favor.predictors, range(51))
    )
    assert (
        len(build_design(favor.models["main"].formula, variables, people, areas).scale_names) == 110
    )


def test_every_file_is_shipped_pinned_or_explained(study):
    for name in files_of(study.outcomes):
        if not (STUDIES / "parts" / name).exists():
            assert study.files[name].url or study.files[name].obtain, name


def test_an_unfilled_gallup_entry_is_never_read(study, tmp_path):
    for poll in study.outcomes["favor"].polls[1:]:
        (tmp_path / poll.file).write_text("1 2 3\n")
        with pytest.raises(InputError, match=f"(?s){re.escape(poll.file)}.*codebook"):
            read_poll(poll, "favor", study.variables, {poll.file: tmp_path / poll.file})


def test_the_simulated_study_reads_its_stand_ins_as_the_real_one_would(study):
    real = study.outcomes["favor"]
    simulated = load_study("death-penalty-simulated").study.outcomes["favor"]
    assert simulated.polls[0] == real.polls[0]
    assert (simulated.population, simulated.predictors) == (real.population, real.predictors)


def test_legality_is_as_the_manual_reports(study):
    legality = predictor(study, "legality")
    assert (legality["FL"], legality["NY"], legality["KS"]) == pytest.approx((1, 24 / 54, 32 / 54))
    assert (round(legality.mean(), 2), round(legality.std(), 2)) == (0.72, 0.38)
    assert (legality == 0).sum() == 8


def test_republican_trends_equal_a_plain_regression_on_the_corrected_returns(study, public_data):
    early = pd.read_csv(public_data / "elec.csv")
    late = pd.read_csv(public_data / "1976-2020-president.csv").query("year <= 2004")
    nominees = late[late["candidate"] != "OTHER"].groupby("party_simplified")["candidate"].unique()
    slopes, intercepts = (
        predictor(study, name, public_data) for name in ("rep_slope", "rep_intercept")
    )
    names = {"SC": "South Carolina", "AL": "Alabama", "NY": "New York", "DC": "Dist. of Col."}
    for state, name in names.items():
        shares = {}
        for _, row in early[early["State"] == name].iterrows():
            if 1952 <= (year := int(row["Year"][:4])) <= 1972:
                winner = row["party.1"] / (row["party.1"] + row["party.2"])
                shares[year] = 1 - winner if year in (1960, 1964) else winner
        if state == "SC":
            shares[1952] = 168_082 / (168_082 + 173_004)
        if state == "AL":
            del shares[1964]
        for year, rows in late[late["state_po"] == state].groupby("year"):
            republican, democratic = (
                rows["candidatevotes"][rows["candidate"].isin(nominees[party])].sum()
                for party in ("REPUBLICAN", "DEMOCRAT")
            )
            shares[year] = republican / (republican + democratic)
        line = np.polyfit(np.array(list(shares)) - 1978, list(shares.values()), 1)
        np.testing.assert_allclose([slopes[state], intercepts[state]], line)


@pytest.mark.parametrize(
    ("name", "respondents"),
    [("paper-size", 58_253), ("ten-times", 582_530), ("many-areas", 100_000)],
)
def test_the_benchmark_studies_load(name, respondents):
    assert (
        load_study(ROOT / "benchmarks" / f"{name}.yaml").study.simulation.respondents == respondents
    )
