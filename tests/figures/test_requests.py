"""What a study may ask for, and what it gets without asking."""

import subprocess
import sys

import pytest
from support.published import content, study_with, table_of

from mrpflow.errors import InputError
from mrpflow.figures.drawing import Drawing
from mrpflow.figures.plan import drawings_of
from mrpflow.study.catalogue import catalogue
from mrpflow.study.load import load_study, shipped_studies, validate_study

TREND = {"kind": "trend", "table": "estimates/year"}
BY_AREA = {"kind": "trend", "table": "estimates/area-year", "panels": "area"}


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        (TREND | {"table": "estimates/yaer"}, "Did you mean 'estimates/year'"),
        (TREND | {"kind": "trends"}, "Did you mean 'trend'"),
        (TREND | {"color": "group"}, "Did you mean 'colour'"),
        (TREND | {"value": "rav"}, "Did you mean 'raw'"),
        (TREND | {"outcome": "agre"}, "Did you mean 'agree'"),
        (TREND | {"diagonal": True}, "`diagonal` has no use in a trend"),
        (TREND | {"layers": [{"table": "observed/years"}]}, "Did you mean 'observed/year'"),
        (TREND | {"table": "estimates/area-year"}, "a row for each area"),
        (TREND | {"table": "estimates/group"}, "'year' is not a key of estimates/group"),
        (BY_AREA | {"panels": "aera"}, "Did you mean 'area'"),
        (BY_AREA | {"where": {"area": "Sud"}}, "Did you mean 'Süd'"),
        (BY_AREA | {"order": {"table": "estimates/group"}}, "none of the keys of `panels`"),
        ({"kind": "map", "table": "estimates/year"}, "'area' is not a key"),
        ({"kind": "residuals", "table": "estimates/year"}, "needs a table `checks/"),
        ({"kind": "scatter", "table": "estimates/year"}, "needs `against`"),
        ({"kind": "table", "table": "estimates/year"}, "either `x`"),
        ({"kind": "graph", "model": "mian"}, "Did you mean 'main'"),
        ({"kind": "trend"}, "`table` is required"),
        ({"table": "estimates/year"}, "`kind` is required"),
        ({"parts": [TREND, TREND | {"table": "apc"}]}, r"parts\[2\]: 'apc' is not a table"),
        (
            {"kind": "intervals", "table": "parameters", "where": {"batch": "1|area"}},
            r"Did you mean '1 \| area'",
        ),
    ],
)
def test_a_wrong_request_is_refused_when_the_study_loads(figure, message):
    with pytest.raises(InputError, match=rf"figures\.it.*{message}"):
        study_with({"it": figure})


def test_too_many_panels_are_refused():
    study = content({"it": {"kind": "map", "table": "estimates/area-year", "panels": "year"}})
    study["variables"]["year"]["range"] = [1800, 2000]
    with pytest.raises(InputError, match="201 panels are too many"):
        validate_study(study)


def test_the_catalogue_lists_the_columns_that_are_published(results):
    for name, published in catalogue(study_with(), "agree").items():
        assert {*published.keys, *published.values} <= set(table_of(results, name)), name


def test_an_outcome_without_figures_gets_a_map_a_trend_and_intervals():
    drawings = drawings_of(study_with(), "agree")
    assert {"map-area-year", "trend-year", "intervals-group"} <= drawings.keys()
    figures = {
        name: each.figure.model_dump(exclude_defaults=True) for name, each in drawings.items()
    }
    study_with(figures)  # they pass the checks that a user's would


def test_a_study_with_no_time_and_no_area_gets_intervals():
    study = content(models={"main": "group"}, estimates=[], observed={}, partials={}, checks=[])
    study["variables"] = {"group": study["variables"]["group"]}
    study["population"][0]["columns"] = {"group": "group"}
    study["outcomes"]["agree"]["polls"][0]["columns"] = {"agree": "agree", "group": "group"}
    drawings = drawings_of(validate_study(study), "agree")
    assert {each.figure.kind for each in drawings.values()} == {"intervals"}


def test_a_drawing_names_only_what_it_reads():
    figures = {"a": TREND, "b": {"kind": "map", "table": "estimates/area-group", "panels": "group"}}
    trend, areas = drawings_of(study_with(figures), "agree").values()
    assert (list(trend.tables), trend.files) == (["agree/estimates/year"], [])
    assert areas.files == ["areas.geojson"]
    other_model = study_with(figures, models={"main": "z(year) + group + (1 | area)"})
    assert drawings_of(other_model, "agree")["a"] == trend


@pytest.mark.parametrize("name", shipped_studies())
def test_shipped_figures_survive_the_trip_to_their_job(name):
    study = load_study(name).study
    for outcome in study.outcomes:
        for drawing in drawings_of(study, outcome).values():
            assert (
                Drawing.model_validate_json(drawing.model_dump_json(exclude_defaults=True))
                == drawing
            )


def test_planning_imports_no_heavy_library():
    script = "import sys, mrpflow.figures.plan; print({'numpy', 'matplotlib'} & set(sys.modules))"
    path = f"import sys; sys.path[:] = {sys.path!r}; "
    assert subprocess.check_output([sys.executable, "-c", path + script], text=True) == "set()\n"
