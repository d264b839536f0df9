"""Validate the labels of rows: `groups`, `by` and a time index."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils.evaluation.grouping import MIN_UNIT_COUNT, Grouping, RowSelection, count_runs
from course_utils.evaluation.validation.arrays import check_alignment, get_indexes

Groups = ArrayLike | Literal[False] | None
ALL_ROWS = "(all rows)"
MAX_SUBGROUP_COUNT = 100


def read_grouping(groups: Any, arguments: dict[str, Any]) -> Grouping:
    if groups is False:
        return Grouping(is_independent=True)
    times = _read_time_index(arguments)
    if groups is None:
        return Grouping(times=times)
    description = "each row's group, as one column such as df['patient']"
    codes, names = pd.factorize(_read_row_labels("groups", groups, description, arguments))
    if codes.min() < 0:
        raise ValueError(
            f"groups has {np.count_nonzero(codes < 0):,} missing value(s), the first at position "
            f"{codes.argmin()}. Give those rows a group, or leave them out of every argument."
        )
    names = pd.Index(np.asarray(names))  # The values of a categorical, with their own type.
    if times is not None:
        # Groups that are periods, such as the days of hourly rows, replace the finer times.
        order = np.argsort(times, kind="stable")
        periods = pd.unique(codes[order])
        if len(periods) == count_runs(codes[order]) <= times.max() + 1:
            times = np.argsort(periods)[codes]
    elif _is_time_index(names) and len(names) >= 2 * MIN_UNIT_COUNT:
        times = pd.factorize(names, sort=True)[0][codes]  # Each time block gets 2 dates or more.
    return Grouping(codes, times)


def read_subgroups(subgroup_labels: Any, arguments: dict[str, Any]) -> dict[Any, RowSelection]:
    """Return the rows of `ALL_ROWS`, and then of each subgroup."""
    subgroups: dict[Any, RowSelection] = {ALL_ROWS: slice(None)}
    if subgroup_labels is None:
        return subgroups
    description = "each row's subgroup, as one column such as df['region']"
    codes, names = pd.factorize(
        _read_row_labels("by", subgroup_labels, description, arguments), sort=True
    )
    if len(names) > MAX_SUBGROUP_COUNT or ALL_ROWS in list(names):
        raise ValueError(
            f"by has {len(names):,} values. It may have {MAX_SUBGROUP_COUNT}, and none called "
            f"{ALL_ROWS!r}. Cut a number into bands with pd.cut; pass ids as groups=..."
        )
    subgroups |= {name: np.flatnonzero(codes == code) for code, name in enumerate(names)}
    return subgroups | ({"(missing)": np.flatnonzero(codes < 0)} if codes.min() < 0 else {})


def _read_row_labels(
    argument_name: str, values: Any, description: str, arguments: dict[str, Any]
) -> pd.Series:
    if np.ndim(values) == 0 or np.shape(values)[1:] not in [(), (1,)]:
        raise ValueError(f"{argument_name} must give {description}.")
    check_alignment({**arguments, argument_name: values})
    return pd.DataFrame(values).iloc[:, 0]


def _read_time_index(arguments: dict[str, Any]) -> np.ndarray | None:
    """Return each row's index among the distinct times, if an index level has enough of them."""
    index = next(iter(get_indexes(arguments).values()), pd.RangeIndex(0))  # They are all equal.
    for level in filter(_is_time_index, map(index.get_level_values, range(index.nlevels))):
        codes, times = pd.factorize(level, sort=True)
        if codes.min() < 0:
            raise ValueError(
                f"The index lacks the time of {np.count_nonzero(codes < 0):,} row(s). "
                "Leave them out, or drop the index."
            )
        if len(times) >= MIN_UNIT_COUNT:
            return codes
    return None


def _is_time_index(index: pd.Index) -> bool:
    return index.inferred_type.startswith(("date", "period", "timedelta"))
