import html
import json
import re

import pytest
from support.browser import open_offline
from support.published import AREAS, study_with, table_of, write_results

from mrpflow.figures.draw import draw_figure
from mrpflow.figures.drawing import MARKS
from mrpflow.figures.plan import drawings_of
from mrpflow.report import search, sheets
from mrpflow.report.findings import findings
from mrpflow.report.model_words import model_in_words
from mrpflow.report.outcome import Results
from mrpflow.report.page import write_report

FIGURES = {
    "map": {"kind": "map", "table": "estimates/area-group", "panels": "group", "title": '"><hr>'},
    "trend": {"kind": "trend", "table": "estimates/year", "caption": "<img src=x>"},
}
DEPARTURE = {"key": "seed", "registered": "1", "now": "2", "reason": "A <u>typo</u>."}
PROVENANCE = {
    "name": "made-up",
    "seed": 2,
    "mrpflow": {"version": "1.0", "code": "c" * 64},
    "libraries": {"numpy": "2.4"},
    "inputs": {"poll.csv": {"sha256": "a" * 64, "credit": "Made up & Co"}},
    "registration": {
        "file": "plan.yaml",
        "sha256": "b" * 64,
        "registered": "2020-01-01",
        "departures": [DEPARTURE],
        "new_inputs": [],
    },
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    results, study = write_results(tmp_path_factory.mktemp("report")), study_with(FIGURES)
    drawings = drawings_of(study, "agree", "simulated")
    for name, drawing in drawings.items():
        paths = {"areas.geojson": results / "areas.geojson"}
        draw_figure(drawing, results, paths, [results / f"agree/figures/{name}.png"])
    (results / "provenance.json").write_text(json.dumps(PROVENANCE))
    write_report(study, {"agree": drawings}, results, results / "report.html", "simulated")
    return results / "report.html"


@pytest.fixture
def outcome(report):
    return Results(study_with(), "agree", report.parent / "agree")


def test_the_sections_come_in_order_and_empty_ones_are_left_out(report):
    assert re.findall(r'<section id="(\w+)"', report.read_text()) == [
        *("findings", "maps", "trends", "estimates", "sample", "model", "convergence", "checks"),
        *("registration", "provenance", "credits"),
    ]


def test_the_page_holds_the_evidence_as_text(report):
    page = report.read_text()
    assert page.count("<script") == 2 and not re.search("<(b|u|i|hr|img src=x)>", page)
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    for text in (MARKS["simulated"], "1,600 rows, and 1,500 are used", "1.012", "A <u>typo</u>."):
        assert text in html.unescape(page)


def test_findings_quote_the_tables(report, outcome):
    sentences = " ".join(findings(outcome))
    last = table_of(report.parent, "estimates/year").iloc[-1]
    interval = f"({100 * last['q2.5']:.0f} to {last['q97.5']:.0%})"
    assert sentences.startswith(f"In 2013, the estimate is {last['mean']:.0%} {interval}")
    assert "2011" not in sentences  # nobody was polled then
    areas = table_of(report.parent, "estimates/area-year").query("year == '2013'")
    low, *_, high = areas.sort_values("mean").itertuples()
    lead = r"By area, in 2013 \(population extrapolated\), it runs from"
    ends = [rf"{each.mean:.0%} \(.*?\) for {re.escape(each.area)}" for each in (low, high)]
    assert re.search(f"{lead} {ends[0]} to {ends[1]}", sentences)


def test_rows_dropped_from_polls_and_censuses_are_counted_apart(outcome):
    sample = outcome.table("sample")
    sample.loc[len(sample)] = sample.iloc[1].to_dict() | {"source": "census", "rows": 7}
    assert sheets.sample(outcome)[1].rows == [
        ["Polls: dropped", "no <i>answer</i>", "100"],
        ["Census: dropped", "no <i>answer</i>", "7"],
    ]


def test_the_model_is_told_in_words(outcome):
    words = " ".join(model_in_words(outcome))
    assert "depends on year and group. Its level varies by area." in words
    assert "The effect of year varies by area." in words


def test_tables_past_the_limit_are_named_and_left_out(outcome, monkeypatch):
    monkeypatch.setattr(search, "MOST_ROWS", 20)
    packed, left_out = search.searchable([outcome])
    assert [len(table["rows"]) for table in packed] == [4, 2, 12]
    assert left_out == ["agree/estimates/area-year.csv"]


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_in_a_browser(report, width):
    with open_offline(report, width) as page:

        def rows(query):
            page.fill("#query", query)
            return [
                row.locator("td").all_text_contents()
                for row in page.locator("#found tbody tr").all()
            ]

        table = table_of(report.parent, "estimates/area-year").set_index(["area", "year"])
        for area in AREAS:
            ((name, year, estimate, *_),) = rows(f"{area} 2012")
            assert (name, year, estimate) == (area, "2012", f"{table['mean'][area, '2012']:.1%}")
        assert [row[0] for row in rows("sud")] == ["Süd"] * 4
        assert rows("sud 2013")[0][2].endswith("*") and page.is_visible("#held")
        assert rows("nowhere") == []
        assert len(rows("")) == 15
        page.click("#more")
        assert page.locator("#found tbody tr").count() == 24
        page.select_option("#choice", index=1)
        assert [row[0] for row in rows("_low")] == ["_low"]

        assert page.inner_text("h1") == "</title><script>alert(2)</script>"
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [1440] * 2
