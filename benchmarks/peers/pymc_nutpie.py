"""The model in PyMC, non-centred and on the same small tables as ours, sampled by nutpie.

Usage: python pymc_nutpie.py MODEL.json OUT.npz SEED DRAWS SETTINGS_JSON
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import nutpie
import pymc as pm
import pytensor.sparse
import pytensor.tensor as pt
from scipy import sparse


def times_sparse(data, name, vector):
    matrix = sparse.csr_matrix(
        (data[f"{name}_value"], data[f"{name}_column"] - 1, data[f"{name}_start"] - 1),
        shape=(len(data[f"{name}_start"]) - 1, int(data[f"{name}_width"])),
    )
    return pytensor.sparse.structured_dot(matrix, vector[:, None])[:, 0]


def gathered(data, tables):
    """Each cell takes one number from each of a few tables."""
    columns, values = data["table_columns"].T - 1, data["table_values"].T
    return sum(
        tables[column] if (value == 1).all() else tables[column] * value
        for column, value in zip(columns, values, strict=True)
    )


def build(data):
    with pm.Model() as model:
        width, count = float(data["scale_width"]), int(data["n_scale"])
        if data["scale_df"]:
            sigma = pm.HalfStudentT("sigma", nu=float(data["scale_df"]), sigma=width, shape=count)
        else:
            sigma = pm.HalfNormal("sigma", width, shape=count)
        a = z = pm.Normal("z", shape=len(data["scale"]))
        if len(data["slope"]):
            eta = float(data["lkj_eta"])
            rho = 2 * pm.Beta("rho", eta, eta, shape=int(data["n_rho"])) - 1
            slope, tie = data["slope"] - 1, rho[data["slope_rho"] - 1]
            a = a[slope].set(tie * z[data["slope_intercept"] - 1] + pt.sqrt(1 - tie**2) * z[slope])
        if len(data["series"]):
            phi = pm.Uniform("phi", float(data["phi_floor"]), 1)
            series, periods = data["series"] - 1, data["periods"]
            lags = periods[:, None] - periods
            powers = pt.concatenate([[1.0], pt.cumprod(pt.full((lags.max(),), phi))])
            innovation = pt.concatenate([[1.0], pt.sqrt(1 - powers[np.diff(periods)] ** 2)])
            path = (powers[lags.clip(0)] * (lags >= 0)) @ (innovation * z[series])
            a = a[series].set(path / pt.sqrt(1 - phi**2))
        sds = pt.concatenate([sigma, [float(data["fixed_sd"])]])
        u = pm.Deterministic("u", sds[data["scale"] - 1] * a)
        eta = gathered(data, times_sparse(data, "middle", times_sparse(data, "inner", u)))
        pm.Potential("y", data["success_sums"] @ u - data["trials"] @ pt.softplus(eta))
    return model


def main(model_file, out, seed, draws, settings):
    data = {key: np.array(value) for key, value in json.loads(Path(model_file).read_text()).items()}
    started = time.process_time()
    compiled = nutpie.compile_pymc_model(build(data))
    compile_seconds, started = time.process_time() - started, time.process_time()
    options = {"chains": 1, "cores": 1, "progress_bar": False} | json.loads(settings)
    trace = nutpie.sample(compiled, draws=int(draws), seed=int(seed), **options)
    cpu_seconds = time.process_time() - started
    posterior = trace.posterior
    correlations = [posterior["phi"].values[0, :, None]] if "phi" in posterior else []
    correlations += [2 * posterior["rho"].values[0] - 1] if "rho" in posterior else []
    np.savez(
        out,
        u=posterior["u"].values[0],
        sigma=posterior["sigma"].values[0],
        rho=np.hstack([np.empty((posterior.sizes["draw"], 0)), *correlations]),
        divergences=trace.sample_stats["diverging"].values.sum(),
        leapfrogs=trace.sample_stats["n_steps"].values.mean(),
        cpu_seconds=cpu_seconds,
        compile_seconds=compile_seconds,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
