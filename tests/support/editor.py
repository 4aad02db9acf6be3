"""YAML as editors read it: version 1.2, in which `yes` and `on` are text."""

import json
import re

import yaml


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {}


for _tag, _pattern in {
    "null": "~|null|",
    "bool": "true|false",
    "int": r"-?(0|[1-9]\d*)",
    "float": r"-?\d*\.\d+",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^({_pattern})$"), None)


def as_an_editor_reads(text):
    return json.loads(json.dumps(yaml.load(text, _Loader)))
