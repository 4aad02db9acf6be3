import json
import platform
from pathlib import Path
from typing import Any

from mrpflow.atomic import write_text
from mrpflow.figures.plan import Drawing
from mrpflow.jobs.context import PUBLIC, Context
from mrpflow.jobs.view import results_view
from mrpflow.layout import Layout
from mrpflow.report.page import write_report
from mrpflow.study.schema import Study
from mrpflow.toolchain import cmdstan_version_in_use


def run(
    job: Context,
    results: list[Path],
    provenance: dict[str, Any],
    drawings: dict[str, dict[str, Drawing]],
    mark: str | None,
) -> None:
    public = Layout(job.folder / PUBLIC)
    provenance |= {
        "python": platform.python_version(),
        "cmdstan": cmdstan_version_in_use(),
    }
    _write_json(provenance, public.root / "provenance.json")
    summary = {key: provenance[key] for key in ("format", "name", "study")}
    _write_json(summary | {"blind": mark == "blind rehearsal"}, public.study)
    study = Study.model_validate(provenance["study"])
    with results_view([*results, job.folder]) as view:
        write_report(study, drawings, view, public.root / "report.html", mark)


def _write_json(content: dict[str, Any], target: Path) -> None:
    write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", target)
