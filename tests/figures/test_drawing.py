"""The marks on a figure are the numbers of its tables."""

import shutil

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.text import Text
from support.published import AREAS, GROUPS, YEARS, draw, study_with, table_of, texts_of

from mrpflow.errors import InputError
from mrpflow.figures.draw import draw_figure
from mrpflow.figures.drawing import MARKS
from mrpflow.figures.graph import plates_of
from mrpflow.figures.marks import spread
from mrpflow.figures.numbers import evenly_spaced
from mrpflow.figures.plan import drawings_of
from mrpflow.figures.scales import value_scale
from mrpflow.figures.toplines import read_toplines
from mrpflow.posterior.replication import compare_studies
from mrpflow.study.figures import Toplines
from mrpflow.study.load import load_study
from mrpflow.tables import write_csv

TREND = {"kind": "trend", "table": "estimates/year"}
MAP = {"kind": "map", "table": "estimates/area-group", "panels": "group"}
SLOPES = {"table": "partials/slopes", "against": {"table": "observed/slopes"}}
EVERY_KIND = {
    "parts": [
        {"kind": "trend", "table": "estimates/area-group", "x": "area", "colour": "group"},
        {"kind": "trend", "table": "estimates/area-year", "lines": "area", "beside": True},
        MAP,
        {"kind": "intervals", "table": "estimates/area-group", "colour": "group"},
        {"kind": "residuals", "table": "checks/group-year", "panels": "group"},
        {"kind": "scatter", **SLOPES, "names": "area"},
        {"kind": "shrinkage", **SLOPES, "beside": True},
        {"kind": "table", "table": "estimates/area-year", "x": "year"},
        {"kind": "graph"},
    ]
}


def points_of(axes):
    found = [each.get_offsets() for each in axes.collections if isinstance(each, PathCollection)]
    return np.vstack(found)


def test_a_trend_draws_the_estimate_its_interval_and_the_extrapolated_years(results):
    table, figure = table_of(results, "estimates/year"), draw(results, TREND)
    (axes,) = figure.axes
    np.testing.assert_allclose(axes.lines[0].get_xydata(), table[["year", "mean"]].astype(float))
    shade, band = (
        each.get_paths()[0].vertices
        for each in axes.collections
        if isinstance(each, PolyCollection)
    )
    assert (shade[:, 0].min(), shade[:, 0].max()) == (2012.5, 2013.5)
    assert set(band[:, 1]) == {*table["q2.5"], *table["q97.5"]}
    assert "extrapolated" in " ".join(texts_of(figure))


def test_only_extrapolated_periods_are_called_so(results):
    def words(year):
        request = MAP | {"table": "estimates/area-year", "panels": "year", "where": {"year": year}}
        return " ".join(texts_of(draw(results, request))).lower()

    assert "* in 2013, the population is extrapolated" in words("2013")
    assert "extrapolated" not in words("2012")


def test_a_year_without_a_poll_is_a_cross(results):
    request = TREND | {"table": "partials/year", "style": "points", "polled": "observed/year"}
    *_, dots, crosses = draw(results, request).axes[0].collections
    assert dots.get_offsets()[:, 0].tolist() == [2010, 2012, 2013]
    assert crosses.get_offsets()[:, 0].tolist() == [2011]


def test_a_panel_finds_its_group_in_a_coarser_table(results):
    layers = [{"table": "partials/zones"}]
    request = {"kind": "trend", "table": "estimates/area-year", "panels": "area", "layers": layers}
    zones = table_of(results, "partials/zones").set_index("zone")["mean"]
    for axes, zone in zip(draw(results, request).axes, ["East"] * 2 + ["West"] * 4, strict=True):
        np.testing.assert_allclose(axes.lines[1].get_ydata(), zones[zone])


def test_a_table_of_slopes_is_drawn_as_its_line(results):
    request = {"kind": "trend", "table": "estimates/area-year", "where": {"area": "NA"}}
    figure = draw(results, request | {"layers": [{"table": "observed/slopes", "style": "dashed"}]})
    line = table_of(results, "observed/slopes").set_index("area").loc["NA"]
    years, shares = figure.axes[0].lines[1].get_data()
    np.testing.assert_allclose(shares, line["intercept"] + line["raw"] * years)
    assert np.abs(shares - figure.axes[0].lines[0].get_ydata()[[0, -1]]).max() < 0.15


def test_intervals_keep_each_name_beside_its_value_when_sorted(results):
    source = {"table": "estimates/area-year", "where": {"year": "2012"}}
    (axes,) = draw(results, {"kind": "intervals", **source, "order": source}).axes
    table = table_of(results, "estimates/area-year").query("year == '2012'")
    names = {label.get_position()[1]: label.get_text() for label in axes.get_yticklabels()}
    assert {names[y]: x for x, y in points_of(axes)} == dict(table[["area", "mean"]].to_numpy())
    assert list(names.values()) == list(table.sort_values("mean", ascending=False)["area"])


def test_residuals_are_raw_minus_replicated(results):
    request = {"kind": "residuals", "table": "checks/group-year", "where": {"group": "_low"}}
    table = table_of(results, "checks/group-year").query("group == '_low'")
    (axes,) = draw(results, request).axes
    np.testing.assert_allclose(points_of(axes)[:, 1], table["residual"], atol=1e-5)


def test_a_scatter_matches_rows_by_their_keys(results):
    where = {"kind": "contrast", "group": "area", "batch": "z(year) | area"}
    against = {"table": "parameters", "where": {"batch": "1 | area"}}
    request = {"kind": "scatter", "table": "parameters", "where": where, "against": against}
    figure = draw(results, request | {"panels": "zone"})
    table = pd.read_csv(results / "agree/parameters.csv").query("kind == 'contrast'")
    means = [table.query("batch == @name")["mean"] for name in ("1 | area", "z(year) | area")]
    np.testing.assert_allclose(np.vstack([*map(points_of, figure.axes)]), np.column_stack(means))


def test_rows_that_would_cover_each_other_are_refused(results):
    with pytest.raises(InputError, match="several rows of parameters"):
        draw(results, {"kind": "intervals", "table": "parameters", "rows": "batch"})


def test_a_figure_with_no_row_is_refused(results):
    with pytest.raises(InputError, match="would be empty: no row of observed/year"):
        draw(results, {"kind": "intervals", "table": "observed/year", "where": {"year": "2011"}})


def test_crowded_ticks_are_thinned_around_zero():
    scale = value_scale([[-0.25, 0.45]], "number", 2)
    assert scale.uncrowded(3).labels == scale.labels
    assert scale.uncrowded(0.9).labels == ["0.0", "0.4"]


def test_a_map_is_darker_where_the_estimate_is_higher_and_hides_small_groups(results):
    first, second, _ = draw(results, MAP | {"hide_under": 0.01}).axes
    means = table_of(results, "estimates/area-group").query("group != '_low'")["mean"]
    lightness = second.collections[0].get_facecolors()[:, :3] @ [0.2, 0.7, 0.1]
    assert np.argsort(-lightness).tolist() == np.argsort(means.to_numpy()).tolist()
    assert [each.get_hatch() for each in second.collections] == [None, None]
    areas, hidden, _ = first.collections
    assert hidden.get_hatch() and hidden.get_paths() == areas.get_paths()[:1]


def test_a_table_shows_estimates_and_intervals(results):
    texts = texts_of(draw(results, {"kind": "table", "table": "estimates/year", "x": "year"}))
    for _, row in table_of(results, "estimates/year").iterrows():
        assert f"{row['mean']:.0%}" in texts
        assert f"{100 * row['q2.5']:.0f} to {100 * row['q97.5']:.0f}" in texts
    assert "2013*" in texts


@pytest.mark.parametrize("iterations", [0, 5])
def test_a_trace_has_a_line_for_each_chain(tmp_path, iterations):
    keys = [["group"], GROUPS, [1, 2, 3], range(1, iterations + 1)]
    names = ["variable", "level", "chain", "iteration"]
    trace = pd.MultiIndex.from_product(keys, names=names).to_frame().assign(share=0.5)
    write_csv(trace, tmp_path / "agree/imputation-trace.csv")
    figure = draw(tmp_path, {"kind": "trace", "table": "imputation-trace"}, imputation={})
    assert [len(axes.lines) for axes in figure.axes] == ([3, 3] if iterations else [])


def test_the_graph_of_the_papers_model_has_its_110_scales():
    study = load_study("death-penalty").study
    plates = plates_of(study.outcomes["favor"].models["main"].formula, study.variables)
    counts = [plate.scales.split()[0] for plate in plates if plate.scales]
    assert sum(int(count) if count.isdigit() else 1 for count in counts) == 110


def test_labels_stay_text_and_files_repeat_byte_for_byte(results, tmp_path):
    def save(name):
        targets = [tmp_path / f"{name}.png", tmp_path / f"{name}.pdf"]
        return draw(results, EVERY_KIND, targets=targets), [each.read_bytes() for each in targets]

    figure, first = save("first")
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "lines.linewidth": 9}):
        assert save("second")[1] == first
    assert b"CreationDate" not in first[1] and b"/Type3" not in first[1]
    assert {*AREAS, *GROUPS} <= set(texts_of(figure))
    assert not any(text.get_parse_math() for text in figure.findobj(Text) if "$" in text.get_text())


@pytest.mark.parametrize("mark", [None, *MARKS])
def test_a_figure_says_if_its_data_are_not_real(results, mark):
    texts = texts_of(draw(results, TREND, mark, note="A caveat."))
    assert [each for each in MARKS if MARKS[each] in texts] == [mark] * bool(mark)
    assert "A caveat." in " ".join(texts)


TOPLINES = {"file": "polls", "period": "year", "month": "month", "yes": "for", "no": "against"}
FIELDS = {"fields": ["year", "month", "for", "against", "unsure"]}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("2012 9.5\n 60\n 20\n 20\n1990 1\n 50\n 45\n 05\n", FIELDS),
        ("Year;Month;For;Against\n2012;9,5;60;20\n1990;1;50;45\n", {}),
    ],
)
def test_toplines_are_shares_of_those_with_an_opinion(results, tmp_path, text, fields):
    (tmp_path / "polls.csv").write_text(text)
    request = TREND | {"layers": [{"toplines": TOPLINES | fields}]}
    (axes,) = draw(results, request, paths={"polls": tmp_path / "polls.csv"}).axes
    assert points_of(axes).tolist() == [[2012.25, 0.75]]


@pytest.mark.parametrize(
    ("text", "message"),
    [("2012 9 60 20", "4 numbers"), ("2012 60 9 20 20", "a month"), ("2012 9 x 2 2", "'x'")],
)
def test_wrong_toplines_are_refused(tmp_path, text, message):
    (tmp_path / "polls").write_text(text)
    with pytest.raises(InputError, match=message):
        read_toplines(Toplines(**TOPLINES, **FIELDS), {"polls": tmp_path / "polls"})


def test_gallups_file_has_32_polls(public_data):
    figure = load_study("death-penalty-anes").study.outcomes["favor"].figures["gallup-toplines"]
    times, shares = read_toplines(
        figure.layers[0].toplines, {"polls.dat": public_data / "polls.dat"}
    )
    assert (len(times), round(times.min()), round(times.max())) == (32, 1937, 2002)
    assert shares[0] == pytest.approx(70 / 95)


def test_thinned_years_are_round():
    years = [str(year) for year in range(1953, 2007)]
    assert evenly_spaced(years, 7) == ["1955", "1965", "1975", "1985", "1995", "2005"]
    assert evenly_spaced(years, 1) == ["2006"]
    assert evenly_spaced(YEARS, 9) == YEARS
    assert evenly_spaced(list("abcdefg"), 3) == ["a", "d", "g"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.floats(-50, 50), min_size=1, max_size=9), st.floats(0.5, 6))
def test_an_axis_holds_its_values_and_labels_its_ticks_exactly(values, length):
    scale = value_scale([values], "points", length)
    assert scale.low <= min(values) and max(values) <= scale.high and len(scale.ticks) >= 2
    written = [float(each.replace("\N{MINUS SIGN}", "-").replace(",", "")) for each in scale.labels]
    np.testing.assert_allclose(written, 100 * np.array(scale.ticks), atol=1e-9)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=10))
def test_names_never_overlap_or_leave_the_panel(wanted):
    placed = spread(np.sort(wanted), 0.1, 0, 1)
    assert (np.diff(placed) > 0.1 - 1e-9).all() and placed[0] > 0 and placed[-1] < 1


def test_what_has_too_few_respondents_is_named_and_leaves_the_legend(results, tmp_path):
    shutil.copytree(results, tmp_path, dirs_exist_ok=True)
    slopes = table_of(results, "observed/slopes")
    slopes.loc[slopes["area"] == "NA", ["raw", "raw_se", "intercept"]] = np.nan
    write_csv(slopes, tmp_path / "agree/observed/slopes.csv")
    layers = [{"table": "observed/slopes", "label": "Line"}]
    trend = TREND | {"table": "estimates/area-year", "where": {"area": "NA"}, "layers": layers}
    texts = texts_of(draw(tmp_path, {"parts": [trend, {"kind": "shrinkage", **SLOPES}]}))
    assert "Line" not in texts
    assert "Line: too few respondents" in " ".join(texts) and "out: 1 of 6." in " ".join(texts)


def test_a_replication_of_few_groups_shows_both_intervals(results, tmp_path):
    original = table_of(results, "estimates/group")
    shifted = original.assign(**{name: original[name] + 0.1 for name in ("mean", "q2.5", "q97.5")})
    compared = compare_studies(original, shifted, ["group"]).assign(uncalibrated=[True, False])
    write_csv(compared, tmp_path / "agree/replication/group.csv")
    study = study_with().model_copy(update={"replicates": "studies/first.yaml"})
    drawing = drawings_of(study, "agree", replicated=["group"])["replication-group"]
    figure = draw_figure(drawing, tmp_path, {}, []).figure
    means = [*shifted["mean"], *original["mean"]]
    np.testing.assert_allclose(points_of(figure.axes[0])[:, 0], means, atol=1e-5)
    assert "The original study, first" in texts_of(figure)
    assert "as they were before it" in " ".join(texts_of(figure))
