"""Raw tables to files. The same table always gives the same bytes: no file holds the time."""

import gzip
import io
import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from mrpflow.atomic import atomic_path
from mrpflow.simulate.raw import cannot_simulate, serial
from mrpflow.study.codes import is_number
from mrpflow.study.recodes import Position, Table

LABEL = "Simulated stand-in: nobody in this file exists"
CARD_WIDTH = 80
IMPLIED_DECIMALS = 2
# Stata's "don't know", "inapplicable" and "no answer", as in the General Social Survey.
EXTENDED_MISSING = ["d", "i", "n"]
_SAV_TIME = slice(92, 109)


def write_table(frame: pd.DataFrame, table: Table, folder: Path) -> None:
    name = table.file.lower().removesuffix(".gz")
    with atomic_path(folder / table.file) as target:
        if table.codebook:
            layout = _packed_layout(frame)
            _write_codebook(layout, frame, table.file, folder / table.codebook)
            content = _fixed_width(frame, table.model_copy(update={"layout": layout}), 0)
        elif table.layout:
            content = _fixed_width(frame, table, CARD_WIDTH)
        elif writer := _BINARY_WRITERS.get(Path(name).suffix):
            content = writer(_typed(frame), table, target)
        else:
            content = _delimited(frame, table, name)
        zipped = name != table.file.lower()
        target.write_bytes(gzip.compress(content, 1, mtime=0) if zipped else content)


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns whose codes are all numbers become numbers."""
    columns = {}
    for name, column in frame.select_dtypes("category").items():
        values = list(column.cat.categories)
        if all(is_number(value) for value in values if value):
            typed = np.array([float(value or "nan") for value in values])
        else:
            typed = np.array(values, dtype=object)
        columns[name] = typed[column.cat.codes]
    return frame.assign(**columns)


def _delimited(frame: pd.DataFrame, table: Table, name: str) -> bytes:
    usual = ";" if table.decimal == "," else ","
    separator = table.separator or (usual if name.endswith(".csv") else "\t")
    numbers = frame.select_dtypes("float")
    whole = {name: "Int64" for name in numbers if not (numbers[name].dropna() % 1).any()}
    text = frame.astype(whole).to_csv(
        index=False, sep=separator, decimal=table.decimal or ".", lineterminator="\n"
    )
    return text.encode(table.encoding or "utf-8")


def _dta(frame: pd.DataFrame, table: Table, scratch: Path) -> bytes:
    import pyreadstat

    marks = np.array([*EXTENDED_MISSING, None], dtype=object)
    gappy = [name for name in frame.select_dtypes("float") if frame[name].hasnans]
    for name in gappy:
        values, blank = frame[name].to_numpy(object), frame[name].isna().to_numpy()
        values[blank] = marks[np.arange(blank.sum()) % len(marks)]
        frame[name] = values
    missing = dict.fromkeys(gappy, EXTENDED_MISSING)
    pyreadstat.write_dta(frame, str(scratch), file_label=LABEL, missing_user_values=missing)
    return re.sub(
        rb"(?<=<timestamp>\x11).{17}", b"01 Jan 2000 00:00", scratch.read_bytes(), count=1
    )


def _sav(frame: pd.DataFrame, table: Table, scratch: Path) -> bytes:
    import pyreadstat

    pyreadstat.write_sav(frame, str(scratch), file_label=LABEL, row_compress=True)
    content = bytearray(scratch.read_bytes())
    content[_SAV_TIME] = b"01 Jan 0000:00:00"
    return bytes(content)


def _por(frame: pd.DataFrame, table: Table, scratch: Path) -> bytes:
    import pyreadstat

    pyreadstat.write_por(frame, str(scratch), file_label=LABEL)
    # The time of day runs over the end of an 80-column line.
    stamp = rb"(?<=SPSSPORTA8/)\d{8}6/\d{3}(\r?\n)\d{3}"
    return re.sub(stamp, rb"200001016/000\g<1>000", scratch.read_bytes(), count=1)


def _rda(frame: pd.DataFrame, table: Table, scratch: Path) -> bytes:
    import rdata

    factors = dict.fromkeys(frame.select_dtypes(exclude="number"), "category")
    objects = {table.sheet or "simulated": frame.replace("", None).astype(factors)}
    rdata.write_rda(scratch, objects, compression=None)
    return gzip.compress(scratch.read_bytes(), 1, mtime=0)


def _parquet(frame: pd.DataFrame, table: Table, scratch: Path) -> bytes:
    return frame.to_parquet(index=False)


def _xlsx(frame: pd.DataFrame, table: Table, scratch: Path) -> bytes:
    dated, timeless = io.BytesIO(), io.BytesIO()
    frame.to_excel(dated, sheet_name=table.sheet or "simulated", index=False, engine="openpyxl")
    with zipfile.ZipFile(dated) as source, zipfile.ZipFile(timeless, "w") as archive:
        for name in source.namelist():
            content = source.read(name)
            if name == "docProps/core.xml":
                content = re.sub(rb"[\d-]{10}T[\d:]{8}Z", b"2000-01-01T00:00:00Z", content)
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return timeless.getvalue()


_BINARY_WRITERS = {
    ".dta": _dta,
    ".sav": _sav,
    ".por": _por,
    ".rda": _rda,
    ".rdata": _rda,
    ".parquet": _parquet,
    ".xlsx": _xlsx,
}


def _fixed_width(frame: pd.DataFrame, table: Table, least_width: int) -> bytes:
    blank = pd.Series("", frame.index)
    fields = [(name, frame.get(name, blank), at) for name, at in sorted(table.layout.items())]
    if number := table.card_id:
        people = pd.Series(serial(frame) % 10**number.width)
        cards = [number.model_copy(update={"card": card + 1}) for card in range(table.cards)]
        fields = [*(("card_id", people, position) for position in cards), *fields]
    width = max(least_width, *(at.start - 1 + at.width for _, _, at in fields))
    lines = np.full((len(frame), table.cards, width + 1), ord(" "), dtype=np.uint8)
    lines[:, :, -1] = ord("\n")
    for name, column, at in fields:
        rows, values = pd.factorize(column, use_na_sentinel=False)
        texts = [_field(value, at).encode(table.encoding or "utf-8") for value in values]
        if (longest := max(texts, key=len)) and len(longest) > at.width:
            reason = f"'{longest.decode()}' does not fit the {at.width} columns of {name}."
            raise cannot_simulate(table.file, reason)
        characters = np.frombuffer(b"".join(texts), np.uint8).reshape(len(texts), at.width)
        lines[:, at.card - 1, at.start - 1 : at.start - 1 + at.width] = characters[rows]
    return lines.tobytes()


def _field(value: str | float, at: Position) -> str:
    if isinstance(value, str) and not is_number(value):
        return value.ljust(at.width)
    scaled = round(float(value) * 10**at.decimals, 9)
    return " " * at.width if np.isnan(scaled) else f"{scaled:.15g}".zfill(at.width)


def _packed_layout(frame: pd.DataFrame) -> dict[str, Position]:
    layout, start = {}, 1
    for name, column in frame.items():
        amount = column.dtype.kind == "f"
        narrowest = Position(start=start, decimals=IMPLIED_DECIMALS if amount else 0)
        width = max(len(_field(value, narrowest)) for value in column.unique())
        layout[str(name)] = narrowest.model_copy(update={"width": width})
        start += width
    return layout


def _write_codebook(
    layout: dict[str, Position], frame: pd.DataFrame, file: str, target: Path
) -> None:
    """The parts of a DDI 2.5 codebook that say how an extract is read."""

    def nested(parent: ElementTree.Element, *tags: str) -> ElementTree.Element:
        for tag in tags:
            parent = ElementTree.SubElement(parent, tag)
        return parent

    book = ElementTree.Element("codeBook", xmlns="ddi:codebook:2_5", version="2.5")
    nested(book, "docDscr", "citation", "titlStmt", "titl").text = LABEL
    about = nested(book, "fileDscr", "fileTxt")
    nested(about, "fileName").text = Path(file).name.removesuffix(".gz")
    ElementTree.SubElement(about, "fileStrc", type="rectangular")
    ElementTree.SubElement(about, "fileType", charset="UTF-8")
    nested(about, "format").text = "fixed length fields"
    columns, numbers = nested(book, "dataDscr"), _typed(frame[:1]).select_dtypes("number")
    for name, at in layout.items():
        column = ElementTree.SubElement(columns, "var", ID=name, name=name, dcml=str(at.decimals))
        ends = {"StartPos": str(at.start), "EndPos": str(at.start + at.width - 1)}
        ElementTree.SubElement(column, "location", ends, width=str(at.width))
        kind = "numeric" if name in numbers else "character"
        ElementTree.SubElement(column, "varFormat", type=kind)
    ElementTree.indent(book)
    with atomic_path(target) as partial:
        ElementTree.ElementTree(book).write(partial, encoding="UTF-8", xml_declaration=True)
