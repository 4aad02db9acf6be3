"""Gathers a study's results into report.html."""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from mrpflow.atomic import write_text
from mrpflow.figures.drawing import MARKS, Drawing
from mrpflow.report import sheets
from mrpflow.report.findings import findings
from mrpflow.report.model_words import model_in_words
from mrpflow.report.outcome import Results
from mrpflow.report.search import searchable
from mrpflow.study.schema import Study

_SECTION_OF_KIND = {"map": "maps", "graph": "model", "residuals": "checks", "trace": "checks"}
_SECTION_OF_TABLE = {
    "replication": "replication",
    "comparison": "comparison",
    "rounding": "checks",
    "laplace": "checks",
}


@dataclass
class Picture:
    title: str
    caption: str | None
    path: str
    source: str
    section: str


def write_report(
    study: Study,
    drawings: Mapping[str, Mapping[str, Drawing]],
    results: Path,
    target: Path,
    mark: str | None = None,
) -> None:
    # The order of a mapping's keys means nothing, so the outcome with the most figures leads.
    names = sorted(study.outcomes, key=lambda name: (-len(drawings[name]), name))
    outcomes = [Results(study, name, results / name) for name in names]
    tables, left_out = searchable(outcomes)
    environment = Environment(
        loader=PackageLoader("mrpflow.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template("page.html.jinja").render(
        study=study,
        mark=mark,
        warning=MARKS[mark] if mark else None,
        outcomes=outcomes,
        pictures=[each for name in names for each in _pictures(drawings[name], results)],
        tables=tables,
        left_out=left_out,
        provenance=json.loads((results / "provenance.json").read_bytes()),
        findings=findings,
        model_in_words=model_in_words,
        sheets=sheets,
    )
    write_text(page, target)


def _pictures(drawings: Mapping[str, Drawing], results: Path) -> list[Picture]:
    pictures = []
    # Short names first puts `map` and `trend` before their refinements.
    for name in sorted(drawings, key=lambda name: ("-" in name, name)):
        drawing = drawings[name]
        path = f"{drawing.outcome}/figures/{name}.png"
        source = base64.b64encode((results / path).read_bytes()).decode()
        figure = drawing.figure
        pictures.append(
            Picture(figure.title or name, figure.caption, path, source, _section(drawing))
        )
    return pictures


def _section(drawing: Drawing) -> str:
    plot = drawing.figure.plots[0]
    folder = str(plot.table).split("/")[0]
    if folder in _SECTION_OF_TABLE:
        return _SECTION_OF_TABLE[folder]
    if plot.kind == "trend" and folder == "estimates":
        return "trends"
    return _SECTION_OF_KIND.get(str(plot.kind), "details")
