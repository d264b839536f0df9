"""Measure the coverage of `evaluate`'s 95% intervals, and the rate of false verdicts.

Each family draws its scenarios at random, and each scenario its test sets. The truth is
scikit-learn's score on a large population. `--seed` draws other scenarios.
"""

import argparse
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import scenarios
from benchmarks.scenarios import FAMILIES, LARGE, Design, Family, Rows, Task
from benchmarks.timing import print_header, print_row
from course_utils import evaluate
from course_utils.evaluation.report import Report

RESAMPLE_COUNT = 500  # a quarter of the default, for speed; that costs a little coverage
SET_COUNT = 10  # test sets of each scenario
PILOT_SET_COUNT = 30  # further sets, which give each difference's mean and standard error
POPULATION_SIZE = 300_000  # rows, or 20 times a test set if that is more
MODELS = ["a", "equal", "other"]
MAX_SILENT_MISS_RATE, MAX_FALSE_VERDICT_RATE, MIN_POWER = 0.1, 0.08, 0.95
MIN_EFFECT_SIZE = 6  # standard errors, for a clear difference
MAX_FALSE_CREDIT_RATE = 0.06
COLUMNS = ["Held", "Cautioned", "Missed in silence", "False verdicts", "Clear differences found"]


def evaluate_test_set(task: Task, rows: Rows, models: list[str], **options: Any) -> Report | None:
    columns = task.simulate_columns(rows.noise)
    if rows.get_sort_key:
        order = np.argsort(rows.get_sort_key(*columns[:2]), kind="stable")
        columns = [column[order] for column in columns]
    truth, predictions = columns[0], dict(zip(MODELS, columns[1:], strict=True))
    if not np.ptp(truth * 1):
        return None
    predictions = {name: predictions[name] for name in models}
    # A small set can lack so many classes that it has two, or looks like another encoding.
    labels = np.union1d(truth, list(predictions.values())) if truth.dtype.kind == "i" else None
    options = {"groups": rows.groups, "n_resamples": RESAMPLE_COUNT} | options
    return evaluate(
        pd.Series(truth, rows.times),
        predictions,
        metrics=list(task.scorers) or None,
        task="numbers" if truth.dtype.kind == "f" else "classes",
        labels=labels,
        positive=truth.max() if labels is not None and len(labels) == 2 else None,
        **options,
    )


def compute_true_scores(task: Task, row_count: int, rng: np.random.Generator) -> dict[str, Any]:
    size = max(POPULATION_SIZE, 20 * row_count)
    truth, a, _, other = task.simulate_columns(lambda: rng.normal(size=size))
    return {
        getattr(metric, "__name__", metric): (scorer(truth, a), scorer(truth, other))
        for metric, scorer in task.scorers.items()
    }


def estimate_effect_sizes(task: Task, draw_rows: Design) -> pd.Series:
    """Return each difference's mean in standard errors, by metric and the model subtracted."""
    reports = (
        evaluate_test_set(task, draw_rows(), ["a", "other"], groups=False, n_resamples=40)
        for _ in range(PILOT_SET_COUNT)
    )
    differences = pd.concat(report.differences for report in reports if report)
    estimates = differences.query("model == 'a'").groupby(["metric", "against"])["estimate"]
    # By design, recall has no verdict against a constant, which is perfect.
    return (estimates.mean() / estimates.std()).drop(("recall", "baseline"), errors="ignore")


def simulate_results(
    family: Family, scenario_count: int, rng: np.random.Generator
) -> Iterator[dict]:
    """Yield each result of model a: its score, and its difference from each other model."""
    for _ in range(scenario_count):
        task, draw_rows = family[0](rng), family[1](rng)
        true_scores = compute_true_scores(task, len(draw_rows().noise()), rng)
        effect_sizes = estimate_effect_sizes(task, draw_rows)
        for seed in range(SET_COUNT):
            if not (report := evaluate_test_set(task, draw_rows(), MODELS, seed=seed)):
                continue
            results = pd.concat([report.scores.assign(against=""), report.differences])
            for row in results.query("model == 'a'").to_dict("records"):
                a, other = true_scores[row["metric"]]
                truth = {"": a, "equal": 0, "other": a - other}.get(row["against"], np.nan)
                # A user's function has no direction and so no verdict; use its interval.
                is_custom = row["metric"] not in task.scorers
                excludes_zero = row["low"] > 0 or row["high"] < 0
                yield row | {
                    "is_covered": row["low"] <= truth <= row["high"],
                    "has_verdict": (
                        excludes_zero if is_custom else row["verdict"] in ("better", "worse")
                    ),
                    "effect_size": effect_sizes.get((row["metric"], row["against"]), np.nan),
                }


def format_rate(events: pd.Series, metrics: pd.Series, *, is_failure: bool = True) -> str:
    """Format the overall rate, and that of the worst metric."""
    by_metric = events.groupby(metrics).mean().sort_values(ascending=not is_failure)
    return f"{events.mean():.1%} ({by_metric.index[0]} {by_metric.iloc[0]:.0%})"


def measure_family_coverage(title: str, seed: int, scenario_count: int) -> list[str]:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng([seed, list(FAMILIES).index(title)])
    scenario_count = max(1, scenario_count // (4 if title == LARGE else 1))
    table = pd.DataFrame(simulate_results(FAMILIES[title], scenario_count, rng))
    equal_pairs = table[table["against"] == "equal"]
    with_true_score = table[table["against"].isin(["", "other"])]
    large_effects = table[table["effect_size"].abs() >= MIN_EFFECT_SIZE]
    is_silent_miss = (with_true_score["note"] == "") & ~with_true_score["is_covered"]
    is_met = (
        is_silent_miss.mean() <= MAX_SILENT_MISS_RATE
        and equal_pairs["has_verdict"].mean() <= MAX_FALSE_VERDICT_RATE
        and large_effects["has_verdict"].mean() >= MIN_POWER
    )
    return [
        title,
        f"{with_true_score['is_covered'].mean():.1%}",
        f"{(with_true_score['note'] != '').mean():.0%}",
        format_rate(is_silent_miss, with_true_score["metric"]),
        format_rate(equal_pairs["has_verdict"], equal_pairs["metric"]),
        format_rate(large_effects["has_verdict"], large_effects["metric"], is_failure=False)
        + f" of {len(large_effects):,}",
        "met" if is_met else "MISSED",
    ]


def measure_false_positive_rate(model_count: int, seed: int, dataset_count: int) -> list[str]:
    """Measure how often the summary calls the best of some models without skill better."""
    warnings.simplefilter("ignore")
    rng, is_false_positive = np.random.default_rng([seed, len(FAMILIES), model_count]), []
    for _ in range(dataset_count):
        noise = scenarios.draw_independent_design(rng, 100, 3000)().noise
        truth = noise() < rng.uniform(-0.8, 0)
        random_predictions = {f"model {index}": noise() < 0 for index in range(model_count)}
        report = evaluate(truth, random_predictions, n_resamples=RESAMPLE_COUNT)
        is_false_positive.append(" is better than " in report.summary)
    rate = np.mean(is_false_positive)
    return [str(model_count), f"{rate:.1%}", "met" if rate <= MAX_FALSE_CREDIT_RATE else "MISSED"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "filter", nargs="?", default="", help="run only families with this in the title"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scenarios", type=int, default=60)
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        titles = [title for title in FAMILIES if options.filter in title]
        print_header("Family", *COLUMNS, "Result")
        measure = partial(
            measure_family_coverage, seed=options.seed, scenario_count=options.scenarios
        )
        for row in pool.map(measure, titles):
            print_row(*row)
        if options.filter in "Coin tosses":
            print_header("Models that toss coins", "The summary credits the best", "Result")
            dataset_count = options.scenarios * SET_COUNT // 2
            measure = partial(
                measure_false_positive_rate, seed=options.seed, dataset_count=dataset_count
            )
            for row in pool.map(measure, [8, 3, 1]):
                print_row(*row)


if __name__ == "__main__":
    main()
