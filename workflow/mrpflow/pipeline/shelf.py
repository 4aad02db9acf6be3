"""Chains that no job uses just now, kept under their keys in case an edit is undone."""

import os
import shutil
from pathlib import Path

from mrpflow.layout import Layout
from mrpflow.pipeline.job import Output
from mrpflow.pipeline.record import Record

KEPT_RULE = "chain"
SHELF = "earlier-chains"


def put_away(output: Output) -> None:
    """Clear a job's folder."""
    record = Record.load(output.folder) if output.rule == KEPT_RULE else None
    if record:
        place = _shelf(output.root) / record.key
        shutil.rmtree(place, ignore_errors=True)
        place.parent.mkdir(exist_ok=True)
        os.utime(output.folder.rename(place))
    elif output.folder.exists():
        shutil.rmtree(output.folder)


def take_back(output: Output, key: str) -> Record | None:
    place = _shelf(output.root) / key
    if record := Record.load(place):
        output.folder.parent.mkdir(parents=True, exist_ok=True)
        place.rename(output.folder)
    return record


def trim(root: Path, count: int) -> None:
    """Keep the `count` chains that were last in use."""
    places = sorted(_shelf(root).glob("*"), key=lambda place: -place.stat().st_mtime_ns)
    for place in places[count:]:
        shutil.rmtree(place)


def _shelf(root: Path) -> Path:
    return Layout(root).work / SHELF
