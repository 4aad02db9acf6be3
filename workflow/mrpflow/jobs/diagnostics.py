from pathlib import Path

from mrpflow.jobs.context import Context
from mrpflow.jobs.files import stack, write_table
from mrpflow.tables import write_parquet


def run(job: Context, judged: list[Path], mark: str | None) -> None:
    for name in ("diagnostics", "fits"):
        table = stack(judged, f"{name}.parquet")
        write_parquet(table, job.folder / f"{name}.parquet")
        write_table(table, job.public / f"{name}.csv", mark)
