"""Simulate a study's files, and read them back with the pipeline's own readers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, OUTCOME, POLL, WEIGHT
from mrpflow.polls.merge import merge_polls
from mrpflow.polls.read import read_poll
from mrpflow.population.build import build_population
from mrpflow.resources import STUDIES
from mrpflow.simulate.stand_ins import Simulated, simulate_files
from mrpflow.study.schema import Study
from mrpflow.study.simulation import scenario_of

# All of election-2008-naes on stand-ins, the public files too.
SIMULATED_NAES = {
    "simulation": {
        "respondents": 3000,
        "files": {"naes08-online-weights.txt": {"columns": ["WT_1", "WT_2", "WT_3", "WT_4"]}},
    }
}


def read_respondents(study, outcome, paths):
    spec = study.outcomes[outcome]
    parts = [read_poll(poll, outcome, study.variables, paths) for poll in spec.polls]
    modelled = spec.model_variables(study.variables)
    return merge_polls(parts, spec.polls, study.variables, modelled, impute=True)


@dataclass
class StandIns:
    study: Study
    paths: dict[str, Path]
    outcomes: dict[str, Simulated]

    def assert_respondents_read_back(self, outcome):
        read, _ = read_respondents(self.study, outcome, self.paths)
        expected = self.outcomes[outcome].respondents
        keys = [POLL, *(name for name in self.study.variables if name in expected), OUTCOME]
        if any(poll.counts for poll in self.study.outcomes[outcome].polls):
            read, expected = (
                each[each[COUNT] > 0].groupby(keys, observed=True)[[COUNT]].sum().reset_index()
                for each in (read, expected)
            )
        else:
            np.testing.assert_allclose(read[WEIGHT], expected[WEIGHT], rtol=1e-12)
        columns = [*keys, COUNT]
        pd.testing.assert_frame_equal(read[columns].astype(str), expected[columns].astype(str))

    def assert_population_reads_back(self, outcome):
        censuses, variables = self.study.outcomes[outcome].population, self.study.variables
        read, _ = build_population(censuses, variables, None, self.paths)
        truth = self.outcomes[outcome].truth
        keys = [name for name in variables if name in truth]
        pd.testing.assert_series_equal(
            *(each.set_index(keys)[COUNT].sort_index() for each in (read, truth)), rtol=1e-12
        )


def simulate(study, folder, kept=STUDIES / "parts"):
    scenario = scenario_of(study)
    paths = {name: kept / name for name in scenario.kept}
    outcomes = simulate_files(scenario, paths, folder, study.seed)
    return StandIns(study, paths | {name: folder / name for name in scenario.stand_ins}, outcomes)
