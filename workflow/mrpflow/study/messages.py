"""Validation errors in the words of the study file."""

from typing import get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from mrpflow.errors import suggest
from mrpflow.study.base import Spec
from mrpflow.study.schema import Study

_MOST_SHOWN = 10
_FORMS = {
    "fixed": "normal(0, sd)",
    "scale": "normal(0, sd) or student_t(df, 0, scale)",
    "correlation": "lkj(eta)",
}


def describe(error: ValidationError, origin: str) -> str:
    problems = error.errors(include_url=False)
    # A value that fits no form of a union fails once for each; the deepest failure says most.
    keyed = {(_key(problem), _explain(problem)): problem for problem in problems}
    lines = [
        f"{origin}: {key}{': ' if key else ''}{explanation}"
        for key, explanation in keyed
        if not any(other.startswith((f"{key}.", f"{key}[")) for other, _ in keyed)
    ]
    more = [f"... and {len(lines) - _MOST_SHOWN} more."] if len(lines) > _MOST_SHOWN else []
    return "\n".join(lines[:_MOST_SHOWN] + more)


def _specs(kind: type[Spec] = Spec) -> list[type[Spec]]:
    return [each for child in kind.__subclasses__() for each in (child, *_specs(child))]


def _specs_in(annotation: object) -> list[type[Spec]]:
    if isinstance(annotation, type) and issubclass(annotation, Spec):
        return [annotation]
    return [spec for argument in get_args(annotation) for spec in _specs_in(argument)]


def _keys_beside(location: tuple[int | str, ...]) -> list[str]:
    """The keys that are valid where an unknown one stands."""
    specs: list[type[Spec]] = [Study]
    for part in location[:-1]:
        fields = [spec.model_fields[part] for spec in specs if part in spec.model_fields]
        specs = [spec for field in fields for spec in _specs_in(field.annotation)] or specs
    keys = {field.alias or name for spec in specs for name, field in spec.model_fields.items()}
    return sorted((keys | {"extends"} if len(location) == 1 else keys) - {str(location[-1])})


def _key(problem: ErrorDetails) -> str:
    union_labels = {"str", "int", "float", "bool", *(spec.__name__ for spec in _specs())}
    key = ""
    for part in problem["loc"]:
        if isinstance(part, int):
            key += f"[{part + 1}]"
        elif "[" not in part and part not in union_labels and part != "constrained-str":
            key += f".{part}"
    return key.removeprefix(".")


def _explain(problem: ErrorDetails) -> str:
    last, given = str(problem["loc"][-1]) if problem["loc"] else "", problem["input"]
    context = problem.get("ctx", {})
    match problem["type"]:
        case "value_error":
            return str(context["error"])
        case "missing":
            return "this key is required."
        case "too_long":
            return f"it has more than {context['max_length']:,} members, which is the limit."
        case "extra_forbidden":
            return f"unknown key. {suggest(last, _keys_beside(problem['loc']))}"
        case "literal_error" if last == "format":
            return f"format {given} is newer than this mrpflow, which reads format 1. Upgrade it."
        case "literal_error" | "union_tag_invalid":
            expected = context.get("expected") or context["expected_tags"]
            value = str(context.get("tag", given))
            return f"'{value}' is not valid. {suggest(value, expected.split(chr(39))[1::2])}"
        case "string_pattern_mismatch" if last in _FORMS:
            return f"'{given}' is not a prior that is supported here. Write {_FORMS[last]}."
        case "string_pattern_mismatch" if last != "sha256":
            return f"'{given}' is not a valid name. Start with a letter; use letters, digits and _."
    shown = f" (found '{given}')" if isinstance(given, str) else ""
    return f"{problem['msg']}{shown}."
