"""The fits that the samplers are compared on, built by the pipeline's own jobs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mrpflow.layout import POPULATION
from mrpflow.model.design import Basis, Design
from mrpflow.model.fit import Fit
from mrpflow.pipeline.job import Output
from mrpflow.pipeline.plan import Plan, make_plan
from mrpflow.pipeline.runner import run_job
from mrpflow.pipeline.settings import Settings
from mrpflow.posterior.estimates import Estimator
from mrpflow.posterior.poststratify import Fitted
from mrpflow.study.analysis import Estimate
from mrpflow.study.load import load_study
from mrpflow.study.variables import Variables

HERE = Path(__file__).parent
# Each case's study, its outcome, and the keys of the estimates that are compared.
CASES = {
    "paper-size": (HERE / "paper-size.yaml", "favor", ["state", "year"]),
    "anes": ("death-penalty-anes", "favor", ["state", "year"]),
    "pew": ("election-2008-published", "vote-2008", ["state", "income"]),
    "cps": ("election-2008-published", "turnout-2008", ["state", "income"]),
    "small": (HERE / "small.yaml", "favor", ["state"]),
}


@dataclass(frozen=True)
class Case:
    design: Design
    cells: pd.DataFrame
    variables: Variables
    population: pd.DataFrame
    estimate: Estimate

    def estimates(self, fit: Fit) -> np.ndarray:
        """Estimates by chains by draws."""
        fitted = Fitted({"main": fit}, self.population)
        draws = Estimator([self.estimate], fitted, self.variables, {}).draws(self.estimate)
        return draws.values.reshape(-1, *fit.effects.shape[:2])


def build_case(name: str, data: Path, results: Path) -> Case:
    """Where the study imputes, every sampler gets the first completed data set."""
    study, outcome, keys = CASES[name]
    loaded = load_study(str(study))
    settings = Settings(study=str(study), data=str(data), results=str(results))
    jobs = make_plan(loaded, settings, download=True).jobs
    root = settings.layout(loaded.name).root
    cells, population = (
        Output(root, "cells", f"{outcome}/main"),
        Output(root, "population", outcome),
    )
    for target in (cells, population):
        for job in Plan(jobs, target).needed():
            run_job(job)
    return Case(
        design=Design(Basis.model_validate_json((cells / "basis.json").path.read_bytes())),
        cells=pd.read_parquet((cells / "cells-0.parquet").path),
        variables=loaded.study.variables,
        population=pd.read_parquet((population / POPULATION).path),
        estimate=Estimate(by=keys),
    )
