"""Fixed-width text: a study's own layout, with several cards a respondent, or an IPUMS extract."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mrpflow.errors import InputError
from mrpflow.sources.formats.delimited import open_text
from mrpflow.sources.formats.headers import Wanted, pick_columns
from mrpflow.sources.raw import Block, Notes
from mrpflow.study.recodes import Position, Table

_BLOCK_CHARACTERS = 2**24


def read_layout(path: Path, table: Table, wanted: Wanted) -> Iterator[Block]:
    header = sorted(table.layout)
    picked = pick_columns(header, wanted, table.file)
    for cards in _cards(path, table, table.encoding):
        if table.card_id:
            _check_cards_agree(cards, table.card_id, table)
        yield Block(_fields(cards, {name: table.layout[name] for name in picked}), header)


def read_extract(path: Path, codebook: Path, table: Table, wanted: Wanted) -> Iterator[Block]:
    layout, notes = read_codebook(codebook)
    picked = pick_columns(list(layout), wanted, table.file)
    width = max(position.start + position.width - 1 for position in layout.values())
    for cards in _cards(path, table, table.encoding or "latin-1"):
        shortest, longest = pc.min_max(pc.utf8_length(cards[0])).as_py().values()
        if len(cards[0]) and not shortest == longest == width:
            raise InputError(
                f"{table.file} has a line of {shortest if shortest != width else longest} "
                f"characters, but {table.codebook} describes {width}. The file is cut short, "
                "or the codebook is that of another extract."
            )
        yield Block(_fields(cards, {name: layout[name] for name in picked}), list(layout), notes)


def read_codebook(path: Path) -> tuple[dict[str, Position], dict[str, Notes]]:
    """The positions and labels of a DDI codebook."""
    layout, notes = {}, {}
    try:
        root = ElementTree.parse(path).getroot()
        if root.find(".//{*}fileStrc[@type='hierarchical']") is not None:
            raise InputError(f"{path.name} is hierarchical. Ask IPUMS for a rectangular extract.")
        for variable in root.iterfind(".//{*}var"):
            name = variable.get("name") or variable.attrib["ID"]
            [location] = variable.findall("{*}location")
            start, end = int(location.attrib["StartPos"]), int(location.attrib["EndPos"])
            decimals = int(variable.get("dcml") or 0)
            layout[name] = Position(start=start, width=end - start + 1, decimals=decimals)
            labels = {
                category.findtext("{*}catValu", ""): category.findtext("{*}labl", "")
                for category in variable.iterfind("{*}catgry")
            }
            notes[name] = Notes(variable.findtext("{*}labl"), labels)
    except (ElementTree.ParseError, KeyError, ValueError):
        layout = {}
    if not layout:
        raise InputError(f"{path.name} is not a DDI codebook. Save the extract's .xml file.")
    return layout, notes


def _cards(path: Path, table: Table, encoding: str | None) -> Iterator[list[pa.Array]]:
    """For each block of respondents: their first cards, their second cards, and so on."""
    left = pa.array([], pa.string())
    with open_text(path, encoding) as file:
        while text := file.read(_BLOCK_CHARACTERS) + file.readline():
            lines = pc.split_pattern(pa.array([text]), "\n").flatten()
            # Old DOS files end in Ctrl-Z. Among several cards, one of spaces alone still counts.
            content = pc.utf8_trim(lines, "\x1a" if table.cards > 1 else "\x1a \t")
            lines = pa.concat_arrays([left, lines.filter(pc.not_equal(content, ""))])
            whole = len(lines) - len(lines) % table.cards
            yield [lines[card : whole : table.cards] for card in range(table.cards)]
            left = lines[whole:]
    if pc.any(pc.not_equal(pc.utf8_trim_whitespace(left), "")).as_py():
        raise InputError(
            f"{table.file} does not have {table.cards} lines for each respondent: {len(left)} "
            "are left over. Check `cards` against the codebook, and the file for a lost line."
        )


def _cut(lines: pa.Array, position: Position) -> pa.Array:
    return pc.utf8_slice_codeunits(lines, position.start - 1, position.start - 1 + position.width)


def _fields(cards: list[pa.Array], layout: dict[str, Position]) -> pd.DataFrame:
    fields = {}
    for name, position in layout.items():
        encoded = _cut(cards[position.card - 1], position).dictionary_encode()
        distinct = encoded.dictionary.to_pylist()
        if position.decimals:
            distinct = [_shift(text, position.decimals) for text in distinct]
        codes, categories = pd.factorize(pd.Index(distinct, dtype=object))
        fields[name] = pd.Categorical.from_codes(codes[encoded.indices.to_numpy()], categories)
    return pd.DataFrame(fields)


def _shift(text: str, decimals: int) -> float | str:
    """Put in the implied decimal point, unless the field has one of its own."""
    try:
        return int(text) / 10**decimals
    except ValueError:
        return text


def _check_cards_agree(cards: list[pa.Array], card_id: Position, table: Table) -> None:
    first = _cut(cards[0], card_id)
    for number, card in enumerate(cards[1:], 2):
        if pc.any(pc.not_equal(_cut(card, card_id), first)).as_py():
            raise InputError(
                f"{table.file}: cards 1 and {number} of a respondent differ at `card_id`. "
                "Check `cards` against the codebook, and the file for a lost line."
            )
