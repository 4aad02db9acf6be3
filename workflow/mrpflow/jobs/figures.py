from pathlib import Path

from mrpflow.figures.draw import draw_figure
from mrpflow.figures.plan import Drawing
from mrpflow.jobs.context import Context
from mrpflow.jobs.view import results_view


def run(job: Context, tables: list[Path], drawings: dict[str, Drawing]) -> None:
    with results_view(tables) as results:
        for name, drawing in drawings.items():
            targets = [job.public / "figures" / f"{name}.{suffix}" for suffix in ("png", "pdf")]
            draw_figure(drawing, results, job.paths, targets)
