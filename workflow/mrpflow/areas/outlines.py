"""The outlines of areas, as plain polygons."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrpflow.errors import InputError, suggest
from mrpflow.sources.files import Paths
from mrpflow.sources.targets import Target
from mrpflow.study.variables import Outlines, Variable

# Rings of x and y, or longitude and latitude: the outer one, then its holes.
Polygon = list[NDArray[np.float64]]


def read_outlines(variable: Variable, paths: Paths) -> dict[str, list[Polygon]]:
    """The polygons of each level, in the study's order. Features of no level are left out."""
    if variable.outlines is None:
        return {}
    if isinstance(variable.outlines, Outlines):
        origin, features = variable.outlines.file, _read_geojson(variable.outlines, paths)
    else:
        origin, features = variable.outlines, _us_states()
    target = Target.of("area", variable.levels)
    outlines: dict[str, list[Polygon]] = {level: [] for level in variable.levels}
    unused = []
    for name, polygons in features:
        if (position := target.position(name)) >= 0:
            outlines[variable.levels[position]] += polygons
        else:
            unused.append(name)
    if absent := [level for level, polygons in outlines.items() if not polygons]:
        raise InputError(
            f"{origin} has no outline for {len(absent):,} of the areas, such as '{absent[0]}'. "
            "`key` must name the property that holds the levels."
            + (f" {suggest(absent[0], unused)}" if unused else "")
        )
    return outlines


def _us_states() -> list[tuple[str, list[Polygon]]]:
    from bokeh_sampledata import us_states

    features = [
        (state["code"], _polygons(state["geometry"].__geo_interface__))
        for state in us_states.records()
    ]
    # The Aleutians cross the date line.
    for ring in (ring for _, polygons in features for polygon in polygons for ring in polygon):
        ring[ring[:, 0] > 0, 0] -= 360
    return features


def feature_names(path: Path) -> dict[str, list[str]]:
    """Each property of a GeoJSON file, with its value for each feature."""
    return _features(path)[0]


def _features(path: Path) -> tuple[dict[str, list[str]], list[list[Polygon]]]:
    try:
        features = json.loads(path.read_bytes())["features"]
        properties = [{"id": each.get("id"), **(each["properties"] or {})} for each in features]
        polygons = [_polygons(feature["geometry"]) for feature in features]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{path.name} is not a GeoJSON FeatureCollection.") from None
    names = sorted({name for each in properties for name in each if each[name] is not None})
    return {name: [str(each.get(name, "")) for each in properties] for name in names}, polygons


def _read_geojson(outlines: Outlines, paths: Paths) -> list[tuple[str, list[Polygon]]]:
    names, polygons = _features(paths[outlines.file])
    keys = [name for name in names if name.casefold() == outlines.key.casefold()]
    if not keys:
        raise InputError(
            f"{outlines.file} has no property '{outlines.key}'. {suggest(outlines.key, names)}"
        )
    key = outlines.key if outlines.key in keys else keys[0]
    return list(zip(names[key], polygons, strict=True))


def _polygons(geometry: dict[str, Any] | None) -> list[Polygon]:
    match geometry:
        case {"type": "Polygon", "coordinates": rings} if rings:
            return [[np.array(ring, float)[:, :2] for ring in rings]]
        case {"type": "MultiPolygon", "coordinates": parts}:
            members = [{"type": "Polygon", "coordinates": rings} for rings in parts]
        case {"type": "GeometryCollection", "geometries": members}:
            pass
        case _:
            return []
    return [polygon for member in members for polygon in _polygons(member)]
