import json

import numpy as np
import pytest
from support.inputs import predictor_of, variables_of, write_lines

from mrpflow.areas.outlines import read_outlines
from mrpflow.errors import InputError


def predictor(folder, lines, entry="value: v"):
    write_lines(folder / "t.csv", lines)
    return predictor_of(folder, f"{{file: t.csv, area: {{from: a, drop: All}}, {entry}}}")


def test_a_column_and_a_ratio(tmp_path):
    lines = "Turnout /  / a;v;n / south;0,5;2 / North;3;4 / All;3,5;6"
    assert predictor(tmp_path, lines) == {"North": 3, "South": 0.5}
    assert predictor(tmp_path, lines, "value: v, over: n") == {"North": 0.75, "South": 0.25}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("a,v / North,1", "needs a value for every area, and lacks that for South"),
        ("a,v / North,1 / South,", "South has no value"),
        ("a,v / North,1 / South,2 / north,3", "North comes twice"),
        ("a,v / North,1 / Soth,2", "Did you mean 'South'"),
        ("a,v / North,1 / South,2 / ,3", "area is missing in 1 row"),
        ("a;v / North;41.234 / South;38.111", "decimal mark"),
    ],
)
def test_silent_mistakes_are_errors(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        predictor(tmp_path, lines)


def test_trends_of_a_share_equal_least_squares(tmp_path):
    write_lines(
        tmp_path / "long.csv",
        "a,t,party,votes / North,0,R,2 / North,0,R,1 / North,0,D,7 / North,0,Other,"
        " / North,4,R,9 / North,4,D,1 / South,4,R,1 / South,4,D,1",
    )
    write_lines(tmp_path / "wide.csv", "a,t,r,d / North,4,4,6 / North,12,8,2 / South,12,1,3")
    tables = """
    tables:
      - file: long.csv
        area: a
        period: t
        add_rows: true
        value: {from: votes, when: {party: R}}
        over: {from: votes, when: {party: [R, D]}}
      - {file: wide.csv, replaces: true, area: a, period: t, value: r, over: {from: [r, d]}}
    """
    lines = {"North": np.polyfit([0, 4, 12], [0.3, 0.4, 0.8], 1), "South": [-0.25 / 8, 0.625]}
    slopes = predictor_of(tmp_path, tables + "take: slope")
    intercepts = predictor_of(tmp_path, tables + "take: intercept")
    for area, line in lines.items():
        assert slopes[area] == pytest.approx(line[0])
        assert intercepts[area] == pytest.approx(np.polyval(line, 16 / 3))
    with pytest.raises(InputError, match=r"two periods.*South"):
        predictor_of(tmp_path, tables + "take: slope\n    periods: [0, 4]")
    with pytest.raises(InputError, match="North in 4 comes twice"):
        predictor_of(tmp_path, tables.replace("replaces: true,", "") + "take: slope")


def test_spells_count_each_period_once(tmp_path):
    entry = "take: share-of-periods, periods: [2001, 2010], start: s, end: e"
    lines = "a,s,e / North,1990,2003 / North,2002,2002 / North,2009, / North,2020, / South,,"
    assert predictor(tmp_path, lines, entry) == {"North": 0.5, "South": 0}
    with pytest.raises(InputError, match="without having started"):
        predictor(tmp_path, "a,s,e / North,2005,2003", entry)


def outlines_of(folder, key):
    square = [[0, 0, 9], [0, 1, 9], [1, 1, 9], [0, 0, 9]]
    shapes = [
        ("SOUTH", {"type": "MultiPolygon", "coordinates": [[square], [square, square]]}),
        ("North", {"type": "Polygon", "coordinates": [square]}),
        ("Sea", None),
    ]
    features = [{"properties": {"name": name, "n": 1}, "geometry": shape} for name, shape in shapes]
    (folder / "m.json").write_text(json.dumps({"features": features}))
    area = f"area: {{levels: [North, South], role: area, outlines: {{file: m.json, key: {key}}}}}"
    return read_outlines(variables_of(area)["area"], {"m.json": folder / "m.json"})


def test_geojson_gives_polygons_with_holes(tmp_path):
    outlines = outlines_of(tmp_path, "NAME")
    assert list(outlines) == ["North", "South"]
    assert [len(polygon) for polygon in outlines["South"]] == [1, 2]
    assert outlines["North"][0][0].tolist() == [[0, 0], [0, 1], [1, 1], [0, 0]]


@pytest.mark.parametrize(("key", "message"), [("nam", "mean 'name'"), ("n", "no outline for 2")])
def test_a_wrong_key_is_named(tmp_path, key, message):
    with pytest.raises(InputError, match=message):
        outlines_of(tmp_path, key)


def test_us_outlines_lie_west_of_greenwich():
    outlines = read_outlines(variables_of("state: us-states")["state"], {})
    assert len(outlines) == 51
    assert max(polygon[0][:, 0].max() for polygon in outlines["AK"]) < -129
    np.testing.assert_allclose(outlines["DC"][0][0].mean(axis=0), [-77.0, 38.9], atol=0.1)
