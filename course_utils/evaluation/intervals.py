"""Intervals for one model's score, for the difference between two models, and for a mean."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from course_utils.evaluation import mean_metrics
from course_utils.evaluation.autocorrelation import RowSequence
from course_utils.evaluation.estimation import IntervalEstimator
from course_utils.evaluation.grouping import Grouping
from course_utils.evaluation.metric import Metric
from course_utils.evaluation.metric_registry import find_metric
from course_utils.evaluation.result import Interval
from course_utils.evaluation.validation.arrays import read_single_column, require_numbers
from course_utils.evaluation.validation.metric_input import read_metric_columns
from course_utils.evaluation.validation.options import IntervalOptions, read_interval_options
from course_utils.evaluation.validation.row_labels import Groups, read_grouping


def bootstrap_interval(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    metric: str | Callable[..., float],
    *,
    positive: Any = None,
    groups: Groups = None,
    labels: ArrayLike | None = None,
    n_resamples: int = 2000,
    level: float = 0.95,
    seed: int | None = 1234,
    method: Literal["auto", "percentile"] = "auto",
) -> Interval:
    """Score predictions, with an interval for the score on all cases of the same kind.

    Parameters
    ----------
    y_true, y_pred : array-like
        The truth, and what the metric takes: labels, scores, probabilities or numbers.
    metric : str or function
        A scikit-learn scorer name, with or without ``neg_``; ``"specificity"``,
        ``"cohen_kappa"``, ``"top_5_accuracy"`` with any k, a short form such as ``"mae"``; or a
        function of ``(y_true, y_pred)``.
    positive : label, optional
        The positive class, if the metric has one and the labels are not 0/1 or booleans.
    groups : array-like or False, optional
        Each row's patient, day or prompt, if rows belong together. Whole groups are resampled.
        Rows that are indexed by time are resampled in blocks. Other rows get a wider interval if
        their errors are autocorrelated. False declares the rows independent.
    labels : array-like, optional
        All classes, in the order of the probability columns, such as ``model.classes_``. Needed
        if the rows lack a class. A DataFrame whose columns are named by class needs none.
    n_resamples : int
        How many resamples to draw: at least 40 for a 95% interval.
    level : float
        The confidence level: how often such an interval should contain the true score.
    seed : int, optional
        The same seed gives the same interval.
    method : {"auto", "percentile"}
        ``"auto"`` is the percentile bootstrap, except with few errors or few groups, where that
        is too narrow, and with very many rows, where it is slow. The result names the method
        that was used, and the manual's page on evaluation gives its source.

    Returns
    -------
    Interval
        With ``estimate``, ``low``, ``high``, ``method``, ``n_undefined`` and ``caution``.

    Examples
    --------
    >>> bootstrap_interval([0, 1] * 25, [0, 1] * 25, "accuracy")
    accuracy: 1.000, 95% interval 0.929 to 1.000 (exact binomial)
    """
    options = read_interval_options(n_resamples, level, seed, method)
    arguments = {"y_true": y_true, "y_pred": y_pred}
    return _estimate_from_arguments(
        find_metric(metric), arguments, positive, labels, groups, options
    )


def compare_models(
    y_true: ArrayLike,
    pred_a: ArrayLike,
    pred_b: ArrayLike,
    metric: str | Callable[..., float],
    *,
    positive: Any = None,
    groups: Groups = None,
    labels: ArrayLike | None = None,
    n_resamples: int = 2000,
    level: float = 0.95,
    seed: int | None = 1234,
    method: Literal["auto", "percentile"] = "auto",
) -> Interval:
    """Return model a's score minus model b's on the same rows, with its interval.

    Both models are scored on the same resamples, so their shared sampling error cancels.
    The options are those of `bootstrap_interval`. For an error, a negative result favours a.

    Examples
    --------
    >>> truth = [0, 1] * 50
    >>> difference = compare_models(truth, truth, [1] * 100, "accuracy")
    >>> difference.estimate, difference.low > 0
    (0.5, True)
    """
    options = read_interval_options(n_resamples, level, seed, method)
    arguments = {"y_true": y_true, "pred_a": pred_a, "pred_b": pred_b}
    interval = _estimate_from_arguments(
        find_metric(metric), arguments, positive, labels, groups, options
    )
    return replace(interval, metric=f"{interval.metric} (a minus b)")


def mean_interval(
    values: ArrayLike,
    *,
    groups: Groups = None,
    n_resamples: int = 2000,
    level: float = 0.95,
    seed: int | None = 1234,
) -> Interval:
    """Return the mean of one score per item, with its interval.

    Parameters
    ----------
    values : array-like
        One number or boolean per item: right or wrong, a query's NDCG, or the difference between
        two systems. Booleans get the interval of an accuracy, and values of -1, 0 and 1 that of
        a difference in accuracy. So do 0 and 1 alone, if the ones are too few for a sign test.
    groups, n_resamples, level, seed
        As in `bootstrap_interval`.

    Returns
    -------
    Interval

    Examples
    --------
    >>> mean_interval([True] * 49 + [False])
    mean: 0.980, 95% interval 0.894 to 0.999 (exact binomial)
    """
    options = read_interval_options(n_resamples, level, seed)
    column = read_single_column("values", values)
    numbers = require_numbers("values", column, "Pass one score per item.")
    grouping = read_grouping(groups, {"values": values})
    wins, losses = numbers == 1, numbers == -1
    if not (wins | losses | (numbers == 0)).all():
        return _estimate_mean(numbers, grouping, options)

    accuracy = replace(find_metric("accuracy"), name="mean", higher_is_better=None)
    truth = np.ones(len(numbers), np.int8)
    # A proportion's interval excludes 0. For wins, that is valid only if a sign test agrees.
    passes_sign_test = 0.5 ** np.count_nonzero(numbers) <= options.tail
    is_proportion = column.dtype == bool or numbers.all() or passes_sign_test
    if not is_proportion or (wins.any() and losses.any()):
        columns = [truth, (~losses).view(np.int8), (~wins).view(np.int8)]
        return _estimate_interval(accuracy, columns, grouping, options)
    columns = [truth, (wins | losses).view(np.int8)]
    proportion = _estimate_interval(accuracy, columns, grouping, options)
    return -proportion if losses.any() else proportion


def _estimate_mean(values: np.ndarray, grouping: Grouping, options: IntervalOptions) -> Interval:
    minimum, maximum = float(values.min()), float(values.max())
    limits = (0 if minimum > 0 else -np.inf), (0 if maximum < 0 else np.inf)
    mean = Metric("mean", "mean", "", "numbers", "mean", mean_metrics.PLAIN_MEAN, None, limits)
    # With the minimum as the truth, the autocorrelation test's losses are the shifted values.
    columns = [np.broadcast_to(minimum, len(values)), values]
    interval = _estimate_interval(replace(mean, is_plain_mean=True), columns, grouping, options)
    return replace(interval, low=max(interval.low, minimum), high=min(interval.high, maximum))


def _estimate_from_arguments(
    metric: Metric,
    arguments: dict[str, Any],
    positive: Any,
    labels: Any,
    groups: Groups,
    options: IntervalOptions,
) -> Interval:
    columns = read_metric_columns(metric, arguments, positive, labels)
    return _estimate_interval(metric, columns, read_grouping(groups, arguments), options)


def _estimate_interval(
    metric: Metric, columns: list[np.ndarray], grouping: Grouping, options: IntervalOptions
) -> Interval:
    truth, *predictions = columns
    estimator = IntervalEstimator(
        metric, columns, RowSequence(grouping, truth, predictions), options
    )
    return estimator.estimate_interval(*range(len(predictions)))
