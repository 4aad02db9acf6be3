"""Hashes of the code that a job runs, found from its imports."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from mrpflow.resources import PACKAGE, ROOT, STAN

# Libraries that others load for us, and that shape results all the same.
_LOADED_BY = {"pandas": ["numpy", "pyarrow", "python_calamine"], "sklearn": ["scipy"]}


@cache
def job_code(rule: str) -> str:
    """Covers the rule's module, all that it imports from the package, and the libraries used."""
    files: set[Path] = set()
    libraries: set[str] = set()
    pending = [f"mrpflow.jobs.{rule}"]
    while pending:
        module = pending.pop()
        library, *path = module.split(".")
        libraries.add(library)
        file = PACKAGE / f"{'/'.join(path)}.py"
        if library == "mrpflow" and file not in files and file.is_file():
            files.add(file)
            pending.extend(_imports(file))
    stages = {file.parent for file in files} - {PACKAGE}
    assets = [file for stage in stages for file in _files_under(stage) if file.suffix != ".py"]
    return _hash_text(_hash_files([*files, *assets], PACKAGE), _versions(libraries))


def stan_hash() -> str:
    return _hash_files(STAN.rglob("*.stan"), STAN)


def package_hash() -> str:
    """The same for a checkout and for an installation of it."""
    source = (file for file in _files_under(PACKAGE) if PACKAGE / "bundled" not in file.parents)
    rules = [ROOT / "Snakefile", *(ROOT / "workflow" / "rules").glob("*.smk")]
    return _hash_text(_hash_files(source, PACKAGE), _hash_files(rules, ROOT), stan_hash())


def library_versions() -> dict[str, str]:
    """The version of each library that the package uses."""
    imported = (name for file in PACKAGE.rglob("*.py") for name in _imports(file))
    return _versions({"snakemake", *(name.partition(".")[0] for name in imported)})


@cache
def _imports(file: Path) -> list[str]:
    return list(_imported_in(ast.parse(file.read_bytes())))


def _imported_in(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield str(node.module)
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and getattr(node.test, "id", None) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _imported_in(child)


def _versions(modules: set[str]) -> dict[str, str]:
    used = modules.union(*(_LOADED_BY.get(module, []) for module in modules)) - {"mrpflow"}
    names = {name for module in used for name in _distributions().get(module, [])}
    return {name.lower().replace("_", "-"): _version(name) for name in sorted(names)}


_distributions = cache(metadata.packages_distributions)
_version = cache(metadata.version)


def _files_under(folder: Path) -> list[Path]:
    """Leaves out what Python, editors and file managers drop beside the source."""
    return [
        file
        for file in folder.rglob("[!.#]*[!~]")
        if file.is_file() and "__pycache__" not in file.parts
    ]


@cache
def _hash_file(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _hash_files(files: Iterable[Path], base: Path) -> str:
    return _hash_text(sorted((f.relative_to(base).as_posix(), _hash_file(f)) for f in files))


def _hash_text(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
