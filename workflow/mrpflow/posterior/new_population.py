"""A user's own table of counts, given in a notebook, as a population."""

import numpy as np
import pandas as pd

from mrpflow.columns import COUNT
from mrpflow.errors import InputError, suggest
from mrpflow.levels import level_codes
from mrpflow.study.codes import code_key
from mrpflow.study.variables import Variable, Variables


def prepare_population(
    table: pd.DataFrame, count: str, variables: Variables, keys: list[str]
) -> tuple[pd.DataFrame, Variables]:
    """The cells, and the study's variables with one more for each key that only the table has."""
    if count not in table:
        raise InputError(
            f"The population has no column '{count}'. Name its counts with `count=`. "
            + suggest(count, map(str, table.columns))
        )
    table = table.reset_index(drop=True)
    people = pd.to_numeric(table[count], errors="coerce").astype(float)
    for row in np.flatnonzero(~people.between(0, np.inf, inclusive="left")):
        raise InputError(
            f"Row {row + 1} of the population has {count} = {table[count][row]}. Every row needs "
            "a number, zero or more."
        )
    if not people.any():
        raise InputError(f"The population has nobody in it. Check its column '{count}'.")
    variables, columns = dict(variables), {}
    for name in table.columns.drop(count):
        if name in variables and variables[name].of not in (None, *table.columns):
            raise InputError(f"The population has {name}, and needs {variables[name].of} for it.")
        if name in keys and name not in variables:
            levels = table[name].dropna().astype("category").cat.categories.astype(str)
            spellings = {code_key(level): level for level in levels}
            variables[name] = Variable(levels=list(spellings.values()) or ["none"])
        if name in variables:
            columns[name] = _as_levels(table[name], variables[name])
    cells = table.drop(columns=count).assign(**columns)
    for row in np.flatnonzero(cells.duplicated()):
        raise InputError(
            f"Row {row + 1} of the population repeats an earlier cell. Remove it, or add up the "
            "counts of such rows."
        )
    plain = [name for name in columns if variables[name].of is None]
    for name in sorted(columns.keys() - set(plain)):
        for row in np.flatnonzero(
            columns[name].codes != level_codes(cells[plain], variables, name)
        ):
            raise InputError(
                f"Row {row + 1} of the population has another {name} than the study gives its "
                f"{variables[name].of}. Rename the column to use it as a key of its own."
            )
    return cells[plain].assign(**{COUNT: people}), variables


def _as_levels(column: pd.Series, variable: Variable) -> pd.Categorical:
    for row in np.flatnonzero(column.isna()):
        raise InputError(f"Row {row + 1} of the population has no {column.name}. Fill it in.")
    positions = {code_key(level): position for position, level in enumerate(variable.levels)}
    codes, values = pd.factorize(column.astype(str))
    for value in values:
        if code_key(value) not in positions:
            raise InputError(
                f"The population has {column.name} = '{value}', which is not one of its levels. "
                + suggest(value, variable.levels)
            )
    found = np.array([positions[code_key(value)] for value in values])
    return pd.Categorical.from_codes(found[codes], variable.levels)
