from pathlib import Path

from mrpflow.jobs.context import PUBLIC, Context
from mrpflow.jobs.files import write_table
from mrpflow.posterior.replication import compare_studies
from mrpflow.tables import read_csv


def run(
    job: Context, original: Path, replication: Path, keys: dict[str, list[str]], mark: str | None
) -> None:
    for name, by in keys.items():
        theirs, ours = (
            read_csv(gate / PUBLIC / job.outcome / "estimates" / f"{name}.csv", by)
            for gate in (original, replication)
        )
        write_table(compare_studies(theirs, ours, by), job.public / f"replication/{name}.csv", mark)
