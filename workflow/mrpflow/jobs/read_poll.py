from mrpflow.blind.mask import mask_answers
from mrpflow.jobs.context import Context
from mrpflow.polls.read import read_poll
from mrpflow.study.sources import Poll
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet


def run(job: Context, poll: Poll, variables: Variables, blind: bool) -> None:
    rows = read_poll(poll, job.outcome, variables, job.paths)
    if blind:
        rows = mask_answers(rows, counted=poll.counts is not None)
    job.load_bytes = int(rows.memory_usage().sum())
    write_parquet(rows, job.folder / "rows.parquet")
