"""What every job is given."""

from dataclasses import dataclass
from pathlib import Path

# Folders within a job's own. Both mirror results/<study>.
PUBLIC = "public"  # published as soon as the job succeeds
HELD = "held"  # published by the gate, if the fits pass


@dataclass
class Context:
    name: str  # the outcome, and after a slash what else tells the rule's jobs apart
    folder: Path  # empty, and the only place that the job writes to
    paths: dict[str, Path]  # its raw files, by their names in the study
    load_bytes: int = 0  # set by a job whose results take more memory to use than disk to store

    @property
    def public(self) -> Path:
        return self.folder / PUBLIC / self.outcome

    @property
    def held(self) -> Path:
        return self.folder / HELD / self.outcome

    @property
    def outcome(self) -> str:
        return self.name.partition("/")[0]

    def say(self, progress: str) -> None:
        print(f"{'':14}{self.name}: {progress}", flush=True)
