"""A made-up study that runs in seconds, and the commands that run it."""

import hashlib
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import yaml

from mrpflow.resources import PACKAGE

AREAS = ["North", "East", "South", "West", "Coast", "Hills"]
AGES = ["young", "middle", "old"]
YEARS = [2010, 2011, 2012]


def write_tiny_study(folder, name="tiny", areas=AREAS, rows=600, **changes):
    """Write two polls, a census, a predictor and the study; `changes` are merged into the study."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(7)
    wealth = np.linspace(-1, 1, len(areas))
    area_effects = 0.5 * wealth + rng.normal(0, 0.4, len(areas))
    for poll, years in {"early": YEARS[:2], "late": YEARS[2:]}.items():
        area, age = rng.integers(len(areas), size=rows), rng.choice(3, rows, p=[0.2, 0.3, 0.5])
        agrees = rng.logistic(area_effects[area] + 0.5 * (age - 1)) > 0
        table = {
            "id": np.arange(rows) + 770_000,
            "area": np.array(areas)[area],
            "year": rng.choice(years, rows),
            "age": np.where(rng.random(rows) < 0.04, 9, age + 1),
            "answer": np.where(rng.random(rows) < 0.05, 9, 2 - agrees),
        }
        pd.DataFrame(table).to_csv(folder / f"{poll}.csv", index=False)
    census = pd.MultiIndex.from_product([areas, AGES], names=["area", "age"]).to_frame()
    census["people"] = rng.integers(1_000, 9_000, len(census))
    census.to_csv(folder / "census.csv", index=False)
    pd.DataFrame({"area": areas, "wealth": wealth}).to_csv(folder / "areas.csv", index=False)
    path = folder / f"{name}.yaml"
    write_study(path, merged(tiny_study(areas), changes))
    return path


def tiny_study(areas=AREAS):
    def poll(name):
        return {
            "file": f"{name}.csv",
            "id": "id",
            "columns": {
                "agree": {"from": "answer", "map": {1: 1, 2: 0}, "missing": [9]},
                "area": "area",
                "year": "year",
                "age": {"from": "age", "map": dict(enumerate(AGES, start=1)), "missing": [9]},
            },
        }

    census = {"file": "census.csv", "count": "people", "columns": {"area": "area", "age": "age"}}
    return {
        "title": "A made-up study",
        "variables": {
            "area": {"levels": list(areas), "role": "area"},
            "year": {"range": [YEARS[0], YEARS[-1]], "role": "time"},
            "age": AGES,
        },
        "population": [census],
        "predictors": {"wealth": {"file": "areas.csv", "area": "area", "value": "wealth"}},
        "priors": {"scale": "normal(0, 1)"},
        "sampler": {"chains": 2},
        "outcomes": {
            "agree": {
                "polls": [poll("early"), poll("late")],
                "models": {"main": "z(year) + z(wealth) + age + (1 | area)"},
                "estimates": [["area"], ["area", "year"]],
            }
        },
    }


def merged(base, changes):
    both = isinstance(base, dict) and isinstance(changes, dict)
    if not both:
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


def write_study(path, content):
    path.write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True), encoding="utf-8")


def edit_study(path, **changes):
    write_study(path, merged(yaml.safe_load(path.read_bytes()), changes))


def command(study, results, *options, cores=2):
    run = [sys.executable, "-m", "mrpflow", "run", study, "--results", results, "--cores", cores]
    return [str(each) for each in (*run, *options)]


def environment(package=PACKAGE):
    return os.environ | {"PYTHONPATH": str(package.parent)}


def run_study(study, results, *options, cores=2, package=PACKAGE, check=True):
    """Run from the folder above `results`. Both output streams are in `.stdout`."""
    results.parent.mkdir(parents=True, exist_ok=True)
    finished = subprocess.run(
        command(study, results, *options, cores=cores),
        cwd=results.parent,
        env=environment(package),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert not check or finished.returncode == 0, finished.stdout
    return finished


def hashes(folder, pattern):
    files = [path for path in folder.glob(pattern) if path.is_file()]
    assert files, f"nothing in {folder} matches {pattern}"
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
    }
