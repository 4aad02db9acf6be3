from functools import cache
from pathlib import Path

import pandas as pd

from mrpflow.gate.diagnostics import diagnose
from mrpflow.jobs.context import Context
from mrpflow.jobs.files import write_table, write_tables
from mrpflow.model.fit import Fit
from mrpflow.posterior.estimates import estimate_all
from mrpflow.posterior.poststratify import Fitted
from mrpflow.posterior.recovery import recovery_table
from mrpflow.study.analysis import Calibration, Estimate
from mrpflow.study.variables import Variables
from mrpflow.tables import write_parquet


def run(
    job: Context,
    draws: dict[str, Path],
    populations: dict[str, Path],
    respondents: dict[str, Path],
    predictors: dict[str, Path],
    estimates: list[Estimate],
    among: dict[str, str | None],
    calibrations: dict[str, Calibration | None],
    variables: Variables,
    mark: str | None,
    truth: Path | None = None,
    among_truth: Path | None = None,
) -> None:
    """`draws` is keyed by outcome/model, and the other mappings by outcome."""

    @cache
    def fitted(outcome: str) -> Fitted:
        own = {key: path for key, path in draws.items() if key.startswith(f"{outcome}/")}
        weighting = among[outcome]
        return Fitted(
            fits={key.partition("/")[2]: Fit.load(path) for key, path in own.items()},
            population=pd.read_parquet(populations[outcome]),
            respondents=pd.read_parquet(respondents[outcome]),
            predictors=pd.read_parquet(predictors[outcome]),
            calibration=calibrations[outcome],
            among=fitted(weighting) if weighting else None,
        )

    others = {
        each.minus_outcome: fitted(each.minus_outcome) for each in estimates if each.minus_outcome
    }
    result = estimate_all(estimates, fitted(job.outcome), variables, others)
    write_tables(result.tables, job.held / "estimates", mark)
    if result.calibration is not None:
        write_table(result.calibration, job.held / "calibration.csv", mark)
    if truth:
        weights = pd.read_parquet(among_truth) if among_truth else None
        table = recovery_table(estimates, result.tables, pd.read_parquet(truth), variables, weights)
        write_table(table, job.held / "recovery.csv", mark)
    fits = fitted(job.outcome).fits
    rows = [diagnose(judged, fits[model], model) for model, judged in result.judged.items()]
    write_parquet(pd.concat(rows), job.folder / "diagnostics.parquet")
