from mrpflow.jobs.context import Context
from mrpflow.layout import POPULATION
from mrpflow.population.build import build_population
from mrpflow.study.sources import Census
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet


def run(job: Context, censuses: list[Census], variables: Variables, names: list[str]) -> None:
    population, sample = build_population(censuses, variables, names, job.paths)
    job.load_bytes = int(population.memory_usage().sum())
    write_parquet(population, job.folder / POPULATION)
    write_parquet(sample, job.folder / "sample.parquet")
