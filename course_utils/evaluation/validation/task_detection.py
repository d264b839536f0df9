"""Infer the task, and whether a model's predictions are labels, scores or probabilities."""

from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from course_utils.evaluation.validation.arrays import (
    MAX_CLASS_CODE_COUNT,
    Columns,
    is_integer_valued,
    is_numeric,
    is_zero_or_one,
)

Task = Literal["classes", "numbers"]
PROBABILITY_TOLERANCE = 0.001  # for rounding beyond 0 or 1
ROW_SUM_TOLERANCES = 0.02, 0.1  # for 2 columns, and for many: rounding errors add up


def infer_task(columns: Columns) -> Task:
    truth, *predictions = columns.values()
    if not all(map(is_numeric, columns.values())):
        return "classes"
    if not is_integer_valued(truth):
        if all(is_zero_or_one(p) and np.ptp(p * 1) for p in predictions):
            raise ValueError(
                "y_true holds fractions and the predictions only 0 and 1. The truth comes first: "
                "exchange the two. If they are in the right order, pass task='numbers'."
            )
        return "numbers"
    values = np.unique(truth)
    if len(values) <= 2 or any(p.ndim > 1 for p in predictions):
        return "classes"
    if not all(map(is_integer_valued, predictions)):
        return "numbers"
    if len(values) <= MAX_CLASS_CODE_COUNT:  # A classifier predicts the truth's values.
        return "classes" if all(np.isin(p, values).mean() > 0.5 for p in predictions) else "numbers"
    if values[0] in (0, 1) and np.ptp(values) == len(values) - 1:
        raise ValueError(
            f"y_true holds each whole number from {values[0]:g} to {values[-1]:g}. Pass "
            "task='classes' if they are class codes, or task='numbers' if they are quantities."
        )
    return "numbers"


def is_label_array(values: np.ndarray, truth: np.ndarray, positive: Any, labels: Any) -> bool:
    """Test whether predictions are class labels, as opposed to scores of one or all classes."""
    if values.ndim > 1 or not is_numeric(values):
        return values.ndim == 1
    if not is_numeric(truth) or not is_integer_valued(values):
        return False
    classes = pd.unique(truth) if labels is None else labels
    if values.dtype == bool:  # With classes other than 0 and 1, True means the positive class.
        return is_zero_or_one(classes)
    # Whole numbers can also be scores for one class, such as points on a scorecard.
    has_positive_class = len(classes) <= 2 or positive is not None
    distinct = pd.unique(values)
    return not has_positive_class or len(distinct) <= 2 or set(distinct) <= {*classes, 0, 1}


def is_probability_array(scores: np.ndarray) -> bool:
    if scores.min() < -PROBABILITY_TOLERANCE or scores.max() > 1 + PROBABILITY_TOLERANCE:
        return False
    if scores.ndim == 1:
        return True
    tolerance = np.clip(0.014 * np.sqrt(scores.shape[1]), *ROW_SUM_TOLERANCES)
    return np.allclose(scores.sum(axis=1), 1, atol=tolerance)


def check_sentinel(name: str, scores: np.ndarray, truth: np.ndarray, classes: list[Any]) -> None:
    """Reject labels or probabilities with one integer out of their range, such as -1 or 999.

    As a score, that sentinel would rank its rows first or last. The next integer above the range
    is no sentinel, because 0, 1 and 2 are common scores. `truth` is 1 for the positive class.
    """
    if scores.ndim > 1:
        return
    ranges = {(0, 1)}
    if len(classes) == 2 and all(isinstance(label, Real) for label in classes):
        ranges.add((min(classes), max(classes)))
    extremes = {scores.min(), scores.max()}
    for low, high in ranges:
        candidates = [x for x in extremes if x % 1 == 0 and (x < low or x > high + 1)]
        if len(candidates) != 1:
            continue
        sentinel, others = candidates[0], scores[scores != candidates[0]]
        if len(others) == 0 or not np.ptp(others):
            continue
        if np.isin(others, [low, high]).all():
            is_sentinel = not _is_ordinal_scale_endpoint(sentinel, scores, truth)
        else:
            is_sentinel = (low, high) == (0, 1) and is_probability_array(others)
        if is_sentinel:
            raise ValueError(
                f"{name} is {sentinel:g} in {len(scores) - len(others):,} row(s), and otherwise "
                f"lies from {low:g} to {high:g}. If {sentinel:g} marks a failed prediction, repeat "
                "those rows. For labels, you can instead count them as errors: add it to labels=, "
                "and pass positive=. If it is a real score, pass the scores' ranks."
            )


def _is_ordinal_scale_endpoint(value: float, scores: np.ndarray, truth: np.ndarray) -> bool:
    """Test whether the lowest or highest of three scores continues the trend of the other two.

    Failed predictions have about the overall positive rate. A real score has a more extreme one
    than its neighbour, by Fisher's exact test.
    """
    if value == scores.max():
        scores, truth = -scores, 1 - truth
    counts = pd.Series(truth, dtype=int).groupby(scores).agg(["sum", "size"]).to_numpy()
    (positives, size), (next_positives, next_size), (last_positives, last_size) = counts
    p_value = hypergeom.cdf(positives, size + next_size, positives + next_positives, size)
    return p_value < 0.01 and next_positives / next_size < last_positives / last_size
