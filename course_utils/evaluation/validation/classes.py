"""Encode class labels, find the positive class, and match score columns to classes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from course_utils.evaluation.validation.arrays import (
    Columns,
    convert_to_array,
    format_values,
    is_integer_valued,
    is_numeric,
    is_zero_or_one,
    read_single_column,
)


def read_labels(labels: Any) -> np.ndarray | None:
    if labels is None:
        return None
    array = read_single_column("labels", labels)
    if len(array) < 2 or len(set(array)) < len(array):
        raise ValueError(
            f"labels must name two or more classes, each once; got {format_values(array)}."
        )
    return array


def encode_classes(
    columns: Columns, labels: np.ndarray | None = None
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the sorted classes, and each column as indexes into them."""
    for name, values in columns.items():
        if values.ndim > 1 or not is_integer_valued(values):
            raise ValueError(
                f"{name} holds probabilities or measurements where class labels are needed. "
                "The true classes come first; predicted ones come from model.predict(X) or "
                "from a threshold, as in scores >= 0.5."
            )
    arrays = [*columns.values(), *([] if labels is None else [labels])]
    if all(is_numeric(v) and v.min() >= 0 and v.max() <= 1 for v in arrays):
        return np.array([0, 1]), [values.astype(np.int8) for values in columns.values()]
    distinct = {name: pd.unique(values) for name, values in columns.items()}
    for name, column_labels in distinct.items():
        if labels is not None and not set(column_labels) <= set(labels):
            raise ValueError(
                f"{name} has the labels {format_values(column_labels)}, but the classes are "
                f"given as {format_values(labels)}. Name every class in labels=."
            )
        has_same_type = is_numeric(column_labels) == is_numeric(distinct["y_true"])
        is_disjoint = (
            set(column_labels).isdisjoint(distinct["y_true"])
            and len(column_labels) + len(distinct["y_true"]) > 2
        )
        if labels is None and (is_disjoint or not has_same_type):
            raise ValueError(
                f"y_true has the labels {format_values(distinct['y_true'])} but {name} has "
                f"{format_values(column_labels)}. Convert one so that both use the same labels."
            )
    try:
        classes = np.unique(np.concatenate(list(distinct.values())) if labels is None else labels)
    except TypeError as error:
        raise ValueError(
            f"The labels {format_values(distinct['y_true'])} cannot be sorted. Convert them to "
            "text or numbers."
        ) from error
    get_codes = pd.Index(classes).get_indexer
    return classes, [get_codes(values.astype(classes.dtype)) for values in columns.values()]


def find_positive_index(classes: np.ndarray, positive: Any) -> int:
    """Return the index of the positive class in `classes`."""
    class_list = classes.tolist()
    if positive is None and class_list != [0, 1]:
        hint = (
            ", or use an average such as 'f1_macro' or 'roc_auc_ovr'" if len(class_list) > 2 else ""
        )
        raise ValueError(
            f"The labels are {format_values(classes)}. Say which is the positive class with "
            f"the positive= option{hint}. Only 0/1 and booleans have a default."
        )
    if positive is not None and (np.ndim(positive) or positive not in class_list):
        raise ValueError(
            f"positive={positive!r} is not among the labels {format_values(classes)}. Check its "
            "spelling or, if these rows lack that class, name all classes with labels=."
        )
    return class_list.index(1 if positive is None else positive)


def check_label_coding(name: str, truth: np.ndarray, predicted: np.ndarray) -> None:
    """Reject labels that may be the true classes under other names, such as 0 and 1 for 1 and 2."""
    true_codes, classes = pd.factorize(truth, sort=True)
    codes, predicted_classes = pd.factorize(predicted, sort=True)
    if not 2 <= len(classes) == len(predicted_classes) or set(predicted_classes) == set(classes):
        return
    # With many classes, valid labels can lack one class and hold another. So require a sign test
    # to show that far more rows are correct under the other coding.
    is_correct, is_correct_recoded = truth == predicted, true_codes == codes
    loss_count = np.sum(is_correct & ~is_correct_recoded)
    if len(classes) == 2 or bdtr(loss_count, np.sum(is_correct != is_correct_recoded), 0.5) < 0.001:
        raise ValueError(
            f"y_true has the labels {format_values(classes)} but {name} has "
            f"{format_values(predicted_classes)}. Convert one so that both use the same labels. "
            "If they already do, name every class in labels=. For quantities, use a metric such "
            "as 'mae'."
        )


def decode_one_hot(table: np.ndarray, header: Any, labels: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return a one-hot y_true as labels, and the class of each of its columns."""
    if not is_zero_or_one(table) or (table.sum(axis=1) != 1).any():
        raise ValueError("y_true has several columns. Pass one value per row.")
    if labels is None:
        labels = range(table.shape[1]) if header is None else header
    classes = convert_to_array("labels", labels)
    if len(classes) != table.shape[1]:
        raise ValueError(f"y_true has {table.shape[1]} columns, but labels has {len(classes)}.")
    return classes[table.argmax(axis=1)], classes


def sort_class_columns(
    arguments: dict[str, Any], columns: Columns, labels: np.ndarray | None, *, strict: bool = True
) -> tuple[Columns, np.ndarray | None]:
    """Put each table's columns in the sorted order of their classes, and return those if named.

    A DataFrame's own headings come first, and `labels` next. If `strict`, headings that are not
    the classes are an error, because the columns could then be matched only by order.
    """
    tables = [name for name, values in columns.items() if values.ndim > 1]
    headings = {}
    for name in tables:
        header = getattr(arguments[name], "columns", None)
        if header is None or list(header) == list(range(len(header))):  # pandas' default header
            continue
        expected = pd.unique(columns["y_true"]) if labels is None else labels
        if set(expected) <= set(header) or (
            labels is not None and not set(expected).isdisjoint(header)
        ):
            headings[name] = np.array(list(header), dtype=None if is_numeric(expected) else object)
        elif strict and labels is None:
            raise ValueError(
                f"{name} has the columns {format_values(pd.Index(header))}, but y_true has the "
                f"labels {format_values(expected)}. Rename the columns, or give each one's class "
                "with labels=. If each column is a model, pass dict(table) to evaluate."
            )
    if labels is None:
        labels = read_labels(next(iter(headings.values()), None))
    if labels is None:
        return columns, None
    ordered = dict(columns)
    for name in tables:
        order = headings.get(name, labels)
        if columns[name].shape[1] != len(labels) or set(order) != set(labels):
            raise ValueError(
                f"{name} needs one column for each of the {len(labels)} classes "
                f"{format_values(labels)}, but its {columns[name].shape[1]} columns do not match."
            )
        ordered[name] = columns[name][:, order.argsort()]
    return ordered, labels
