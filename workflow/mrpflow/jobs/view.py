"""Results as they will be published, taken from the work folder, where no user edits them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mrpflow.jobs.context import PUBLIC


@contextmanager
def results_view(folders: list[Path]) -> Iterator[Path]:
    """A folder laid out like results/<study>, with links to these jobs' files."""
    with TemporaryDirectory() as view:
        for folder in folders:
            for file in filter(Path.is_file, (folder / PUBLIC).rglob("*")):
                link = view / file.relative_to(folder / PUBLIC)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(file)
        yield Path(view)
