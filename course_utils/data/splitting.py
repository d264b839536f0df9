"""The split of a table into training and test rows."""

from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import train_test_split

from course_utils.data.loading import Source, load_data
from course_utils.messages import join_words, suggest_spelling, warn_user


def prep_data(
    source: Source,
    target: Hashable,
    *,
    train_size: float = 2 / 3,
    seed: int | None = 1234,
    stratify: bool = False,
    train_rows: ArrayLike | None = None,
    **options: Any,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series, pd.Series]:
    """Load a table and split it into training and test rows.

    The split is the one that ``train_test_split`` makes. Rows keep their index, and nothing
    is encoded, scaled or filled. Rows without a target are left out, with a warning.

    Parameters
    ----------
    source : str, path or DataFrame
        A file, the name of a course table, or a DataFrame, which is not changed.
    target : str
        The column to predict. Letter case and surrounding spaces do not matter.
    train_size : float or int, default 2/3
        The proportion of the rows to train on, or their number.
    seed : int, default 1234
        The same seed gives the same split.
    stratify : bool, default False
        Keep each class's proportion the same in both parts.
    train_rows : list of int, optional
        The positions of the training rows in the loaded table, counted from 0, in place of a
        random draw. They come back in this order; the test rows keep the table's order.
    **options
        The options of `load_data`, such as `decimal`, `skip_lines` or `index_column`.

    Returns
    -------
    X_train, X_test : DataFrame
    y_train, y_test : Series

    Examples
    --------
    >>> X_train, X_test, y_train, y_test = prep_data("iris.csv", "species", stratify=True)
    >>> len(X_train), len(X_test)
    (100, 50)
    """
    if not isinstance(stratify, bool | np.bool_):
        raise ValueError(
            f"stratify must be True or False, not a {type(stratify).__name__}. "
            "True stratifies by the target."
        )
    if stratify and train_rows is not None:
        raise ValueError("stratify=True cannot be combined with train_rows. Pass only one of them.")
    X = load_data(source, **options)
    y = X.pop(_find_target_column(X.columns, target))
    if X.columns.empty:
        raise ValueError(f"The table has no features: its only column is the target {y.name!r}.")
    labelled_rows = _find_labelled_rows(y)
    if train_rows is None:
        train, test = _split_randomly(y, labelled_rows, train_size, seed, stratify)
    else:
        train, test = _split_by_positions(train_rows, labelled_rows, len(y))
    with ThreadPoolExecutor(2) as pool:  # `take` is a quarter of the run time.
        futures = [pool.submit(table.take, rows) for table in (X, y) for rows in (train, test)]
    X_train, X_test, y_train, y_test = (future.result() for future in futures)
    return X_train, X_test, y_train, y_test


def _find_target_column(columns: pd.Index, target: Hashable) -> Hashable:
    """Return the column named `target`. An inexact match may differ in case and outer spaces."""
    if not isinstance(target, Hashable):
        raise ValueError(f"target must be the name of one column, not a {type(target).__name__}.")
    if target in columns:
        return target
    normalized = str(target).strip().casefold()
    matches = [name for name in columns if str(name).strip().casefold() == normalized]
    if len(matches) > 1:
        raise ValueError(f"target={target!r} matches the columns {matches}. Spell it exactly.")
    if not matches:
        column_list = join_words(map(repr, columns), max_count=30)
        raise ValueError(
            f"target={target!r} is not a column.{suggest_spelling(target, columns)} "
            f"The columns are {column_list}."
        )
    return matches[0]


def _find_labelled_rows(y: pd.Series) -> np.ndarray:
    labelled_rows = np.flatnonzero(y.notna())
    if len(labelled_rows) < 2:
        raise ValueError(
            f"Too few rows to split: {len(labelled_rows)} with a value for {y.name!r}. "
            "At least 2 are needed, one to train on and one to test on."
        )
    if missing_count := len(y) - len(labelled_rows):
        warn_user(
            f"Left out {missing_count:,} of {len(y):,} rows without a value for the target "
            f"{y.name!r}."
        )
    return labelled_rows


def _split_randomly(
    y: pd.Series, labelled_rows: np.ndarray, train_size: float, seed: int | None, stratify: bool
) -> list[np.ndarray]:
    train_count = _count_training_rows(train_size, len(labelled_rows))
    classes = y.take(labelled_rows) if stratify else None
    if classes is not None:
        _validate_class_counts(
            classes, min_part_size=min(train_count, len(labelled_rows) - train_count)
        )
    return train_test_split(
        labelled_rows, train_size=train_count, random_state=seed, stratify=classes
    )


def _count_training_rows(train_size: object, row_count: int) -> int:
    if isinstance(train_size, Integral) and not isinstance(train_size, bool):
        train_count = int(train_size)
    elif isinstance(train_size, Real) and 0 < float(train_size) < 1:
        train_count = int(float(train_size) * row_count)
    else:
        raise ValueError(
            "train_size must be a proportion between 0 and 1, such as 0.8, or a whole number "
            f"of rows, not {train_size!r}."
        )
    if not 0 < train_count < row_count:
        raise ValueError(
            f"train_size={train_size!r} leaves no {'training' if train_count < 1 else 'test'} rows "
            f"out of {row_count:,}. Pass a proportion such as 0.5, or use a larger table."
        )
    return train_count


def _validate_class_counts(classes: pd.Series, min_part_size: int) -> None:
    counts = classes.value_counts().loc[lambda count: count > 0]
    singleton_classes = counts.index[counts == 1].tolist()
    if singleton_classes:
        class_list = join_words(map(repr, singleton_classes), max_count=5)
        raise ValueError(
            f"stratify=True needs at least 2 rows of each class, but {classes.name!r} has only 1 "
            f"of {class_list}. Collect more rows, merge rare classes, drop their rows, or pass "
            "stratify=False, which is also right when the target is continuous."
        )
    if min_part_size < len(counts):
        raise ValueError(
            f"stratify=True needs at least {len(counts)} rows in each part, one per class, but the "
            f"smaller part has {min_part_size}. Move train_size towards 0.5, use a larger table, "
            "or pass stratify=False."
        )


def _split_by_positions(
    train_rows: ArrayLike, labelled_rows: np.ndarray, row_count: int
) -> list[np.ndarray]:
    rows = np.asarray(train_rows)
    if rows.dtype == bool:
        raise ValueError("train_rows takes positions, not booleans. Pass np.flatnonzero(mask).")
    if rows.ndim != 1 or rows.size == 0 or rows.dtype.kind not in "iu":
        raise ValueError("train_rows must be a list of one or more whole numbers, such as [0, 2].")
    if (out_of_range := rows[(rows < 0) | (rows >= row_count)]).size:
        raise ValueError(
            f"train_rows contains {out_of_range[0]}, but positions are from 0 to {row_count - 1}. "
            "If they come from R, subtract 1."
        )
    if (duplicates := rows[pd.Index(rows).duplicated()]).size:
        raise ValueError(f"train_rows contains {duplicates[0]} more than once. Remove duplicates.")
    train, test = rows[np.isin(rows, labelled_rows)], labelled_rows[~np.isin(labelled_rows, rows)]
    if not test.size:
        raise ValueError("train_rows leaves no test rows. List fewer rows.")
    if not train.size:
        raise ValueError("No row in train_rows has a target. List other rows.")
    return [train, test]
