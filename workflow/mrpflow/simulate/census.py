"""Stand-ins for census files, and the population that follows from them."""

from functools import partial

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT
from mrpflow.levels import all_combinations
from mrpflow.simulate.people import Floats, People, spread_over
from mrpflow.simulate.raw import RawTables, cannot_simulate, encode, with_amounts
from mrpflow.simulate.spellings import DROPPED, MISSING, Spellings, examples
from mrpflow.study.codes import code_key, is_number
from mrpflow.study.source_checks import has_numeric_periods, supplied_by
from mrpflow.study.sources import Census
from mrpflow.study.variables import with_role

MAX_UNWEIGHTED_PEOPLE = 25_000_000
# Rows of people outside the study, such as children, for each row within it.
OUTSIDERS = 0.1


def simulate_population(
    censuses: list[Census], names: list[str], people: People, raw: RawTables
) -> pd.DataFrame:
    """Cells of `names`, for every period: linear between censuses, and held beyond them."""
    time = with_role(people.variables, "time")
    periods = people.variables[time].numbers if time else [0.0]
    counted: dict[float, Floats] = {}
    for census in censuses:
        for period, counts in _write_census(census, people, raw).items():
            own = sorted(supplied_by(census) - {time})
            extra = tuple(place for place, name in enumerate(own) if name not in names)
            counted[period] = counted.get(period, 0) + counts.sum(axis=extra)
    if not censuses:
        counted = {period: people.counts(names, period) for period in periods}
    cells = all_combinations(people.variables, [time, *names] if time else names)
    cells[COUNT] = _interpolate(counted, periods).ravel()
    return cells[cells[COUNT] > 0].reset_index(drop=True)


def _interpolate(counted: dict[float, Floats], periods: list[float]) -> Floats:
    """A cell that some censuses lack follows the others."""
    known = np.array(sorted(counted))
    counts = np.stack([np.ravel(counted[period]) for period in known])
    filled = np.zeros((len(periods), counts.shape[1]))
    pending = counts.any(axis=0)
    while pending.any():
        present = counts[:, pending.argmax()] > 0
        alike = ((counts > 0) == present[:, None]).all(axis=0)
        weights = [np.interp(periods, known[present], unit) for unit in np.eye(present.sum())]
        filled[:, alike] = np.transpose(weights) @ counts[np.ix_(present, alike)]
        pending &= ~alike
    return filled


def _write_census(census: Census, people: People, raw: RawTables) -> dict[float, Floats]:
    """Add the census to `raw`. Returns its counts by period, with axes in order of name."""
    time = with_role(people.variables, "time")
    levels = {name: people.variables[name].levels for name in supplied_by(census)}
    names = sorted(levels.keys() - {time})
    periods = people.variables[time].numbers if time in levels else [0.0]
    if time in levels and has_numeric_periods(people.variables[time]):
        levels[time] = _census_periods(census, time, levels[time], raw)
        periods = list(map(float, levels[time]))
    spellings = raw.spell_source(census, levels)
    places = sorted(place for place in spellings.get(str(time), [0]) if place >= 0)
    counts = np.zeros([len(periods), *(len(levels[name]) for name in names)])
    for place in places:
        counts[place] = people.counts(names, periods[place] if time in levels else None)
    axes = [time if time in levels else "_period", *names]
    for name in names:
        counts *= spread_over(
            np.isin(range(len(levels[name])), list(spellings[name])), [name], axes
        )
    if lacks := raw.details(census.file).lacks:
        lacking = [
            np.isin(levels.get(name, [""]), lacks.get(name, levels.get(name, [""])))
            for name in axes
        ]
        counts[np.ix_(*lacking)] = 0
    if census.shares:
        counts[places] /= counts[places].sum(axis=tuple(range(1, counts.ndim)), keepdims=True)
    _add_rows(census, counts, axes, spellings, people, raw)
    return {periods[place]: counts[place] for place in places}


def _census_periods(census: Census, time: str, levels: list[str], raw: RawTables) -> list[str]:
    """A census may lie before, between or after the study's periods."""
    named = [*raw.details(census.file).covers.get(time, []), *levels]
    if recode := census.columns.get(time):
        named += [*recode.map.values(), *examples(census.keep.get(str(recode.source), []))]
    else:
        named.append(census.set[time])
    return sorted({code_key(period) for period in named if is_number(period)}, key=float)


def _add_rows(
    census: Census,
    counts: Floats,
    axes: list[str],
    spellings: dict[str, Spellings],
    people: People,
    raw: RawTables,
) -> None:
    stream = partial(people.streams, "census", census.file)
    cells = np.flatnonzero(counts)
    values = counts.ravel()[cells]
    if not census.count:
        if values.sum() > MAX_UNWEIGHTED_PEOPLE:
            reason = "it has a row for each person, and they are too many. Lower `people`."
            raise cannot_simulate(census.file, reason)
        cells = np.repeat(cells, values.astype(int))
        values = np.ones(len(cells))
    elif census.microdata and not census.shares:
        # Quarters use a codebook's implied decimals, and still add up exactly.
        part = np.ceil(values * stream("split").uniform(1, 3, len(cells))) / 4
        cells, values = np.repeat(cells, 2), np.column_stack([part, values - part]).ravel()
    unusable = [DROPPED, MISSING] if census.drop_incomplete else [DROPPED]
    faults = [(name, how) for name in spellings for how in unusable if how in spellings[name]]
    outsiders = stream("outsiders").integers(len(cells), size=int(OUTSIDERS * len(cells)))
    rows = np.concatenate([np.arange(len(cells)), outsiders if faults else outsiders[:0]])
    positions = np.unravel_index(cells[rows], counts.shape)
    meanings = {
        name: codes for name, codes in zip(axes, positions, strict=True) if name in spellings
    }
    for turn, (name, how) in enumerate(faults):
        meanings[name][len(cells) + turn :: len(faults)] = how
    frame = encode(census.file, spellings, meanings, stream)
    frame = with_amounts(frame, census.count, values[rows])
    raw.add_rows(census, frame.take(np.argsort(cells[rows], kind="stable")))
