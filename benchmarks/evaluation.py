"""Time the evaluation helpers beside rapidstats, SciPy and scikit-learn, each on one thread."""

import os
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax
from scipy.stats import bootstrap
from sklearn import metrics

from benchmarks.timing import measure_best_times, print_header, print_row
from course_utils import bootstrap_interval, compare_models, mean_interval, threshold_table

# Rows and resamples. The peers would need hours for 2,000 resamples of the large table.
SIZES = [(3_287, 2_000), (1_000_000, 40)]
SLOW_PEER_SECONDS = 0.5  # above this, a case is timed only once
SCALED_PEER_SECONDS = 10  # above this, a peer is timed on a tenth of the resamples, and scaled up
ROWS_PER_GROUP = 10
MEMORY_LIMIT_MB = 1_000

Columns = tuple[np.ndarray, np.ndarray, np.ndarray]  # the truth and two models' predictions


class Case(NamedTuple):
    metric: str
    data_name: str
    peer: str | Callable[..., float]  # a method of rapidstats, or a function for SciPy
    target_speedup: int
    has_comparison: bool = False  # whether to time compare_models too


CASES = [
    Case("roc_auc", "untied scores", "roc_auc", 5, has_comparison=True),
    Case("roc_auc", "tied scores", "roc_auc", 5, has_comparison=True),
    Case("accuracy", "labels", "confusion_matrix", 10),
    Case("f1", "labels", "confusion_matrix", 10, has_comparison=True),
    Case("mcc", "labels", "confusion_matrix", 10),
    Case("average_precision", "untied scores", "average_precision", 2),
    Case("average_precision", "tied scores", "average_precision", 2),
    Case("brier_score", "untied scores", "brier_loss", 2),
    Case("brier_score", "tied scores", "brier_loss", 2),
    Case("rmse", "numbers", "root_mean_squared_error", 2, has_comparison=True),
    Case("r2", "numbers", "r2", 2),
    Case("rmse", "heavy tails", "root_mean_squared_error", 2),
    Case("r2", "heavy tails", "r2", 2),
    Case("f1_macro", "three classes", partial(metrics.f1_score, average="macro"), 10),
    Case("roc_auc_ovr", "three scores", partial(metrics.roc_auc_score, multi_class="ovr"), 10),
    Case("log_loss", "untied scores", metrics.log_loss, 10),
    Case("log_loss", "tied scores", metrics.log_loss, 10),
    Case("mae", "numbers", metrics.mean_absolute_error, 10, has_comparison=True),
    Case("mape", "numbers", metrics.mean_absolute_percentage_error, 10),
    Case("msle", "numbers", metrics.mean_squared_log_error, 10),
]

GROUPED_CASES = [
    ("f1", "labels", metrics.f1_score),
    ("roc_auc", "untied scores", metrics.roc_auc_score),
    ("rmse", "numbers", metrics.root_mean_squared_error),
]


def simulate_datasets(row_count: int) -> dict[str, Columns]:
    rng = np.random.default_rng(0)
    truth, classes = rng.integers(2, size=row_count), rng.integers(3, size=row_count)
    a, b = expit(1.5 * (truth - 0.5) + rng.normal(size=(2, row_count)))
    probabilities_a, probabilities_b = softmax(
        np.eye(3)[classes] + rng.normal(size=(2, row_count, 3)), axis=2
    )
    value = rng.uniform(50, 150, row_count)
    return {
        "untied scores": (truth, a, b),
        "tied scores": (truth, a.round(2), b.round(2)),
        "labels": (truth, (a >= 0.5).astype(int), (b >= 0.5).astype(int)),
        "three classes": (classes, probabilities_a.argmax(axis=1), probabilities_b.argmax(axis=1)),
        "three scores": (classes, probabilities_a, probabilities_b),
        "numbers": (value, value + rng.normal(size=row_count), value + rng.normal(size=row_count)),
        "heavy tails": (value, value + rng.standard_t(2, size=row_count), value),
    }


def run_rapidstats(method: str, truth: np.ndarray, *models: np.ndarray, n_resamples: int) -> None:
    """Compute one interval for each model, because rapidstats has no paired difference."""
    peer = import_module("rapidstats").Bootstrap(
        n_resamples, sampling_method="multinomial", seed=0, n_jobs=1
    )
    for prediction in models:
        getattr(peer, method)(truth, prediction)


def run_scipy(metric: Callable[..., float], *columns: np.ndarray, n_resamples: int) -> None:
    def compute_statistic(truth: np.ndarray, *models: np.ndarray) -> float:
        first, *other = (metric(truth, prediction) for prediction in models)
        return first - sum(other)

    def score_rows(rows: np.ndarray) -> float:  # SciPy cannot pair a column with a table
        return compute_statistic(*(column[rows] for column in columns))

    is_one_dimensional = columns[1].ndim == 1
    bootstrap(
        columns if is_one_dimensional else (np.arange(len(columns[0])),),
        compute_statistic if is_one_dimensional else score_rows,
        n_resamples=n_resamples,
        batch=max(1, 1_000_000 // len(columns[0])),
        paired=is_one_dimensional,
        vectorized=False,
        method="percentile",
        rng=0,
    )


def run_scipy_on_groups(
    metric: Callable[..., float],
    truth: np.ndarray,
    prediction: np.ndarray,
    groups: np.ndarray,
    n_resamples: int,
) -> None:
    rows = np.arange(len(groups))

    def score_groups(resampled_groups: np.ndarray) -> float:
        resampled_rows = rows.repeat(
            np.bincount(resampled_groups, minlength=len(group_ids))[groups]
        )
        return metric(truth[resampled_rows], prediction[resampled_rows])

    group_ids = np.arange(groups.max() + 1)
    bootstrap(
        (group_ids,),
        score_groups,
        n_resamples=n_resamples,
        vectorized=False,
        method="percentile",
        rng=0,
    )


def time_against_reference(
    run_course_utils: Callable[..., Any],
    run_reference: Callable[..., Any],
    n_resamples: int,
    target_speedup: int,
) -> tuple:
    """Return the cells of a row: both times, their ratio, the target and the result."""
    run_course_utils, run_reference_fully = (
        partial(call, n_resamples=n_resamples) for call in (run_course_utils, run_reference)
    )
    reduced_count = n_resamples // 10
    our_time, peer_time = measure_best_times(
        run_course_utils, partial(run_reference, n_resamples=reduced_count), repeat_count=1
    )
    peer_time *= (n_resamples + 1) / (reduced_count + 1)  # a peer also scores the sample itself
    is_scaled = peer_time > SCALED_PEER_SECONDS
    if not is_scaled:
        (peer_time,) = measure_best_times(run_reference_fully, repeat_count=1)
    repeated_calls = (
        [run_course_utils, run_reference_fully]
        if peer_time < SLOW_PEER_SECONDS
        else [run_course_utils]
    )
    repeat_times = [*measure_best_times(*repeated_calls, repeat_count=2), peer_time]
    our_time, peer_time = min(our_time, repeat_times[0]), min(peer_time, repeat_times[1])
    return (
        f"{our_time * 1000:,.1f}",
        f"{peer_time * 1000:,.1f}" + " (scaled)" * is_scaled,
        f"{peer_time / our_time:,.1f}",
        f"at least {target_speedup}",
        format_result(peer_time / our_time >= target_speedup),
    )


def benchmark_intervals(datasets: dict[str, Columns], n_resamples: int) -> Iterator[tuple]:
    for case in CASES:
        truth, a, b = datasets[case.data_name]
        uses_rapidstats = isinstance(case.peer, str)
        peer_runner: Callable[..., None] = run_rapidstats if uses_rapidstats else run_scipy
        calls: list[tuple[Any, tuple, int]] = [
            (bootstrap_interval, (truth, a), case.target_speedup)
        ]
        if case.has_comparison:
            calls.append((compare_models, (truth, a, b), 2 if uses_rapidstats else 10))
        for function, columns, target_speedup in calls:
            run_course_utils, run_reference = (
                partial(function, *columns, case.metric),
                partial(peer_runner, case.peer, *columns),
            )
            yield (
                f"`{function.__name__}`, {case.metric}, {case.data_name}",
                "rapidstats" if uses_rapidstats else "SciPy",
                *time_against_reference(
                    run_course_utils, run_reference, n_resamples, target_speedup
                ),
            )


def benchmark_groups(datasets: dict[str, Columns], n_resamples: int) -> Iterator[tuple]:
    for metric, data_name, function in GROUPED_CASES:
        truth, prediction, _ = datasets[data_name]
        groups = np.random.default_rng(0).permutation(len(truth)) // ROWS_PER_GROUP
        run_course_utils = partial(bootstrap_interval, truth, prediction, metric, groups=groups)
        run_reference = partial(run_scipy_on_groups, function, truth, prediction, groups)
        yield (
            f"`groups=`, {metric}",
            "SciPy",
            *time_against_reference(run_course_utils, run_reference, n_resamples, 10),
        )


def benchmark_mean_interval(datasets: dict[str, Columns], n_resamples: int) -> Iterator[tuple]:
    truth, prediction, _ = datasets["heavy tails"]
    for data_name, values in {
        "right or wrong": datasets["labels"][0] == datasets["labels"][1],
        "numbers": truth,
        "heavy tails": (truth - prediction) ** 2,
    }.items():
        batch = max(1, 10_000_000 // len(values))
        run_reference = partial(
            bootstrap, (values,), np.mean, batch=batch, method="percentile", rng=0
        )
        cells = time_against_reference(
            partial(mean_interval, values), run_reference, n_resamples, 1
        )
        yield f"`mean_interval`, {data_name}", "SciPy, vectorised", *cells


def benchmark_threshold_table(datasets: dict[str, Columns]) -> Iterator[tuple]:
    for data_name in ("untied scores", "tied scores"):
        truth, score, _ = datasets[data_name]
        for costs in (None, {"fp": 5, "fn": 80}):
            our_time, peer_time = measure_best_times(
                partial(threshold_table, truth, score, costs=costs),
                partial(metrics.confusion_matrix_at_thresholds, truth, score),
                repeat_count=3 if len(truth) > 100_000 else 50,
            )
            yield (
                f"{len(truth):,} rows, {data_name}" + (", costs" if costs else ""),
                f"{our_time * 1000:,.2f}",
                f"{peer_time * 1000:,.2f}",
                f"{our_time / peer_time:.2f}",
                "at most 1.5",
                format_result(our_time / peer_time <= 1.5),
            )


def benchmark_memory(datasets: dict[str, Columns]) -> Iterator[tuple]:
    for metric, data_name in [("f1", "labels"), ("roc_auc", "untied scores"), ("rmse", "numbers")]:
        columns = datasets[data_name][:2]
        tracemalloc.start()
        bootstrap_interval(*columns, metric, n_resamples=2_000)
        peak = (tracemalloc.get_traced_memory()[1] + sum(c.nbytes for c in columns)) / 1e6
        tracemalloc.stop()
        yield (
            metric,
            f"{peak:,.0f}",
            f"under {MEMORY_LIMIT_MB:,}",
            format_result(peak < MEMORY_LIMIT_MB),
        )


def format_result(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def print_table(rows: Iterator[tuple], *columns: str) -> None:
    print_header(*columns, "Target", "Result")
    for row in rows:
        print_row(*row)


def main() -> None:
    os.environ["POLARS_MAX_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"  # read at import
    warm_up_columns = simulate_datasets(100)["untied scores"][:2]
    run_rapidstats("roc_auc", *warm_up_columns, n_resamples=10)
    data_sets = [simulate_datasets(row_count) for row_count, _ in SIZES]
    for data, (row_count, n_resamples) in zip(data_sets, SIZES, strict=True):
        title = f"{row_count:,} rows, {n_resamples:,} resamples"
        rows = (
            row
            for benchmark in (benchmark_intervals, benchmark_groups, benchmark_mean_interval)
            for row in benchmark(data, n_resamples)
        )
        print_table(rows, title, "Peer", "Ours, ms", "Peer, ms", "Times as fast")
    rows = (row for data in data_sets for row in benchmark_threshold_table(data))
    print_table(rows, "`threshold_table`", "Ours, ms", "scikit-learn, ms", "Times as long")
    title = "1,000,000 rows, 2,000 resamples"
    print_table(benchmark_memory(data_sets[-1]), title, "Peak MB allocated, input included")


if __name__ == "__main__":
    main()
