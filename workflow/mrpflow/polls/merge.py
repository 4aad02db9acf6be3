"""All of an outcome's polls as one table of respondents, and the count of what was dropped."""

from collections import Counter

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT, OUTCOME, PERSON, POLL, WEIGHT
from mrpflow.errors import InputError
from mrpflow.levels import with_levels
from mrpflow.polls.columns import DROPPED_FOR, MEANINGS, WEIGHT_GROUP
from mrpflow.polls.panels import link_people
from mrpflow.polls.repeats import hash_rows, refuse_repeated_polls
from mrpflow.polls.weights import rescaled
from mrpflow.sources.ledger import Ledger, require_rows, sample_rows
from mrpflow.study.sources import Poll
from mrpflow.study.variables import Variables


def merge_polls(
    parts: list[pd.DataFrame],
    polls: list[Poll],
    variables: Variables,
    modelled: list[str],
    impute: bool,
    masked: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Respondents, and their part of sample.csv, from what `read_poll` gave for each poll.

    With `impute`, rows stay that lack only variables of the person. `masked` says that the answers
    were wiped for a blind rehearsal, and so are all alike.
    """
    _check_meanings(parts, polls)
    names = sorted({str(name) for part in parts for name in part.columns if name in variables})
    imputed = sorted(name for name in modelled if impute and variables[name].role == "person")
    required = sorted(set(modelled) - set(imputed))
    people = np.split(link_people(parts, polls), np.cumsum([len(part) for part in parts]))
    kept, samples, contents = [], [], {}
    for part, poll, person in zip(parts, polls, people, strict=False):
        rows = part.reindex(columns=[*names, OUTCOME, COUNT, WEIGHT, WEIGHT_GROUP, DROPPED_FOR])
        rows.attrs = {}
        rows = with_levels(rows, variables, names).assign(**{POLL: poll.title, PERSON: person})
        rows, sample = _keep(rows, poll, required, imputed)
        if poll.weight is None or poll.weight.rescale:
            rows[WEIGHT] = rescaled(rows[WEIGHT], rows[COUNT], rows[WEIGHT_GROUP])
        if poll.repeats != "all":
            compared = [name for name in names if name in poll.columns]
            contents[poll.title] = hash_rows(rows[[*compared, OUTCOME, COUNT]])
        kept.append(rows.drop(columns=[WEIGHT_GROUP, DROPPED_FOR]))
        samples.append(sample)
    refuse_repeated_polls(contents)
    respondents = pd.concat(kept, ignore_index=True)
    respondents[POLL] = pd.Categorical(respondents[POLL], [poll.title for poll in polls])
    respondents[PERSON] = pd.factorize(respondents[PERSON])[0]
    _check_answers(respondents, polls, imputed, masked)
    return respondents, pd.concat(samples, ignore_index=True)


def _keep(
    rows: pd.DataFrame, poll: Poll, required: list[str], imputed: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    ledger = Ledger(len(rows))
    for reason in rows[DROPPED_FOR].dropna().unique():
        ledger.drop((rows[DROPPED_FOR] == reason).to_numpy(), reason)
    for name in required:
        ledger.drop(rows[name].isna().to_numpy(), f"missing {name}")
    rows = rows[ledger.kept]
    # sample.csv counts the file's rows, and a cell has become two.
    each = 2 if poll.counts else 1
    dropped = {reason: count // each for reason, count in ledger.counts().items()}
    require_rows(poll.file, len(rows), dropped)
    gaps = rows[imputed].isna().to_numpy()[::each]
    patterns = Counter(
        "missing " + " and ".join(np.array(imputed)[gap]) for gap in gaps[gaps.any(axis=1)]
    )
    return rows, sample_rows(poll.title, len(rows) // each, dropped, patterns)


def _check_meanings(parts: list[pd.DataFrame], polls: list[Poll]) -> None:
    """Refuse a label that two polls recode differently, as when its code changed between them."""
    seen: dict[tuple[str, str], tuple[str, str]] = {}
    for part, poll in zip(parts, polls, strict=True):
        for name, meanings in part.attrs.get(MEANINGS, {}).items():
            for label, level in meanings.items():
                other_level, other = seen.setdefault((name, label), (level, poll.title))
                if other_level != level:
                    raise InputError(
                        f"The answer labelled '{label}' becomes {name} '{other_level}' in {other}, "
                        f"but '{level}' in {poll.title}. Its code may differ between the polls: "
                        "give each its own `map`. If this is meant, put the label in `map` in "
                        "place of the code."
                    )


def _check_answers(
    respondents: pd.DataFrame, polls: list[Poll], imputed: list[str], masked: bool
) -> None:
    files = ", ".join(dict.fromkeys(poll.file for poll in polls))
    answers = respondents.loc[respondents[COUNT] > 0, OUTCOME].unique()
    if len(answers) < 2 and not masked:
        raise InputError(
            f"{files}: the outcome is constant, {answers.sum():.0f} for everyone who is kept. "
            "Its `map` must give 1 for some answers and 0 for others."
        )
    for name in imputed:
        if respondents[name].isna().all():
            raise InputError(f"{files}: {name} is missing for everyone. Check its recode.")
