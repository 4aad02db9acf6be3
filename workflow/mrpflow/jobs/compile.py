from mrpflow.jobs.context import Context
from mrpflow.model.program import compile_program


def run(job: Context, portable: bool, source_hash: str) -> None:
    """`source_hash` is there to make the job run again when a Stan file changes."""
    compile_program(job.folder / "mrp", portable)
