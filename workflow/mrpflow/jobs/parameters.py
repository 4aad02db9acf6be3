from pathlib import Path

from mrpflow.jobs.context import Context
from mrpflow.jobs.files import stack, write_tables
from mrpflow.posterior.parameters import compare_parameters

Pairs = list[tuple[str, str]]


def run(job: Context, fits: list[Path], rounding: Pairs, laplace: Pairs, mark: str | None) -> None:
    parameters = stack(fits, "parameters.parquet")
    twins = {"rounding": rounding, "laplace": laplace}
    tables = {name: compare_parameters(parameters, pairs) for name, pairs in twins.items() if pairs}
    write_tables({"parameters": parameters, **tables}, job.held, mark)
