"""Stand-ins for tables of area-level predictors and official results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from mrpflow.simulate.people import Floats
from mrpflow.simulate.raw import RawTables, cannot_simulate, stack, with_constants
from mrpflow.simulate.spellings import Spelling, holds, matches, telling_rows
from mrpflow.simulate.streams import Streams
from mrpflow.study.recodes import Amount
from mrpflow.study.sources import Predictor, PredictorTable

# On the logit scale: between areas, of their change over all periods, and between periods.
LEVEL_SD, TREND_SD, NOISE_SD = 0.3, 0.4, 0.1
DEFAULT_PERIODS = (1, 10)
WITHOUT_SPELL = 0.2


@dataclass(frozen=True)
class PredictorWriter:
    """A number depends on its file, column, area and period alone, so predictors can share it."""

    areas: list[str]
    populations: Floats
    counted: set[tuple[str, str]]  # files and columns that hold numbers of people, not shares
    raw: RawTables
    streams: Streams

    def write(self, predictor: Predictor) -> None:
        first, last = predictor.periods or DEFAULT_PERIODS
        for table in predictor.tables:
            if table.file in self.raw.simulation.keep:
                continue
            areas = self._areas(table)
            if table.start and table.end:
                random = self.streams("spells", table.file, table.start)
                spells = np.sort(random.integers(first, last + 1, (len(areas), 2))).astype(float)
                spells[random.random(len(areas)) < WITHOUT_SPELL] = np.nan
                frame = areas.assign(**{table.start: spells[:, 0], table.end: spells[:, 1]})
            else:
                frame = self._numbers(table, areas, range(first, last + 1))
            self.raw.add_rows(table, frame)

    def _areas(self, table: PredictorTable) -> pd.DataFrame:
        """The codes of the areas that the table can hold, indexed by their position."""
        spellings = self.raw.spell(table, table.area, self.areas)
        places = sorted(place for place in spellings if place >= 0)
        return pd.DataFrame([spellings[place][-1] for place in places], places, dtype="category")

    def _numbers(self, table: PredictorTable, areas: pd.DataFrame, span: range) -> pd.DataFrame:
        rows: list[tuple[Spelling, float]] = [({}, 0.0)]
        if column := table.period:
            rows = [
                ({column: str(period)}, (period - span[0]) / len(span) - 0.5)
                for period in span
                if matches(str(period), table.keep.get(column, [str(period)]))
                and not matches(str(period), table.exclude.get(column, []))
            ]
        if not rows:
            raise cannot_simulate(
                table.file, "none of the predictor's `periods` passes its filters."
            )
        numerators = {name for amount in table.value for name in amount.source}
        columns = sorted({name for amount in table.value + table.over for name in amount.source})
        frames = []
        for period, progress in rows:
            for kind, row in enumerate(_kinds_of_row(table, period)):
                frame = with_constants(areas, row)
                for name in columns:
                    values = self._column(table, name, name in numerators, kind, progress)
                    frame[name] = values[areas.index]
                frames.append(frame)
        return stack(frames)

    def _column(
        self, table: PredictorTable, name: str, numerator: bool, kind: int, progress: float
    ) -> Floats:
        if not numerator:
            return np.round(self.populations)
        size, key = len(self.areas), ("predictor", table.file, name, kind)
        level, trend = self.streams(*key).normal(size=(2, size))
        noise = self.streams(*key, progress).normal(size=size)
        shares = expit(LEVEL_SD * level + TREND_SD * trend * progress + NOISE_SD * noise)
        if (table.file, name) in self.counted:
            return np.ceil(shares * self.populations)
        return np.round(shares, 4)


def counted_columns(predictor: Predictor, counts: bool) -> set[tuple[str, str]]:
    """The files and columns that must hold numbers of people."""
    return {
        (table.file, name)
        for table in predictor.tables
        if table.over or counts
        for amount in table.value + table.over
        for name in amount.source
    }


def _kinds_of_row(table: PredictorTable, period: Spelling) -> list[Spelling]:
    """Where rows add up, one for each way of counting, as for each party. Else just one."""

    def chosen(amounts: list[Amount], row: Spelling) -> int | None:
        return next((place for place, each in enumerate(amounts) if holds(each.when, row)), None)

    conditions = [amount.when for amount in table.value + table.over]
    others = [
        {key: codes for key, codes in when.items() if key not in period} for when in conditions
    ]
    kinds: dict[tuple[int | None, int | None], Spelling] = {}
    for row in telling_rows(others):
        row |= period
        kinds.setdefault((chosen(table.value, row), chosen(table.over, row)), row)
    return list(kinds.values())[: None if table.add_rows else 1]
