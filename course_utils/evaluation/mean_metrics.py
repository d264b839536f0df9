"""Metrics that average a loss over rows. Each row's loss is computed only once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class MeanFormula(NamedTuple):
    """A score that is a function of the means of one or more terms for each row."""

    compute_terms: Callable[[np.ndarray, np.ndarray], list[np.ndarray]]
    combine_means: Callable[..., np.ndarray] = np.asarray


def compute_log_loss(truth: np.ndarray, probability: np.ndarray) -> np.ndarray:
    if probability.ndim == 1:
        true_class_probability = np.where(truth, probability, 1 - probability)
    else:
        true_class_probability = probability[np.arange(len(truth)), truth]
    epsilon = np.finfo(float).eps  # scikit-learn's guard against log(0)
    return -np.log(true_class_probability.clip(epsilon, 1 - epsilon))


def compute_squared_error(truth: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    if prediction.ndim > 1:  # the Brier score of several classes
        return ((np.equal.outer(truth, range(prediction.shape[1])) - prediction) ** 2).sum(axis=1)
    return np.subtract(truth, prediction, dtype=float) ** 2


def compute_square_root(mean_square: np.ndarray) -> np.ndarray:
    return np.sqrt(mean_square.clip(0))  # Rounding can leave a mean of zeros just below 0.


def compute_r2_terms(truth: np.ndarray, prediction: np.ndarray) -> list[np.ndarray]:
    centred = truth - truth.mean()  # Avoids cancellation in the variance of large values.
    return [compute_squared_error(truth, prediction), centred, centred**2]


def compute_r2(
    mean_squared_error: np.ndarray, mean: np.ndarray, mean_square: np.ndarray
) -> np.ndarray:
    variance = mean_square - mean**2
    has_variance = variance > 1e-12 * mean_square
    return np.where(has_variance, 1 - mean_squared_error / variance, np.nan)


PLAIN_MEAN = MeanFormula(lambda _, values: [values])
MSE = MeanFormula(lambda y, p: [compute_squared_error(y, p)])
MSLE = MeanFormula(lambda y, p: [compute_squared_error(np.log1p(y), np.log1p(p))])

PROBABILITY_FORMULAS = {
    "log_loss": MeanFormula(lambda y, p: [compute_log_loss(y, p)]),
    "brier_score": MSE,
}
REGRESSION_FORMULAS = {
    "mean_absolute_error": MeanFormula(lambda y, p: [np.abs(y - p)]),
    "mean_absolute_percentage_error": MeanFormula(lambda y, p: [np.abs((y - p) / y)]),
    "mean_squared_error": MSE,
    "mean_squared_log_error": MSLE,
    "root_mean_squared_error": MeanFormula(MSE.compute_terms, compute_square_root),
    "root_mean_squared_log_error": MeanFormula(MSLE.compute_terms, compute_square_root),
    "r2": MeanFormula(compute_r2_terms, compute_r2),
}
