"""One chain: the pilot, NUTS for as long as it takes, and the levels without data."""

import json
import os
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from mrpflow.columns import SUCCESSES, TRIALS
from mrpflow.model.cmdstan_run import Progress, Run, run_stan
from mrpflow.model.design import Design
from mrpflow.model.fit import Fit
from mrpflow.model.stan_data import StanProblem, prepare_problem
from mrpflow.model.thresholds import LEAST_ESS, MOST_DIVERGENT
from mrpflow.model.unpolled import draw_unpolled
from mrpflow.seeds import derive_seed
from mrpflow.study.models import Sampler

_FIRST_STEP_SIZE = 0.1
_RETRIES = 2
_WATCHED_CELLS = 50


def sample_chain(
    design: Design,
    cells: pd.DataFrame,
    program: Path,
    settings: Sampler,
    chains: int,
    seed: int,
    imputation: int = 0,
    for_comparison: bool = False,
    progress: Progress | None = None,
) -> tuple[Fit, float]:
    """One of `chains` chains, and the CPU-seconds that it took."""
    started = _cpu_seconds()
    report = progress or (lambda line: None)
    problem = prepare_problem(design, cells)
    length = max(ceil(settings.draws / chains), 20)
    acceptance = settings.target_acceptance
    with TemporaryDirectory(prefix="mrpflow-") as folder:
        data = Path(folder, "data.json")
        data.write_text(json.dumps(problem.data, default=lambda array: array.tolist()))
        runs: list[Run] = []
        retries = 0
        while True:
            start = (
                {"inits": runs[-1].last_position, "step_size": runs[-1].step_size}
                if runs
                else {"inits": 1.0, "step_size": _FIRST_STEP_SIZE, "adapt_delta": acceptance}
            )
            runs.append(
                run_stan(
                    program,
                    data,
                    report,
                    seed=derive_seed(seed, retries, len(runs)),
                    iter_warmup=0 if runs else settings.warmup,
                    adapt_engaged=not runs,
                    iter_sampling=length,
                    **start,
                )
            )
            divergences = sum(run.divergences for run in runs)
            if divergences > MOST_DIVERGENT * length * len(runs) and retries < _RETRIES:
                report(f"{divergences} divergent transitions: starting again with smaller steps")
                runs, retries, acceptance = [], retries + 1, 1 - (1 - acceptance) / 4
                continue
            draws = _thinned(design, runs)
            share = chains * _share_of_ess(design, problem, cells, draws, for_comparison)
            if share >= 1 or len(runs) >= settings.max_extension:
                break
            report(f"{share:.0%} of the effective draws that it needs: running on")

    effects = np.zeros((length, design.size), dtype=np.float32)
    effects[:, problem.order] = draws["u"]
    polled = np.isin(np.arange(design.size), problem.order)
    rng = np.random.default_rng(derive_seed(seed, "unpolled"))
    draw_unpolled(design, effects, polled, draws["sigma"], draws["rho"], rng)
    fit = Fit(
        design=design,
        effects=effects[None],
        scales=draws["sigma"][None],
        correlations=draws["rho"][None],
        imputations=np.array([imputation]),
        transitions=np.array([length * len(runs)]),
        divergences=np.array([divergences]),
    )
    return fit, _cpu_seconds() - started


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _thinned(design: Design, runs: list[Run]) -> dict[str, np.ndarray]:
    """As many draws as one run has."""
    u, sigma, rho = (
        np.concatenate([run.values[name] for run in runs])[len(runs) - 1 :: len(runs)]
        for name in ("u", "sigma", "rho")
    )
    return {
        "u": u,
        "sigma": sigma[:, : len(design.scale_names)],
        "rho": rho[:, : len(design.correlation_names)],
    }


def _share_of_ess(
    design: Design,
    problem: StanProblem,
    cells: pd.DataFrame,
    draws: dict[str, np.ndarray],
    for_comparison: bool,
) -> float:
    """This chain's share of what the gate asks of the whole fit.

    A chain never sees the population, so a spread of its own cells stands in for the estimates.
    """
    layers = problem.layers
    tables = layers.middle @ (layers.inner[:, problem.order] @ draws["u"].T)
    if for_comparison:
        successes, trials = cells[SUCCESSES].to_numpy(), cells[TRIALS].to_numpy()
        etas = (layers.gather @ column for column in tables.T)
        fit = [successes @ eta - trials @ np.log(1 + np.exp(eta)) for eta in etas]
        # The gate also judges the held-out deviance, which a chain never sees.
        return _least_ess(np.array([fit])) / (2 * LEAST_ESS["deviance"])
    eta = layers.gather[:: ceil(len(cells) / _WATCHED_CELLS)] @ tables
    parameters = np.hstack([draws["sigma"], draws["rho"]]).T
    contrasts = _one_way_contrasts(design, problem, draws["u"])
    watched = {"scale": parameters, "estimate": eta, "contrast": contrasts}
    return min(_least_ess(series) / LEAST_ESS[kind] for kind, series in watched.items())


def _one_way_contrasts(design: Design, problem: StanProblem, u: np.ndarray) -> np.ndarray:
    """An area with an extreme predictor trades off with its coefficient, which no cell shows."""
    parts = [u[:, :0]]
    for batch in design.batches:
        if batch.kind == "varying" and len(batch.keys) == 1:
            own = u[
                :, (problem.order >= batch.effects.start) & (problem.order < batch.effects.stop)
            ]
            parts.append(own - own.mean(axis=1, keepdims=True))
    return np.hstack(parts).T


def _least_ess(series: np.ndarray) -> float:
    varying = series[np.ptp(series, axis=1) > 0]
    return float(array_stats.ess(varying[:, None], method="bulk").min()) if len(varying) else np.inf
