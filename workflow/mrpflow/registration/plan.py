"""A study's plan, and the file in which it is registered."""

import platform
import subprocess
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from mrpflow import __version__
from mrpflow.atomic import write_text
from mrpflow.errors import InputError
from mrpflow.pipeline.code import library_versions, package_hash
from mrpflow.resources import ROOT
from mrpflow.sources.download import file_hash
from mrpflow.study.load import LoadedStudy, find_study, load_study, read_yaml
from mrpflow.study.schema import Shared, Study
from mrpflow.study.sources import files_of
from mrpflow.toolchain import cmdstan_version_in_use

FORMAT = 1
_HEADER = """\
# The plan of an analysis, written by `mrpflow register`. Do not edit it.
# `mrpflow run STUDY --registration THIS_FILE` stops at any departure that has no declared reason.
# An input whose hash is null was not at hand when the plan was registered.
"""


class Registration(BaseModel, extra="forbid"):
    """A registration as read. Its study is not validated, so it outlives changes of schema."""

    format: str
    name: str
    registered: str
    commit: str | None = None
    seed: str
    code: dict[str, str]
    packages: dict[str, str]
    inputs: dict[str, str | None]
    study: dict[str, Any]
    replicated_study: dict[str, Any] | None = None

    def plan(self) -> dict[str, Any]:
        return self.model_dump(exclude={"format", "name", "registered", "commit"})


def current_plan(loaded: LoadedStudy, inputs: Mapping[str, str]) -> dict[str, Any]:
    """All that decides a run's results. `inputs` has the hashes of the raw files at hand."""
    study = _resolved(loaded.study)
    plan = {
        "seed": study.pop("seed"),
        "code": {"version": __version__, "sha256": package_hash()},
        "packages": {
            "python": platform.python_version(),
            "cmdstan": cmdstan_version_in_use(),
            **library_versions(),
        },
        "inputs": dict.fromkeys(files_of(loaded.study)) | dict(inputs),
        "study": study,
    }
    if original := replicated_study(loaded):
        plan["replicated_study"] = _resolved(original.study)
    return plan


def replicated_study(loaded: LoadedStudy) -> LoadedStudy | None:
    name = loaded.study.replicates
    return load_study(find_study(name, loaded.path.parent)) if name else None


def write_registration(name: str, plan: Mapping[str, Any], target: Path) -> str:
    """Returns the file's hash, by which a report names it."""
    content = {
        "format": FORMAT,
        "name": name,
        "registered": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "commit": _commit(),
        **plan,
    }
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    write_text(_HEADER + text, target)
    return file_hash(target)


def read_registration(file: Path) -> Registration:
    if not file.is_file():
        raise InputError(f"The registration {file} does not exist. `mrpflow register` writes one.")
    content = read_yaml(file)
    if "registered" in content and content.get("format") != str(FORMAT):
        raise InputError(
            f"{file} has format {content.get('format')}, and mrpflow {__version__} reads format "
            f"{FORMAT}. Use the version that the file names under `code`."
        )
    try:
        return Registration.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{file} is not a registration as `mrpflow register` writes it "
            f"({'.'.join(map(str, first['loc']))}: {first['msg']}). Use the file that you posted."
        ) from None


def as_text(content: Any) -> Any:
    """What `content` would be once written and read again, when every scalar is text."""
    if isinstance(content, dict):
        return {key: as_text(value) for key, value in content.items()}
    if isinstance(content, list):
        return [as_text(item) for item in content]
    if content is None:
        return None
    return yaml.representer.SafeRepresenter().represent_data(content).value


def _resolved(study: Study) -> dict[str, Any]:
    """Every setting, defaults too. Each outcome has its own copy of the shared ones."""
    shared = set(Shared.model_fields)
    return _without_unused(
        study.model_dump(mode="json", exclude=shared),
        study.model_dump(mode="json", exclude=shared, exclude_defaults=True),
    )


def _without_unused(full: Any, chosen: Any) -> Any:
    """Leave out what is empty by default and was left so."""
    if isinstance(full, dict):
        chosen = chosen if isinstance(chosen, dict) else {}
        return {
            key: _without_unused(value, chosen.get(key))
            for key, value in full.items()
            if key in chosen or value not in (None, [], {})
        }
    if isinstance(full, list):
        items = chosen if isinstance(chosen, list) else [None] * len(full)
        return [_without_unused(*pair) for pair in zip(full, items, strict=True)]
    return full


def _commit() -> str | None:
    """Where a reader can find the code. The hash of the code, not this, is what is checked."""
    if not (ROOT / ".git").exists():
        return None
    command = "git describe --always --dirty --abbrev=40 --exclude '*'"
    found = subprocess.run(command, shell=True, cwd=ROOT, capture_output=True, text=True)
    return found.stdout.strip() or None


class _Dumper(yaml.SafeDumper):
    """Writes a list of labels on one line, and nothing as an alias."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Any, flow_style: Any = None) -> Any:
        flat = not any(isinstance(item, dict | list) for item in sequence)
        return super().represent_sequence(tag, sequence, flow_style=flat)
