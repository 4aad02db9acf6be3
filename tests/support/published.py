"""A made-up study with awkward labels, and its published tables from made-up draws."""

import json

import numpy as np
import pandas as pd
from matplotlib.text import Text

from mrpflow.columns import COUNT, HELD, OUTCOME, WEIGHT
from mrpflow.figures.draw import draw_figure
from mrpflow.figures.plan import drawings_of
from mrpflow.levels import all_combinations
from mrpflow.model.design import build_design
from mrpflow.model.fit import Fit
from mrpflow.posterior.checks import check_tables
from mrpflow.posterior.estimates import estimate_all
from mrpflow.posterior.observed import observed_table
from mrpflow.posterior.parameters import parameter_draws, parameter_table
from mrpflow.posterior.partials import partial_tables
from mrpflow.posterior.poststratify import Fitted
from mrpflow.study.load import validate_study
from mrpflow.tables import read_csv, write_csv

AREAS = ["<script>alert(1)</script>", "$x$", "=1+1", "a'; b", "NA", "Süd"]
GROUPS = ["_low", "$20-40k or $\\frac$"]
YEARS = ["2010", "2011", "2012", "2013"]


def content(figures=None, **outcome):
    columns = {name: name for name in ("area", "year", "group")}
    return {
        "title": "</title><script>alert(2)</script>",
        "variables": {
            "area": {
                "levels": AREAS,
                "role": "area",
                "outlines": {"file": "areas.geojson", "key": "name"},
            },
            "zone": {"of": "area", "groups": {"East": AREAS[:2], "West": AREAS[2:]}},
            "year": {"range": [2010, 2013], "role": "time"},
            "group": GROUPS,
        },
        "population": [{"file": "census.csv", "count": "people", "columns": columns}],
        "outcomes": {
            "agree": {
                "label": "Agreement <b>& $y$</b>",
                "polls": [{"file": "poll.csv", "columns": {"agree": "agree", **columns}}],
                "models": {"main": "z(year) + group + (z(year) || gr(area, by = zone))"},
                "estimates": [["year"], ["group"], ["area", "year"], ["area", "group"]],
                "observed": {
                    "year": ["year"],
                    "slopes": {"by": ["area", "year"], "slope": "year"},
                },
                "partials": {
                    "year": {"by": ["year"]},
                    "zones": {"by": ["zone", "year"]},
                    "slopes": {"by": ["area", "year"], "slope": "year"},
                },
                "checks": [["group", "year"]],
                "figures": figures or {},
                **outcome,
            }
        },
    }


def study_with(figures=None, **outcome):
    return validate_study(content(figures, **outcome))


def write_results(folder):
    """Nobody is polled in 2011, 2013 is extrapolated, and the first area's `_low` is tiny."""
    study, rng = study_with(), np.random.default_rng(1)
    variables, outcome = study.variables, study.outcomes["agree"]
    cells = all_combinations(variables, ["area", "year", "group"])
    people = cells[cells["year"] != "2011"].sample(1500, replace=True, random_state=1)
    people = people.reset_index(drop=True).assign(**{COUNT: 1.0, WEIGHT: 1.0})
    design = build_design(outcome.models["main"].formula, variables, people)
    truth = rng.normal(0, 0.5, design.size)
    people[OUTCOME] = 1.0 * (rng.logistic(design.matrix(people) @ truth) > 0)
    draws = (truth + rng.normal(0, 0.05, (2, 50, design.size))).astype(np.float32)
    scales, zeros = np.ones((2, 50, len(design.scale_names))), np.zeros(2, int)
    fit = Fit(design, draws, scales, np.ones((2, 50, 0)), zeros, zeros, zeros)
    tiny = (cells["area"] == AREAS[0]) & (cells["group"] == GROUPS[0])
    population = cells.assign(**{COUNT: np.where(tiny, 5.0, 1000.0), HELD: cells["year"] == "2013"})
    fitted = Fitted({"main": fit}, population, people)
    folders = {
        "estimates": estimate_all(outcome.estimates, fitted, variables).tables,
        "partials": partial_tables(outcome.partials, fit, variables),
        "observed": {
            name: observed_table(spec, people, variables) for name, spec in outcome.observed.items()
        },
        "checks": check_tables(outcome.checks, fit, people, variables, 1),
        "": {"parameters": parameter_table(parameter_draws(fit), "main"), **_bookkeeping(outcome)},
    }
    for name, tables in folders.items():
        for stem, table in tables.items():
            write_csv(table, folder / "agree" / name / f"{stem}.csv")
    write_squares(folder / "areas.geojson", AREAS)
    return folder


def _bookkeeping(outcome):
    counts = [("read", "", 1600), ("dropped", "no <i>answer</i>", 100), ("kept", "", 1500)]
    sample = pd.DataFrame(counts, columns=["action", "reason", "rows"])
    fit = {"model": "main", "method": "bayes", "draws": 100, "divergences": 0}
    return {
        "sample": sample.assign(source=outcome.polls[0].title),
        "fits": pd.DataFrame([fit]),
        "diagnostics": pd.DataFrame({"model": "main", "rhat": [1, 1.012], "ess_bulk": [900, 450]}),
    }


def write_squares(path, areas):
    def square(index):
        x, y = 8 + index % 3, 50 + index // 3
        return [[[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1], [x, y]]]

    features = [
        {"properties": {"name": name}, "geometry": {"type": "Polygon", "coordinates": square(at)}}
        for at, name in enumerate(areas)
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def table_of(results, name):
    return read_csv(results / "agree" / f"{name}.csv", ["area", "zone", "year", "group"])


def draw(results, figure, mark=None, targets=(), paths=None, **outcome):
    """The matplotlib figure of one request."""
    drawing = drawings_of(study_with({"it": figure}, **outcome), "agree", mark)["it"]
    paths = {"areas.geojson": results / "areas.geojson", **(paths or {})}
    return draw_figure(drawing, results, paths, targets).figure


def texts_of(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]
