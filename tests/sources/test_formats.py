import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from support.inputs import counted, population_of, respondents_of, write_lines

from mrpflow.columns import COUNT, OUTCOME, WEIGHT
from mrpflow.errors import InputError
from mrpflow.sources.formats import delimited, fixed_width, statistical

POLL = pd.DataFrame(
    {
        "ANSWER": [1.0, 2.0, np.nan, 1.0],
        "REGION": ["North", "South", "South", "South"],
        "WT": [0.5, 1.25, 1.0, 2.0],
    }
)
CLEAN = "answer,region,wt\n1,North,0.5\n2,South,1.25\n,South,1\n1,South,2\n"
RECODES = """
weight: {from: wt, rescale: false}
columns: {y: {from: answer, map: {1: 1, 2: 0}}, area: Region}
"""


def assert_is_the_poll(folder, entry):
    rows, sample = respondents_of(folder, entry + RECODES)
    assert rows[OUTCOME].tolist() == [1, 0, 1]
    assert rows["area"].tolist() == ["North", "South", "South"]
    assert rows[WEIGHT].tolist() == [0.5, 1.25, 2]
    assert counted(sample, "dropped") == {"missing y": 1}


def write_packed_dta(path):
    pyreadstat.write_dta(POLL, path.with_suffix(""))
    path.write_bytes(gzip.compress(path.with_suffix("").read_bytes()))


def write_workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Notes": ["Made up"]}).to_excel(book, sheet_name="About", index=False)
        POLL.to_excel(book, sheet_name="Data", startrow=3, startcol=1, index=False)
        book.sheets["Data"]["A1"] = "A title"


WRITERS = {
    "p.dta": lambda path: pyreadstat.write_dta(POLL, path),
    "p.dta.gz": write_packed_dta,
    "p.SAV": lambda path: pyreadstat.write_sav(POLL, path),
    "p.por": lambda path: pyreadstat.write_por(POLL, path),
    "p.rda": lambda path: rdata.write_rda(path, {"poll": POLL.astype({"REGION": object})}),
    "p.rds": lambda path: rdata.write_rds(path, POLL.astype({"REGION": object})),
    "p.parquet": lambda path: POLL.astype({"REGION": "category"}).to_parquet(path),
    "p.xlsx": write_workbook,
    "p.csv.gz": POLL.to_csv,
    "p.dat": lambda path: POLL.to_csv(path, sep="\t", index=False, na_rep="NA"),
    "p.txt": lambda path: POLL.to_csv(path, sep=" ", index=False, na_rep="."),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_poll(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_is_the_poll(tmp_path, f"file: {name}")


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("content", [b"", b"\x00\x01\xfe nonsense" * 40])
def test_a_damaged_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        respondents_of(tmp_path, f"file: {name}{RECODES}")


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.5", '"0,5"').replace("1.25", '"1,25"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n  \n"),
    "title": "Poll of May, by region,,\nSource: made up\n\n" + CLEAN,
    "title and CRLF": ("\ufeffsep=,\n\nA title\n" + CLEAN).replace("\n", "\r\n"),
    "pasted header": CLEAN.replace("1.25\n", "1.25\nanswer,region,wt\n"),
    "other case": CLEAN.upper(),
    "other types": CLEAN.replace("1,", "1.0,").replace("2,", '"02",'),
    "repeated names of other columns": CLEAN.replace("\n", ",%,%\n"),
}


@pytest.mark.parametrize("way", SAVED)
def test_text_as_people_save_it(tmp_path, way):
    (tmp_path / "p.csv").write_bytes(SAVED[way].encode())
    assert_is_the_poll(tmp_path, "file: p.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "Source: made up\n", "row 6 has 1 fields"),
        (CLEAN.replace("0.5", "0,5"), "row 2 has 4 fields"),
        (CLEAN.replace("wt", "weight"), "no column 'wt'"),
        (CLEAN.replace("\n", ",WT\n"), "2 columns named 'wt'"),
        (CLEAN.replace("0.5", '"0,5"'), "decimal mark"),
        (CLEAN.replace("0.5", "heavy"), "numbers are needed, but it holds 'heavy'"),
        ("answer,region,wt\n", "has no rows"),
    ],
)
def test_text_that_cannot_be_read_names_the_cause_and_no_row(tmp_path, text, message):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match=message) as raised:
        respondents_of(tmp_path, "file: p.csv" + RECODES)
    assert "North" not in str(raised.value)


def test_an_unclosed_quote_swallows_no_rows(tmp_path):
    text = CLEAN.replace("\n", ",note\n").replace("1.25,note", '1.25,"note')
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match="quote"):
        respondents_of(tmp_path, "file: p.csv" + RECODES)


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_another_encoding_is_asked_for(tmp_path, encoding):
    (tmp_path / "p.csv").write_text("Résumé\n" + CLEAN.replace("\n", ",é\n"), encoding)
    with pytest.raises(InputError, match="`encoding`"):
        respondents_of(tmp_path, "file: p.csv" + RECODES)
    assert_is_the_poll(tmp_path, f"file: p.csv\nencoding: {encoding}")


def test_two_sheets_with_the_columns_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "p.xlsx") as book:
        POLL[:2].to_excel(book, sheet_name="May")
        POLL.to_excel(book, sheet_name="June")
    with pytest.raises(InputError, match="May, June"):
        respondents_of(tmp_path, "file: p.xlsx" + RECODES)
    assert_is_the_poll(tmp_path, "file: p.xlsx\nsheet: June")


CARDS = "011 1 / 012North050 / 021 2 / 022South125 / 031 / 032South100 / 041 1 / 042South200"
LAYOUT = """
file: p.dat
cards: 2
card_id: {start: 1, width: 2}
layout:
  answer: {start: 5}
  region: {card: 2, start: 4, width: 5}
  wt: {card: 2, start: 9, width: 3, decimals: 2}
"""


@pytest.mark.parametrize("block", [7, 1000])
def test_cards_with_implied_decimals(tmp_path, monkeypatch, block):
    monkeypatch.setattr(fixed_width, "_BLOCK_CHARACTERS", block)
    write_lines(tmp_path / "p.dat", CARDS + " / \x1a")
    assert_is_the_poll(tmp_path, LAYOUT)


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        (CARDS.removesuffix(" / 042South200"), "left over"),
        (CARDS.replace("012North050 / ", "").replace("031 / ", ""), "differ at `card_id`"),
    ],
)
def test_a_lost_card_is_noticed(tmp_path, cards, message):
    write_lines(tmp_path / "p.dat", cards)
    with pytest.raises(InputError, match=message):
        respondents_of(tmp_path, LAYOUT + RECODES)


CODEBOOK = """<codeBook xmlns="ddi:codebook:2_5"><dataDscr>
<var name="SEX"><location StartPos="1" EndPos="1"/>
<catgry><catValu>1</catValu><labl>Male</labl></catgry>
<catgry><catValu>2</catValu><labl>Female</labl></catgry></var>
<var name="PERWT" dcml="2"><location StartPos="2" EndPos="6"/></var>
</dataDscr></codeBook>"""
EXTRACT = """
microdata: true
count: perwt
columns: {sex: {from: sex, map: {1: Male, 2: Female}}}
"""


@pytest.mark.parametrize("entry", ["u.dat.gz\ncodebook: u.xml", "u.csv", "u.dta"])
def test_an_extract_in_many_blocks_sums_as_a_whole(tmp_path, monkeypatch, entry):
    monkeypatch.setattr(fixed_width, "_BLOCK_CHARACTERS", 700)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1000)
    monkeypatch.setattr(statistical, "_BLOCK_VALUES", 200)
    random = np.random.default_rng(1)
    sex, hundredths = random.integers(1, 3, 400), random.integers(1, 99_999, 400)
    people = pd.DataFrame({"SEX": sex, "PERWT": hundredths / 100})
    lines = "".join(f"{one}{weight:05}\n" for one, weight in zip(sex, hundredths, strict=True))
    (tmp_path / "u.dat.gz").write_bytes(gzip.compress(lines.encode()))
    (tmp_path / "u.xml").write_text(CODEBOOK)
    people.to_csv(tmp_path / "u.csv", index=False)
    pyreadstat.write_dta(people, tmp_path / "u.dta")
    population, sample = population_of(tmp_path, f"file: {entry}{EXTRACT}", "sex: [Male, Female]")
    np.testing.assert_allclose(population[COUNT], people.groupby("SEX")["PERWT"].sum())
    assert counted(sample, "read") == {"": 400}


def test_an_extract_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "u.xml").write_text(CODEBOOK)
    write_lines(tmp_path / "u.dat", "100100 / 2001")
    with pytest.raises(InputError, match="line of 4 characters"):
        population_of(tmp_path, f"file: u.dat\ncodebook: u.xml{EXTRACT}")
