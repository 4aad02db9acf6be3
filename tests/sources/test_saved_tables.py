"""Censuses and predictors as people save them. Those of polls are in test_formats.py."""

import pytest
from support.inputs import population_of, predictor_of

from mrpflow.columns import COUNT

CLEAN = "area,n,swing\nNorth,1200.5,-0.25\nSouth,1800,1.125\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons and decimal commas": SEMICOLONS,
    "points for thousands": SEMICOLONS.replace("1200", "1.200").replace("1800", "1.800"),
    "spaces for thousands": SEMICOLONS.replace("1200", "1\u202f200").replace("1800", "1 800"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "title": "People, by area,\n\n" + CLEAN,
    "all at once": ("\ufeffTable 3;;\n;;\n" + SEMICOLONS.replace(";", "; ")).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_numbers_are_those_of_the_clean_file(tmp_path, way):
    (tmp_path / "t.csv").write_bytes(SAVED[way].encode())
    areas = "area: {levels: [North, South], role: area}"
    population, _ = population_of(tmp_path, "{file: t.csv, count: n, columns: {area: area}}", areas)
    assert population[COUNT].tolist() == [1200.5, 1800]
    swings = predictor_of(tmp_path, "{file: t.csv, area: area, value: swing}", areas)
    assert swings == {"North": -0.25, "South": 1.125}
