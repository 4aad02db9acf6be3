"""How figures and the report write numbers, names and lists."""

from collections.abc import Sequence

from mrpflow.study.analysis import MAIN, Estimate
from mrpflow.study.figures import Unit
from mrpflow.study.us_states import STATES
from mrpflow.study.variables import Variables

_STATE_NAMES = {state.postal: state.name for state in STATES}


def write_number(value: float, unit: Unit, decimals: int = 0) -> str:
    shown = round(value * (1 if unit == "number" else 100), decimals) + 0.0
    sign = "+" if unit == "points" and shown > 0 else ""
    return f"{sign}{shown:,.{decimals}f}{'%' * (unit == 'share')}".replace("-", "\N{MINUS SIGN}")


def listed(words: Sequence[str]) -> str:
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def heading(key: str, variables: Variables) -> str:
    label = variables[key].label if key in variables else None
    return label or key[0].upper() + key[1:].replace("_", " ")


def noun(key: str, variables: Variables) -> str:
    """A key's name within a sentence."""
    name = heading(key, variables)
    return name[0].lower() + name[1:] if name[1:] == name[1:].lower() else name


def level_name(key: str, level: str, variables: Variables, alone: bool = False) -> str:
    """`alone`: nothing nearby says what it is a level of, which `18-29` or `yes` would need."""
    if variables[key].outlines == "us-states":
        return _STATE_NAMES.get(level, level)
    bare = level[0].isdigit() or level.casefold() in ("yes", "no", "true", "false")
    needs_key = alone and bare and variables[key].role != "time"
    return f"{heading(key, variables)} {level}" if needs_key else level


def describe_estimate(label: str, estimate: Estimate, variables: Variables) -> str:
    """Such as `Turnout, by state and year, where race is White`."""

    def by(keys: list[str]) -> str:
        return f"by {listed([noun(key, variables) for key in keys])}"

    clauses = [label, by(estimate.by)] if estimate.by else [label]
    for key in sorted(estimate.where):
        clauses.append(f"where {noun(key, variables)} is {' or '.join(estimate.where[key])}")
    if estimate.difference:
        clauses.append(f"{estimate.difference.level} minus {estimate.difference.minus}")
    if estimate.minus_by is not None:
        wider = f"the figure {by(estimate.minus_by)}" if estimate.minus_by else "everybody's"
        clauses.append(f"minus {wider}")
    if estimate.minus_outcome:
        clauses.append(f"minus {estimate.minus_outcome}")
    if estimate.model != MAIN:
        clauses.append(f"from the model {estimate.model}")
    if not estimate.calibrated:
        clauses.append("not calibrated")
    return ", ".join(clauses)
