import hashlib
import json
import shutil
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from mrpflow.cli.main import main
from mrpflow.errors import InputError
from mrpflow.registration import plan
from mrpflow.registration.check import check_registration
from mrpflow.registration.departures import find_departures
from mrpflow.study.load import load_study, read_yaml

STUDY = """\
title: "Made-up towns: é, 'no' and null"
variables:
  town: {levels: ["01", "no", "null"], role: area}
outcomes:
  agree:
    polls:
      - {file: first.csv, columns: {agree: answer, town: town}}
      - {file: second.csv, columns: {agree: answer, town: town}}
      - {file: later.csv, columns: {agree: answer, town: town}}
    population:
      - {file: census.csv, count: people, columns: {town: town}}
    models:
      main: (1 | town)
"""
FILE = Path("towns-registration.yaml")
REASONS = Path("towns-registration.departures.yaml")


@pytest.fixture(autouse=True)
def registered(tmp_path, monkeypatch, capsys):
    """Registered before later.csv exists."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plan, "library_versions", lambda: {"numpy": "2.10"})
    Path("towns.yaml").write_text(STUDY)
    for name in ("first", "second", "census"):
        Path(f"{name}.csv").write_text(name)
    assert main(["register", "towns.yaml"]) == 0
    assert "any content will pass later: later.csv" in capsys.readouterr().out
    Path("later.csv").write_text("later")


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def check(file=FILE, **overrides):
    hashes = {path.name: sha256(path) for path in Path().glob("*.csv")}
    return check_registration(file, load_study("towns.yaml", overrides), hashes)


def refusal(**overrides):
    with pytest.raises(InputError) as raised:
        check(**overrides)
    return str(raised.value)


def edit_study(old, new):
    assert old in STUDY
    Path("towns.yaml").write_text(STUDY.replace(old, new))


def test_the_file_states_the_whole_plan_with_its_defaults():
    written = yaml.safe_load(FILE.read_text())
    assert (written["format"], written["seed"]) == (1, 1)
    assert written["inputs"]["first.csv"] == sha256("first.csv")
    assert written["inputs"]["later.csv"] is None
    assert {"python", "cmdstan", "numpy"} == written["packages"].keys()
    outcome = load_study("towns.yaml").study.outcomes["agree"]
    assert written["study"]["outcomes"]["agree"]["sampler"]["draws"] == outcome.sampler.draws


def test_an_unchanged_plan_passes_and_later_data_are_no_departure():
    Path("towns.yaml").write_text("# A comment\n" + yaml.safe_dump(yaml.safe_load(STUDY)))
    found = check()
    assert (found["departures"], found["new_inputs"]) == ([], ["later.csv"])
    assert found["sha256"] == sha256(FILE)


def test_a_changed_formula_is_shown_as_a_difference():
    edit_study("(1 | town)", "town")
    assert "study.outcomes.agree.models.main.formula\n    - (1 | town)\n    + town\n" in refusal()


def test_a_changed_seed_or_default_setting_is_caught():
    assert "  seed\n    - 1\n    + 2\n" in refusal(seed=2)
    assert "study.outcomes.agree.sampler.draws\n" in refusal(sampler={"draws": 5000})


def test_a_dropped_poll_is_one_departure():
    edit_study("      - {file: first.csv, columns: {agree: answer, town: town}}\n", "")
    Path("first.csv").unlink()
    shown = refusal()
    assert shown.count("\n    - ") == 1
    assert "polls.1\n    - {file: first.csv" in shown


def test_a_changed_input_is_caught():
    before = sha256("census.csv")
    Path("census.csv").write_text("revised")
    assert f"inputs.census.csv\n    - {before}\n    + {sha256('census.csv')}\n" in refusal()


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("package_hash", lambda: "abc", "code.sha256\n"),
        ("__version__", "9.0", "code.version\n"),
        ("library_versions", lambda: {"numpy": "2.1"}, "packages.numpy\n    - 2.10\n    + 2.1\n"),
        ("library_versions", dict, "packages.numpy\n    - 2.10\n    + (none)\n"),
        ("cmdstan_version_in_use", lambda: "3.0.0", "packages.cmdstan\n"),
    ],
)
def test_changed_code_or_packages_are_caught(monkeypatch, name, value, shown):
    monkeypatch.setattr(plan, name, value)
    assert shown in refusal()


def test_a_change_to_the_replicated_study_is_caught():
    Path("original.yaml").write_text(STUDY)
    Path("towns.yaml").write_text(STUDY + "replicates: original.yaml\n")
    FILE.unlink()
    assert main(["register", "towns.yaml"]) == 0
    Path("original.yaml").write_text(STUDY + "seed: 3\n")
    assert "replicated_study.seed\n    - 1\n    + 3\n" in refusal()


def test_a_reason_lets_through_only_what_it_covers():
    edit_study("(1 | town)", "town")
    REASONS.write_text(
        "study.outcomes.agree.models: Three towns are too few to pool.\nsee: Typo.\n"
    )
    assert check()["departures"] == [
        {
            "key": "study.outcomes.agree.models.main.formula",
            "registered": "(1 | town)",
            "now": "town",
            "reason": "Three towns are too few to pool.",
        }
    ]
    shown = refusal(seed=2)
    assert "  seed\n" in shown
    assert "formula" not in shown


def test_a_departure_needs_a_reason_in_words():
    REASONS.write_text("seed:\n")
    assert "seed: give the reason" in refusal(seed=2)


def test_a_registration_is_never_overwritten(capsys):
    before = FILE.read_bytes()
    assert main(["register", "towns.yaml", "--set", "seed=2"]) == 1
    assert "is not overwritten" in capsys.readouterr().err
    assert FILE.read_bytes() == before


def test_other_files_are_refused_with_the_cause():
    Path("newer.yaml").write_text(FILE.read_text().replace("format: 1\n", "format: 2\n", 1))
    Path("cut.yaml").write_text(FILE.read_text().partition("\nstudy:")[0])
    for name, message in (
        ("absent.yaml", "does not exist"),
        ("towns.yaml", "is not a registration"),
        ("cut.yaml", r"study: Field required"),
        ("newer.yaml", "has format 2"),
    ):
        with pytest.raises(InputError, match=message):
            check(Path(name))


def test_a_stored_registration_of_format_1_still_loads():
    shutil.copy(Path(__file__).with_name("format-1-registration.yaml"), FILE)
    REASONS.write_text("code: Newer.\npackages: Newer.\nstudy: Newer defaults.\n")
    edit_study("(1 | town)", "town")
    found = check()
    assert found["new_inputs"] == ["later.csv"]
    assert "(1 | town)" in [departure["registered"] for departure in found["departures"]]
    assert "  seed\n    - 1\n" in refusal(seed=2)


_TEXT = st.sampled_from(["", "a", "01", "no", "null", "~", "1e3", "<<", "é: #", " a\nb "])
_CONTENT = st.recursive(
    _TEXT | st.booleans() | st.integers() | st.floats(allow_nan=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXT, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(_CONTENT, _CONTENT)
def test_contents_differ_after_writing_exactly_when_they_did_before(first, second):
    Path("any.yaml").write_text(yaml.safe_dump({"study": first}, allow_unicode=True))
    stored = read_yaml(Path("any.yaml"))["study"]
    assert not list(find_departures(stored, plan.as_text(first)))
    before, after = (json.dumps(plan.as_text(each), sort_keys=True) for each in (first, second))
    assert any(find_departures(stored, plan.as_text(second))) == (before != after)
