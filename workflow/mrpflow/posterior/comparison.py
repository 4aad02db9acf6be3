"""Models fitted on a training part, scored on it and on the people held out."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import xlog1py, xlogy

from mrpflow.columns import COUNT, OUTCOME, PERSON, WEIGHT
from mrpflow.model.fit import Fit
from mrpflow.posterior.draws import Draws, Floats
from mrpflow.posterior.groups import Grouping, group_rows
from mrpflow.posterior.observed import blank_small, raw_shares
from mrpflow.posterior.prediction import Predictor, population_predictor, to_shares
from mrpflow.posterior.recovery import TRUTH
from mrpflow.study.variables import Variables, with_role


@dataclass(frozen=True)
class Comparison:
    table: pd.DataFrame
    areas: pd.DataFrame | None  # held-out error in each area
    judged: dict[str, Draws]  # each model's deviances, for the gate


@dataclass(frozen=True)
class _Score:
    deviances: Floats  # for each draw
    deviance_at_mean: float  # of the linear predictor
    predicted: Floats  # each row's posterior mean probability


def compare_models(
    fits: Mapping[str, Fit],
    train: pd.DataFrame,
    test: pd.DataFrame,
    variables: Variables,
    truth: pd.DataFrame | None = None,
) -> Comparison:
    """Models are ranked by held-out log predictive density."""
    train, test = (part[part[COUNT] > 0] for part in (train, test))
    area = with_role(variables, "area")
    rows, densities, areas, judged = [], [], [], {}
    for model, fit in fits.items():
        fitted, held_out = (_score(fit, part, variables) for part in (train, test))
        densities.append(_weights(test) * _log_score(test[OUTCOME].to_numpy(), held_out.predicted))
        deviance = fitted.deviances.mean()
        effective = deviance - fitted.deviance_at_mean
        row = {
            "model": model,
            "deviance_train": deviance,
            "deviance_test": held_out.deviances.mean(),
            "pd": effective,
            "dic": deviance + effective,
        }
        if area in test:
            areas.append(_area_errors(model, test, held_out.predicted, str(area), variables))
            row["area_rmse"] = np.sqrt((areas[-1]["error"] ** 2).mean())
        if truth is not None:
            predicted = population_predictor(fit, truth, variables).mean_shares()
            scores = _log_score(truth[TRUTH].to_numpy(), predicted)
            row["expected_log_score"] = np.average(scores, weights=truth[COUNT])
        rows.append(row)
        judged[model] = Draws(
            pd.DataFrame({"kind": "deviance", "quantity": ["deviance_train", "deviance_test"]}),
            np.array([fitted.deviances, held_out.deviances]),
        )
    table = pd.DataFrame(rows)
    table = pd.concat([table.iloc[:, :5], _ranking(densities, test), table.iloc[:, 5:]], axis=1)
    return Comparison(table, pd.concat(areas, ignore_index=True) if areas else None, judged)


def _weights(respondents: pd.DataFrame) -> Floats:
    """Survey weights that sum to Kish's effective sample size, the same under every model."""
    count, weight = respondents[COUNT].to_numpy(), respondents[WEIGHT].to_numpy()
    return weight * (count @ weight) / (count @ weight**2)


def _score(fit: Fit, respondents: pd.DataFrame, variables: Variables) -> _Score:
    cells = group_rows(respondents, variables, Grouping.of(fit.design.inputs))
    weights = respondents[COUNT].to_numpy() * _weights(respondents)
    trials, successes = cells.total(weights), cells.total(weights * respondents[OUTCOME])

    def deviance(logits: Floats) -> Floats:
        return 2 * (trials @ np.logaddexp(0, logits) - successes @ logits)

    predictor = Predictor(fit, cells.keys)
    deviances = np.empty(predictor.draws)
    mean_logits, mean_shares = np.zeros((2, predictor.cells))
    for draws in predictor.blocks():
        logits = predictor.logits(draws).astype(np.float64)
        deviances[draws] = deviance(logits)
        mean_logits += logits.sum(axis=1) / predictor.draws
        mean_shares += to_shares(logits).sum(axis=1) / predictor.draws
    return _Score(deviances, float(deviance(mean_logits)), mean_shares[cells.index])


def _log_score(actual: Floats, predicted: Floats) -> Floats:
    predicted = np.clip(predicted, 1e-12, 1 - 1e-12)
    return xlogy(actual, predicted) + xlog1py(1 - actual, -predicted)


def _ranking(densities: list[Floats], test: pd.DataFrame) -> pd.DataFrame:
    """One person's interviews form a cluster; a row of counts stands for that many people."""
    count = test[COUNT].to_numpy()
    totals = np.array(densities) @ count
    gaps = pd.DataFrame((densities - densities[totals.argmax()]).T)
    single = count == 1
    by_person = gaps[single].groupby(test[PERSON].to_numpy()[single]).sum()
    clusters = np.vstack([by_person, gaps[~single]])
    copies = np.concatenate([np.ones(len(by_person)), count[~single]])
    people = copies.sum()
    variances = copies @ (clusters - copies @ clusters / people) ** 2 / (people - 1)
    return pd.DataFrame(
        {
            "lpd": totals,
            "lpd_difference": totals - totals.max(),
            "lpd_difference_se": np.sqrt(people * variances),
            "rank": pd.Series(-totals).rank(method="min").astype(int),
        }
    )


def _area_errors(
    model: str, test: pd.DataFrame, predicted: Floats, area: str, variables: Variables
) -> pd.DataFrame:
    groups = group_rows(test, variables, Grouping.of([area]))
    table = groups.keys.join(raw_shares(test, groups)[["n", "raw"]])
    table["predicted"] = groups.averaging(test[COUNT] * test[WEIGHT]) @ predicted
    table["error"] = table["predicted"] - table["raw"]
    table.insert(0, "model", model)
    return blank_small(table, ["raw", "error"])
