from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter
from support.fits import make_fit

from mrpflow.errors import InputError
from mrpflow.gate.diagnostics import diagnose, fit_row
from mrpflow.gate.verdict import check_convergence
from mrpflow.posterior.draws import Draws
from mrpflow.posterior.parameters import parameter_draws

FIT = make_fit("1", chains=4, draws=500)
IMPUTED = replace(FIT, imputations=np.arange(4))
NOISE = np.random.default_rng(0).normal(size=(3, 4, 500))
SLOW = lfilter([1], [1, -0.75], NOISE)
OFFSETS = np.array([-1, -1, 1, 1])[:, None]


def diagnosed(values, fit=FIT, kind="estimate"):
    keys = pd.DataFrame({"kind": kind, "quantity": [f"q{i}" for i in range(len(values))]})
    return diagnose(Draws(keys, values.reshape(len(values), -1)), fit, "main")


def judge(values, fit=FIT, kind="estimate"):
    check_convergence(diagnosed(values, fit, kind), fit_row(fit, "main", 1.0))


@pytest.mark.parametrize("length", [500, 499])
def test_one_data_set_gives_arvizs_own_numbers(length):
    values = np.exp(SLOW + 0.2 * OFFSETS)[:, :, :length]
    table = diagnosed(values, make_fit("1", chains=4, draws=length))
    np.testing.assert_allclose(table["rhat"], array_stats.rhat(values), rtol=1e-5)
    np.testing.assert_allclose(table["ess_bulk"], array_stats.ess(values))
    tail = array_stats.ess(values, method="tail", prob=(0.05, 0.95))
    np.testing.assert_allclose(table["ess_tail"], tail, rtol=0.02)
    assert (table["imputation_share"] == 0).all()


def test_imputations_are_centred_and_their_effective_draws_summed():
    table = diagnosed(SLOW + OFFSETS, IMPUTED)
    assert (table["rhat"] < 1.03).all()
    summed = array_stats.ess(SLOW[:, :, None]).sum(axis=1)
    np.testing.assert_allclose(table["ess_bulk"], summed, rtol=0.05)
    np.testing.assert_allclose(diagnosed(NOISE + OFFSETS, IMPUTED)["imputation_share"], 0.5, 0.1)


def test_chains_apart_fail_on_one_data_set_and_pass_on_several():
    judge(NOISE + OFFSETS, IMPUTED)
    with pytest.raises(InputError, match=r"R-hat is over 1.05 for 3 quantities.*sampler.draws"):
        judge(NOISE + OFFSETS)


def test_independent_draws_pass_where_imputations_differ_in_spread():
    scales = np.abs(NOISE) * np.array([0.5, 1, 1, 2])[:, None]
    assert (diagnosed(scales, IMPUTED)["rhat"] < 1.01).all()
    with pytest.raises(InputError, match="R-hat"):
        judge(scales)


def test_spread_that_grows_within_an_imputation_fails():
    with pytest.raises(InputError, match="R-hat"):
        judge(NOISE * np.linspace(0.2, 3, 500), IMPUTED)


def test_drift_within_an_imputation_fails():
    with pytest.raises(InputError, match="R-hat"):
        judge(NOISE + np.linspace(0, 2, 500), IMPUTED)


@pytest.mark.parametrize("value", [0.3, np.nan])
def test_stuck_or_broken_chain_fails(value):
    values = NOISE.copy()
    values[1, 2] = value
    with pytest.raises(InputError, match="for q1"):
        judge(values, IMPUTED)


def test_estimates_need_more_effective_draws_than_contrasts():
    judge(SLOW, kind="contrast")
    with pytest.raises(InputError, match=r"needs 400.*sampler.max_extension"):
        judge(SLOW)


def test_divergences_are_allowed_up_to_a_quarter_of_a_percent():
    judge(NOISE, replace(FIT, divergences=np.array([5, 0, 0, 0])))
    with pytest.raises(InputError, match=r"6 of 2,000 .*sampler.target_acceptance"):
        judge(NOISE, replace(FIT, divergences=np.array([5, 0, 1, 0])))


def test_training_fit_is_judged_on_its_deviances():
    judge(NOISE, replace(FIT, divergences=np.array([9, 0, 0, 0])), "deviance")
    with pytest.raises(InputError, match=r"comparison\.draws"):
        judge(NOISE + OFFSETS, kind="deviance")


def test_contrasts_that_are_zero_by_construction_are_blank_and_pass():
    fit = make_fit("z(sex) + (1 | sex) + (1 | age)", chains=4, draws=200)
    table = diagnose(parameter_draws(fit), fit, "main")
    assert list(table["quantity"][table["rhat"].isna()]) == ["1 | sex[m]", "1 | sex[f]"]
    assert set(table["kind"]) == {"contrast", "scale"}
    check_convergence(table, fit_row(fit, "main", 1.0))


def test_laplace_fit_has_no_chains_to_judge():
    fit = replace(FIT, method="laplace")
    assert diagnosed(NOISE + OFFSETS, fit).empty
    judge(NOISE + OFFSETS, fit)
