"""Files that a study pins by their hash."""

import hashlib
import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from mrpflow.atomic import atomic_path
from mrpflow.errors import InputError

TIMEOUT_SECONDS = 60


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_hash(path: Path, sha256: str, found: str | None = None) -> None:
    """Refuse a file that is not the pinned one. `found` is its hash, where that is known."""
    found = found or file_hash(path)
    if found != sha256:
        raise InputError(
            f"{path} is not the file that the study pins: its SHA-256 is {found}, not {sha256}. "
            "Get the pinned file, or change `sha256` under `files` if you mean to use this one."
        )


def download(url: str, sha256: str, target: Path) -> None:
    """Fetch a file. `target` appears only once all of it is there and has the right hash."""
    advice = f"Put a copy of {target.name} in a folder, and name that folder with data=."
    with atomic_path(target) as partial, partial.open("wb") as file:
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                shutil.copyfileobj(response, file)
        except (OSError, HTTPException, ValueError) as error:
            raise InputError(f"{url} could not be downloaded ({error}). {advice}") from None
        file.flush()
        if (found := file_hash(partial)) != sha256:
            raise InputError(
                f"{url} did not give the file that the study pins: its SHA-256 is {found}, "
                f"not {sha256}. The download was cut short, or the file has changed. {advice}"
            )
