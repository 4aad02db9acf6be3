"""The sample against the population, and the size of the models."""

import pandas as pd

from mrpflow.columns import COUNT, WEIGHT
from mrpflow.model.design import build_design
from mrpflow.study.schema import Outcome
from mrpflow.study.variables import Variables, with_role


def sample_against_population(
    respondents: pd.DataFrame, population: pd.DataFrame, variables: Variables, name: str
) -> pd.DataFrame:
    """Each level's share of those who gave it, with and without weights, and of the population.

    Each period's population counts as much as its respondents do.
    """
    levels = variables[name].levels

    def by_level(amounts: pd.Series, frame: pd.DataFrame) -> pd.Series:
        return amounts.groupby(frame[name], observed=False).sum().reindex(levels)

    asked = by_level(respondents[COUNT], respondents)
    weighted = by_level(respondents[COUNT] * respondents[WEIGHT], respondents)
    table = pd.DataFrame({name: levels, "_respondents": asked.to_numpy()})
    shares = {"_sample": asked, "_weighted": weighted}
    time = with_role(variables, "time")
    if name in population and name != time:
        people = population[COUNT]
        if time in population and time in respondents:
            polled = respondents[COUNT].groupby(respondents[time], observed=False).sum()
            of_period = people.groupby(population[time], observed=True).transform("sum")
            people = people / of_period * polled.reindex(population[time]).to_numpy()
        shares["_population"] = by_level(people, population)
    return table.assign(**{key: (each / each.sum()).to_numpy() for key, each in shares.items()})


def model_sizes(
    outcome: Outcome, variables: Variables, respondents: pd.DataFrame, predictors: pd.DataFrame
) -> pd.DataFrame:
    lines = []
    for name, model in outcome.models.items():
        design = build_design(
            model.formula, variables, respondents, predictors, outcome.priors, outcome.standardize
        )
        complete = respondents.loc[respondents[COUNT] > 0, design.inputs].dropna()
        cells = len(complete.drop_duplicates()) if design.inputs else 1
        fit = outcome.sampler if name in outcome.fully_fitted else outcome.comparison
        draws = fit.draws if fit else 0
        lines.append((name, model.method, cells, design.size, len(design.scale_names), draws))
    return pd.DataFrame(
        lines, columns=["model", "method", "polled cells", "effects", "scales", "draws"]
    )
