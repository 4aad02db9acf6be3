"""A shipped study's inputs, read from the public files once for all tests."""

from functools import cache, cached_property

from mrpflow.areas.predictors import read_predictors
from mrpflow.model.design import build_design
from mrpflow.polls.merge import merge_polls
from mrpflow.polls.read import read_poll
from mrpflow.population.build import build_population
from mrpflow.study.load import load_study
from mrpflow.study.sources import files_of


class ShippedOutcome:
    def __init__(self, study, name, data):
        loaded = load_study(study)
        self.name, self.variables = name, loaded.study.variables
        self.outcome = loaded.study.outcomes[name]
        self.modelled = self.outcome.model_variables(self.variables)
        self.paths = {
            file: next(
                path for folder in (data, *loaded.folders) if (path := folder / file).exists()
            )
            for file in files_of(self.outcome)
        }

    @cached_property
    def parts(self):
        return [
            read_poll(poll, self.name, self.variables, self.paths) for poll in self.outcome.polls
        ]

    def merge(self, impute):
        return merge_polls(self.parts, self.outcome.polls, self.variables, self.modelled, impute)

    @cached_property
    def respondents(self):
        return self.merge(self.outcome.imputation is not None)[0]

    @cached_property
    def population(self):
        return build_population(self.outcome.population, self.variables, None, self.paths)[0]

    @cached_property
    def predictors(self):
        return read_predictors(self.outcome.predictors, self.variables, self.paths)

    def design(self, model="main"):
        outcome = self.outcome
        return build_design(
            outcome.models[model].formula,
            self.variables,
            self.respondents,
            self.predictors,
            outcome.priors,
            outcome.standardize,
        )


read_outcome = cache(ShippedOutcome)
