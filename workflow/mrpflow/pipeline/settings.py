"""The settings of a run: config.yaml, and what `--config` changes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from mrpflow.errors import InputError, suggest
from mrpflow.layout import BLIND_SUFFIX, Layout
from mrpflow.study.base import Spec


class Settings(Spec):
    study: str
    data: str = "data"
    results: str = "results"
    blind: bool = False
    registration: str | None = None
    respondents: int | None = None
    set: dict[str, Any] = {}

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        for key in sorted(config.keys() - cls.model_fields.keys()):
            raise InputError(
                f"config: '{key}' is not a setting. {suggest(key, cls.model_fields)} "
                "A value of the study is changed with `set`, as in set='{seed: 2}'."
            )
        try:
            return cls.model_validate({k: v for k, v in config.items() if v is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"config: {problem['loc'][0]}: {problem['msg']} (found {problem['input']!r})."
            ) from None

    @property
    def overrides(self) -> dict[str, Any]:
        """`set` as one more extension of the study. A dotted key reaches into mappings."""
        size = {} if self.respondents is None else {"simulation.respondents": self.respondents}
        overrides: dict[str, Any] = {}
        for dotted, value in (self.set | size).items():
            *path, last = dotted.split(".")
            inner = overrides
            for key in path:
                inner = inner.setdefault(key, {})
                if not isinstance(inner, dict):
                    raise InputError(f"config: set: {key} is given both whole and by its keys.")
            inner[last] = None if value == "null" else value
        return overrides

    def layout(self, study_name: str) -> Layout:
        folder = study_name + BLIND_SUFFIX if self.blind else study_name
        return Layout(absolute(self.results) / folder)


def absolute(path: str) -> Path:
    return Path(path).expanduser().resolve()
