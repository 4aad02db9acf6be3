"""From a study's name or path to a validated study."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from mrpflow.errors import InputError, suggest
from mrpflow.resources import STUDIES
from mrpflow.study.messages import describe
from mrpflow.study.schema import Shared, Study

MAX_BYTES = 10_000_000
MAX_VALUES = 2_000_000
# Unquoted, this marks what `mrpflow init` leaves to the user.
UNDECIDED = "TODO"


@dataclass(frozen=True)
class LoadedStudy:
    name: str
    path: Path
    study: Study
    folders: tuple[Path, ...]  # of the file and of all that it extends, nearest first


def shipped_studies() -> list[str]:
    return sorted(path.stem for path in STUDIES.glob("*.yaml"))


def find_study(name: str, beside: Path = Path()) -> Path:
    for path in (beside / name, beside / f"{name}.yaml", STUDIES / f"{name}.yaml"):
        if path.is_file():
            return path.resolve()
    raise InputError(
        f"'{name}' is neither a file nor a shipped study. {suggest(name, shipped_studies())}"
    )


def load_study(name: str | Path, overrides: dict[str, Any] | None = None) -> LoadedStudy:
    """Load a shipped study by name, or a user's by path. `overrides` acts as one more extension."""
    path = find_study(str(name))
    merged, files = _read_extended(path, ())
    study = validate_study(_merge(merged, overrides or {}), str(path))
    return LoadedStudy(path.stem, path, study, tuple(dict.fromkeys(file.parent for file in files)))


def validate_study(content: dict[str, Any], origin: str = "the study") -> Study:
    """Validate a study that extends nothing. Each outcome gets its copy of the shared settings."""
    shared = {key: content[key] for key in Shared.model_fields if key in content}
    resolved = {key: value for key, value in content.items() if key not in shared}
    if isinstance(content.get("outcomes"), dict):
        resolved["outcomes"] = {
            name: _merge(shared, outcome) if isinstance(outcome, dict) else outcome
            for name, outcome in content["outcomes"].items()
            if outcome is not None
        }
    try:
        Shared.model_validate(_without_nulls(shared))
        return Study.model_validate(_without_nulls(resolved))
    except ValidationError as error:
        raise InputError(describe(error, origin)) from None


def _read_extended(path: Path, below: tuple[Path, ...]) -> tuple[dict[str, Any], list[Path]]:
    if path in below:
        raise InputError(f"{path}: extends: it extends itself, through {below[-1].name}.")
    content = read_yaml(path)
    _refuse_undecided(path)
    parents = content.pop("extends", None) or []
    # These hold YAML anchors for use elsewhere in the file.
    content = {key: value for key, value in content.items() if not key.startswith("x-")}
    merged: dict[str, Any] = {}
    files = [path]
    for parent in parents if isinstance(parents, list) else [parents]:
        try:
            parent_path = find_study(str(parent), path.parent)
        except InputError as error:
            raise InputError(f"{path}: extends: {error}") from None
        inherited, more = _read_extended(parent_path, (*below, path))
        merged = _merge(merged, inherited)
        files[1:1] = more
    return _merge(merged, content), files


def undecided_lines(text: bytes) -> list[int]:
    """The numbers of the lines on which a decision is open."""
    if UNDECIDED.encode() not in text:
        return []
    scalars = (each for each in yaml.scan(text, _TextLoader) if isinstance(each, yaml.ScalarToken))
    found = (each.start_mark for each in scalars if each.plain and each.value == UNDECIDED)
    return sorted({mark.line + 1 for mark in found if mark})


def _refuse_undecided(path: Path) -> None:
    text = path.read_bytes()
    if numbers := undecided_lines(text):
        lines = text.splitlines()
        shown = [f"  line {at}: {lines[at - 1].decode().strip()}" for at in numbers]
        raise InputError("\n".join([f"{path}: replace each {UNDECIDED} with your choice:", *shown]))


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key; anything else replaces."""
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both else value
    return merged


def _without_nulls(content: Any) -> Any:
    """A null removes what was inherited. Lists are never merged, so theirs are kept."""
    if not isinstance(content, dict):
        return content
    return {key: _without_nulls(value) for key, value in content.items() if value is not None}


class _TextLoader(yaml.CSafeLoader):
    """Reads every scalar but null as text, and refuses a key that is given twice."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if not hasattr(node, "checked"):
            node.checked = True  # type: ignore[attr-defined]
            seen = set()
            for key, _ in node.value:
                if not isinstance(key, yaml.ScalarNode) or key.tag.endswith(":null"):
                    problem = "a key must be plain text; put it in quotes"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                if key.value in seen:
                    problem = f"the key '{key.value}' is given twice; keep one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        super().flatten_mapping(node)


_TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(~|null|)$"), [*"~n", ""])
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), ["<"])


def read_yaml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too large for a study file.")
    try:
        content = yaml.load(path.read_bytes(), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8. ({error})") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} should hold keys and values, such as `title: My study`.")
    _refuse_runaway_aliases(content, path)
    return content


def _refuse_runaway_aliases(content: dict[str, Any], path: Path) -> None:
    pending: list[Any] = [content]
    for _ in range(MAX_VALUES):
        if not pending:
            return
        value = pending.pop()
        if isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)
        if len(pending) > MAX_VALUES:
            break
    raise InputError(f"{path} holds over {MAX_VALUES:,} values once its aliases are expanded.")
