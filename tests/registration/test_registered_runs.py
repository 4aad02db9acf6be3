import json
import sys

import pytest
from support.commands import succeed
from support.tiny import edit_study, environment, run_study, write_tiny_study

from mrpflow.registration.verify import Verdict, verify

pytestmark = pytest.mark.slow


def test_a_departure_stops_the_run_until_it_is_declared_and_then_the_report_lists_it(tmp_path):
    study, results = write_tiny_study(tmp_path), tmp_path / "results"
    succeed(sys.executable, "-m", "mrpflow", "register", study, cwd=tmp_path, env=environment())
    edit_study(study, seed=2)
    registered = ("--config", "registration=tiny-registration.yaml")

    stopped = run_study(study, results, *registered, check=False)
    assert stopped.returncode != 0
    assert "  seed\n    - 1\n    + 2\n" in stopped.stdout
    assert not list(results.rglob("*.parquet"))

    (tmp_path / "tiny-registration.departures.yaml").write_text("seed: The referee asked <twice>.")
    run_study(study, results, *registered)
    provenance = json.loads((results / "tiny" / "provenance.json").read_bytes())
    assert [each["key"] for each in provenance["registration"]["departures"]] == ["seed"]
    assert "The referee asked &lt;twice&gt;." in (results / "tiny" / "report.html").read_text()


def test_other_draws_are_within_monte_carlo_error_and_another_model_is_not(tmp_path):
    more = {"checks": [["area"], ["area", "age"]], "predictive_comparisons": ["area"]}
    study = write_tiny_study(tmp_path, outcomes={"agree": more})
    run_study(study, tmp_path / "recorded")
    for change, verdict in (
        ("seed=2", Verdict.WITHIN_MONTE_CARLO_ERROR),
        ("outcomes.agree.models.main=z(year) + z(wealth) + (1 | area)", Verdict.DIFFERENT),
    ):
        run_study(study, tmp_path / "rerun", "--set", change)
        found = verify(tmp_path / "recorded", tmp_path / "rerun")
        estimates = [found.verdict_of(each) for each in found.tables if "estimates/" in each.name]
        assert max(estimates) == found.verdict == verdict
