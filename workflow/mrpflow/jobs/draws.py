from pathlib import Path

from mrpflow.gate.diagnostics import diagnose, fit_row
from mrpflow.jobs.chains import pool_chains
from mrpflow.jobs.context import Context
from mrpflow.layout import DRAWS
from mrpflow.posterior.parameters import parameter_draws, parameter_table
from mrpflow.tables import write_parquet


def run(job: Context, chains: list[Path], model: str) -> None:
    fit, cpu_seconds = pool_chains(chains)
    fit.save(job.folder / DRAWS)
    parameters = parameter_draws(fit)
    write_parquet(parameter_table(parameters, model), job.folder / "parameters.parquet")
    write_parquet(diagnose(parameters, fit, model), job.folder / "diagnostics.parquet")
    write_parquet(fit_row(fit, model, cpu_seconds), job.folder / "fits.parquet")
