"""The levels into which a column is recoded, and the ways in which files spell them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mrpflow.sources.raw import RawTable
from mrpflow.study.codes import OUTCOME_WORDS, code_key, is_number
from mrpflow.study.recodes import Recode
from mrpflow.study.source_checks import has_numeric_periods, supplied_by
from mrpflow.study.sources import Census
from mrpflow.study.us_states import STATES
from mrpflow.study.variables import Variables

# Beside the positions of levels:
MISSING, DROPPED, UNKNOWN = -1, -2, -3

Levels = NDArray[np.int32]


@dataclass(frozen=True)
class Target:
    name: str
    levels: list[str]
    spellings: dict[str, int]
    is_outcome: bool = False

    @classmethod
    def of(cls, name: str, levels: list[str]) -> Self:
        spellings = {code_key(level): position for position, level in enumerate(levels)}
        states = [(code_key(state.postal), code_key(state.name)) for state in STATES]
        # Other countries' areas share a few postal codes with US states, but never most.
        pairs = [*states, *(pair[::-1] for pair in states)]
        aliases = {alias: spellings[key] for key, alias in pairs if key in spellings}
        if len(aliases) > 0.9 * len(levels):
            spellings = aliases | spellings
        return cls(name, levels, spellings)

    @classmethod
    def outcome(cls, name: str) -> Self:
        return cls(name, ["0", "1"], OUTCOME_WORDS, is_outcome=True)

    def position(self, level: str) -> int:
        return self.spellings.get(code_key(level), UNKNOWN)

    def state_codes(self, kind: str) -> dict[str, int]:
        return {
            code_key(str(getattr(state, kind))): max(map(self.position, (state.postal, state.name)))
            for state in STATES
        }


def look_up(keys: Iterable[str], positions: dict[str, int]) -> Levels:
    return np.array([positions.get(key, UNKNOWN) for key in keys], np.int32)


def census_targets(table: RawTable, census: Census, variables: Variables) -> dict[str, Target]:
    """A census's periods may be any numbers, so those that it has are levels too."""
    targets = {}
    for name in sorted(supplied_by(census)):
        levels, recode = variables[name].levels, census.columns.get(name)
        if has_numeric_periods(variables[name]) and not (recode and recode.cut):
            periods = _periods(table, recode) if recode else [census.set[name]]
            levels = list(dict.fromkeys(map(code_key, [*levels, *filter(is_number, periods)])))
        targets[name] = Target.of(name, levels)
    return targets


def _periods(table: RawTable, recode: Recode) -> list[str]:
    periods = recode.named_levels
    for part in recode.parts:
        if part.source and not part.map and not part.codes:
            values = table[part.source].values
            pairs = zip(values.keys, values.label_keys, strict=True)
            periods += [label if is_number(label) else key for key, label in pairs]
    return periods
