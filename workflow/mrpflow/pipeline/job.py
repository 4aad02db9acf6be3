"""A job: one rule's work on exactly its part of a study."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from mrpflow.atomic import write_text
from mrpflow.layout import WORK


def digest(content: object) -> str:
    """A hash in which the order of a mapping's keys plays no part."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Output:
    """The folder that a job writes, or one file in it."""

    root: Path  # the study's folder of results
    rule: str
    name: str
    file: str = ""

    def __truediv__(self, file: str) -> Self:
        return replace(self, file=file)

    @property
    def whole(self) -> Self:
        return replace(self, file="")

    @property
    def folder(self) -> Path:
        return self.root / WORK / self.rule / self.name

    @property
    def path(self) -> Path:
        return self.folder / self.file


Inputs = Output | list[Output] | dict[str, Output]


class Job(BaseModel):
    """`settings`, `inputs` and `raw` become the arguments of `run` in the rule's module."""

    output: Output
    code: str
    settings: dict[str, Any]  # as JSON
    inputs: dict[str, Inputs]
    raw: dict[str, tuple[Path, str]]  # each file's path and hash
    scale: float = 1  # its work for the size of its inputs, where settings change that

    @cached_property
    def fingerprint(self) -> str:
        """Covers all but the content of the inputs. No path is part of it."""
        hashes = {name: sha256 for name, (_, sha256) in self.raw.items()}
        return digest([self.code, self.settings, hashes])

    @property
    def needs(self) -> list[Output]:
        found: list[Output] = []
        self.map_inputs(found.append)
        return list(dict.fromkeys(each.whole for each in found))

    def map_inputs(self, convert: Callable[[Output], Any]) -> dict[str, Any]:
        def walk(part: Any) -> Any:
            if isinstance(part, dict):
                return {key: walk(part[key]) for key in sorted(part)}
            return [walk(each) for each in part] if isinstance(part, list) else convert(part)

        return walk(self.inputs)

    def save(self, target: Path) -> None:
        # Sorted, so that no result can depend on the order of keys in a study file.
        write_text(json.dumps(self.model_dump(mode="json"), sort_keys=True, indent=1), target)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.model_validate(json.loads(path.read_bytes()))
