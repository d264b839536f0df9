"""The default baseline: the best constant prediction, or the score of the best guessing."""

import numpy as np

from course_utils.evaluation.confusion import CountTable
from course_utils.evaluation.metric import Baseline, InputType, Metric
from course_utils.evaluation.validation.predictions import Predictions

GUESSING_BASELINES = (Baseline.GUESSING, Baseline.UNIFORM_GUESSING)


def compute_chance_level(metric: Metric, truth: np.ndarray) -> float:
    """Return the best expected score of guessing, for a metric in `GUESSING_BASELINES`."""
    if metric.baseline is Baseline.GUESSING:
        return metric.chance_level
    class_count = np.count_nonzero(np.bincount(truth))
    return 1 / class_count if class_count > 1 else np.nan


def predict_best_constant(
    metric: Metric, input_type: InputType, data: Predictions, truth: np.ndarray
) -> np.ndarray:
    """Return the constant that scores best on `truth`, which is `data.truth` or a subset."""
    if input_type == "numbers":
        return np.full(len(truth), _find_best_number(metric.baseline, truth))
    # For rows of one class, the best constant would be the truth itself, so use all rows.
    sample, class_count = truth if np.ptp(truth) else data.truth, len(data.classes)
    frequencies = np.bincount(sample, minlength=class_count) / len(sample)
    if input_type == "labels":
        return np.full_like(truth, _find_best_class(metric, frequencies))
    if class_count == 2:
        return np.full(len(truth), frequencies[1])
    return np.broadcast_to(frequencies, (len(truth), class_count))


def _find_best_class(metric: Metric, frequencies: np.ndarray) -> int:
    match metric.baseline:
        case Baseline.ALWAYS_POSITIVE:
            return 1
        case Baseline.ALWAYS_NEGATIVE:
            return 0
        case Baseline.CHEAPEST_CLASS:
            # The rows of the classes are the truth, "always 0" and "always 1".
            table = CountTable(frequencies, np.array([[0, 1], [0, 0], [1, 1]]), 2)
            return int(np.argmin([metric.definition(c, c) for c in table.count_by_class()]))
    return int(frequencies.argmax())


def _find_best_number(baseline: Baseline, truth: np.ndarray) -> float:
    match baseline:
        case Baseline.WEIGHTED_MEDIAN if truth.all():
            return float(np.quantile(truth, 0.5, weights=1 / np.abs(truth), method="inverted_cdf"))
        case Baseline.LOG_MEAN if truth.min() > -1:
            return float(np.expm1(np.log1p(truth).mean()))
        case Baseline.MIDRANGE:
            return float(truth.min() + np.ptp(truth) / 2)
        case Baseline.MEDIAN:
            return float(np.median(truth))
    return float(truth.mean())
