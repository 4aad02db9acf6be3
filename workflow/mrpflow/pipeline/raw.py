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
    copies = {name: _locate(name, folders) for name in notes if name not in simulated}
    missing = [name for name, paths in copies.items() if not paths and not notes[name].url]
    if missing and not missing_ok:
        raise InputError(_describe_missing({name: notes[name] for name in missing}, folders))
    hashes = _Hashes(cache)
    found = {}
    for name, paths in copies.items():
        note = notes[name]
        if not paths and note.url and note.sha256:
            if not download:
                found[name] = RawFile(data / name, note.sha256, 0)
                continue
            print(f"Downloading {name} to {data}", file=sys.stderr)
            paths = [data / name]
            downloads.download(note.url, note.sha256, paths[0])
        if paths:
            found[name] = _checked(paths, note, hashes)
    hashes.save()
    return found


def _locate(name: str, folders: list[Path]) -> list[Path]:
    """The file in the data folder, and the nearest beside the study or one that it extends."""
    in_data, *beside = (folder.absolute() / Path(name).expanduser() for folder in folders)
    nearest = [path for path in beside if path.is_file()][:1]
    return [in_data, *nearest] if in_data.is_file() else nearest


def _checked(paths: list[Path], note: FileNote, hashes: "_Hashes") -> RawFile:
    path, sha256 = paths[0], hashes.of(paths[0])
    if note.sha256:
        downloads.check_hash(path, note.sha256, sha256)
    elif hashes.of(paths[-1]) != sha256:
        raise InputError(
            f"{path} and {paths[-1]} differ, and the study could mean either. Rename one, or "
            "give the file's full path in the study."
        )
    return RawFile(path, sha256, path.stat().st_size)


def _describe_missing(notes: dict[str, FileNote], folders: list[Path]) -> str:
    by_advice: dict[str | None, list[str]] = {}
    for name, note in notes.items():
        by_advice.setdefault(note.obtain, []).append(name)
    lines = [f"{len(notes)} of the study's files cannot be found:"]
    for advice, names in sorted(by_advice.items(), key=lambda group: not group[0]):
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
        sha256 = self._known.get(stamp) or self._used.get(stamp) or downloads.file_hash(path)
        if time.time() - status.st_ctime > _SETTLED_SECONDS:
            self._used[stamp] = sha256
        return sha256

    def save(self) -> None:
        if self._cache and self._used != self._known:
            write_text(json.dumps(self._used), self._cache)
