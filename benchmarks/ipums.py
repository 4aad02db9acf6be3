"""Time the IPUMS reader on a simulated extract, and check its cells against the simulated sums.

usage: envs/run python benchmarks/ipums.py [--rows 20000000]
"""

import argparse
import gzip
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mrpflow.columns import COUNT
from mrpflow.population.build import build_population
from mrpflow.study.sources import Census
from mrpflow.study.us_states import STATES
from mrpflow.study.variables import Variable

YEARS = [1980, 1990, 2000]
AGES = [18, 30, 45, 65]
# Each column's width and codes, as in an extract with IPUMS's preselected variables.
COLUMNS = {
    "YEAR": (4, YEARS),
    "SAMPLE": (6, [198001, 199001, 200001]),
    "SERIAL": (8, range(1, 5_000_000)),
    "HHWT": (10, range(100, 30_000)),
    "CLUSTER": (13, range(1, 5_000_000)),
    "STATEFIP": (2, [state.fips for state in STATES]),
    "STRATA": (12, range(1, 2000)),
    "GQ": (1, range(1, 5)),
    "PERNUM": (4, range(1, 9)),
    "PERWT": (10, range(100, 30_000)),
    "SEX": (1, [1, 2]),
    "AGE": (3, range(96)),
    "RACE": (1, range(1, 10)),
    "EDUCD": (3, [2, 30, 62, 71, 101, 114]),
}
VARIABLES = {
    "age": ["18-29", "30-44", "45-64", "65+"],
    "black": ["non-Black", "Black"],
    "degree": ["None", "School", "Some college", "College", "Graduate"],
    "sex": ["Male", "Female"],
    "state": "us-states",
    "year": {"levels": YEARS, "role": "time"},
}
DEGREES = [0, 62, 65, 100, 110]
CENSUS = {
    "file": "simulated.dat.gz",
    "codebook": "simulated.xml",
    "microdata": True,
    "count": "PERWT",
    "columns": {
        "age": {"from": "AGE", "cut": AGES, "drop": "0..17"},
        "black": {"from": "RACE", "map": {"2": "Black", "1": "non-Black", "3..9": "non-Black"}},
        "degree": {"from": "EDUCD", "cut": DEGREES},
        "sex": {"from": "SEX", "map": {"1": "Male", "2": "Female"}},
        "state": {"from": "STATEFIP", "codes": "fips"},
        "year": "YEAR",
    },
}
SHAPE = (len(AGES), 2, len(DEGREES), 2, len(STATES), len(YEARS))
BLOCK = 500_000


def write_extract(folder: Path, rows: int) -> np.ndarray:
    """Returns the adults in each cell."""
    described, start = [], 1
    for name, (width, _) in COLUMNS.items():
        place = f'<location StartPos="{start}" EndPos="{start + width - 1}"/>'
        described.append(f'<var name="{name}" dcml="{2 * name.endswith("WT")}">{place}</var>')
        start += width
    (folder / "simulated.xml").write_text(f"<codeBook>{''.join(described)}</codeBook>")
    rng, people = np.random.default_rng(1), np.zeros(SHAPE)
    codes = {name: np.array(each) for name, (_, each) in COLUMNS.items()}
    with gzip.open(folder / "simulated.dat.gz", "wb", compresslevel=1) as file:
        for done in range(0, rows, BLOCK):
            size = min(BLOCK, rows - done)
            at = {name: rng.integers(len(each), size=size) for name, each in codes.items()}
            values = {name: codes[name][at[name]] for name in codes}
            digits = [
                (values[name] // 10**place % 10 + ord("0")).astype(np.uint8)
                for name, (width, _) in COLUMNS.items()
                for place in reversed(range(width))
            ]
            file.write(np.column_stack([*digits, np.full(size, ord("\n"), np.uint8)]).tobytes())
            cells = (
                np.digitize(values["AGE"], AGES[1:]),
                (values["RACE"] == 2).astype(int),
                np.digitize(values["EDUCD"], DEGREES[1:]),
                *(at[name] for name in ("SEX", "STATEFIP", "YEAR")),
            )
            np.add.at(people, cells, (values["AGE"] >= 18) * values["PERWT"] / 100)
    return people


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    rows = parser.parse_args().rows
    with TemporaryDirectory() as folder:
        # In a process of its own, so that the peak below is the reader's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as writer:
            expected = writer.submit(write_extract, Path(folder), rows).result()
        paths = {path.name: path for path in Path(folder).iterdir()}
        variables = {name: Variable.model_validate(each) for name, each in VARIABLES.items()}
        wall, cpu = time.perf_counter(), time.process_time()
        population, _ = build_population([Census.model_validate(CENSUS)], variables, None, paths)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    found = np.zeros(SHAPE)
    found[tuple(population[name].cat.codes for name in VARIABLES)] = population[COUNT]
    np.testing.assert_allclose(found, expected, rtol=1e-9)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{rows:,} simulated rows: {wall:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB at the peak.")
    print(f"All {found.size:,} cells equal the simulated sums.")


if __name__ == "__main__":
    main()
