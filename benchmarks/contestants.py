"""Each sampler, as a function from a case, a seed and a number of draws to its draws."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cases import Case
from cmdstanpy import CmdStanModel, disable_logging, write_stan_json

from mrpflow.columns import SUCCESSES, TRIALS
from mrpflow.model.chain import sample_chain
from mrpflow.model.effects import Effects
from mrpflow.model.fit import Fit
from mrpflow.model.layers import layer_design
from mrpflow.model.program import cached_executable
from mrpflow.model.stan_data import likelihood_data
from mrpflow.model.unpolled import draw_unpolled
from mrpflow.resources import STAN
from mrpflow.seeds import derive_seed
from mrpflow.study.models import Sampler
from mrpflow.toolchain import build_once, install_from_conda_forge

PEERS = Path(__file__).parent / "peers"
NUTPIE_SETTINGS: dict[str, dict[str, Any]] = {
    "nutpie": {},
    "nutpie-0.95": {"target_accept": 0.95},
}


class InexpressibleError(Exception):
    """The peer has no way to write this model."""


@dataclass(frozen=True)
class Result:
    fit: Fit
    cpu_seconds: float
    more: dict[str, float] = field(default_factory=dict)


def compile_programs() -> None:
    """Beforehand, so that no run counts a compiler's time or memory."""
    for source in (STAN / "mrp.stan", PEERS / "stan" / "plain.stan"):
        cached_executable(source)


def run_mrpflow(case: Case, seed: int) -> Result:
    """With default settings: four chains, each with a pilot and a warm-up of its own."""
    program, settings = cached_executable(STAN / "mrp.stan"), Sampler()
    chains = [
        sample_chain(
            case.design, case.cells, program, settings, settings.chains, derive_seed(seed, chain)
        )
        for chain in range(settings.chains)
    ]
    return Result(Fit.pool([fit for fit, _ in chains]), sum(seconds for _, seconds in chains))


def run_nutpie(case: Case, seed: int, draws: int, name: str, folder: Path) -> Result:
    write_stan_json(str(folder / "model.json"), _plain_data(case))
    python = build_once("peer-python", _install_python_peers) / "bin" / "python"
    arguments = [folder / "model.json", folder / "out.npz", seed, draws]
    settings = json.dumps(NUTPIE_SETTINGS[name])
    subprocess.run([python, PEERS / "pymc_nutpie.py", *map(str, arguments), settings], check=True)
    out = np.load(folder / "out.npz")
    fit = _as_fit(case, out["u"], out["sigma"], out["rho"], int(out["divergences"]))
    more = {key: float(out[key]) for key in ("leapfrogs", "compile_seconds")}
    return Result(fit, float(out["cpu_seconds"]), more)


def run_plain_stan(case: Case, seed: int, draws: int) -> Result:
    data = _plain_data(case)
    model = CmdStanModel(exe_file=cached_executable(PEERS / "stan" / "plain.stan"))
    started = sum(os.times()[2:4])
    with disable_logging():
        fit = model.sample(
            data, chains=1, seed=seed, iter_warmup=500, iter_sampling=draws, show_progress=False
        )
    seconds = sum(os.times()[2:4]) - started
    rho = fit.stan_variable("rho") if data["n_rho"] else np.empty((draws, 0))
    if data["n_series"]:
        rho = np.column_stack([fit.stan_variable("phi"), rho])
    sampler = fit.method_variables()
    divergences = int(sampler["divergent__"].sum())
    return Result(
        _as_fit(case, fit.stan_variable("u"), fit.stan_variable("sigma"), rho, divergences),
        seconds,
        {"leapfrogs": float(sampler["n_leapfrog__"].mean())},
    )


def run_rstanarm(case: Case, seed: int, draws: int, folder: Path) -> Result:
    design, cells = case.design, case.cells
    if any(batch.kind == "ar1" or len(set(batch.scales)) > 1 for batch in design.batches):
        raise InexpressibleError("no ar1() or gr(by =)")
    columns = {"yes": cells[SUCCESSES], "no": cells[TRIALS] - cells[SUCCESSES]}
    terms, effect_names, scale_names, covariance_names = [], [], [], []
    for number, batch in enumerate(design.batches):
        x = f"x{number}" if batch.factors else "(Intercept)"
        columns[f"x{number}"] = design.factor_values(batch.factors, cells)
        if batch.kind == "fixed":
            terms += [x] if batch.factors else []
            effect_names.append(x)
            continue
        group = f"g{batch.partner or number}"
        columns[group] = design.entries(batch, cells)[0][:, 0] - batch.effects.start
        if batch.partner is None:
            terms.append(f"(0 + {x} | {group})" if batch.factors else f"(1 | {group})")
        else:
            terms[-1] = f"(1 + {x} | {group})"
            covariance_names.append((f"Sigma[{group}:{x},(Intercept)]", len(scale_names)))
        effect_names += [f"b[{x} {group}:{level}]" for level in range(len(batch.levels))]
        scale_names.append(f"Sigma[{group}:{x},{x}]")
    pd.DataFrame(columns).round(10).to_csv(folder / "cells.csv", index=False)
    rscript = build_once("peer-r", _install_r_peers) / "bin" / "Rscript"
    formula = f"cbind(yes, no) ~ {' + '.join(terms)}"
    priors = [design.priors.fixed_sd, design.priors.lkj_eta]
    arguments = [folder / "cells.csv", formula, *priors, seed, draws, folder]
    subprocess.run([rscript, PEERS / "rstanarm.R", *map(str, arguments)], check=True)
    found, run = pd.read_csv(folder / "draws.csv"), pd.read_csv(folder / "run.csv").iloc[0]
    sigma = np.sqrt(found[scale_names].to_numpy())
    rho = np.empty((draws, len(covariance_names)))
    for column, (name, slope) in enumerate(covariance_names):
        rho[:, column] = found[name] / (sigma[:, slope] * sigma[:, slope - 1])
    u = found[np.array(effect_names)[Effects.polled(design, cells).index]].to_numpy()
    fit = _as_fit(case, u, sigma, rho, int(run["divergences"]))
    return Result(fit, run["cpu_seconds"], {"leapfrogs": run["leapfrogs"]})


def _plain_data(case: Case) -> dict[str, Any]:
    design, priors = case.design, case.design.priors
    effects = Effects.polled(design, case.cells)
    layers = layer_design(design, case.cells)
    series = np.flatnonzero(effects.is_ar1)
    slopes = np.flatnonzero((effects.parent >= 0) & ~effects.is_ar1)
    n_scale, n_phi = len(design.scale_names), int(series.any())
    return {
        **likelihood_data(layers, effects.index, case.cells),
        "inner_width": len(effects.index),
        "middle_width": layers.middle.shape[1],
        "table_columns": layers.gather.indices.reshape(len(case.cells), -1) + 1,
        "table_values": layers.gather.data.reshape(len(case.cells), -1),
        "n_effect": len(effects.index),
        "n_scale": n_scale,
        "n_rho": len(design.correlation_names) - n_phi,
        "fixed_sd": priors.fixed_sd,
        "scale_df": priors.scale_df or 0,
        "scale_width": priors.scale_width,
        "lkj_eta": priors.lkj_eta,
        "scale": np.where(effects.scale < 0, n_scale, effects.scale) + 1,
        "n_slope": len(slopes),
        "slope": slopes + 1,
        "slope_intercept": effects.parent[slopes] + 1,
        "slope_rho": effects.correlation[slopes] + 1 - n_phi,
        "n_series": len(series),
        "series": series + 1,
        "periods": effects.index[series],
        "phi_floor": 0 if design.basis.positive_ar1 else -1,
    }


def _as_fit(case: Case, u: np.ndarray, sigma: np.ndarray, rho: np.ndarray, divergent: int) -> Fit:
    design = case.design
    index = Effects.polled(design, case.cells).index
    effects = np.zeros((len(u), design.size), dtype=np.float32)
    effects[:, index] = u
    polled = np.isin(np.arange(design.size), index)
    draw_unpolled(design, effects, polled, sigma, rho, np.random.default_rng(1))
    counts = [np.array([count]) for count in (0, len(u), divergent)]
    return Fit(design, effects[None], sigma[None], rho[None], *counts)


def _install_python_peers(prefix: Path) -> None:
    subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
    pip = [prefix / "bin" / "python", "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "-r", PEERS / "python.txt"], check=True)


def _install_r_peers(prefix: Path) -> None:
    install_from_conda_forge(["r-rstanarm"], prefix, PEERS / "r.txt")
