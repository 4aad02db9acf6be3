"""CmdStan and its compiler: the user's own, or the pinned ones from conda-forge.

`envs/run` imports this before any library is installed, on whichever Python the machine has.
"""

import fcntl
import hashlib
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from mrpflow.errors import InputError
from mrpflow.resources import ROOT

CONDA_PINS = ROOT / "envs" / "conda.txt"
OLDEST_CMDSTAN = (2, 37)
_IN_PREFIX = Path("bin", "cmdstan")


def cache_folder() -> Path:
    """This user's cache. It may not exist yet."""
    if chosen := os.environ.get("MRPFLOW_CACHE"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mrpflow"


def activate_cmdstan() -> Path:
    """Find or install CmdStan, set what `make` needs in `os.environ`, and return its folder."""
    cmdstan = find_cmdstan() or _install_cmdstan()
    os.environ["CMDSTAN"] = str(cmdstan)
    prefix = cmdstan.parent.parent
    if (prefix / "conda-meta").is_dir():
        # Conda's CmdStan holds object files that only its own compiler is sure to link.
        programs = prefix / "bin"
        search_path = os.environ.get("PATH", os.defpath)
        if str(programs) not in search_path.split(os.pathsep):
            os.environ["PATH"] = f"{programs}{os.pathsep}{search_path}"
        if compilers := [*programs.glob("*-conda-*-c++"), *programs.glob("*-apple-*-clang++")]:
            os.environ["CXX"] = str(compilers[0])
    return cmdstan


def find_cmdstan() -> Path | None:
    """The CmdStan that the user named, or else one of theirs that is recent enough."""
    if named := os.environ.get("CMDSTAN"):
        if cmdstan_version(Path(named)) < OLDEST_CMDSTAN:
            oldest = ".".join(map(str, OLDEST_CMDSTAN))
            raise InputError(
                f"CMDSTAN is '{named}', which holds no built CmdStan {oldest} or later. "
                "Point it at one, or unset it and mrpflow will install its own."
            )
        return Path(named).absolute()
    prefixes = filter(None, [sys.prefix, os.environ.get("CONDA_PREFIX")])
    candidates = [Path(prefix) / _IN_PREFIX for prefix in prefixes]
    candidates += sorted(Path.home().glob(".cmdstan/cmdstan-*"), key=cmdstan_version, reverse=True)
    return next((path for path in candidates if cmdstan_version(path) >= OLDEST_CMDSTAN), None)


def cmdstan_version(folder: Path) -> tuple[int, ...]:
    """Empty where the folder holds no built CmdStan."""
    makefile = folder / "makefile"
    if not (makefile.is_file() and (folder / "bin" / "stanc").is_file()):
        return ()
    found = re.search(r"^CMDSTAN_VERSION := ([\d.]+)", makefile.read_text("utf-8"), re.MULTILINE)
    return tuple(map(int, found[1].split("."))) if found else ()


def cmdstan_version_in_use() -> str:
    """That of the CmdStan which `activate_cmdstan` would give, without installing one."""
    if found := find_cmdstan():
        return ".".join(map(str, cmdstan_version(found)))
    return _conda_pins()["cmdstan"]


def build_once(name: str, build: Callable[[Path], None]) -> Path:
    """The cache's folder of this name, built first if no earlier build of it finished.

    A conda prefix cannot be moved, so it is built in place and marked once it is whole.
    """
    # One home folder may serve machines of several kinds.
    folder = cache_folder() / f"{name}-{os.uname().machine}"
    finished = folder / ".finished"
    if finished.exists():
        return folder
    if re.search(r"\s", str(folder)):
        raise InputError(
            f"CmdStan cannot be built in '{folder.parent}', because its path has a space. "
            "Set MRPFLOW_CACHE to a folder whose path has none."
        )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.set_inheritable(lock.fileno(), True)
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            finished.touch()
    return folder


def install_from_conda_forge(packages: list[str], prefix: Path, pins: Path = CONDA_PINS) -> None:
    import asyncio

    import rattler

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            constraints=[f"{name} =={version}" for name, version in _conda_pins(pins).items()],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, show_progress=False)

    print(f"Installing {' and '.join(packages)} in {prefix} (first use only)", file=sys.stderr)
    try:
        asyncio.run(install())
    except Exception as error:  # rattler's errors share no narrower base
        raise InputError(
            f"Could not install {' and '.join(packages)} from conda-forge: {error}\n"
            "The first run needs the network. Check the connection and free space, and run again."
        ) from error


def _conda_pins(file: Path = CONDA_PINS) -> dict[str, str]:
    return dict(re.findall(r"^([\w-]+) ==(\S+)", file.read_text("utf-8"), re.MULTILINE))


def _install_cmdstan() -> Path:
    key = hashlib.sha256(CONDA_PINS.read_bytes()).hexdigest()[:12]
    prefix = build_once(f"cmdstan-{key}", lambda at: install_from_conda_forge(["cmdstan"], at))
    return prefix / _IN_PREFIX
