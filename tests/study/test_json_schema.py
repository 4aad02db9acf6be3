import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from support.editor import as_an_editor_reads
from support.tiny import merged, tiny_study

from mrpflow.cli.main import main
from mrpflow.resources import ROOT, STUDIES
from mrpflow.study.base import Spec
from mrpflow.study.json_schema import SHORT_FORMS, schema_text, study_schema
from mrpflow.study.reference import reference_page

SCHEMA = json.loads(schema_text())
VALIDATOR = Draft202012Validator(SCHEMA)


@pytest.mark.parametrize(
    ("options", "file"), [([], "study.schema.json"), (["--markdown"], "study.md")]
)
def test_the_docs_are_what_the_command_prints(options, file, capsys):
    assert main(["schema", *options]) == 0
    current = capsys.readouterr().out == (ROOT / "docs" / file).read_text(encoding="utf-8")
    assert current, f"Run: envs/run mrpflow schema {' '.join(options)} > docs/{file}"


def test_the_schema_is_valid_and_the_same_each_time():
    Draft202012Validator.check_schema(SCHEMA)
    assert study_schema() == study_schema() == SCHEMA


def test_every_key_is_described_in_the_schema_and_listed_on_the_page():
    page = reference_page()
    for name, part in {"Study": SCHEMA, **SCHEMA["$defs"]}.items():
        for key, about in (part.get("properties") or part["anyOf"][0]["properties"]).items():
            assert about.get("description", "").endswith("."), f"{name}.{key}"
            assert f"| `{key}` |" in page, f"{name}.{key}"
    headings = [title.lower().replace(" ", "-") for title in re.findall("^## (.*)", page, re.M)]
    assert len(set(headings)) == len(headings)
    assert set(re.findall(r"\]\(#(.*?)\)", page)) <= set(headings)


def test_every_short_form_is_known_to_the_schema():
    def below(kind):
        return [each for child in kind.__subclasses__() for each in (child, *below(child))]

    expanding = {spec.__name__ for spec in below(Spec) if hasattr(spec, "_expand")}
    assert expanding & SCHEMA["$defs"].keys() == {*SHORT_FORMS, "Predictor"}


@pytest.mark.parametrize("path", sorted(STUDIES.rglob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_studies_pass(path):
    content = as_an_editor_reads(path.read_bytes())
    whole = content if path.parent == STUDIES else {"extends": [], **content}
    errors = map(best_match, ([error] for error in VALIDATOR.iter_errors(whole)))
    assert [f"{error.json_path}: {error.message[-200:]}" for error in errors] == []


def tiny(**changes):
    return as_an_editor_reads(yaml.safe_dump(merged(tiny_study(), changes)))


def test_a_study_and_an_extension_pass():
    VALIDATOR.validate(tiny())
    VALIDATOR.validate({"extends": "tiny", "outcomes": {"agree": {"models": {"flat": None}}}})


@pytest.mark.parametrize(
    "content",
    [
        {"title": "No outcomes, and nothing to inherit them from"},
        tiny(sed=2),
        tiny(sampler={"draws": 5}),
        tiny(variables={"age": {"role": "place"}}),
        tiny(variables={"age group": ["a", "b"]}),
        tiny(population=[{"count": "people"}]),
        tiny(predictors={"wealth": {"valeu": "wealth"}}),
        tiny(outcomes={"agree": {"polls": [{"file": "p.csv", "columns": {"a": {"form": "q"}}}]}}),
    ],
)
def test_mistakes_fail(content):
    assert not VALIDATOR.is_valid(content)
