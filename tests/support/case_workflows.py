"""Scripted solutions to a case, careful and naive, and the grades that they get."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from course_utils import bootstrap_interval
from course_utils.exercises.cases import Submission, format_brief, grade_case, hand_in, make_case
from course_utils.exercises.cases.grading import (
    CONFIDENCE_LEVEL,
    METRICS,
    build_grading_key,
    compute_interval_score,
)
from course_utils.exercises.cases.naive_workflow import MODELS, fit_on_random_split

# Matches the column descriptions in which a careful reader would recognise target leakage.
LEAKAGE_PATTERN = "quarter of the|centred on|table covers|in this export|this table|on these"


class Answer(NamedTuple):
    predictions: np.ndarray
    low: float
    high: float


def run_careful_workflow(
    table: pd.DataFrame, new_rows: pd.DataFrame, brief: str, *, use_one_feature: bool = False
) -> Answer:
    """Follow the checklist of lesson 11, with only the information that a learner has.

    `use_one_feature` gives a deliberately weak model, with an equally valid range.
    """
    outcome_column, id_column = table.columns[-1], table.columns[1]
    rows = table[~table.drop(columns="file_no").duplicated()]
    features = _select_valid_features(rows, brief)
    if use_one_feature:
        features = features[:1]

    model = clone(MODELS["linear"])
    X, y = rows[features].to_numpy(), rows[outcome_column].to_numpy()
    probabilities = cross_val_predict(
        model, X, y, groups=rows[id_column], cv=GroupKFold(5), method="predict_proba"
    )
    scored = rows[[outcome_column, id_column]].assign(p=probabilities[:, 1])
    if segment_match := re.search(r"only where `(\w+)` is (\w+)", brief):
        segment_column, target_segment = segment_match.groups()
        scored = scored[rows[segment_column] == target_segment]

    base_rate = int(re.findall(r"About (\d+)%", brief)[0]) / 100
    if scored[outcome_column].mean() > base_rate + 0.1:
        positives, negatives = (scored[scored[outcome_column] == label] for label in (1, 0))
        negative_count = round(len(positives) * (1 - base_rate) / base_rate)
        negatives = negatives.sample(negative_count, replace=True, random_state=1)
        scored = pd.concat([positives, negatives])

    low, high = _compute_interval(scored[outcome_column], scored["p"], brief, scored[id_column])
    padding = (high - low) / 4  # The starter notebook advises 1.5 times the width.
    predictions = model.fit(X, y).predict_proba(new_rows[features].to_numpy())[:, 1]
    return Answer(predictions, max(low - padding, 0), min(high + padding, 1))


def run_naive_workflow(
    table: pd.DataFrame, new_rows: pd.DataFrame, brief: str, model_name: str
) -> Answer:
    """Use a random split with all columns, and submit the bootstrap interval of its score."""
    split = fit_on_random_split(table, new_rows, model_name)
    return Answer(split.p_new, *_compute_interval(split.y_test, split.p_test, brief))


def run_training_score_workflow(
    table: pd.DataFrame, new_rows: pd.DataFrame, brief: str, features: list[str]
) -> Answer:
    """Fit a logistic regression on `features`, and submit the interval of its training score."""
    y = table.iloc[:, -1]
    predict = clone(MODELS["linear"]).fit(table[features], y).predict_proba
    low, high = _compute_interval(y, predict(table[features])[:, 1], brief)
    return Answer(predict(new_rows[features])[:, 1], low, high)


def _select_valid_features(rows: pd.DataFrame, brief: str) -> list[str]:
    """Return the numeric columns that neither leak, according to `brief`, nor drift."""
    y = rows.iloc[:, -1].to_numpy()
    is_late = (rows["date"] >= re.findall(r"On ([\d-]{10})", brief)[0]).to_numpy()
    features = []
    for name, description in re.findall(r"^\| `(.+?)` \| (.+) \|$", brief, re.M)[:-1]:
        if name == "file_no" or re.search(LEAKAGE_PATTERN, description):
            continue
        if name.endswith("*"):
            features += list(rows.filter(like=name[:-1]))
        elif pd.api.types.is_numeric_dtype(rows[name]):
            early_auc, late_auc = (
                roc_auc_score(y[mask], rows[name][mask]) for mask in (~is_late, is_late)
            )
            if abs(early_auc - late_auc) < 0.12:
                features.append(name)
    return features


def _compute_interval(
    y_true: Any, scores: Any, brief: str, groups: Any = None
) -> tuple[float, float]:
    metric = "roc_auc" if "**AUC**" in brief else "average_precision"
    interval = bootstrap_interval(
        y_true, scores, metric, groups=groups, level=CONFIDENCE_LEVEL, n_resamples=400
    )
    return interval.low, interval.high


def run_workflows(seeds: Iterable[int]) -> pd.DataFrame:
    """Return the range and the grade of each workflow on each seed's case, one row each."""
    records = []
    for seed in seeds:
        case = make_case(seed)
        inputs = case.table, case.new_rows, format_brief(case)
        careful_answer = run_careful_workflow(*inputs)
        key = build_grading_key(case)
        features = [feature.name for feature in case.plan.scenario.features]
        answers = {
            "careful": careful_answer,
            "random split, forest": run_naive_workflow(*inputs, "forest"),
            "random split, linear": run_naive_workflow(*inputs, "linear"),
            "five measures": run_training_score_workflow(*inputs, features),
            "weak on purpose": run_careful_workflow(*inputs, use_one_feature=True),
            "constant": Answer(np.zeros(len(case.new_rows)), key.guessing, key.guessing),
            "range 0 to 1": careful_answer._replace(low=0, high=1),
            "range guessing to 1": careful_answer._replace(low=key.guessing, high=1),
        }
        for workflow, answer in answers.items():
            submission = hand_in(case.new_rows, *answer, case=case.code)
            assert isinstance(submission, Submission)
            grade = grade_case(key, submission)
            records.append(
                {"workflow": workflow, "flaws": case.plan.flaws, "metric": case.plan.metric}
                | {"low": answer.low, "high": answer.high, **vars(grade)}
            )
    return pd.DataFrame(records)


def regrade_with_ranges(
    results: pd.DataFrame, lower_bounds: Iterable[float], upper_bounds: Iterable[float]
) -> float:
    """Return the mean grade of `results` with ranges from `lower_bounds` to `upper_bounds`."""
    rows = zip(
        results["metric"],
        results["model_points"],
        results["score"],
        lower_bounds,
        upper_bounds,
        strict=False,
    )
    grades = [
        max(points - 100 * METRICS[metric].cost_rate * compute_interval_score(low, high, score), 0)
        for metric, points, score, low, high in rows
    ]
    return float(np.mean(grades))


def grade_best_fixed_range(results: pd.DataFrame) -> float:
    """Return the mean grade with the best constant range for each metric, found by grid search."""
    bounds = np.linspace(0, 1, 51)
    ranges = [(low, high) for low in bounds for high in bounds if low <= high]
    total_points = 0.0
    for _, metric_results in results.groupby("metric"):
        case_count = len(metric_results)
        total_points += case_count * max(
            regrade_with_ranges(metric_results, [low] * case_count, [high] * case_count)
            for low, high in ranges
        )
    return total_points / len(results)
