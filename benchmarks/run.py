"""Every benchmark of docs/speed.md. A run that is stopped goes on where it was.

usage: envs/run python benchmarks/run.py --data DIR
"""

import argparse
from pathlib import Path

import pandas as pd
import samplers
import stages
import summary
from cases import CASES

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default="data", help="the public files")
    parser.add_argument("--work", type=Path, default="results/benchmarks", help="delete to redo")
    parser.add_argument("--cap", type=float, default=3600, help="CPU-seconds for a peer's run")
    choices = {"cases": CASES, "samplers": samplers.SAMPLERS, "sizes": stages.STUDIES}
    for name, known in choices.items():
        parser.add_argument(f"--{name}", nargs="*", choices=list(known), default=list(known))
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)

    if given.cases:
        samplers.measure(given.cases, given.samplers, given.cap, given.data, given.work)
        runs = samplers.collect(given.work)
        runs.to_csv(HERE / "samplers.csv", index=False, float_format="%.4g")
        best = summary.best_runs(runs)
        summary.draw_rates(best, HERE.parent / "docs" / "speed.png")
        print(summary.sampler_table(best), end="\n\n")

    files = {size: given.work / f"stages-{size}.csv" for size in stages.STUDIES}
    for size in given.sizes:
        if not files[size].exists():
            stages.measure(size, given.work).to_csv(files[size], index=False)
    if given.sizes:
        costs = pd.concat(pd.read_csv(file) for file in files.values() if file.exists())
        costs.to_csv(HERE / "stages.csv", index=False, float_format="%.4g")
        print(summary.stage_table(costs))


if __name__ == "__main__":
    main()
