import numpy as np
import pandas as pd
import pytest
from support.inputs import counted, population_of, write_lines

from mrpflow.columns import COUNT, HELD
from mrpflow.errors import InputError
from mrpflow.population.interpolate import interpolate

CELLS = "area;sex;n / South;female;40 / north;MALE;10 / North;Female;20 / South;Male;35"
TIMELESS = "area: {levels: [North, South], role: area}\nsex: [Male, Female]\nage: [young, old]"


def census_of(folder, lines, entry="", columns="area: area, sex: sex", **options):
    write_lines(folder / "c.csv", lines)
    census = f"{{file: c.csv, count: n, columns: {{{columns}}}, {entry}}}"
    return population_of(folder, census, **{"variables": TIMELESS} | options)


def test_cells_come_in_the_studys_order_and_sum_to_the_wanted_keys(tmp_path):
    population, _ = census_of(tmp_path, CELLS)
    assert population[COUNT].tolist() == [10, 20, 35, 40]
    assert census_of(tmp_path, CELLS, names=["sex"])[0][COUNT].tolist() == [45, 60]
    with pytest.raises(InputError, match="does not supply 'age'"):
        census_of(tmp_path, CELLS, names=["age"])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (CELLS + " / NORTH;male;10", "repeated in 1 row, first area 'NORTH', sex 'male'"),
        (CELLS.removesuffix(" / South;Male;35"), "missing, 1 in all.*area 'South', sex 'Male'"),
        (CELLS.replace("35", "-35"), "negative, but it holds '-35'"),
        (CELLS.replace("35", ""), "missing or negative, but it holds blank"),
        (CELLS.replace("35", "1.234"), "'1.234', the mark may"),
        (CELLS + " / ;Male;3", "area is missing in 1 row"),
        (CELLS + " / ;;105", "If these are totals"),
        (CELLS + " / Total;Male;45", "'Total'.*If these rows are totals"),
        (CELLS + " / East;Male;4", "'East'.*neither mapped"),
        ("area;sex;n / North;Male;10 / North;Female;20", "no row has area 'South'"),
        ("area;sex;n / North;Male;10 / South;Male;20", "no row has sex 'Female'"),
        (
            CELLS.replace("35", "30")
            .replace(";1", ";0.1")
            .replace(";2", ";0.2")
            .replace(";3", ";0.3")
            .replace(";4", ";0.4"),
            "so they are shares",
        ),
        (
            "area;sex;n / North;Male;.4 / North;Female;.6 / South;Male;.5 / South;Female;.5",
            "within each area",
        ),
    ],
)
def test_silent_mistakes_are_errors(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        census_of(tmp_path, lines)


@pytest.mark.parametrize(
    ("counts", "variables", "group"),
    [
        ("40 60 51 50", TIMELESS, "area"),
        ("40 60 51 50", "area: [North, South]\nsex: [Male, Female]", "area"),
        (".3 .45 .7 .55", TIMELESS, "sex"),
    ],
)
def test_shares_within_any_group_are_refused(tmp_path, counts, variables, group):
    lines = "area;sex;n / North;Male;{} / North;Female;{} / South;Male;{} / South;Female;{}"
    with pytest.raises(InputError, match=f"within each {group}, so they are shares"):
        census_of(tmp_path, lines.format(*counts.split()), variables=variables)


@pytest.mark.parametrize(
    ("areas", "total"), [({"A": 3, "B": 9}, "All areas"), (dict.fromkeys("ABCDE", 7), "Ruritania")]
)
def test_a_total_that_is_listed_as_a_level_is_refused(tmp_path, areas, total):
    areas = {**areas, total: sum(areas.values())}
    lines = " / ".join(["area;n", *(f"{name};{people}" for name, people in areas.items())])
    variables = f"area: [{', '.join(areas)}]"
    with pytest.raises(InputError, match=f"'{total}'.*so it is a total"):
        census_of(tmp_path, lines, columns="area: area", variables=variables)


def test_what_the_study_declares_is_allowed_and_counted(tmp_path):
    lines = CELLS.replace("South;Male", ";Male") + " / All;Male;45"
    columns = "area: {from: area, drop: All}, sex: sex"
    population, sample = census_of(tmp_path, lines, "sparse: true, drop_incomplete: true", columns)
    assert population[COUNT].tolist() == [10, 20, 40]
    assert counted(sample, "dropped") == {"area outside the study": 1, "missing area": 1}


def test_declared_shares_must_be_shares(tmp_path):
    population, _ = census_of(tmp_path, CELLS.replace("35", "30"), "shares: true")
    assert population[COUNT].tolist() == [0.1, 0.2, 0.3, 0.4]
    with pytest.raises(InputError, match="sum to 420"):
        census_of(tmp_path, CELLS.replace("35", "350"), "shares: true")


def test_finer_codes_add_up_but_their_total_does_not(tmp_path):
    lines, columns = "age,n / 20,5 / 30,6 / 50,7 / 60,8", "age: {from: age, cut: [18, 45]}"
    assert census_of(tmp_path, lines, columns=columns)[0][COUNT].tolist() == [11, 15]
    with pytest.raises(InputError, match=r"'100'.*it is a total"):
        census_of(tmp_path, lines + " / 100,26", columns=columns)


def test_files_of_one_period_may_not_overlap(tmp_path):
    write_lines(tmp_path / "c.csv", CELLS)
    census = "- {file: c.csv, count: n, columns: {area: area, sex: sex}, keep: {area: %s}}\n"
    population, _ = population_of(tmp_path, census % "North" + census % "South", TIMELESS)
    assert population[COUNT].sum() == 105
    with pytest.raises(InputError, match="repeat each other's cells"):
        population_of(tmp_path, census % "North" + census % "[North, South]", TIMELESS)


def test_each_area_is_linear_between_its_own_censuses_and_held_beyond(tmp_path):
    write_lines(
        tmp_path / "u.csv",
        "year,area,perwt,slwt / 1998,North,1,100 / 1998,?,1,0 / 2004,North,70,0"
        " / 2004,South,20,0 / 2004,South,30,0 / 2008,North,30,0 / 2008,South,90,0",
    )
    population, sample = population_of(
        tmp_path,
        """
        file: u.csv
        microdata: true
        count: [{from: slwt, when: {year: 1998}}, perwt]
        columns: {year: year, area: area}
        """,
    )
    north, south = (population[population["area"] == area] for area in ("North", "South"))
    np.testing.assert_allclose(north[COUNT], [90, 85, 80, 75, 70, 60, 50, 40, 30, 30, 30])
    np.testing.assert_allclose(south[COUNT], [50, 50, 50, 50, 50, 60, 70, 80, 90, 90, 90])
    assert north.loc[north[HELD], "year"].tolist() == ["2009", "2010"]
    assert south[HELD].tolist() == [True] * 4 + [False] * 5 + [True] * 2
    assert counted(sample, "dropped") == {"no people": 1}


@pytest.mark.parametrize(("entry", "held"), [("", 0), ("set: {year: 2005}", 10)])
def test_one_census_serves_every_period(tmp_path, entry, held):
    variables = TIMELESS + "\nyear: {range: [2000, 2010], role: time}"
    population, _ = census_of(tmp_path, CELLS, entry, variables=variables, names=[])
    assert population[COUNT].tolist() == [105] * 11
    assert population[HELD].sum() == held


def test_named_periods_are_interpolated_by_position(tmp_path):
    variables = "wave: {levels: [May, June, July], role: time}"
    lines = "wave,n / July,300 / May,100"
    population, _ = census_of(tmp_path, lines, columns="wave: wave", variables=variables)
    assert population[COUNT].tolist() == [100, 200, 300]


@pytest.mark.parametrize("seed", range(5))
def test_interpolation_equals_a_loop_over_cells(seed):
    random = np.random.default_rng(seed)
    dates = np.sort(random.choice(50, 4, replace=False)).astype(float)
    periods = list(random.uniform(-5, 55, 6))
    areas = np.repeat(range(3), 4)
    has_area = random.random((3, 4)) < 0.7
    has_area[:, seed % 4] = True
    counts = random.uniform(1, 9, (12, 4)) * has_area[areas]
    found = interpolate(pd.DataFrame(counts, pd.Index(areas, name="area"), dates), periods, "area")
    assert len(found) == 12 * 6
    for cell, period, count in found[["cell", "period", COUNT]].itertuples(index=False):
        own = has_area[areas[cell]]
        assert count == pytest.approx(np.interp(periods[period], dates[own], counts[cell, own]))
