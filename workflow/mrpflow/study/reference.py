"""The reference page of the study file, from the classes that validate it."""

import json
import re
from inspect import cleandoc
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from mrpflow.study.base import Spec
from mrpflow.study.json_schema import ANCHORS, EXTENDS
from mrpflow.study.recodes import Table
from mrpflow.study.schema import Shared, Study
from mrpflow.study.sources import Rows

_INTRODUCTION = """\
# The study file

<!-- Written by `mrpflow schema --markdown`. Edit the docstrings in workflow/mrpflow/study/. -->

Every key of a study file. The [tutorial](tutorial.md) builds a first one, [inputs](inputs.md)
explains recodes, and [quantities](quantities.md) and [figures](figures.md) the results.

- The file is YAML, and every value is read as it is typed: `01`, `no` and `NA` stay text.
- An unknown key, a key given twice and an unquoted `TODO` are errors.
- A variable's name starts with a letter and has letters, digits and `_`. Other names may have `-`.
- A list of codes, columns or amounts with one member needs no brackets.

For completion and checks in an editor that uses the YAML language server, save the
[JSON Schema](study.schema.json) beside the study with `mrpflow schema > study.schema.json`, and
start the study with the line below. `mrpflow init` does both. The schema checks each key by itself;
`mrpflow check` also checks them against each other and the data.

    # yaml-language-server: $schema=study.schema.json
"""
_SCALARS = {str: "text", int: "whole number", float: "number", bool: "true or false"}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
# Several parts share the keys of these, which are then listed once.
_SHARED_BASES = (Shared, Table, Rows)


def reference_page() -> str:
    specs = _reachable(Study, [])
    return "\n".join([_INTRODUCTION, *(_section(spec, specs) for spec in specs)])


def _reachable(annotation: Any, found: list[type[Spec]]) -> list[type[Spec]]:
    if not (isinstance(annotation, type) and issubclass(annotation, Spec)):
        for argument in get_args(annotation):
            _reachable(argument, found)
    elif annotation not in found:
        found.append(annotation)
        bases = [base for base in annotation.__mro__[1:] if base in _SHARED_BASES]
        inherited = {name for base in bases for name in base.model_fields}
        fields = annotation.model_fields
        for inner in [
            *(fields[name].annotation for name in fields if name not in inherited),
            *bases,
        ]:
            _reachable(inner, found)
    return found


def _title(spec: type[Spec]) -> str:
    return re.sub(r"(?<=.)[A-Z]", lambda found: f" {found[0].lower()}", spec.__name__)


def _link(spec: type[Spec]) -> str:
    return f"[{_title(spec)}](#{_title(spec).lower().replace(' ', '-')})"


def _section(spec: type[Spec], specs: list[type[Spec]]) -> str:
    base = next((base for base in spec.__mro__[1:] if base in specs), None)
    rows = [
        (field.alias or name, _kind(field), _default(field), str(field.description))
        for name, field in spec.model_fields.items()
        if not base or name not in base.model_fields
    ]
    if spec is Study:
        rows += [("extends", "text or list of text", "", EXTENDS), ("x-...", "any", "", ANCHORS)]
    inherits = f" It also has the keys of {_link(base)}." if base else ""
    lines = [f"## {_title(spec)}", "", cleandoc(str(spec.__doc__)) + inherits, ""]
    lines += ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
    for key, *cells in rows:
        plain = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
        lines.append(f"| `{key}` | {' | '.join(plain)} |")
    return "\n".join(lines) + "\n"


def _kind(field: FieldInfo) -> str:
    bounds = [
        f"{words} {getattr(limit, key):,}"
        for limit in field.metadata
        for key, words in _BOUNDS.items()
        if getattr(limit, key, None) is not None
    ]
    return ", ".join([_describe(field.annotation), *bounds])


def _describe(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _describe(arguments[0])
    if origin is Literal:
        return ", ".join(dict.fromkeys(f"`{value}`" for value in arguments))
    if origin in (Union, UnionType):
        return " or ".join(_describe(each) for each in arguments if each is not NoneType)
    if origin is list:
        return f"list of {_describe(arguments[0])}"
    if origin is dict:
        return f"mapping to {_describe(arguments[1])}"
    if origin is tuple:
        return f"two {_describe(arguments[0])}s"
    return _SCALARS.get(annotation) or _link(annotation)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, [], {}):
        return ""
    return f"`{field.default if isinstance(field.default, str) else json.dumps(field.default)}`"
