"""Compile the Stan program, once for each version of its source and flags."""

import hashlib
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
# CmdStan's own objects are built without AVX, and free memory as Eigen does at 16-byte alignment.
_AVX2_FLAGS = "-mavx2 -mfma -DEIGEN_MAX_ALIGN_BYTES=16"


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
            _build(source, flags, executable)
    return executable


def _build(source: Path, flags: str, executable: Path) -> None:
    # make writes beside the source, which may be read-only or have a space in its path.
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(source.parent, Path(folder, "stan"), copy_function=shutil.copyfile)
        try:
            built = compile_stan_file(
                copy / source.name,
                stanc_options={"O1": True},
                cpp_options={"CXXFLAGS_PROGRAM": flags, "PRECOMPILED_HEADERS": "false"},
            )
        except ValueError as error:
            raise InputError(f"CmdStan could not compile {source.name}. {error}") from None
        with atomic_path(executable) as partial:
            shutil.copy(built, partial)
