"""Outlines from longitude and latitude to the plane, with areas in their true proportions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from matplotlib.path import Path
from numpy.typing import NDArray

Ring = NDArray[np.float64]
Outlines = Mapping[str, list[list[Ring]]]  # by area: polygons, each an outer ring and its holes

_GRID = 1500  # outlines are rounded to this many steps, finer than a printed map shows


@dataclass
class Atlas:
    """Outlines that span 0 to 1 across, and 0 to `height` up."""

    shapes: dict[str, Path]
    height: float
    leaders: list[Ring] = field(default_factory=list)  # lines to areas that are drawn out of place


def albers(ring: Ring, meridian: float, parallels: tuple[float, float]) -> Ring:
    """Albers' equal-area conic projection of a unit sphere; near the equator, a cylinder."""
    longitude = np.radians((ring[:, 0] - meridian + 180) % 360 - 180)
    sine = np.sin(np.radians(ring[:, 1]))
    first, second = np.radians(parallels)
    cone = (np.sin(first) + np.sin(second)) / 2
    if abs(cone) < 0.05:
        return np.column_stack([longitude * np.cos(first), sine / np.cos(first)])
    radius = np.sqrt(np.cos(first) ** 2 + 2 * cone * (np.sin(first) - sine)) / cone
    return np.column_stack([radius * np.sin(cone * longitude), -radius * np.cos(cone * longitude)])


def any_atlas(outlines: Outlines) -> Atlas:
    points = np.vstack([polygon[0] for polygons in outlines.values() for polygon in polygons])
    if (np.abs(points) > (360, 90)).any():  # already projected, as in a national grid
        return _atlas(outlines)
    # The middle of the longitudes lies opposite their widest gap, which may not be the date line.
    longitudes = np.unique(points[:, 0] % 360)
    gaps = np.diff(longitudes, append=longitudes[0] + 360)
    meridian = longitudes[gaps.argmax()] + gaps.max() / 2 + 180 if gaps.max() > 30 else 0.0
    south, north = points[:, 1].min(), points[:, 1].max()
    parallels = (south + (north - south) / 6, north - (north - south) / 6)
    return _atlas(
        {
            area: [[albers(ring, meridian, parallels) for ring in each] for each in polygons]
            for area, polygons in outlines.items()
        }
    )


def us_atlas(outlines: Outlines) -> Atlas:
    """Alaska, shrunk, and Hawaii lie under the Southwest. DC is a square offshore."""

    def mainland(longitude: float, latitude: float) -> Ring:
        return albers(np.array([[longitude, latitude]]), -96, (29.5, 45.5))[0]

    insets = {
        "AK": (-154, (55, 65), 0.35, mainland(-114.5, 26.3)),
        "HI": (-157, (8, 18), 1.2, mainland(-105.3, 25.8)),
    }
    flat = {}
    for area, polygons in outlines.items():
        meridian, parallels, size, centre = insets.get(area, (-96, (29.5, 45.5), 1, None))
        if area == "HI":  # without the uninhabited atolls, which reach 2,000 km further west
            polygons = [each for each in polygons if each[0][:, 0].min() > -161]
        flat[area] = [[albers(ring, meridian, parallels) for ring in each] for each in polygons]
        if centre is not None:
            points = np.vstack([each[0] for each in flat[area]])
            middle = (points.min(0) + points.max(0)) / 2
            flat[area] = [[(ring - middle) * size + centre for ring in each] for each in flat[area]]
    leaders = []
    if "DC" in flat:
        offshore = mainland(-72.2, 36.2)
        flat["DC"] = [[offshore + 0.011 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])]]
        leaders.append(np.array([mainland(-77.03, 38.9), offshore + np.array([-0.011, 0.008])]))
    return _atlas(flat, leaders)


def _atlas(flat: Outlines, leaders: list[Ring] | None = None) -> Atlas:
    points = np.vstack([polygon[0] for polygons in flat.values() for polygon in polygons])
    corner, (width, height) = points.min(0), np.maximum(np.ptp(points, axis=0), 1e-12)
    step = max(width, height) / _GRID
    shapes = {}
    for area, polygons in flat.items():
        rings = [
            Path(_turned(_rounded(ring - corner, step), outer=index == 0) / width, closed=True)
            for polygon in polygons
            for index, ring in enumerate(polygon)
        ]
        shapes[area] = Path.make_compound_path(*rings)
    return Atlas(shapes, height / width, [(line - corner) / width for line in leaders or []])


def _rounded(ring: Ring, step: float) -> Ring:
    """Neighbours' common borders round alike, so no gap opens between them."""
    cells = np.round(ring / step)
    cells = cells[np.r_[True, np.diff(cells, axis=0).any(axis=1)]]
    return np.vstack([cells, cells[:1]]) * step


def _turned(ring: Ring, outer: bool) -> Ring:
    """A hole stays unfilled only if it runs against its outer ring, and files differ in this."""
    anticlockwise = ring[:-1, 0] @ ring[1:, 1] > ring[1:, 0] @ ring[:-1, 1]
    return ring if anticlockwise == outer else ring[::-1]
