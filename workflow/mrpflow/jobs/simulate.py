from mrpflow.jobs.context import Context
from mrpflow.simulate.stand_ins import simulate_files
from mrpflow.study.simulation import Scenario
from mrpflow.tables import write_parquet


def run(job: Context, scenario: Scenario, seed: int) -> None:
    for outcome, simulated in simulate_files(
        scenario, job.paths, job.folder / "files", seed
    ).items():
        write_parquet(simulated.truth, job.folder / "truth" / f"{outcome}.parquet")
