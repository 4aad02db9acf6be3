"""Find a study's raw files, fetch the pinned ones that are absent, and hash them all."""

import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from mrpflow.atomic import write_text
from mrpflow.errors import InputError
from mrpflow.sources import download as downloads
from mrpflow.study.load import LoadedStudy
from mrpflow.study.simulation import scenario_of
from mrpflow.study.sources import FileNote, files_of

# A file may change again within one tick of a coarse clock, so a fresh one's hash is not cached.
_SETTLED_SECONDS = 2


@dataclass(frozen=True)
class RawFile:
    path: Path
    sha256: str
    size: int


def find_raw_files(
    loaded: LoadedStudy,
    data: Path,
    download: bool,
    missing_ok: bool = False,
    cache: Path | None = None,
) -> dict[str, RawFile]:
    """Every raw file but simulated stand-ins, by its name in the study.

    Without `download`, a pinned file that is absent has its pinned hash and no size. With
    `missing_ok`, other absent files are left out. `cache` is a file that remembers hashes.
    """
    study = loaded.study
    simulated = scenario_of(study).stand_ins if study.simulation else []
    notes = {name: study.files.get(name, FileNote()) for name in files_of(study)}
    folders = [data, *loaded.folders]
    paths = {name: _locate(name, folders) for name in notes if name not in simulated}
    missing = [name for name, path in paths.items() if path is None and not notes[name].url]
    if missing and not missing_ok:
        raise InputError(_describe_missing({name: notes[name] for name in missing}, folders))
    hashes = _Hashes(cache)
    found = {}
    for name, path in paths.items():
        note = notes[name]
        if path is None and note.url and note.sha256:
            if not download:
                found[name] = RawFile(data / name, note.sha256, 0)
                continue
            print(f"Downloading {name} to {data}", file=sys.stderr)
            path = data / name
            downloads.download(note.url, note.sha256, path)
        if path is not None:
            found[name] = RawFile(path, hashes.of(path), path.stat().st_size)
            if note.sha256:
                downloads.check_hash(path, note.sha256, found[name].sha256)
    hashes.save()
    return found


def _locate(name: str, folders: list[Path]) -> Path | None:
    candidates = (folder / Path(name).expanduser() for folder in folders)
    return next((path.absolute() for path in candidates if path.is_file()), None)


def _describe_missing(notes: dict[str, FileNote], folders: list[Path]) -> str:
    by_advice: dict[str | None, list[str]] = {}
    for name, note in notes.items():
        by_advice.setdefault(note.obtain, []).append(name)
    lines = [f"{len(notes)} of the study's files cannot be found:"]
    for advice, names in by_advice.items():
        lines += [f"  {name}" for name in names]
        lines += [f"      {' '.join(advice.split())}"] if advice else []
    return "\n".join(
        [
            *lines,
            f"Put them in {folders[0]} or beside the study file, or name their folder with "
            "`--config data=DIR` (`mrpflow run --data DIR`).",
        ]
    )


class _Hashes:
    """Census extracts run to gigabytes, so a file that looks untouched is not read again."""

    def __init__(self, cache: Path | None) -> None:
        self._cache = cache
        self._known = json.loads(cache.read_bytes()) if cache and cache.exists() else {}
        self._used: dict[str, str] = {}

    def of(self, path: Path) -> str:
        status = path.stat()
        # No copy can restore the time of change, so new content under an old date is caught.
        stamp = f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        sha256 = self._known.get(stamp) or downloads.file_hash(path)
        if time.time() - status.st_ctime > _SETTLED_SECONDS:
            self._used[stamp] = sha256
        return sha256

    def save(self) -> None:
        if self._cache and self._used != self._known:
            write_text(json.dumps(self._used), self._cache)
