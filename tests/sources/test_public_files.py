"""The readers on real files, against counts and values that were found without them."""

import csv
import gzip
import warnings

import numpy as np
import pandas as pd
import pytest
import rdata
from support.inputs import counted, population_of, predictor_of, respondents_of

from mrpflow.columns import COUNT, HELD, OUTCOME, PERSON, WEIGHT
from mrpflow.errors import InputError
from mrpflow.model.cells import count_cells
from mrpflow.sources.files import read_table
from mrpflow.study.recodes import Table

ELECTION = """
state: us-states
ethnicity: [White, Black, Hispanic, Other]
income: [a, b, c, d, e]
age: [18-29, 30-44, 45-64, 65+]
"""
PEW = """
file: pew_research_center_june_elect_wknd_data.dta
keep: {regist: [1, blank], educ: 1..7}
exclude: {marital: blank}
weight: {from: weight, rescale: false}
columns:
  y:
    first:
      - {from: heat2, map: {1: 1, 2: 0}, missing: 3..}
      - {from: heat4, map: {1: 1, 2: 0}, missing: 3..}
  state: {from: state, codes: fips}
  income: {from: income, cut: [1, 3, 5, 7, 9], missing: 10..}
  age: {from: age, cut: [18, 30, 45, 65], missing: 98..}
  ethnicity:
    cases:
      - {when: {race: 2}, then: Black}
      - {when: {hisp: 1}, then: Hispanic}
      - {when: {hisp: 2, race: 1}, then: White}
      - {when: {hisp: 2, race: [3, 4]}, then: Other}
      - {then: null}
"""


@pytest.mark.parametrize(
    ("repeats", "expected"),
    [
        ("repeats: all", (19_170, 1_898, 1.307854)),
        ("id: [survey, rid]\nrepeats: first", (12_220, 1_887, 1.307662)),
    ],
)
def test_pew_gives_the_known_rows_cells_and_design_effect(public_data, repeats, expected):
    rows, sample = respondents_of(public_data, PEW + repeats, ELECTION)
    cells, design_effect = count_cells(rows, ["state", "ethnicity", "income", "age"])
    assert (len(rows), len(cells), round(design_effect, 6)) == expected
    assert counted(sample, "read")[""] == len(rows) + sum(counted(sample, "dropped").values())


@pytest.mark.parametrize(
    ("extra", "message"),
    [("", "come exactly twice"), ("id: [survey, rid]", "another value of state")],
)
def test_pews_repeated_polls_do_not_pass_unnoticed(public_data, extra, message):
    with pytest.raises(InputError, match=message):
        respondents_of(public_data, PEW + extra, ELECTION)


def test_turnout_cells_keep_their_counts(public_data):
    rows, _ = respondents_of(
        public_data,
        """
        file: gg.csv
        keep: {year: 2}
        counts: {successes: success, failures: failure}
        columns:
          state: {from: stt, codes: {file: state-stats.dat, level: state}}
          age: {from: age, cut: [1, 2, 3, 4]}
        """,
        ELECTION,
    )
    raw = pd.read_csv(public_data / "gg.csv").query("year == 2 and stt == 2")
    alaska = rows[rows["state"] == "AK"].groupby(OUTCOME)[COUNT].sum()
    assert alaska.tolist() == [raw["failure"].sum(), raw["success"].sum()]
    assert (rows[WEIGHT] == 1).all()


def test_anes_panel_members_are_linked_along_the_chain(public_data):
    waves = [
        (1990, "V900004", "V900477", ""),
        (1992, "V923004", "V925933", "{poll: timeseries_1990, from: V923006, missing: 0}"),
        (1994, "V940001", "V941041", "{poll: timeseries_1992, from: V923004, missing: 0}"),
        (1996, "V960001", "V961197", "{poll: timeseries_1994, from: V960007, missing: 0}"),
    ]
    ages = ["V900552", "V923903", "V941203", "V960605"]
    polls = "\n".join(
        f"- {{file: timeseries_{year}.rda, id: {id}, earlier: [{link}], "
        f"exclude: {{{age}: 17}}, "
        f"columns: {{y: {{from: {question}, map: {{1: 1, 5: 0}}, missing: [0, 3, 7..9]}}}}}}"
        for (year, id, question, link), age in zip(waves, ages, strict=True)
    )
    rows, _ = respondents_of(public_data, polls)
    interviews = rows[PERSON].value_counts()
    assert len(rows) - len(interviews) == 2_831
    assert interviews.max() == 3
    assert not rows.duplicated([PERSON, "_poll"]).any()


def test_r_columns_equal_rdatas_own_conversion(public_data):
    path = public_data / "timeseries_1998.rda"
    with warnings.catch_warnings(action="ignore"):
        [expected] = rdata.read_rda(path).values()
    names = ["V980001", "V980503", "V980086", "V980572"]
    table = read_table(Table(file="f"), names, {"f": path})
    for name in names:
        found = table[name].numbers(np.ones(table.length, bool))
        np.testing.assert_array_equal(found, expected[name].to_numpy(float, na_value=np.nan))


def test_interpolation_recovers_the_years_between_censuses(public_data):
    variables = """
    state: us-states
    year: {range: [1960, 2012], role: time}
    age: [1, 2, 3, 4]
    degree: [1, 2, 3, 4, 5]
    race: [white, black, other]
    sex: [male, female]
    """
    census = """
    file: targets.rda
    shares: true
    count: proportion
    columns: {state: state, year: year, age: age, degree: education, race: race, sex: female}
    """
    decades = "keep: {year: [1960, 1970, 1980, 1990, 2000, 2010]}"
    given, _ = population_of(public_data, census, variables)
    found, _ = population_of(public_data, census + decades, variables)
    assert found.drop(columns=COUNT).equals(given.drop(columns=COUNT))
    np.testing.assert_allclose(found[COUNT], given[COUNT], rtol=1e-6, atol=1e-12)
    assert set(found.loc[found[HELD], "year"]) == {"2011", "2012"}
    np.testing.assert_allclose(found.groupby("year")[COUNT].sum(), 1)


def test_the_election_census_has_its_known_total(public_data):
    bands = '"less than $20,000", "$20,000-$40,000", "$40,000-$75,000", "$75,000-$150,000"'
    bands += ', "$150,000+"'
    population, _ = population_of(
        public_data,
        """
        file: mrp.census.rda
        microdata: true
        drop_incomplete: true
        count: weighted2008
        columns: {state: state, ethnicity: race, income: income, age: age}
        """,
        ELECTION.replace("a, b, c, d, e", bands),
    )
    assert round(population[COUNT].sum()) == 197_252_402


@pytest.mark.parametrize("extract", ["usa_00196", "usa_00468"])
def test_ipums_extracts_equal_slices_of_their_lines(public_data, extract):
    codebook = (public_data / f"{extract}.xml").read_text()
    lines = gzip.decompress((public_data / f"{extract}.dat.gz").read_bytes()).splitlines()
    table = Table(file=f"{extract}.dat.gz", codebook=f"{extract}.xml")
    paths = {name: public_data / name for name in (table.file, table.codebook)}
    for name, divisor in [("YEAR", 1), ("PERWT", 100), ("SERIAL", 1)]:
        location = codebook.split(f'<var ID="{name}"')[1].split("<location")[1].split('"')
        start, end = int(location[3]), int(location[1])
        found = read_table(table, [name], paths)[name].numbers(np.ones(len(lines), bool))
        assert found.tolist() == [int(line[start - 1 : end]) / divisor for line in lines]


def test_republican_trend_over_two_tables_of_returns(public_data):
    republicans = '"FORD, GERALD", "REAGAN, RONALD"'
    slopes = predictor_of(
        public_data,
        f"""
        take: slope
        periods: [1952, 1984]
        tables:
          - file: elec.csv
            leading_codes: true
            keep: {{Year: 1952..1972}}
            area: {{from: State, codes: name, map: {{Dist. of Col.: DC}}}}
            period: Year
            value: [{{from: party.1, when: {{Year: [1952, 1956, 1968, 1972]}}}}, party.2]
            over: {{from: [party.1, party.2]}}
          - file: 1976-2020-president.csv
            area: state_po
            period: year
            add_rows: true
            value: {{from: candidatevotes, when: {{candidate: [{republicans}]}}}}
            over:
              from: candidatevotes
              when: {{candidate: [{republicans}, "CARTER, JIMMY", "MONDALE, WALTER"]}}
        """,
        ELECTION,
    )
    # elec.csv has the later elections too, with each nominee's parties already added up.
    with (public_data / "elec.csv").open() as file:
        votes = {
            int(row[0][:4]): (float(row[3]), float(row[6]))
            for row in csv.reader(file)
            if row[1] == "New York" and "1952" <= row[0] < "1985"
        }
    shares = [pair[year in (1960, 1964, 1976)] / sum(pair) for year, pair in votes.items()]
    assert slopes["NY"] == pytest.approx(np.polyfit(list(votes), shares, 1)[0], abs=2e-6)
