"""The JSON Schema of a study file as people write it: with short forms, and maybe in part."""

import json
from copy import deepcopy
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from mrpflow.study.schema import Study

Json = dict[str, Any]

EXTENDS = (
    "Studies to start from, by path or shipped name; later ones win. Mappings merge key by key, "
    "anything else replaces, and `null` removes."
)
ANCHORS = "Ignored. Holds YAML anchors for use elsewhere in the file."

# YAML takes `2020` for a number, where mrpflow reads the text that was typed.
_TEXT: Json = {"type": ["string", "number", "boolean"]}
_KEYS: Json = {"type": "array", "items": {"type": "string"}}
SHORT_FORMS: dict[str, list[Json]] = {
    "Variable": [{"type": "array", "items": _TEXT}, {"const": "us-states"}],
    **{name: [_TEXT] for name in ("Recode", "Amount", "Weight", "Model", "Calibration")},
    **{name: [_KEYS] for name in ("Estimate", "Observed")},
}


class _Generator(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().str_schema(schema)
        return found if "pattern" in found else found | _TEXT

    def literal_schema(self, schema: Any) -> JsonSchemaValue:
        numbers = [int(each) for each in schema["expected"] if str(each).isdigit()]
        return {"enum": list(dict.fromkeys([*schema["expected"], *numbers]))}

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        found = super().dict_schema(schema)
        return {"additionalProperties": False, **found}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_text() -> str:
    return json.dumps(study_schema(), indent=1, ensure_ascii=False) + "\n"


def study_schema() -> Json:
    study = Study.model_json_schema(schema_generator=_Generator)
    parts = study["$defs"]
    for name in ("Estimate", "Observed"):
        where = parts[name]["properties"]["where"]["patternProperties"]
        where |= {key: {"anyOf": [levels, _TEXT]} for key, levels in where.items()}
    parts["Predictor"]["properties"] |= deepcopy(parts["PredictorTable"]["properties"])
    required = study["required"]
    _allow_extension(study, parts, set())
    for name, forms in SHORT_FORMS.items():
        parts[name] = {"description": parts[name]["description"], "anyOf": [parts[name], *forms]}
    study["properties"]["extends"] = {"description": EXTENDS, "anyOf": [_TEXT, _KEYS]}
    return {
        "$schema": _Generator.schema_dialect,
        **study,
        "patternProperties": {"^x-": {"description": ANCHORS}},
        "anyOf": [{"required": required}, {"required": ["extends"]}],
    }


def _allow_extension(schema: Json, parts: Json, seen: set[str]) -> None:
    """A mapping that is merged with an inherited one may lack any key, or remove it with null."""
    name = schema.get("$ref", "").rpartition("/")[2]
    if name and name not in seen:
        seen.add(name)
        _allow_extension(parts[name], parts, seen)
    for form in schema.get("anyOf", []):
        _allow_extension(form, parts, seen)
    schema.pop("required", None)
    values = [*schema.get("properties", {}).values(), *schema.get("patternProperties", {}).values()]
    for value in [*values, schema.get("additionalProperties")]:
        if isinstance(value, dict):
            _allow_extension(value, parts, seen)
            _allow_null(value)


def _allow_null(schema: Json) -> None:
    form = {key: schema.pop(key) for key in list(schema) if key not in ("description", "default")}
    forms = form["anyOf"] if list(form) == ["anyOf"] else [form]
    schema["anyOf"] = forms + [{"type": "null"}] * ({"type": "null"} not in forms)
