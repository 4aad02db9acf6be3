import re

import pandas as pd
import pytest
from support.tiny import AGES, AREAS, edit_study, write_tiny_study

from mrpflow.study.load import shipped_studies


@pytest.fixture
def study(tmp_path):
    return write_tiny_study(tmp_path)


def table_under(title, printed):
    lines = printed.split(f"\n{title}\n")[1].split("\n\n")[0].splitlines()
    return [re.split(r"\s{2,}", line.strip()) for line in lines[1:]]


def replace_in(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_every_table_agrees_with_the_files(mrpflow, study, tmp_path):
    before = set(tmp_path.iterdir())
    printed = mrpflow("check", study)
    assert set(tmp_path.iterdir()) == before
    early, late, census = (pd.read_csv(f"{name}.csv") for name in ("early", "late", "census"))
    ages = early["age"].value_counts().sort_index()
    assert table_under("age, from age", printed) == [
        [str(code), level, str(rows)]
        for (code, rows), level in zip(ages.items(), [*AGES, "(missing)"], strict=True)
    ]
    unanswered = str((late["answer"] == 9).sum())
    sample = table_under("Rows read, dropped and kept", printed)
    assert ["late", "dropped", "missing agree", unanswered] in sample
    kept = pd.concat([early, late]).query("age < 9 and answer < 9")
    old = (kept["age"] == 3).mean()
    people = census.groupby("age")["people"].sum()
    assert table_under("Sample and population, by age", printed)[-1] == [
        *("old", str((kept["age"] == 3).sum()), f"{old:.1%}", f"{old:.1%}"),
        f"{people['old'] / people.sum():.1%}",
    ]
    cells = len(kept.drop_duplicates(["area", "year", "age"]))
    # The intercept, two slopes, two ages and six areas.
    assert table_under("Models", printed) == [["main", "bayes", str(cells), "11", "1", "2,000"]]


def test_each_files_problem_is_told_with_its_cross_table(mrpflow, study, tmp_path):
    replace_in(tmp_path / "late.csv", "Coast", "Cost")
    replace_in(tmp_path / "areas.csv", "Hills", "North")
    printed = mrpflow("check", study, status=1)
    assert re.search(r"Cost +\(not mapped\)", printed)
    assert re.findall(r"Problem: (\w+)", printed) == ["late", "areas"]
    assert "ready" not in printed


def test_unpolled_and_lopsided_levels_are_pointed_out(mrpflow, study, tmp_path):
    for poll in ("early.csv", "late.csv"):
        replace_in(tmp_path / poll, "Hills", "Coast")
    census = pd.read_csv("census.csv")
    census.loc[census["age"] == "old", "people"] //= 20
    census.to_csv("census.csv", index=False)
    printed = mrpflow("check", study)
    assert "no respondent has area 'Hills'" in printed
    assert "far from the population in age 'old'" in printed


def test_a_cut_is_shown_in_bands(mrpflow, study, tmp_path):
    edit_study(study, variables={"half": ["first", "second"]})
    replace_in(
        study,
        "        year: year\n",
        "        year: year\n        half: {from: id, cut: [0, 770200]}\n",
    )
    assert table_under("half, from id", mrpflow("check", study)) == [
        ["770000..770199", "first", "200"],
        ["770200..770599", "second", "400"],
    ]


def test_a_long_table_is_cut_short_but_keeps_what_is_lost(mrpflow, tmp_path):
    areas = [*AREAS, *(f"Area {number}" for number in range(70))]
    study = write_tiny_study(tmp_path, areas=areas)
    replace_in(tmp_path / "early.csv", "West", "Zzz")
    shown = table_under("area, from area", mrpflow("check", study, status=1))
    assert (len(shown), shown[-2][:2]) == (61, ["Zzz", "(not mapped)"])
    assert len(table_under("area, from area", mrpflow("check", study, "--all", status=1))) == 76


def test_a_blind_check_counts_no_answers(mrpflow, study):
    shown = table_under("agree, from answer", mrpflow("check", study, "--blind"))
    assert shown == [["1", "1"], ["2", "0"], ["9", "(missing)"]]


def test_a_study_past_a_limit_is_refused_before_its_files_are_sought(mrpflow, study, tmp_path):
    (tmp_path / "early.csv").unlink()
    printed = mrpflow("check", study, "--set", "sampler.draws=1000000", status=1)
    assert "sampler.draws" in printed
    assert "early.csv" not in printed


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped_studies())
def test_shipped_studies(mrpflow, public_data, name):
    restricted = name in ("death-penalty", "election-2008-naes")
    printed = mrpflow("check", name, "--data", public_data, status=int(restricted))
    assert ("cannot be found" if restricted else "ready to run") in printed
    assert ("SIMULATED" in printed) == name.endswith("simulated")
