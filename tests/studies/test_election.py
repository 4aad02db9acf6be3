import numpy as np
import pandas as pd
import pytest
from support.shipped import read_outcome

from mrpflow.columns import COUNT, OUTCOME, PERSON, SUCCESSES, TRIALS, WEIGHT
from mrpflow.impute.chains import impute
from mrpflow.model.cells import count_cells
from mrpflow.study.load import load_study

CELLS = ["state", "ethnicity", "income", "age"]
OUTCOMES = ["turnout-2004", "turnout-2008", "vote-2004", "vote-2008"]


@pytest.mark.parametrize("name", ["election-2008", "election-2008-published", "election-2008-anes"])
def test_each_study_has_the_four_outcomes_and_pins_its_files(name):
    study = load_study(name).study
    assert sorted(study.outcomes) == OUTCOMES
    for outcome in study.outcomes.values():
        keys = [estimate.by for estimate in outcome.estimates]
        assert all(each in keys for each in (["state"], ["state", "income"], CELLS[:3]))
        assert all(study.files[each.file].sha256 for each in outcome.polls + outcome.population)


@pytest.mark.parametrize("vote", ["vote-2004", "vote-2008"])
def test_the_published_study_keeps_what_the_default_puts_right(vote):
    default, published = (
        load_study(name).study.outcomes[vote]
        for name in ("election-2008", "election-2008-published")
    )
    assert (default.among, default.imputation.count) == (vote.replace("vote", "turnout"), 10)
    assert (published.among, published.imputation) == (None, None)
    assert published.models["main"].rounding and not default.models["main"].rounding


def test_the_deduplicated_study_differs_from_the_published_in_the_repeats_alone():
    once, published = (
        load_study(f"election-2008-{name}").study.outcomes["vote-2008"]
        for name in ("deduplicated", "published")
    )
    assert once.polls[0].model_copy(update={"id": [], "repeats": "all"}) == published.polls[0]
    assert once.models["main"] == published.models["main"]
    for key in ("population", "predictors", "priors", "standardize", "among", "calibration"):
        assert getattr(once, key) == getattr(published, key)


@pytest.mark.parametrize(
    ("study", "rows", "cell_count", "design_effect", "effective"),
    [
        ("election-2008-published", 19_170, 1_898, 1.307854, [6_997.690, 14_657.599]),
        ("election-2008-deduplicated", 12_220, 1_887, 1.307662, [4_394.717, 9_344.921]),
    ],
)
def test_the_pew_cells(public_data, study, rows, cell_count, design_effect, effective):
    respondents = read_outcome(study, "vote-2008", public_data).respondents
    cells, found = count_cells(respondents, CELLS)
    assert (len(respondents), len(cells)) == (rows, cell_count)
    assert found == pytest.approx(design_effect, abs=5e-7)
    assert cells[[SUCCESSES, TRIALS]].sum().tolist() == pytest.approx(effective, abs=5e-4)
    assert "AK" not in set(respondents["state"])


def test_the_published_model_and_its_rounded_counts(public_data):
    pew = read_outcome("election-2008-published", "vote-2008", public_data)
    cells, _ = count_cells(pew.respondents, CELLS, rounding=True)
    assert cells[[SUCCESSES, TRIALS]].sum().tolist() == [7_079, 7_079 + 7_793]
    design = pew.design()
    assert len({batch.group for batch in design.batches if batch.group}) == 18
    assert (len(design.scale_names), len(design.correlation_names)) == (22, 4)


def test_the_default_counts_each_person_once_and_imputes_income(public_data):
    pew = read_outcome("election-2008", "vote-2008", public_data)
    respondents = pew.respondents
    assert len(respondents) == respondents[PERSON].nunique() == 15_435
    assert round(respondents["income"].isna().mean(), 2) == 0.13
    assert respondents[WEIGHT].mean() == pytest.approx(1)
    assert {name for name in respondents if name[0] != "_"} == {*CELLS, "female", "degree"}
    imputed = impute(respondents, pew.variables, pew.modelled, pew.outcome.imputation, 1)
    assert [len(each.dropna(subset=CELLS)) for each in imputed.completed] == [15_435] * 10
    assert imputed.summary["rhat"].max() <= 1.1


@pytest.mark.parametrize(("year", "code"), [(2004, 1), (2008, 2)])
def test_turnout_and_its_predictors_equal_the_authors_own_columns(public_data, year, code):
    cps = read_outcome("election-2008-published", f"turnout-{year}", public_data)
    theirs = pd.read_csv(public_data / "gg.csv").query(f"year == {code}")
    states = pd.read_csv(public_data / "state-stats.dat", sep="\t")["state"].to_numpy()
    theirs = theirs.assign(state=states[theirs["stt"] - 1])
    for name, column in {"ethnicity": "eth", "income": "inc", "age": "age"}.items():
        theirs[name] = np.array(cps.variables[name].levels)[theirs[column] - 1]

    cells, design_effect = count_cells(cps.respondents, CELLS)
    both = theirs.merge(cells.astype(dict.fromkeys(CELLS, str)), on=CELLS, how="outer").fillna(0)
    assert design_effect == 1
    assert np.allclose(both[SUCCESSES], both["success"])
    assert np.allclose(both[TRIALS], both["success"] + both["failure"])

    design = cps.design()
    for name, column in {"income": "inc", "state_income": "incstt", "previous": "trnprv"}.items():
        values = design.factor_values([design.basis.factors[f"z({name}, 2)"]], theirs)
        assert np.allclose(values, theirs[f"z.{column}"], atol=1e-5)
    assert (design.codes(theirs, "region") + 1 == theirs["reg"]).all()

    vote = read_outcome("election-2008-published", f"vote-{year}", public_data).design()
    previous = vote.factor_values([vote.basis.factors["z(previous, 2)"]], theirs)
    assert np.allclose(previous, theirs["z.repprv"], atol=1e-5)


@pytest.mark.parametrize(
    ("year", "adults", "voters", "alabama"),
    [(2004, 194_039_141, 122_293_548, 0.629), (2008, 197_252_402, 131_442_598, 0.609)],
)
def test_the_population_and_the_official_results(public_data, year, adults, voters, alabama):
    vote, turnout = (
        read_outcome("election-2008-published", f"{name}-{year}", public_data)
        for name in ("vote", "turnout")
    )
    assert vote.outcome.population == turnout.outcome.population
    assert vote.population[COUNT].sum() == adults
    assert turnout.predictors["result"].sum() == voters
    assert vote.predictors.set_index("state")["result"]["AL"] == alabama


@pytest.mark.parametrize(
    ("outcome", "yes", "no"),
    [
        ("vote-2008", 514, 1_025),
        ("vote-2004", 412, 399),
        ("turnout-2008", 1_603, 499),
        ("turnout-2004", 837, 229),
    ],
)
def test_the_anes_answers(public_data, outcome, yes, no):
    anes = read_outcome("election-2008-anes", outcome, public_data)
    assert anes.respondents[OUTCOME].agg(["sum", "size"]).tolist() == [yes, yes + no]
    assert anes.respondents["income"].isna().any()
