"""The confusion matrix, its rates and its cost at every threshold."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils.evaluation.validation.options import check_costs
from course_utils.evaluation.validation.predictions import read_predictions


def threshold_table(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    positive: Any = None,
    labels: ArrayLike | None = None,
    costs: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """Tabulate what happens when cases with ``score >= threshold`` are called positive.

    Parameters
    ----------
    y_true : array-like
        The true labels.
    y_score : array-like
        One score per case, higher for the positive class, or a DataFrame headed by the classes.
    positive : label, optional
        The positive class. Needed unless the labels are 0/1 or booleans.
    labels : array-like, optional
        All classes, if these rows lack one, or if `y_score` has an unnamed column for each.
    costs : mapping, optional
        The cost of one case in any of ``tp``, ``fp``, ``fn`` and ``tn``. A gain is negative.

    Returns
    -------
    DataFrame
        One row per distinct score, highest first: ``threshold``, the four cells, ``precision``,
        ``recall``, ``specificity``, ``fpr``, ``f1`` and ``accuracy``. Costs add the total
        ``cost``, its negative ``profit``, and a first row with an infinite threshold, because
        calling nobody positive may be cheapest.

    Examples
    --------
    >>> table = threshold_table([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.8], costs={"fp": 1, "fn": 5})
    >>> float(table.loc[table["cost"].idxmin(), "threshold"])
    0.4
    """
    arguments = {"y_true": y_true, "y_score": y_score}
    data = read_predictions(
        arguments, input_type="scores", needs_positive=True, positive=positive, labels=labels
    )
    truth, score = data.truth, data.models["y_score"]["scores"]
    order = np.argsort(score)[::-1]
    sorted_score = score[order]
    last_of_tie = np.flatnonzero(np.append(sorted_score[1:] != sorted_score[:-1], True))
    threshold = sorted_score[last_of_tie]
    tp = np.cumsum(truth[order], dtype=np.int64)[last_of_tie]
    fp = last_of_tie + 1 - tp
    if costs is not None:
        check_costs(costs)
        threshold = np.concatenate([[np.inf], threshold])
        tp, fp = np.concatenate([[0], tp]), np.concatenate([[0], fp])
    positives, negatives = tp[-1], fp[-1]
    fn, tn, selected = positives - tp, negatives - fp, tp + fp
    table = {"threshold": threshold, "tp": tp, "fp": fp, "fn": fn, "tn": tn}
    with np.errstate(invalid="ignore"):  # a rate of no cases is NaN
        table["precision"] = tp / selected
        table["recall"] = tp / positives
        table["specificity"] = tn / negatives
        table["fpr"] = fp / negatives
        table["f1"] = 2 * tp / (selected + positives)
        table["accuracy"] = (tp + tn) / len(truth)
    if costs is not None:
        cost = sum((table[cell] * value for cell, value in costs.items()), np.zeros(len(tp)))
        table["cost"], table["profit"] = cost, 0 - cost  # -cost would show zero as -0.0
    return pd.DataFrame(table, copy=False)
