"""Copy a job's results out of the work folder, and take them back when they go stale."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from mrpflow.atomic import atomic_path, write_text
from mrpflow.jobs.context import PUBLIC
from mrpflow.pipeline.job import Output

# Outside the work folder, so that stale results are still known after that is deleted.
_LISTS = ".published"


def publish(output: Output, only_absent: bool = False) -> None:
    public = output.folder / PUBLIC
    names = [path.relative_to(public).as_posix() for path in public.rglob("*") if path.is_file()]
    due = [name for name in names if not (only_absent and (output.root / name).exists())]
    if due:
        write_text(json.dumps(names), _list_of(output))
    for name in due:
        with atomic_path(output.root / name) as partial:
            shutil.copyfile(public / name, partial)


def withdraw(output: Output) -> None:
    """Remove the copies, and nothing that the user has put beside them."""
    listing = _list_of(output)
    for name in json.loads(listing.read_bytes()) if listing.exists() else []:
        (output.root / name).unlink(missing_ok=True)
        for folder in Path(name).parents[:-1]:
            with suppress(OSError):
                (output.root / folder).rmdir()
    listing.unlink(missing_ok=True)


def publishers(root: Path) -> list[Output]:
    """The jobs, of this run or an earlier one, whose results are out."""
    listings = (root / _LISTS).glob("[!.]*.json")
    return [Output(root, *path.stem.replace("+", "/").split(".", 1)) for path in listings]


def _list_of(output: Output) -> Path:
    return output.root / _LISTS / f"{output.rule}.{output.name.replace('/', '+')}.json"
