"""Detect the row numbers or row names that pandas and R save with a table."""

import re

import numpy as np
import pandas as pd

from course_utils.messages import warn_user

_UNNAMED = r"Unnamed: [01](\.\d+)*|\.\.\.1"  # pandas' and readr's names for an unnamed column
_INDEX_NAME = r"X|(?i:index|level_0|row.?(names?|number)?|obs|n[or]\.?|(.*[ _.])?id)|.*I[dD]"


def resolve_index(frame: pd.DataFrame, index_column: str | bool | None) -> pd.DataFrame:
    """Apply `index_column`. If it is None, drop saved row numbers and make row names the index.

    Row numbers must not become a feature: in a file sorted by class, they leak the target.
    """
    if index_column is False:
        return frame
    if index_column is not None:
        if index_column not in frame:
            raise ValueError(
                f"index_column must be False or one of {list(frame.columns[:30])}, "
                f"not {index_column!r}."
            )
        return frame.set_index(index_column)
    for name in frame.columns.tolist():
        is_candidate = re.fullmatch(f"{_UNNAMED}|index|level_0", str(name)) and frame.shape[1] > 1
        # reset_index() counts from 0, so a column "index" that counts from 1 may be data.
        starts = (0,) if name in ("index", "level_0") else (0, 1)
        if is_candidate and _are_row_numbers(frame[name], starts):
            warn_user(f"Left out the column {name!r}: it holds saved row numbers.")
            frame = frame.drop(columns=name)
    name, values = frame.columns[0], frame.iloc[:, 0]
    is_unnamed = re.fullmatch(_UNNAMED, str(name))
    has_index_name = re.fullmatch(_INDEX_NAME, str(name))
    is_integer = values.dtype.kind in "iu"
    can_be_index = values.dtype.kind in "OM" or is_integer and values.is_monotonic_increasing
    if is_unnamed and can_be_index and frame.shape[1] > 1 and values.nunique() == len(frame):
        warn_user(
            "The first column has no name, so it becomes the index and is not a feature. To keep "
            "it as a column, pass index_column=False."
        )
        return frame.set_index(name).rename_axis(None)
    if is_unnamed and is_integer or has_index_name and _are_row_numbers(values, (0, 1)):
        warn_user(
            f"Kept the column {name!r}, which may hold row numbers. If it is not a feature, pass "
            f"index_column={name!r}, and otherwise index_column=False."
        )
    return frame


def _are_row_numbers(values: pd.Series, starts: tuple[int, ...]) -> bool:
    """Return whether `values` is a permutation of consecutive integers from one of `starts`."""
    if values.dtype.kind not in "iu" or values.min() not in starts:
        return False
    return np.array_equal(np.sort(values), np.arange(len(values)) + values.min())
