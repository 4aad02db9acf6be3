"""What must hold for the results of every shipped study that needs no restricted file."""

import re

import pandas as pd
import pytest
from support.browser import open_offline
from support.real_runs import published_tables, run_shipped

from mrpflow.resources import ROOT

pytestmark = pytest.mark.slow

DEATH_PENALTY = ["death-penalty-simulated", "death-penalty-anes"]
ELECTION = ["election-2008", "election-2008-published", "election-2008-anes"]


@pytest.fixture(params=[*DEATH_PENALTY, *ELECTION, "election-2008-deduplicated"])
def results(request):
    if request.param == "death-penalty-simulated":
        return run_shipped(request.param)
    return run_shipped(request.param, request.getfixturevalue("public_data"))


def test_no_raw_share_is_of_fewer_than_five_people(results):
    tables = map(pd.read_csv, published_tables(results))
    rows = pd.concat(table[["n", "raw"]] for table in tables if "raw" in table)
    assert (rows["n"] < 5).any()
    assert rows.loc[rows["raw"].notna(), "n"].min() >= 5


def test_no_job_but_the_compile_takes_over_two_gigabytes(results):
    """The C++ compiler needs more than that just to parse Stan's headers, as install.md warns."""
    costs = pd.read_csv(results / "work" / "benchmarks.csv").query("rule != 'compile'")
    assert costs["peak_mb"].max() <= 2_000


@pytest.mark.parametrize("width", [1280, 360])
def test_the_report_works_offline(results, width):
    with open_offline(results / "report.html", width) as page:
        assert set(page.evaluate("[...document.images].map(each => each.naturalWidth)")) == {1440}
        page.fill("#query", "ohio")
        names = page.locator("#found tbody td:first-child").all_text_contents()
        assert set(names) == {"Ohio (OH)"}


@pytest.mark.parametrize("results", [*DEATH_PENALTY, *ELECTION], indirect=True)
def test_every_output_that_the_docs_map_to_a_paper_is_written(results):
    _, first, second = re.split(r"^## ", (ROOT / "docs" / "papers.md").read_text(), flags=re.M)
    section = first if results.name in DEATH_PENALTY else second
    named = re.findall(r"`([\w/-]+\.(?:csv|png))`", section)
    assert len(named) > 10
    folder = results / "favor" if results.name in DEATH_PENALTY else results
    missing = {name for name in named if not any(folder.rglob(name))}
    assert missing <= ({"gallup-toplines.png"} if "simulated" in results.name else set())
