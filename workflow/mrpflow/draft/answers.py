"""The parts of a drafted poll that the population table has no say in."""

from mrpflow.draft import hints
from mrpflow.draft.text import (
    Lines,
    about_code,
    about_column,
    block,
    comment,
    entry,
    inline,
    quote,
    some,
    undecided,
)
from mrpflow.errors import InputError
from mrpflow.sources.describe import Column
from mrpflow.study.codes import OUTCOME_WORDS

_MOST_ANSWERS = 30
_MOST_QUESTIONS_LISTED = 40


def outcome_recode(name: str, column: Column | None, unused: list[Column]) -> Lines:
    if column is None:
        questions = [each for each in unused if 2 <= each.distinct <= 12]
        listed = [about_column(each) for each in questions[:_MOST_QUESTIONS_LISTED]]
        more = ["and more"] * (len(questions) > len(listed))
        return [
            *comment("`mrpflow init --outcome COLUMN` writes this recode. Columns with few codes:"),
            *(line for text in listed + more for line in comment(f"- {text}")),
            *undecided(name, "the question, as {from: COLUMN, map: {1: 1, 2: 0}, missing: [9]}"),
        ]
    if not 2 <= column.distinct <= _MOST_ANSWERS:
        raise InputError(
            f"{column.raw}: an outcome needs 2 to {_MOST_ANSWERS} different answers, and this has "
            f"{column.distinct:,}. Choose another; or leave --outcome out, and `map` ranges."
        )
    # Bare numbers are settled only if they are 0 and 1: beside a 2, a 1 may well mean no.
    answers = hints.answers(column)
    spelt = all(code.key in OUTCOME_WORDS for code in answers)
    mapped = []
    for code in answers:
        if code.key in OUTCOME_WORDS and (spelt or not code.key.isdigit()):
            mapped += entry(quote(code.text), str(OUTCOME_WORDS[code.key]), about_code(code))
        else:
            mapped += undecided(quote(code.text), about_code(code))
    missing = [code for code in column.codes if hints.is_no_answer(code)]
    return block(
        name,
        [
            *entry("from", quote(column.name)),
            *comment("Estimates are the share of 1s among the 1s and 0s. Give each code 1 or 0,"),
            *comment("or move it to `missing`, which leaves those respondents out."),
            *block("map", mapped),
            *entry(
                "missing",
                inline(code.text for code in missing),
                "; ".join(map(about_code, missing)),
            ),
        ],
    )


def weight_entry(unused: list[Column]) -> Lines:
    """Only a lone candidate with a weight's name and mean is taken: `weight` may be in kilos."""
    named = [each for each in unused if _is_named_weight(each)]
    candidates = named + [each for each in unused if each not in named and _has_fractions(each)]
    if not candidates:
        return comment("No column looks like a survey weight. If one is, add `weight: COLUMN`.")
    if len(candidates) == 1 and named and 0.8 < _mean(named[0]) < 1.25:
        return entry("weight", quote(named[0].name), f"its mean is {_mean(named[0]):.2f}")
    guesses = some(map(about_column, candidates), 6)
    return undecided("weight", f"the column of survey weights, or null for none. Perhaps {guesses}")


def _is_named_weight(column: Column) -> bool:
    return hints.hinted(f"{column.name} {column.label}", hints.WEIGHT) and column.mostly_numeric


def _has_fractions(column: Column) -> bool:
    in_doubt = column.raw.values.in_doubt.any()
    fractions = in_doubt or (column.numbers % 1 > 0).any()
    return column.mostly_numeric and bool(fractions) and not (column.numbers < 0).any()


def _mean(column: Column) -> float:
    values, at = column.raw.values, column.raw.positions
    numbers = values.numbers[at][~values.blank[at]]
    return float(numbers.mean())


def id_entry(unused: list[Column]) -> Lines:
    named = [
        column
        for column in unused
        if hints.hinted(f"{column.name} {column.label}", hints.ID)
        and column.distinct > column.rows / 10
    ]
    if not named:
        return []
    column = named[0]
    if column.distinct == column.rows:
        return entry("id", quote(column.name), "a respondent who comes twice counts once")
    return undecided(
        "id",
        f"{column.name} has {column.distinct:,} values in {column.rows:,} rows. List the columns "
        "that identify a respondent, so that copies count once; or write []",
    )
