import pytest

from mrpflow.errors import InputError
from mrpflow.study.load import load_study, shipped_studies
from mrpflow.study.schema import Study

BASE = """
title: Base
variables:
  area: {levels: [NA, no, 01, 010], role: area}
  answer: [yes, no]
population:
  - {file: census.csv, count: n, columns: {area: area, answer: answer}}
priors: {fixed: "normal(0, 2)"}
outcomes:
  agree:
    polls:
      - file: poll.csv
        columns: {agree: {from: q, map: {yes: 1, no: 0}}, area: area, answer: answer}
    models:
      main: answer + (1 | area)
      flat: answer
    estimates: [[area]]
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "base.yaml").write_text(BASE)
        (tmp_path / "mine.yaml").write_text(text)
        return load_study(tmp_path / "mine.yaml").study

    return load


def test_yaml_leaves_labels_as_they_were_typed(load):
    study = load(BASE)
    assert study.variables["area"].levels == ["NA", "no", "01", "010"]
    assert study.variables["answer"].levels == ["yes", "no"]


def test_an_extension_merges_mappings_and_null_removes(load):
    study = load(
        "extends: base\nseed: 7\npriors: {scale: 'normal(0, 1)'}\n"
        "outcomes: {agree: {models: {flat: null}}}"
    )
    outcome = study.outcomes["agree"]
    assert (study.title, study.seed, list(outcome.models)) == ("Base", 7, ["main"])
    assert (outcome.priors.fixed_sd, outcome.priors.scale_df) == (2, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: base\nsed: 2", "mine.yaml: sed: unknown key. Did you mean 'seed'"),
        (BASE.replace("from: q", "form: q"), r"polls\[1\].columns.agree.form: .* mean 'from'"),
        ("extends: base\nseed: 1\nseed: 2", "line 3: the key 'seed' is given twice"),
        ("extends: mine", "extends itself"),
        ("extends: death-penalty-anse", "Did you mean 'death-penalty-anes'"),
        ("extends: base\nformat: 2", "newer than this mrpflow"),
        ("extends: base\npriors: {scale: 'cauchy(0, 1)'}", "priors.scale: .*student_t"),
        (BASE.replace("1 | area", "1 | aera"), "models.main: 'aera' .* Did you mean 'area'"),
        (BASE.replace("[yes, no]", "[yes, Yes]"), "lists the level 'yes' 2 times"),
        ("extends: base\nvariables: {g: {of: area, groups: {a: [NA]}}}", "'no' is in 0 groups"),
        ("extends: base\nx-loop: &a [*a]", "aliases"),
        ("- a list", "should hold keys"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize("name", shipped_studies())
def test_a_resolved_study_loads_again_unchanged(name):
    study = load_study(name).study
    assert Study.model_validate_json(study.model_dump_json()).model_dump() == study.model_dump()
