"""R's .rda and .rds files. Only the wanted columns are converted."""

import bz2
import gzip
import lzma
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectType, parse_data
from rdata.parser._xdr import ParserXDR

from mrpflow.errors import InputError, suggest
from mrpflow.sources.formats.headers import Wanted, pick_columns
from mrpflow.sources.raw import Block, Notes
from mrpflow.study.recodes import Table

_UNPACK: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZ": bz2, b"\xfd7": lzma}
_INTEGER = struct.Struct(">i")
_TWO_INTEGERS = struct.Struct(">ii")
_CHAR = RObjectType.CHAR.value


class _QuickParser(ParserXDR):
    """rdata's parser, which spends most of its time on strings, parsing each distinct one once."""

    def __init__(self, data: bytes) -> None:
        super().__init__(
            memoryview(b""), expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP
        )
        self.file.write(data)
        self.file.seek(0)
        self._data = data
        self._strings: dict[bytes, RObject] = {}

    def parse_int(self) -> int:
        return _INTEGER.unpack(self.file.read(4))[0]

    def _parse_vector_value(self, reference_list: Any, bytecode_rep_list: Any = None) -> Any:
        length = self.parse_int()
        data, strings, at, items = self._data, self._strings, self.file.tell(), []
        for _ in range(length):
            item = stored = None
            if data[at + 3] == _CHAR:
                stored = data[at : at + 8 + max(_TWO_INTEGERS.unpack_from(data, at)[1], 0)]
                item = strings.get(stored)
            if stored and item:
                at += len(stored)
            else:
                self.file.seek(at)
                item = self.parse_R_object(reference_list, bytecode_rep_list)
                at = self.file.tell()
                if stored:
                    strings[stored] = item
            items.append(item)
        self.file.seek(at)
        return items


def read_r_data(path: Path, table: Table, wanted: Wanted) -> Iterator[Block]:
    frame = _choose(_objects(path, table), table)
    header = [str(name) for name in _vector(_attributes(frame)["names"], table)]
    data, notes = {}, {}
    for name, place in pick_columns(header, wanted, table.file).items():
        data[name], notes[name] = _column(_resolved(frame.value[place]), table)
    yield Block(pd.DataFrame(data), header, notes)


def _objects(path: Path, table: Table) -> dict[str, RObject]:
    data = path.read_bytes()
    try:
        if data[:2] in _UNPACK:
            data = _UNPACK[data[:2]].decompress(data)
        body = data.removeprefix(b"RDX2\n").removeprefix(b"RDX3\n")
        with warnings.catch_warnings(action="ignore"):
            quick = body.startswith(b"X\n")
            top = (_QuickParser(body[2:]).parse_all() if quick else parse_data(data)).object
    except (NotImplementedError, ValueError, LookupError, struct.error, lzma.LZMAError):
        raise InputError(f"{table.file} cannot be read as R data. Save it again.") from None
    return _named(top) if top.info.type is RObjectType.LIST else {path.stem: top}


def _choose(objects: dict[str, RObject], table: Table) -> RObject:
    frames = {
        name: found
        for name, found in objects.items()
        if found.info.type is RObjectType.VEC and "row.names" in _attributes(found)
    }
    if table.sheet in frames:
        return frames[str(table.sheet)]
    if table.sheet or len(frames) != 1:
        raise InputError(
            f"{table.file} holds {len(frames)} data frames; name one with `sheet`. "
            + suggest(table.sheet or "", frames)
        )
    return next(iter(frames.values()))


def _resolved(found: RObject) -> RObject:
    return found.referenced_object or found


def _named(pairs: RObject | None) -> dict[str, RObject]:
    named = {}
    while pairs is not None and pairs.info.type is RObjectType.LIST and pairs.tag is not None:
        named[_resolved(pairs.tag).value.value.decode(errors="replace")] = _resolved(pairs.value[0])
        pairs = pairs.value[1]
    return named


def _attributes(found: RObject) -> dict[str, RObject]:
    return _named(found.attributes)


def _vector(found: RObject, table: Table) -> Any:
    if found.info.type is RObjectType.STR:
        distinct = {id(item): item for item in found.value}
        texts = {key: _string(item, table) for key, item in distinct.items()}
        return pd.array([texts[id(item)] for item in found.value], dtype="str")
    if found.info.type not in (RObjectType.INT, RObjectType.REAL, RObjectType.LGL):
        return None
    return np.ma.filled(np.ma.asarray(found.value).astype(float), np.nan)


def _string(item: RObject, table: Table) -> str | None:
    if item.value is None:
        return None
    return item.value.decode(
        "latin-1" if item.info.gp & CharFlags.LATIN1 else table.encoding or "utf-8"
    )


def _column(found: RObject, table: Table) -> tuple[Any, Notes]:
    """A factor becomes its labels. haven's labelled vectors keep their codes."""
    attributes = _attributes(found)

    def attribute(name: str) -> Any:
        vector = _vector(attributes[name], table) if name in attributes else None
        return [] if vector is None else vector

    values = _vector(found, table)
    if "levels" in attributes:
        values = attribute("levels").take(np.nan_to_num(values).astype(int) - 1, allow_fill=True)
    names = _attributes(attributes["labels"]).get("names") if "labels" in attributes else None
    labels = map(str, _vector(names, table)) if names else []
    missing = [(code, code) for code in attribute("na_values")]
    if len(ends := attribute("na_range")):
        missing.append(tuple(ends))
    value_labels = dict(zip(attribute("labels"), labels, strict=False))
    return values, Notes(next(iter(attribute("label")), None), value_labels, missing)
