"""A chain's folder: its draws, and what they cost."""

from pathlib import Path

from mrpflow.atomic import write_text
from mrpflow.layout import DRAWS
from mrpflow.model.fit import Fit

_COST = "cpu-seconds.txt"


def save_chain(fit: Fit, cpu_seconds: float, folder: Path) -> None:
    fit.save(folder / DRAWS)
    write_text(f"{cpu_seconds:.2f}", folder / _COST)


def pool_chains(folders: list[Path]) -> tuple[Fit, float]:
    fit = Fit.pool([Fit.load(folder / DRAWS) for folder in folders])
    return fit, sum(float((folder / _COST).read_text()) for folder in folders)
