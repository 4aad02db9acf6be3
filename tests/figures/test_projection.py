import numpy as np
import pytest

from mrpflow.areas.outlines import read_outlines
from mrpflow.figures.projection import any_atlas, us_atlas
from mrpflow.study.variables import Variable


def area_of(shape):
    """The shoelace formula; holes run the other way and so count against."""
    rings = shape.to_polygons()
    return sum(each[:-1, 0] @ each[1:, 1] - each[1:, 0] @ each[:-1, 1] for each in rings) / 2


def box(west, south, size):
    steps = np.linspace(0, size, 30)
    x = np.r_[steps, np.full(30, size), steps[::-1], np.zeros(30)]
    return np.column_stack([(west + x + 180) % 360 - 180, south + np.roll(x, 30)])


@pytest.mark.parametrize(("west", "south"), [(5, 45), (170, -48), (30, -12), (-75, 55)])
def test_areas_keep_their_proportions_anywhere_on_the_globe(west, south):
    atlas = any_atlas({"a": [[box(west, south, 8)]], "b": [[box(west + 6, south + 16, 8)]]})
    a, b = (np.diff(np.sin(np.radians([edge, edge + 8])))[0] for edge in (south, south + 16))
    assert area_of(atlas.shapes["a"]) / area_of(atlas.shapes["b"]) == pytest.approx(a / b, rel=0.01)
    centres = [shape.vertices.mean(0) for shape in atlas.shapes.values()]
    assert (centres[1] > centres[0]).all()  # north-east stays up and to the right


def test_projected_outlines_are_kept_and_holes_stay_empty():
    ring = np.array([(0, 0), (4, 0), (4, 4), (0, 4), (0, 0)]) * 1e5
    atlas = any_atlas({"around": [[ring, ring / 2 + 1e5]]})
    assert area_of(atlas.shapes["around"]) == pytest.approx(0.75, abs=0.01)


def test_every_state_can_be_seen():
    shapes = us_atlas(read_outlines(Variable.model_validate("us-states"), {})).shapes
    areas = {state: area_of(shape) for state, shape in shapes.items()}
    assert len(areas) == 51 and min(areas["AK"], areas["HI"], areas["DC"]) > areas["RI"]
    # The Census Bureau gives Colorado 104,094 square miles and North Dakota 70,698.
    assert areas["CO"] / areas["ND"] == pytest.approx(104_094 / 70_698, rel=0.02)
    for moved in ("AK", "HI", "DC"):
        others = [shape for state, shape in shapes.items() if state != moved]
        assert not any(each.contains_points(shapes[moved].vertices).any() for each in others)
