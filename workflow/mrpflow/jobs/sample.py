from pathlib import Path

from mrpflow.jobs.context import Context
from mrpflow.jobs.files import stack, write_table


def run(job: Context, sources: list[Path], mark: str | None) -> None:
    write_table(stack(sources, "sample.parquet"), job.public / "sample.csv", mark)
