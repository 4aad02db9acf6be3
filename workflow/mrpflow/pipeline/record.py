"""What a finished job wrote, and from which inputs. A folder without a record is not trusted."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from mrpflow.atomic import write_text
from mrpflow.pipeline.job import Job, Output, digest

RECORD = "record.json"


class Record(BaseModel):
    format: Literal[1] = 1
    key: str  # the hash of the job's fingerprint and of its inputs' content
    files: dict[str, tuple[str, int]]  # each file's hash and size
    load_mb: float  # what its results take in memory, for the resources of later jobs
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float

    def save(self, folder: Path) -> None:
        write_text(self.model_dump_json(indent=1), folder / RECORD)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None unless the job finished and all its files are still there."""
        try:
            record = cls.model_validate_json((folder / RECORD).read_bytes())
            sizes = {name: (folder / name).stat().st_size for name in record.files}
        except (FileNotFoundError, ValidationError):
            return None
        return record if all(record.files[name][1] == sizes[name] for name in sizes) else None

    def content(self, file: str) -> object:
        return self.files[file] if file else self.files


def list_files(folder: Path) -> dict[str, tuple[str, int]]:
    files = {}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        files[path.relative_to(folder).as_posix()] = (sha256, path.stat().st_size)
    return files


def key_of(job: Job, record_of: Callable[[Output], Record]) -> str:
    """Equal keys mean equal results, whatever else has changed or run again."""
    contents = job.map_inputs(lambda each: record_of(each.whole).content(each.file))
    return digest([job.fingerprint, contents])
