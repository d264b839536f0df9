"""Random scenarios for the coverage benchmark: a prediction task, and a design of its rows."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, logit, ndtr, ndtri
from scipy.stats import rankdata
from sklearn import metrics

Generator = np.random.Generator
Noise = Callable[[], np.ndarray]  # draws a standard normal value for each row
REGRESSION_SCORERS = {
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "r2": metrics.r2_score,
}


class Task(NamedTuple):
    """`simulate_columns` returns the truth, then predictions: two equal models and a third."""

    simulate_columns: Callable[[Noise], list[np.ndarray]]
    scorers: dict[Any, Callable[..., float]]  # scikit-learn's function for each metric


class Rows(NamedTuple):
    """One test set's noise, what the user states about its rows, and how they are sorted."""

    noise: Noise
    times: pd.Index | None = None
    groups: np.ndarray | None = None
    get_sort_key: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None


Design = Callable[[], Rows]


def _draw_log_uniform(rng: Generator, minimum: float, maximum: float) -> float:
    return float(np.exp(rng.uniform(np.log(minimum), np.log(maximum))))


def _draw_model_noises(draw_noise: Noise, correlation: float) -> list[np.ndarray]:
    common = draw_noise()
    return [
        np.sqrt(correlation) * common + np.sqrt(1 - correlation) * draw_noise() for _ in range(3)
    ]


def _apply_threshold(scorer: Callable[..., float]) -> Callable[..., float]:
    return lambda truth, probability: scorer(truth, probability > 0.5)


def draw_binary_task(rng: Generator) -> Task:
    prevalence, auc = _draw_log_uniform(rng, 0.03, 0.5), 1 - _draw_log_uniform(rng, 0.01, 0.4)
    positive_scale, correlation = _draw_log_uniform(rng, 0.7, 1.5), rng.uniform(0, 0.9)
    offset = rng.uniform(0, 1) * logit(prevalence)

    def simulate_columns(draw_noise: Noise) -> list[np.ndarray]:
        truth = draw_noise() < ndtri(prevalence)
        shifts = np.hypot(1, positive_scale) * ndtri(auc) * np.array([1, 1, 0.7])
        scale = np.where(truth, positive_scale, 1)
        return [truth] + [
            expit(shift * (shift * (truth - 0.5) + scale * error) + offset)
            for shift, error in zip(
                shifts, _draw_model_noises(draw_noise, correlation), strict=True
            )
        ]

    scorers = {
        "roc_auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "log_loss": metrics.log_loss,
        "brier_score": metrics.brier_score_loss,
        "accuracy": _apply_threshold(metrics.accuracy_score),
        "balanced_accuracy": _apply_threshold(metrics.balanced_accuracy_score),
        "recall": _apply_threshold(metrics.recall_score),
        "f1": _apply_threshold(metrics.f1_score),
        "mcc": _apply_threshold(metrics.matthews_corrcoef),
    }
    return Task(simulate_columns, scorers)


def draw_multiclass_task(
    rng: Generator, min_class_count: int, max_class_count: int, rarity_effect: float = 0
) -> Task:
    """A model knows a row's class with some probability, and otherwise guesses by frequency.

    That probability is lower by the factor `1 - rarity_effect` for the rarest class.
    """
    sizes = np.arange(
        1, round(_draw_log_uniform(rng, min_class_count, max_class_count)) + 1
    ) ** -rng.uniform(0, 1.3)
    edges, skill = sizes.cumsum()[:-1] / sizes.sum(), 1 - _draw_log_uniform(rng, 0.03, 0.6)
    correlation = rng.uniform(0, 0.9)

    def simulate_columns(draw_noise: Noise) -> list[np.ndarray]:
        truth = edges.searchsorted(ndtr(draw_noise()))
        skills = np.c_[[skill, skill, skill - 0.1]] * (1 - rarity_effect * truth / len(edges))
        return [truth] + [
            np.where(error < ndtri(probability), truth, edges.searchsorted(ndtr(draw_noise())))
            for probability, error in zip(
                skills, _draw_model_noises(draw_noise, correlation), strict=True
            )
        ]

    scorers = {
        "accuracy": metrics.accuracy_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "f1_macro": partial(metrics.f1_score, average="macro"),
        "kappa": metrics.cohen_kappa_score,
    }
    return Task(simulate_columns, scorers)


def draw_regression_task(rng: Generator, tails: tuple[float, float] = (0, 0.3)) -> Task:
    """Each row's errors are scaled by a log-normal factor, whose sigma lies within `tails`."""
    tail, correlation = rng.uniform(*tails), rng.uniform(0, 0.9)
    signal, third_model_tail = _draw_log_uniform(rng, 1, 6), rng.uniform(0, tails[1])

    def simulate_columns(draw_noise: Noise) -> list[np.ndarray]:
        truth, difficulty = signal * draw_noise(), draw_noise()
        scales = [np.exp(tail * difficulty)] * 2 + [1.25 * np.exp(third_model_tail * difficulty)]
        return [truth, *(truth + np.multiply(scales, _draw_model_noises(draw_noise, correlation)))]

    return Task(simulate_columns, REGRESSION_SCORERS)


def draw_skewed_task(rng: Generator) -> Task:
    """The amounts are log-normal, and the errors are proportional to them."""
    sigma, correlation = rng.uniform(0.5, 1.5), rng.uniform(0, 0.9)
    scales = rng.uniform(0.1, 0.4) * np.c_[[1, 1, rng.uniform(1.25, 2.5)]]

    def simulate_columns(draw_noise: Noise) -> list[np.ndarray]:
        truth = 100 * np.exp(sigma * draw_noise())
        return [truth, *truth * np.exp(scales * _draw_model_noises(draw_noise, correlation))]

    return Task(simulate_columns, REGRESSION_SCORERS)


def draw_custom_metric_task(rng: Generator) -> Task:
    def median_error(truth: np.ndarray, predicted: np.ndarray) -> float:
        return float(np.median(np.abs(truth - predicted)))

    def pinball_loss(truth: np.ndarray, predicted: np.ndarray) -> float:
        return float(np.mean((truth - predicted) * (0.9 - (truth < predicted))))

    return Task(
        draw_regression_task(rng).simulate_columns, {f: f for f in (median_error, pinball_loss)}
    )


def draw_any_task(rng: Generator) -> Task:
    kind = rng.integers(3)
    if kind == 2:
        return draw_multiclass_task(rng, 3, 6)
    return draw_regression_task(rng) if kind else draw_binary_task(rng)


def draw_independent_design(rng: Generator, min_row_count: int, max_row_count: int) -> Design:
    row_count = round(_draw_log_uniform(rng, min_row_count, max_row_count))
    return lambda: Rows(lambda: rng.normal(size=row_count))


def draw_sorted_design(rng: Generator) -> Design:
    """Independent rows, sorted by the truth, a prediction, an error, or a related region."""

    def get_region(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return np.round(4 * rankdata(truth) / len(truth) + rng.normal(size=len(truth)))

    keys = [lambda y, p: y, lambda y, p: p, lambda y, p: np.abs(1.0 * y - p), get_region]
    key, draw_rows = keys[rng.integers(len(keys))], draw_independent_design(rng, 100, 3000)
    return lambda: draw_rows()._replace(get_sort_key=key)


def _draw_autoregression(rng: Generator, length: int, correlation: float) -> np.ndarray:
    innovations = rng.normal(size=length)
    innovations[1:] *= np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], innovations)


def draw_grouped_design(
    rng: Generator,
    min_group_count: int = 6,
    max_autocorrelation: float = 0,
    *,
    has_groups: bool = True,
    has_times: bool = False,
) -> Design:
    """Consecutive groups with shared noise. The `has_` options say what the user states."""
    group_count = round(_draw_log_uniform(rng, min_group_count, 300))
    size, correlation = _draw_log_uniform(rng, 2, 30), rng.uniform(0, 0.7)
    size_sigma, autocorrelation = rng.uniform(0, 0.8), rng.uniform(0, max_autocorrelation)

    def draw_rows() -> Rows:
        sizes = np.ceil(size * rng.lognormal(0, size_sigma, group_count)).astype(int)
        groups = np.arange(group_count).repeat(sizes)

        def draw_noise() -> np.ndarray:
            common = _draw_autoregression(rng, group_count, autocorrelation)[groups]
            individual = rng.normal(size=len(groups))
            return np.sqrt(correlation) * common + np.sqrt(1 - correlation) * individual

        times = pd.to_datetime(groups, unit="D") if has_times else None
        return Rows(draw_noise, times, groups if has_groups else None)

    return draw_rows


def draw_time_series_design(rng: Generator, *, has_times: bool) -> Design:
    row_count, correlation = round(_draw_log_uniform(rng, 60, 3000)), rng.uniform(0, 0.95)
    times = pd.date_range("2020", periods=row_count) if has_times else None
    return lambda: Rows(partial(_draw_autoregression, rng, row_count, correlation), times)


def _bind_row_count_range(min_row_count: int, max_row_count: int) -> Callable[[Generator], Design]:
    return partial(
        draw_independent_design, min_row_count=min_row_count, max_row_count=max_row_count
    )


LARGE = "50,000 to 80,000 rows"
Family = tuple[Callable[[Generator], Task], Callable[[Generator], Design]]
FAMILIES: dict[str, Family] = {
    "Two classes, 30 to 300 rows": (draw_binary_task, _bind_row_count_range(30, 300)),
    "Two classes, 300 to 3,000 rows": (draw_binary_task, _bind_row_count_range(300, 3000)),
    "3 to 10 classes": (
        partial(draw_multiclass_task, min_class_count=3, max_class_count=10),
        _bind_row_count_range(30, 3000),
    ),
    "10 to 100 classes": (
        partial(draw_multiclass_task, min_class_count=10, max_class_count=100),
        _bind_row_count_range(100, 3000),
    ),
    "50 to 200 classes, recall falling with rarity": (
        partial(draw_multiclass_task, min_class_count=50, max_class_count=200, rarity_effect=0.8),
        _bind_row_count_range(300, 3000),
    ),
    "Numbers": (draw_regression_task, _bind_row_count_range(15, 3000)),
    "Numbers with heavy tails": (
        partial(draw_regression_task, tails=(0.3, 1)),
        _bind_row_count_range(30, 3000),
    ),
    "Skewed amounts": (draw_skewed_task, _bind_row_count_range(100, 3000)),
    "Your own function": (draw_custom_metric_task, _bind_row_count_range(20, 500)),
    LARGE: (draw_any_task, _bind_row_count_range(50_000, 80_000)),
    "6 to 300 groups": (draw_any_task, draw_grouped_design),
    "Correlated days as groups, indexed by time": (
        draw_any_task,
        partial(draw_grouped_design, min_group_count=30, max_autocorrelation=0.85, has_times=True),
    ),
    "Correlated days as groups, no index": (
        draw_any_task,
        partial(draw_grouped_design, min_group_count=30, max_autocorrelation=0.85),
    ),
    "Time series, indexed by time": (
        draw_any_task,
        partial(draw_time_series_design, has_times=True),
    ),
    "File order: time series, no index": (
        draw_any_task,
        partial(draw_time_series_design, has_times=False),
    ),
    "File order: 20 to 300 unstated groups": (
        draw_any_task,
        partial(draw_grouped_design, min_group_count=20, has_groups=False),
    ),
    "Sorted tables": (draw_any_task, draw_sorted_design),
}
