"""Effective draws per CPU-second, for mrpflow and its peers. Each run is a process of its own."""

import json
import os
import pickle
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import ceil
from pathlib import Path

import contestants
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from cases import Case, build_case
from contestants import NUTPIE_SETTINGS, InexpressibleError, Result

SAMPLERS = ["mrpflow", *NUTPIE_SETTINGS, "stan", "rstanarm"]
ENOUGH_ESS = 50
FIRST_DRAWS = 1000


def measure(cases: list[str], samplers: list[str], cap: float, data: Path, work: Path) -> None:
    """Two runs at a time. Each leaves its figures in a file under `work`, and is not repeated."""
    contestants.compile_programs()
    commands = []
    for case in cases:
        (work / f"{case}.pickle").write_bytes(pickle.dumps(build_case(case, data, work)))
        commands += [
            [sys.executable, __file__, str(work), case, sampler, str(seed), str(cap)]
            for sampler in samplers
            for seed in _seeds(case, sampler)
            if not (work / f"run-{case}-{sampler}-{seed}.json").exists()
        ]
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(partial(subprocess.run, check=True, env=os.environ | threads), commands))


def _seeds(case: str, sampler: str) -> list[int]:
    is_quick = sampler == "mrpflow" or (sampler == "nutpie" and case != "paper-size")
    return [1, 2, 3] if is_quick else [1]


def collect(work: Path) -> pd.DataFrame:
    """All runs so far, each with its estimates' distance from those of mrpflow's first seed."""
    runs = [json.loads(path.read_text()) for path in sorted(work.glob("run-*.json"))]
    ours = {run["case"]: run for run in reversed(runs) if run["sampler"] == "mrpflow"}
    for run in runs:
        if "means" in run and run["case"] in ours:
            gaps = np.abs(np.subtract(run["means"], ours[run["case"]]["means"]))
            run |= {"mean_gap": gaps.mean(), "largest_gap": gaps.max()}
    return pd.DataFrame(runs).drop(columns="means")


def _sample(case: Case, sampler: str, seed: int, draws: int) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        if sampler == "mrpflow":
            return contestants.run_mrpflow(case, seed)
        if sampler == "stan":
            return contestants.run_plain_stan(case, seed, draws)
        if sampler == "rstanarm":
            return contestants.run_rstanarm(case, seed, draws, Path(folder))
        return contestants.run_nutpie(case, seed, draws, sampler, Path(folder))


def _least_ess(draws: np.ndarray) -> float:
    """Quantities by chains by draws."""
    return float(array_stats.ess(draws, method="bulk").min())


def _figures(case: Case, sampler: str, seed: int, cap: float) -> dict[str, object]:
    """A peer that falls short of enough effective draws runs again, for longer, up to the cap."""
    draws = FIRST_DRAWS
    while True:
        result = _sample(case, sampler, seed, draws)
        fit = result.fit
        scale_ess = _least_ess(np.moveaxis(fit.scales, 2, 0))
        growth = min(max(2, 1.3 * ENOUGH_ESS / scale_ess), 8, cap / result.cpu_seconds)
        if scale_ess >= ENOUGH_ESS or growth < 1.5:
            break
        draws = ceil(draws * growth)
    peak = max(resource.getrusage(who).ru_maxrss for who in (0, resource.RUSAGE_CHILDREN))
    estimates = case.estimates(fit)
    return {
        "cpu_seconds": result.cpu_seconds,
        "scale_ess": scale_ess,
        "estimate_ess": _least_ess(estimates),
        "transitions": int(fit.transitions.sum()),
        "divergences": int(fit.divergences.sum()),
        "cut_short": scale_ess < ENOUGH_ESS,
        "peak_mb": peak / 1e3,
        **result.more,
        "means": estimates.mean(axis=(1, 2)).tolist(),
    }


def _main(work: str, case_name: str, sampler: str, seed: str, cap: str) -> None:
    case = pickle.loads(Path(work, f"{case_name}.pickle").read_bytes())
    run: dict[str, object] = {"case": case_name, "sampler": sampler, "seed": int(seed)}
    try:
        run |= {"cap_seconds": float(cap), **_figures(case, sampler, int(seed), float(cap))}
    except InexpressibleError as reason:
        run["cannot"] = str(reason)
    Path(work, f"run-{case_name}-{sampler}-{seed}.json").write_text(json.dumps(run))
    print({key: value for key, value in run.items() if key != "means"}, flush=True)


if __name__ == "__main__":
    _main(*sys.argv[1:])
