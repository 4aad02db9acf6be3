import numpy as np
import pandas as pd
import pytest
from support.imputation import MODELLED, VARIABLES, hide, people

from mrpflow.columns import COUNT, OUTCOME, POLL, WEIGHT
from mrpflow.errors import InputError
from mrpflow.impute.chains import impute
from mrpflow.study.models import Imputation
from mrpflow.study.variables import Variable


def run(respondents, count=4, seed=1, variables=VARIABLES):
    return impute(respondents, variables, MODELLED, Imputation(count=count, iterations=10), seed)


def support_by(respondents, name):
    return respondents.groupby(name)[OUTCOME].mean()


def shares(column):
    return column.value_counts(normalize=True, sort=False)


@pytest.mark.parametrize("name", ["income", "group"])
def test_imputation_removes_the_bias_of_complete_cases(name):
    truth = people(20_000).drop(columns="helper")
    seen = hide(truth, name, np.where(truth[OUTCOME] == 1, 0.55, 0.05))
    pooled = pd.concat(run(seen).completed)
    assert (support_by(seen, name) - support_by(truth, name)).max() < -0.1
    assert (support_by(pooled, name) - support_by(truth, name)).abs().max() < 0.015
    assert (shares(pooled[name]) - shares(truth[name])).abs().max() < 0.007


def test_only_missing_values_change_and_the_seed_decides_how():
    seen = hide(hide(people(800), "income", 0.2), "group", 0.2, seed=2)
    completed = run(seen).completed
    for each in completed:
        assert each[MODELLED].notna().all(axis=None)
        pd.testing.assert_frame_equal(each.mask(seen.isna()), seen)
    assert not completed[0].equals(completed[1])
    assert run(seen).completed[0].equals(completed[0])
    assert not run(seen, seed=2).completed[0].equals(completed[0])


def test_draws_carry_the_uncertainty_of_the_parameters():
    """With 100 known of 2,100, the imputed share is beta-binomial: far wider than binomial."""
    seen = people(2100).assign(**{OUTCOME: 1.0, POLL: "only"})[["helper", OUTCOME, POLL]]
    seen = seen.assign(**{COUNT: 1.0, WEIGHT: 1.0}, helper=seen["helper"][:100])
    trace = impute(seen, VARIABLES, ["helper"], Imputation(count=10, iterations=60), 1).trace
    drawn, known = trace.query("level == 'yes'")["share"], shares(seen["helper"])["yes"]
    assert drawn.mean() == pytest.approx(known, abs=0.01)
    assert drawn.std() == pytest.approx(
        np.sqrt(known * (1 - known) * (1 / 100 + 1 / 2000)), rel=0.1
    )


@pytest.mark.parametrize("informer", ["helper", WEIGHT])
def test_an_auxiliary_variable_or_the_weight_informs_the_draws(informer):
    truth = people(6000)
    seen = hide(truth, "income", np.where(truth["helper"] == "yes", 0.6, 0.05))
    plain = seen.drop(columns="helper")
    if informer == WEIGHT:
        seen = plain.assign(**{WEIGHT: np.where(truth["helper"] == "yes", 2.0, 0.5)})
    errors = [
        (shares(pd.concat(run(each).completed)["income"]) - shares(truth["income"])).abs().max()
        for each in (seen, plain)
    ]
    assert errors[0] < 0.015 < 0.05 < errors[1]


def test_a_poll_that_never_asked_resembles_the_others():
    truth = hide(people(6000), "helper", 0.1, seed=3)
    unasked = truth[POLL] == "second"
    result = run(hide(truth, "income", unasked), count=10)
    pooled = pd.concat(each[unasked] for each in result.completed)
    assert (shares(pooled["income"]) - shares(truth["income"])).abs().max() < 0.05
    assert (support_by(pooled, "income") - support_by(truth, "income")).abs().max() < 0.05
    assert result.summary["rhat"].max() <= 1.1


def test_separation_and_rare_levels_give_sensible_draws():
    truth = people(2000)
    truth["group"] = pd.Categorical(np.where(truth[OUTCOME], "x", "z"), list("xyz"))
    truth["income"] = truth["income"].mask(truth["income"] == "top", "high")
    truth.loc[0, "income"] = "top"
    seen = hide(hide(truth, "group", 0.3), "income", 0.3, seed=2)
    seen.loc[0, "income"] = "top"
    pooled = pd.concat(run(seen).completed)
    assert ((pooled["group"] == "x") == pooled[OUTCOME]).mean() > 0.99
    assert shares(pooled["group"])["y"] == 0
    assert shares(pooled["income"])["top"] < 0.01


def test_a_variable_with_one_observed_level_gets_that_level():
    seen = hide(people(50).query("group == 'y'"), "group", 0.5)
    assert set(run(seen).completed[0]["group"]) == {"y"}


def test_the_people_of_an_incomplete_cell_are_imputed_apart():
    seen = hide(people(5000), "income", 0.3).drop(columns="helper")
    keys = [*MODELLED, OUTCOME, WEIGHT, POLL]
    cells = seen.groupby(keys, dropna=False, as_index=False)[COUNT].sum()
    filled = run(cells).completed[0]
    totals = [each.groupby(["area", "group", OUTCOME])[COUNT].sum() for each in (filled, seen)]
    pd.testing.assert_series_equal(*totals)
    assert len(filled) == cells["income"].count() + seen["income"].isna().sum()


def test_the_summary_follows_from_the_trace():
    seen = hide(people(1000), "income", 0.4)
    result = run(seen)
    trace, summary = result.trace, result.summary.set_index("level")
    last = trace["iteration"].max()
    final = trace.query(f"chain == 4 and iteration == {last}")["share"]
    assert np.allclose(final, shares(result.completed[3]["income"][seen["income"].isna()]))
    late = trace.query(f"level == 'low' and iteration > {last // 2}").groupby("chain")["share"]
    rhat = np.sqrt(1 - 2 / last + late.mean().var() / late.var().mean())
    assert summary.loc["low", "rhat"] == pytest.approx(max(rhat, 1))
    assert set(summary["missing"]) == {seen["income"].isna().sum()}
    assert np.allclose(summary["observed_share"], shares(seen["income"]))


def test_chains_that_cannot_agree_stop_the_run():
    """Two copies of one variable, missing together, hold each other where they started."""
    seen = people(3000).assign(**{COUNT: 1000.0})
    seen["helper"] = pd.Categorical(np.where(seen["group"] == "x", "yes", "no"), ["no", "yes"])
    seen.loc[:9, ["helper", "group"]] = np.nan
    seen.loc[:9, COUNT] = 1.0
    with pytest.raises(InputError, match="still disagree after 210 rounds"):
        run(seen, count=3)


def test_complete_respondents_pass_through():
    seen = hide(people(100), "helper", 0.5)
    result = run(seen)
    assert [each.equals(seen) for each in result.completed] == [True] * 4
    assert result.trace.empty and result.summary.empty


def test_what_cannot_be_imputed_is_named():
    with pytest.raises(InputError, match="income is missing for every respondent"):
        run(hide(people(100), "income", 1))
    wide = VARIABLES | {"group": Variable(levels=[*"xyz", *map(str, range(100))])}
    with pytest.raises(InputError, match="group has 103 levels"):
        run(hide(people(100), "group", 0.2), variables=wide)
