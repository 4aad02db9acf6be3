"""Stand-ins for polls: samples that are unrepresentative on purpose, with gaps in their answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, OUTCOME, POLL, WEIGHT
from mrpflow.levels import level_codes
from mrpflow.simulate.people import Floats, People
from mrpflow.simulate.raw import (
    Ints,
    RawTables,
    cannot_simulate,
    encode,
    serial,
    with_constants,
)
from mrpflow.simulate.spellings import DROPPED, MISSING, WEIGHT_COLUMN, Spellings, examples
from mrpflow.simulate.streams import Streams
from mrpflow.study.sources import Poll, Weight
from mrpflow.study.variables import with_role

WEIGHT_NOISE_SD = 0.2
BLANK_WEIGHTS = 0.05
LINKED_ROWS = 10


@dataclass(frozen=True)
class Pollster:
    outcome: str
    population: pd.DataFrame
    chances: Callable[[pd.DataFrame], Floats]  # the truth, for any people
    people: People
    raw: RawTables

    def run(self, polls: list[Poll]) -> pd.DataFrame:
        """Add the polls to `raw`. Returns the respondents that reading them should give."""
        levels = {name: variable.levels for name, variable in self.people.variables.items()}
        levels[self.outcome] = ["0", "1"]
        spellings = [self.raw.spell_source(poll, levels) for poll in polls]
        periods = [self._periods(each) for each in spellings]
        surveys = sum(map(len, periods))
        sizes = np.diff(np.arange(surveys + 1) * self.people.simulation.respondents // surveys)
        remaining = iter(sizes.tolist())
        found = [
            self._poll(poll, spelled, {period: next(remaining) for period in polled})
            for poll, spelled, polled in zip(polls, spellings, periods, strict=True)
        ]
        return pd.concat(found, ignore_index=True)

    def _periods(self, spellings: dict[str, Spellings]) -> list[int | None]:
        time = with_role(self.people.variables, "time")
        return (
            [*sorted(place for place in spellings[time] if place >= 0)]
            if time in spellings
            else [None]
        )

    def _poll(
        self, poll: Poll, spellings: dict[str, Spellings], sizes: dict[int | None, int]
    ) -> pd.DataFrame:
        stream = partial(self.people.streams, "poll", poll.file, sorted(poll.keep.items()))
        people = self._sample(poll, spellings, sizes, stream)
        chances = self.chances(people)
        answers = (stream("answers", self.outcome).random(len(people)) < chances).astype(np.int64)
        names = [name for name in spellings if name != self.outcome]
        meanings = {name: level_codes(people, self.people.variables, name) for name in names}
        weights = np.ones(len(people))
        if poll.counts:
            cells = pd.DataFrame({**meanings, OUTCOME: answers}).groupby(names)[OUTCOME]
            totals = cells.agg(["sum", "size"])
            keys = {name: totals.index.get_level_values(name).to_numpy() for name in names}
            frame = encode(poll.file, spellings, keys, partial(stream, "codes"))
            frame[poll.counts.successes] = totals["sum"].to_numpy()
            frame[poll.counts.failures] = (totals["size"] - totals["sum"]).to_numpy()
            self.raw.add_rows(poll, self._with_bookkeeping(poll, frame))
        else:
            for name in names:
                if self.people.variables[name].role == "person" and MISSING in spellings[name]:
                    silent = stream("missing", name).random(len(people))
                    meanings[name][silent < self.people.trait(name).missing] = MISSING
            weights = self._write(
                poll,
                spellings,
                meanings | {self.outcome: answers},
                people[WEIGHT].to_numpy(),
                stream,
            )
        known = self._as_variables(meanings)
        return known.assign(
            **{OUTCOME: 1.0 * answers, COUNT: 1.0, WEIGHT: weights, POLL: poll.title}
        )

    def _sample(
        self,
        poll: Poll,
        spellings: dict[str, Spellings],
        sizes: dict[int | None, int],
        stream: Streams,
    ) -> pd.DataFrame:
        """People, with the inverse of their chance of being polled as their weight."""
        variables, time = self.people.variables, with_role(self.people.variables, "time")
        cells = {
            name: level_codes(self.population, variables, name)
            for name in sorted(variables)
            if name in self.population
        }
        periods = cells[time] if time in spellings else None
        rows = (
            np.flatnonzero(np.isin(periods, np.array([*sizes])))
            if periods is not None
            else slice(None)
        )
        cells = {name: codes[rows] for name, codes in cells.items()}
        counts = self.population[COUNT].to_numpy()[rows]
        response = np.ones(len(counts))
        for name in [name for name in cells if name != time]:
            response *= self._reach(name, spellings)[cells[name]]
        drawn = []
        for period, size in sizes.items():
            odds = counts * response * (1 if period is None else cells[str(time)] == period)
            if not odds.any():
                raise cannot_simulate(poll.file, "its levels are of nobody in the population.")
            drawn.append(stream("people", period).choice(len(odds), size, p=odds / odds.sum()))
        chosen = np.concatenate(drawn)
        codes = {name: column[chosen] for name, column in cells.items()}
        for name in sorted(spellings.keys() - {self.outcome, *cells}):
            odds = np.exp(self.people.log_shares(name)) * self._reach(name, spellings)
            codes[name] = stream("trait", name).choice(len(odds), len(chosen), p=odds / odds.sum())
        return self._as_variables(codes).assign(**{WEIGHT: 1 / response[chosen]})

    def _reach(self, name: str, spellings: dict[str, Spellings]) -> Floats:
        response = self.people.response(name)
        if name not in spellings:
            return response
        return response * np.isin(np.arange(len(response)), list(spellings[name]))

    def _as_variables(self, codes: dict[str, Ints]) -> pd.DataFrame:
        variables = self.people.variables
        return pd.DataFrame(
            {name: pd.Categorical.from_codes(codes[name], variables[name].levels) for name in codes}
        )

    def _write(
        self,
        poll: Poll,
        spellings: dict[str, Spellings],
        meanings: dict[str, Ints],
        weights: Floats,
        stream: Streams,
    ) -> Floats:
        """Mix in rows that a reader must drop. Returns the weights that it should give the rest."""
        size, area = len(weights), with_role(self.people.variables, "area")
        possible = [(self.outcome, MISSING), (area, MISSING)]
        possible += [(name, DROPPED) for name in spellings if name != self.outcome]
        faults = [
            (name, how) for name, how in possible if name in spellings and how in spellings[name]
        ]
        extra = round(size * self.people.simulation.no_answer) if faults else 0
        rows = np.concatenate([np.arange(size), stream("unusable").integers(size or 1, size=extra)])
        meanings = {name: codes[rows] for name, codes in meanings.items()}
        # Half of them have the first fault, which is no answer; the rest have each in turn.
        for turn, (name, how) in enumerate(faults):
            meanings[name][size + extra // 2 + turn :: len(faults)] = how
        if faults:
            meanings[faults[0][0]][size : size + extra // 2] = faults[0][1]
        frame = encode(poll.file, spellings, meanings, partial(stream, "codes"))
        weights = _add_weights(frame, poll, weights[rows], stream("weights"))[:size]
        frame = frame.take(np.argsort(rows, kind="stable"))
        self.raw.add_rows(poll, self._with_bookkeeping(poll, frame))
        return weights / weights.mean() if size and (poll.weight or Weight()).rescale else weights

    def _with_bookkeeping(self, poll: Poll, frame: pd.DataFrame) -> pd.DataFrame:
        """Everyone has an ID of their own. The first few are linked to an earlier poll's."""
        frame = frame.assign(**{name: serial(frame) for name in poll.id if name not in frame})
        linked = [str(number) for number in serial(frame)[:LINKED_ROWS]]
        for panel in poll.earlier:
            newcomers = [*examples(panel.missing), ""][:1] * (len(frame) - len(linked))
            frame[panel.source] = pd.Categorical(linked + newcomers)
        return with_constants(frame, dict.fromkeys(poll.weight.within if poll.weight else [], "1"))


def _add_weights(
    frame: pd.DataFrame, poll: Poll, inverse_chances: Floats, random: np.random.Generator
) -> Floats:
    """Each row's weight goes in the column of its answer's wave; other waves get other numbers."""
    default = poll.weight.source if poll.weight else None
    wanted = frame.pop(WEIGHT_COLUMN) if WEIGHT_COLUMN in frame else pd.Series("", frame.index)
    columns = sorted({default, *wanted.astype("category").cat.categories} - {None, ""}, key=str)
    weights = np.ones(len(frame))
    for column in columns:
        values = inverse_chances * random.lognormal(0, WEIGHT_NOISE_SD, len(frame))
        values = np.maximum(np.round(values / np.mean(inverse_chances), 2), 0.01)
        read = values
        if poll.weight and isinstance(poll.weight.blank, float):
            values = np.where(random.random(len(frame)) < BLANK_WEIGHTS, np.nan, values)
            read = np.nan_to_num(values, nan=poll.weight.blank)
        frame[column] = values
        weights = np.where(
            wanted.isin([column, ""] if column == default else [column]), read, weights
        )
    return weights
