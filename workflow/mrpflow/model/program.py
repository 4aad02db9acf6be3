"""Compile the Stan program, once for each version of its source and flags."""

import hashlib
import os
import platform
import shutil
import tempfile
from pathlib import Path

from cmdstanpy import compile_stan_file
from filelock import FileLock
from numpy._core._multiarray_umath import __cpu_features__

from mrpflow.atomic import atomic_path
from mrpflow.errors import InputError
from mrpflow.resources import STAN
from mrpflow.toolchain import activate_cmdstan, cache_folder

# The data block bounds every index, so the checks on each gradient are redundant.
_FLAGS = "-DSTAN_NO_RANGE_CHECKS -fno-math-errno"
_AVX2_FLAGS = "-mavx2 -mfma"


def compile_program(target: Path, portable: bool = False) -> None:
    with atomic_path(target) as partial:
        shutil.copy(cached_executable(STAN / "mrp.stan", portable), partial)


def cached_executable(source: Path, portable: bool = False) -> Path:
    """`source` may include any Stan file in its folder or below."""
    cmdstan = activate_cmdstan()
    avx2 = __cpu_features__.get("AVX2") and __cpu_features__.get("FMA3") and not portable
    flags = f"{_FLAGS} {_AVX2_FLAGS}" if avx2 else _FLAGS
    digest = hashlib.sha256(f"{cmdstan} {platform.machine()} {flags} {source.name}".encode())
    for file in sorted(source.parent.rglob("*.stan")):
        digest.update(file.read_bytes())
    executable = cache_folder() / "programs" / f"{source.stem}-{digest.hexdigest()[:16]}"
    executable.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(executable.with_suffix(".lock")):
        if not executable.exists():
            _build(source, cmdstan, flags, executable)
    return executable


def _build(source: Path, cmdstan: Path, flags: str, executable: Path) -> None:
    # make writes beside the source, which may be read-only or have a space in its path.
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(source.parent, Path(folder, "stan"), copy_function=shutil.copyfile)
        options = {"CXXFLAGS_OPTIM": flags, "PRECOMPILED_HEADERS": "false"}
        if _AVX2_FLAGS in flags:
            # Eigen allocates differently under AVX, so CmdStan's own main() needs the same flags.
            main = shutil.copyfile(cmdstan / "src" / "cmdstan" / "main.cpp", copy / "main.cpp")
            # Little time is spent there, so it is optimised less and built alongside the model.
            options |= {"CMDSTAN_MAIN": str(main), "O": "1", "CXXFLAGS_PROGRAM": "-O3"}
            os.environ.setdefault("MAKEFLAGS", "-j2")
        try:
            built = compile_stan_file(
                copy / source.name,
                stanc_options={"O1": True},
                cpp_options=options,
            )
        except ValueError as error:
            raise InputError(f"CmdStan could not compile {source.name}. {error}") from None
        with atomic_path(executable) as partial:
            shutil.copy(built, partial)
