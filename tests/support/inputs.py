"""Made-up raw files, and the parts of a study that read them, written as in a study file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml

from mrpflow.areas.predictors import read_predictors
from mrpflow.polls.merge import merge_polls
from mrpflow.polls.read import read_poll
from mrpflow.population.build import build_population
from mrpflow.study.source_checks import check_sources, supplied_by
from mrpflow.study.sources import Census, Poll, Predictor, files_of
from mrpflow.study.variables import Variable
from mrpflow.tables import write_parquet

VARIABLES = """
area: {levels: [North, South], role: area}
year: {range: [2000, 2010], role: time}
sex: [Male, Female]
age: [18-44, 45+]
mode: {levels: [phone, web], role: poll}
"""


def parse(text):
    return yaml.load(text.replace("null", "!!null null"), _Loader)


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {}


def variables_of(text=VARIABLES):
    return {name: Variable.model_validate(each) for name, each in parse(text).items()}


def _listed(kind, text):
    given = parse(text)
    return [kind.model_validate(each) for each in (given if isinstance(given, list) else [given])]


def paths_in(folder, spec):
    return {name: folder / name for name in files_of(spec)}


def respondents_of(folder, text, variables=VARIABLES, modelled=None, impute=False):
    """Respondents and sample of the outcome `y`; all that the first poll supplies is modelled."""
    polls, variables = _listed(Poll, text), variables_of(variables)
    modelled = sorted(supplied_by(polls[0]) - {"y"}) if modelled is None else modelled
    check_sources("y", polls, [], {}, variables, modelled)
    parts = []
    with TemporaryDirectory() as work:
        stored = Path(work, "poll.parquet")
        for poll in polls:
            write_parquet(read_poll(poll, "y", variables, paths_in(folder, poll)), stored)
            parts.append(pd.read_parquet(stored))
    return merge_polls(parts, polls, variables, modelled, impute)


def population_of(folder, text, variables=VARIABLES, names=None):
    censuses, variables = _listed(Census, text), variables_of(variables)
    check_sources("y", [], censuses, {}, variables, [])
    return build_population(censuses, variables, names, paths_in(folder, censuses))


def predictor_of(folder, text, variables=VARIABLES):
    predictors = {"x": Predictor.model_validate(parse(text))}
    table = read_predictors(predictors, variables_of(variables), paths_in(folder, predictors))
    return dict(table.itertuples(index=False))


def write_lines(path, text):
    """Write a file whose lines are set apart by ` / `."""
    path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")


def counted(sample, action):
    return sample[sample["action"] == action].groupby("reason")["rows"].sum().to_dict()
