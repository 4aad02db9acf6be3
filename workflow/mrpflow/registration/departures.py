"""Where two plans differ."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import yaml


@dataclass(frozen=True)
class Departure:
    path: tuple[str, ...]
    registered: str
    now: str

    @property
    def key(self) -> str:
        return ".".join(self.path)

    @property
    def covering_keys(self) -> list[str]:
        """Its key and each one above it, nearest first."""
        return [".".join(self.path[:depth]) for depth in range(len(self.path), 0, -1)]


def find_departures(registered: Any, now: Any, path: tuple[str, ...] = ()) -> Iterator[Departure]:
    """The smallest parts that differ. A list's items are numbered from 1."""
    if registered == now:
        return
    if isinstance(registered, dict) and isinstance(now, dict):
        for key in registered | now:
            yield from find_departures(registered.get(key), now.get(key), (*path, key))
    elif _is_list_of_parts(registered) and _is_list_of_parts(now):
        for position, old, new in _changed_items(registered, now):
            yield from find_departures(old, new, (*path, str(position + 1)))
    else:
        yield Departure(path, _shown(registered), _shown(now))


def _is_list_of_parts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _changed_items(registered: list[Any], now: list[Any]) -> Iterator[tuple[int, Any, Any]]:
    """Aligned first, so that dropping one poll does not show as a change to all that follow."""
    old, new = ([json.dumps(item, sort_keys=True) for item in side] for side in (registered, now))
    for change, i, i_end, j, j_end in SequenceMatcher(a=old, b=new, autojunk=False).get_opcodes():
        if change != "equal":
            for offset, pair in enumerate(zip_longest(registered[i:i_end], now[j:j_end])):
                yield (j if pair[0] is None else i) + offset, *pair


def _shown(value: Any) -> str:
    if value is None:
        return "(none)"
    if isinstance(value, str):
        return value
    text = yaml.safe_dump(
        value, default_flow_style=True, allow_unicode=True, sort_keys=False, width=float("inf")
    )
    return text.strip()
