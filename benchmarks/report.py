"""Time `evaluate` beside scikit-learn's point estimates, fairlearn and SciPy."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from fairlearn.metrics import MetricFrame
from scipy.special import expit, softmax
from scipy.stats import bootstrap
from sklearn import metrics

from benchmarks.timing import measure_best_times, print_header, print_row
from course_utils import evaluate

MAX_RATIO = 15  # times as long as scikit-learn's point estimates, from 100,000 rows on
MAX_MANY_CLASS_RATIO = 3


def simulate_binary(row_count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the truth, a model's probabilities and one of four subgroups for each row."""
    rng = np.random.default_rng(0)
    truth = (rng.random(row_count) < 0.3).astype(int)
    probability = expit(1.5 * truth - 1.5 + rng.normal(size=row_count))
    return truth, probability, rng.choice(["north", "east", "south", "west"], row_count)


def score_binary(truth: np.ndarray, probability: np.ndarray) -> Any:
    for name in ("roc_auc_score", "average_precision_score", "log_loss", "brier_score_loss"):
        getattr(metrics, name)(truth, probability)
    for name in ("accuracy", "balanced_accuracy", "precision", "recall", "f1"):
        getattr(metrics, f"{name}_score")(truth, probability > 0.5)


def score_multiclass(truth: np.ndarray, probabilities: np.ndarray) -> None:
    labels = probabilities.argmax(axis=1)
    metrics.accuracy_score(truth, labels)
    metrics.balanced_accuracy_score(truth, labels)
    metrics.f1_score(truth, labels, average="macro")
    metrics.roc_auc_score(truth, probabilities, multi_class="ovr")
    metrics.log_loss(truth, probabilities)


def score_regression(truth: np.ndarray, predicted: np.ndarray) -> None:
    for name in ("mean_absolute_error", "root_mean_squared_error", "r2_score"):
        getattr(metrics, name)(truth, predicted)


def list_report_cases(row_count: int) -> Iterator[tuple[str, Callable[[], Any], Callable[[], Any]]]:
    truth, a, region = simulate_binary(row_count)
    rng = np.random.default_rng(1)
    yield "Two classes", partial(evaluate, truth, a), partial(score_binary, truth, a)
    models = {"a": a, "b": expit(truth - 1.5 + rng.normal(size=row_count))}
    subgroup_rows = [slice(None), *(region == name for name in set(region))]
    yield (
        "Two classes, two models, four subgroups",
        partial(evaluate, truth, models, by=region),
        lambda: [
            score_binary(truth[rows], scores[rows])
            for scores in models.values()
            for rows in subgroup_rows
        ],
    )
    codes = rng.integers(5, size=row_count)
    probabilities = softmax(2 * np.eye(5)[codes] + rng.normal(size=(row_count, 5)), axis=1)
    yield (
        "Five classes",
        partial(evaluate, codes, probabilities),
        partial(score_multiclass, codes, probabilities),
    )
    target = rng.normal(size=row_count)
    prediction = target + rng.normal(size=row_count)
    yield (
        "Numbers",
        partial(evaluate, target, prediction),
        partial(score_regression, target, prediction),
    )


def print_ratio(
    title: str,
    row_count: int,
    run_course_utils: Callable[[], Any],
    run_scikit_learn: Callable[[], Any],
    max_ratio: int,
) -> None:
    our_time, scikit_learn_time = measure_best_times(
        run_course_utils, run_scikit_learn, repeat_count=2
    )
    ratio = our_time / scikit_learn_time
    result = "met" if ratio <= max_ratio else "MISSED"
    print_row(title, f"{row_count:,}", f"{our_time:.2f}", f"{ratio:.1f}", result)


def main() -> None:
    print_header("The whole report", "Rows", "Seconds", "Times the bare scores", "Result")
    for row_count in (100_000, 200_000, 1_000_000):
        for title, run_course_utils, run_scikit_learn in list_report_cases(row_count):
            print_ratio(title, row_count, run_course_utils, run_scikit_learn, MAX_RATIO)
    for row_count, class_count in [(5_000, 1_000), (3_000, 77)]:
        rng = np.random.default_rng(2)
        codes = rng.permutation(row_count) % class_count
        logits = 6 * np.eye(class_count)[codes] + 2 * rng.normal(size=(row_count, class_count))
        run_course_utils, run_scikit_learn = (
            partial(function, codes, softmax(logits, axis=1))
            for function in (evaluate, score_multiclass)
        )
        print_ratio(
            f"{class_count:,} classes",
            row_count,
            run_course_utils,
            run_scikit_learn,
            MAX_MANY_CLASS_RATIO,
        )

    truth, probability, region = simulate_binary(15_000)
    predicted = (probability > 0.5).astype(int)
    run_fairlearn = partial(
        MetricFrame, metrics=metrics.recall_score, y_true=truth, y_pred=predicted
    )
    run_scipy = partial(
        bootstrap, paired=True, vectorized=False, method="percentile", batch=100, rng=0
    )
    comparisons = {
        "Recall in four subgroups, 200 resamples; fairlearn's `MetricFrame`": (
            partial(evaluate, truth, predicted, metrics="recall", by=region, n_resamples=200),
            partial(
                run_fairlearn, sensitive_features=region, n_boot=200, ci_quantiles=[0.025, 0.975]
            ),
        ),
        "The whole report, 2,000 resamples; SciPy's interval for the AUC alone": (
            partial(evaluate, truth, probability),
            partial(run_scipy, (truth, probability), metrics.roc_auc_score, n_resamples=2000),
        ),
    }
    print_header("15,000 rows; peer", "Ours, s", "Peer, s", "Times as fast")
    for title, (run_course_utils, run_reference) in comparisons.items():
        (our_time,), (peer_time,) = (
            measure_best_times(run_course_utils),
            measure_best_times(run_reference, repeat_count=1),
        )
        print_row(title, f"{our_time:.3f}", f"{peer_time:.1f}", f"{peer_time / our_time:,.1f}")

    tracemalloc.start()
    evaluate(*simulate_binary(1_000_000)[:2])
    peak = tracemalloc.get_traced_memory()[1]
    print(f"\nA million rows of two classes allocate {peak / 1e6:.0f} MB at most, input included.")


if __name__ == "__main__":
    main()
