"""Tables whose columns are the study's variables, as categoricals in the study's order."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrpflow.study.variables import Variables


def level_codes(frame: pd.DataFrame, variables: Variables, name: str) -> NDArray[np.int64]:
    """Each row's position among the levels of `name`, or -1 where it is missing.

    A grouping variable that the frame lacks, such as `region`, comes from the one that it groups.
    """
    variable = variables[name]
    if name in frame or variable.of is None:
        labels = frame[name].astype("category").cat
        positions = pd.Index(variable.levels).get_indexer(labels.categories.astype(str))
        return np.append(positions, -1)[labels.codes.to_numpy()]
    return np.append(group_codes(variables, name), -1)[level_codes(frame, variables, variable.of)]


def group_codes(variables: Variables, name: str) -> NDArray[np.int64]:
    """For a grouping variable: the group's position for each level that it groups."""
    variable = variables[name]
    group_of = variable.group_of
    members = variables[str(variable.of)].levels
    return pd.Index(variable.levels).get_indexer([group_of[member] for member in members])


def with_levels(frame: pd.DataFrame, variables: Variables, names: Iterable[str]) -> pd.DataFrame:
    """The frame with each named variable, grouping ones too, as a categorical of all its levels."""
    return frame.assign(
        **{
            name: pd.Categorical.from_codes(
                level_codes(frame, variables, name), variables[name].levels
            )
            for name in names
        }
    )


def all_combinations(variables: Variables, names: Iterable[str]) -> pd.DataFrame:
    """One row for each combination of levels; the last variable varies fastest."""
    sizes = {name: len(variables[name].levels) for name in names}
    count = int(np.prod(list(sizes.values())))
    codes = np.indices(list(sizes.values())).reshape(len(sizes), count)
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(column, variables[name].levels)
            for name, column in zip(sizes, codes, strict=True)
        },
        index=pd.RangeIndex(count),
    )
