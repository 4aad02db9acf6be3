"""Time and peak memory of every rule, in whole runs on two cores."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pandas as pd

HERE = Path(__file__).parent
STUDIES = {
    "default": "death-penalty-simulated",
    "paper-size": HERE / "paper-size.yaml",
    "ten-times": HERE / "ten-times.yaml",
    "many-areas": HERE / "many-areas.yaml",
}
WHOLE_RUN = "whole run"


def measure(size: str, work: Path) -> pd.DataFrame:
    """The default study starts as a fresh clone does, with an empty cache."""
    folder = work.resolve() / "stages" / size
    shutil.rmtree(folder, ignore_errors=True)
    cache = {"MRPFLOW_CACHE": str(folder / "cache")} if size == "default" else {}
    command = [HERE.parent / "envs" / "run", "snakemake", "--cores", "2", "--config"]
    settings = [f"study={STUDIES[size]}", f"results={folder}"]
    started = time.monotonic()
    subprocess.run([*command, *settings], cwd=HERE.parent, env=os.environ | cache, check=True)
    wall_seconds = time.monotonic() - started
    jobs = pd.read_csv(next(folder.glob("*/work/benchmarks.csv")))
    rules = jobs.groupby("rule", sort=False).agg(
        jobs=("job", "size"),
        cpu_seconds=("cpu_seconds", "sum"),
        wall_seconds=("wall_seconds", "sum"),
        peak_mb=("peak_mb", "max"),
    )
    rules.loc[WHOLE_RUN] = [
        len(jobs),
        jobs["cpu_seconds"].sum(),
        wall_seconds,
        rules["peak_mb"].max(),
    ]
    return rules.reset_index().assign(size=size)
