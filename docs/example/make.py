"""Write the tutorial's files beside this script. The country and all its numbers are made up."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from scipy.spatial import Voronoi
from scipy.special import expit

# Longitude, latitude, thousands of people, and the effect on the log odds.
PROVINCES = {
    "Norrvik": (14.2, 51.6, 420, 0.55),
    "Østmark": (17.4, 51.3, 310, 0.15),
    "Aldern": (12.1, 50.9, 650, 0.45),
    "Brevia": (14.7, 50.4, 1400, 0.3),
    "Corvale": (16.6, 50.1, 520, -0.05),
    "Dunmoor": (11.6, 49.6, 240, 0.1),
    "Elsted": (13.4, 49.5, 880, 0.0),
    "Falkenau": (15.4, 49.1, 610, -0.3),
    "Grisholm": (17.9, 49.0, 150, -0.45),
    "Haute-Ligne": (12.5, 48.3, 370, -0.25),
    "Isenthal": (14.5, 48.0, 460, -0.55),
    "Jura Minor": (16.7, 47.9, 60, -0.5),
}
# Share of the population, effect, and relative chance of being polled.
SEXES = {"Male": (0.49, -0.2, 1.0), "Female": (0.51, 0.2, 1.2)}
AGES = {
    "15-17": (0.04, 0.0, 0.0),
    "18-29": (0.18, 0.5, 0.6),
    "30-44": (0.24, 0.2, 0.9),
    "45-64": (0.31, -0.1, 1.1),
    "65+": (0.23, -0.4, 1.4),
}
SCHOOLING = {
    "Primary": (0.25, -0.5, 0.5),
    "Secondary": (0.5, -0.1, 1.0),
    "University": (0.25, 0.6, 2.2),
}
WEB_EFFECT = 0.6
RESPONDENTS = 3000


def cells() -> pd.DataFrame:
    """The census, with the true log odds on the telephone and the chance of being polled."""
    rng = np.random.default_rng(1)
    traits = {"Sex": SEXES, "Age group": AGES, "Education": SCHOOLING}
    keys = [list(each) for each in (PROVINCES, *traits.values())]
    table = pd.MultiIndex.from_product(keys, names=["Province", *traits]).to_frame(index=False)
    _, _, thousands, logit = np.array([PROVINCES[name] for name in table["Province"]]).T
    people, response = thousands * 1000 * rng.lognormal(0, 0.15, len(table)), np.ones(len(table))
    for name, levels in traits.items():
        share, effect, chance = np.array([levels[level] for level in table[name]]).T
        people, logit, response = people * share, logit + effect, response * chance
    return table.assign(People=people.round().astype(int), logit=logit, response=response)


def write_poll(census: pd.DataFrame, target: Path) -> None:
    rng = np.random.default_rng(2)
    asked = census.sample(
        RESPONDENTS, replace=True, weights=census["People"] * census["response"], random_state=rng
    )

    def codes(column: str, levels: dict) -> np.ndarray:
        return pd.Index(list(levels)).get_indexer(asked[column]) + 1

    def now_and_then(share: float) -> np.ndarray:
        return rng.random(RESPONDENTS) < share

    web = now_and_then(0.5)
    agrees = rng.random(RESPONDENTS) < expit(asked["logit"] + WEB_EFFECT * web)
    band, school = codes("Age group", AGES) - 2, codes("Education", SCHOOLING)
    edges = np.array([18, 30, 45, 65, 90])
    weight = rng.lognormal(0, 0.2, RESPONDENTS)
    poll = {
        "id": np.arange(RESPONDENTS) + 1001,
        "mode": 1 + web,
        "province": codes("Province", PROVINCES),
        "gender": 3 - codes("Sex", SEXES),
        "age": np.where(now_and_then(0.01), 999, rng.integers(edges[band], edges[band + 1])),
        "educ": school + (school == 3) + ((school == 2) & now_and_then(0.4)),
        "q1": np.where(now_and_then(0.04), rng.integers(8, 10, RESPONDENTS), 2 - agrees),
        "weight": (weight / weight.mean()).round(3),
    }
    labels = {
        "mode": ["Telephone", "Web"],
        "province": list(PROVINCES),
        "gender": ["Female", "Male"],
        "educ": ["Primary", "Secondary", "Vocational", "University"],
    }
    pyreadstat.write_sav(
        pd.DataFrame(poll).astype(float),
        target,
        file_label="A made-up poll",
        column_labels={"q1": "Should buses and trams be free?", "educ": "Highest education"},
        variable_value_labels={
            **{name: dict(enumerate(texts, 1)) for name, texts in labels.items()},
            "age": {999: "Refused"},
            "q1": {1: "In favour", 2: "Against", 8: "Don't know", 9: "Refused"},
        },
        missing_ranges={"q1": [9], "age": [999]},
        row_compress=True,
    )


def write_census(census: pd.DataFrame, target: Path) -> None:
    with pd.ExcelWriter(target) as book:
        table = census.drop(columns=["logit", "response"])
        table.to_excel(book, sheet_name="Census", startrow=2, index=False)
        book.sheets["Census"]["A1"] = "A made-up census: residents aged 15 and over"


def write_outlines(target: Path) -> None:
    """Each province is the land nearest to its centre; a ring of points stands for the sea."""
    squeeze = np.array([0.65, 1.0])
    centres = np.array([province[:2] for province in PROVINCES.values()])
    angles = np.linspace(0, 2 * np.pi, 22, endpoint=False)
    reach = np.random.default_rng(3).uniform(0.92, 1.1, (22, 1)) * [5.0, 3.1]
    sea = [14.7, 49.7] + reach * np.column_stack([np.cos(angles), np.sin(angles)])
    plan = Voronoi(np.vstack([centres, sea]) * squeeze)
    features = []
    for name, region in zip(PROVINCES, plan.point_region, strict=False):
        ring = (plan.vertices[plan.regions[region]] / squeeze).round(3).tolist()
        geometry = {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
        features.append({"type": "Feature", "properties": {"name": name}, "geometry": geometry})
    collection = {"type": "FeatureCollection", "name": "Made-up provinces", "features": features}
    target.write_text(json.dumps(collection, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    folder = Path(__file__).parent
    write_poll(cells(), folder / "poll.sav")
    write_census(cells(), folder / "census.xlsx")
    write_outlines(folder / "provinces.geojson")
