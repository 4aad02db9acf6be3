import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from cmdstanpy import CmdStanModel, write_stan_json
from scipy import stats
from scipy.special import expit
from support import small_model

from mrpflow.columns import OUTCOME, SUCCESSES, TRIALS
from mrpflow.model import arrangement, couplings
from mrpflow.model.chain import sample_chain
from mrpflow.model.fit import Fit
from mrpflow.model.program import cached_executable
from mrpflow.model.stan_data import prepare_problem
from mrpflow.resources import STAN
from mrpflow.study.models import Sampler
from mrpflow.toolchain import activate_cmdstan


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a small model has tied tiers, low slopes and several top blocks."""
    monkeypatch.setattr(arrangement, "BLOCK_SIZE", 9)
    monkeypatch.setattr(couplings, "LOW_TOLERANCE", 0.1)


def plain_draws(people, cells):
    def z(name):
        values = people[name].cat.codes
        return (cells[name].cat.codes - values.mean()) / values.std()

    data = {
        "n": len(cells),
        "n_state": 12,
        "n_region": 2,
        "n_age": 3,
        "n_year": 9,
        "successes": cells[SUCCESSES].round().astype(int),
        "trials": cells[TRIALS].astype(int),
        **{name: cells[name].cat.codes + 1 for name in ("state", "age", "year")},
        "region": [1] * 5 + [2] * 7,
        "female": cells["sex"].cat.codes,
        "income": z("income"),
        "time": z("year"),
    }
    executable = cached_executable(Path(__file__).parent / "plain" / "plain.stan", portable=True)
    fit = CmdStanModel(exe_file=executable).sample(
        data, chains=2, seed=1, iter_warmup=400, iter_sampling=2000, adapt_delta=0.95
    )
    found = fit.stan_variables()
    effects = [found[name] for name in ("fixed", "by_year", "by_state", "by_age", "trend")]
    effects += [found["by_region"], found["by_age_state"]]
    scales = ("sd_year", "sd_state", "sd_age", "sd_trend", "sd_region", "sd_age_state")
    correlations = [found["phi"], found["root_state"][:, 1, 0], found["root_age"][:, 1, 0]]
    parts = [*effects, *(found[name] for name in scales), *correlations]
    return np.hstack([part.reshape(4000, -1) for part in parts]).reshape(2, 2000, -1)


def test_posterior_matches_a_plain_stan_program(program, small_blocks):
    people = small_model.respondents()
    design, cells = small_model.design_and_cells(people=people)
    data = prepare_problem(design, cells).data
    assert min(data["n_tie_entry"], data["n_summary"], data["n_block"] - 1) > 0
    assert set(data["tier_is_linked"]) == {0, 1}
    fit = Fit.pool(
        [sample_chain(design, cells, program, Sampler(draws=8000), 2, seed)[0] for seed in (1, 2)]
    )
    ours = np.concatenate([fit.effects, fit.scales, fit.correlations], axis=2).astype(float)
    theirs = plain_draws(people, cells)
    names = np.array(design.effect_names + design.scale_names + design.correlation_names)

    # The share of draws below three of the plain program's quantiles checks place and spread.
    errors = []
    for cut in np.quantile(theirs, [0.1, 0.5, 0.9], axis=(0, 1)):
        below = [np.moveaxis(1.0 * (draws < cut), 2, 0) for draws in (ours, theirs)]
        variance = sum(array_stats.mcse(each, method="mean") ** 2 for each in below)
        errors.append(below[0].mean(axis=(1, 2)) - below[1].mean(axis=(1, 2)))
        errors[-1] /= np.sqrt(variance)
    worst = np.abs(errors).max(axis=0)
    assert worst.max() < 4.2, dict(zip(names[worst > 3], worst[worst > 3], strict=True))
    assert np.sqrt(np.mean(np.square(errors))) < 1.3


def log_posterior(design, cells, problem, sigma, rho, u):
    """From the model's definition, with each batch's prior as one multivariate normal."""
    effects = np.full(design.size, np.nan)
    effects[problem.order] = u
    p = expit(design.matrix(cells) @ np.nan_to_num(effects))
    total = stats.binom.logpmf(cells[SUCCESSES].round(), cells[TRIALS], p).sum()
    total += stats.t.logpdf(sigma, 5, scale=0.5).sum() + np.log(1 - rho[1:] ** 2).sum()
    covariance = np.zeros((design.size, design.size))
    for batch in design.batches:
        own = batch.effects
        if batch.kind == "fixed":
            covariance[own, own] = 4
        elif batch.kind == "ar1":
            lags = np.abs(np.subtract.outer(np.arange(9), np.arange(9)))
            covariance[own, own] = sigma[0] ** 2 / (1 - rho[0] ** 2) * rho[0] ** lags
        else:
            covariance[own, own] = np.diag(sigma[batch.scales] ** 2)
        if batch.partner is not None:
            other = design.batches[batch.partner]
            joint = np.diag(sigma[batch.scales] * sigma[other.scales] * rho[batch.correlations])
            covariance[own, other.effects] = covariance[other.effects, own] = joint
    root = np.linalg.cholesky(covariance[np.ix_(problem.order, problem.order)])
    return total - np.square(np.linalg.solve(root, u)).sum() / 2 - np.log(root.diagonal()).sum()


def test_log_jacobian_matches_finite_differences(program, small_blocks, tmp_path):
    people = small_model.respondents(400)
    design, cells = small_model.design_and_cells(people=people)
    problem = prepare_problem(design, cells)
    write_stan_json(str(tmp_path / "data.json"), problem.data)
    sizes = {
        f"z_{name}": problem.data[f"n_{name}"] for name in ("scale", "correlation", "low", "top")
    }
    size = sum(sizes.values())

    def call(point, *arguments):
        parts = np.split(point, np.cumsum(list(sizes.values()))[:-1])
        write_stan_json(str(tmp_path / "point.json"), dict(zip(sizes, parts, strict=True)))
        common = ["data", "file=data.json", "output", "file=out.csv", "sig_figs=17"]
        subprocess.run(
            [program, *arguments, *common], cwd=tmp_path, check=True, capture_output=True
        )
        return pd.read_csv(tmp_path / "out.csv", comment="#").iloc[0]

    def transformed(point):
        fixed = ["sample", "num_warmup=0", "num_samples=1", "algorithm=fixed_param"]
        return call(point, *fixed, "init=point.json").filter(regex=r"^(sigma|rho|u)\.").to_numpy()

    offsets = []
    for point in np.random.default_rng(1).normal(0, 1.5, (3, size)):
        value = transformed(point)
        jacobian = [(transformed(point + 1e-7 * step) - value) / 1e-7 for step in np.eye(size)]
        sigma, rho, u = np.split(value, np.cumsum([sizes["z_scale"], sizes["z_correlation"]]))
        expected = log_posterior(design, cells, problem, sigma, rho, u)
        expected += np.linalg.slogdet(jacobian)[1]
        offsets.append(call(point, "log_prob", "constrained_params=point.json")["lp__"] - expected)
    assert np.ptp(offsets) < 1e-3


def test_no_vector_of_the_program_loses_its_fast_storage(tmp_path):
    stanc = [activate_cmdstan() / "bin" / "stanc", "--O1", "--debug-mem-patterns"]
    arguments = [f"--include-paths={STAN}", f"--o={tmp_path / 'mrp.hpp'}", STAN / "mrp.stan"]
    patterns = subprocess.run(stanc + arguments, check=True, capture_output=True, text=True).stdout
    assert "eta: SoA" in patterns
    assert "AoS" not in patterns


def test_a_model_without_scales_matches_quadrature(program):
    people = small_model.respondents(30)
    design, cells = small_model.design_and_cells("1", people)
    fit, _ = sample_chain(design, cells, program, Sampler(draws=8000), 2, seed=1)
    grid = np.linspace(-4, 4, 2001)
    weights = stats.binom.pmf(people[OUTCOME].sum(), 30, expit(grid)) * stats.norm.pdf(grid, 0, 2)
    mean = np.average(grid, weights=weights)
    sd = np.sqrt(np.average((grid - mean) ** 2, weights=weights))
    assert fit.effects.mean() == pytest.approx(mean, abs=0.03)
    assert fit.effects.std() == pytest.approx(sd, rel=0.06)


@pytest.mark.parametrize(
    "formula",
    [
        "0 + (1 | state:age)",
        "0 + ar1(year)",
        "age * sex + year",
        "(z(income) | gr(state, by = region)) + (1 | region/state:age)",
    ],
)
def test_unusual_formulas_recover_the_overall_share(program, formula):
    people = small_model.respondents()
    design, cells = small_model.design_and_cells(formula, people)
    fit, _ = sample_chain(design, cells, program, Sampler(draws=400), 4, seed=1)
    fitted = expit(design.matrix(people) @ fit.pooled_effects.T).mean()
    assert fitted == pytest.approx(people[OUTCOME].mean(), abs=0.02)


def test_a_chain_short_of_effective_draws_runs_on_and_repeats_exactly(program, tmp_path):
    design, cells = small_model.design_and_cells()
    settings = Sampler(draws=100, max_extension=3)
    lines = []
    fit, seconds = sample_chain(design, cells, program, settings, 2, 1, progress=lines.append)
    assert (fit.effects.shape[1], list(fit.transitions)) == (50, [150])
    assert seconds > 0
    assert any("running on" in line for line in lines)
    sample_chain(design, cells, program, settings, 2, 1)[0].save(tmp_path / "draws.nc")
    again = Fit.load(tmp_path / "draws.nc")
    assert np.array_equal(again.effects, fit.effects)
    assert again.design.effect_names == design.effect_names


def test_an_unpolled_state_gets_a_wider_interval(program):
    design, cells = small_model.design_and_cells("(1 | state)")
    fit, _ = sample_chain(design, cells, program, Sampler(draws=1000), 2, seed=1)
    states = pd.DataFrame({"state": small_model.STATES})
    sds = (design.matrix(states) @ fit.pooled_effects.T).std(axis=1)
    assert sds[-1] > 2 * sds[:-1].max()
