"""Scores of single classes, and the classes that a summary names."""

from functools import partial

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from course_utils import evaluate

evaluate_quickly = partial(evaluate, n_resamples=200)


def predict_labels(rng, truth, recall):
    guesses = rng.integers(truth.max() + 1, size=len(truth))
    return np.where(rng.random(len(truth)) < recall, truth, guesses)


@pytest.mark.parametrize("seed", range(5))
def test_class_scores_and_confusions_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    codes = rng.geometric(0.2, 300)
    truth, a, b = (
        np.char.add("c", column.astype(str))
        for column in (codes, predict_labels(rng, codes, 0.7), predict_labels(rng, codes, 0.3))
    )
    report, classes = evaluate_quickly(truth, {"a": a, "b": b}), np.unique([truth, a, b])
    for name, predicted in {"a": a, "b": b}.items():
        scores = report.class_scores[report.class_scores["model"] == name]
        expected = metrics.precision_recall_fscore_support(
            truth, predicted, labels=classes, average=None, zero_division=np.nan
        )
        assert scores["class"].tolist() == classes.tolist()
        np.testing.assert_allclose(scores[["precision", "recall", "f1", "rows"]].T, expected)
        confusions = report.confusions[report.confusions["model"] == name]
        assert confusions["rows"].is_monotonic_decreasing
        assert confusions["rows"].sum() == np.sum(truth != predicted)
        for row in confusions.itertuples():
            assert row.rows == np.sum((truth == row.actual) & (predicted == row.predicted))


def test_regression_has_empty_class_tables():
    report = evaluate_quickly(*np.random.default_rng(0).normal(size=(2, 50)))
    assert report.class_scores.empty and "recall" in report.class_scores and report.confusions.empty


@pytest.mark.parametrize("old_is_baseline", [False, True])
@pytest.mark.parametrize("new_recall", [0, pytest.param(0.3, marks=pytest.mark.slow)])
def test_summary_reports_a_regressed_class(new_recall, old_is_baseline):
    rng = np.random.default_rng(0)
    truth = rng.permutation(120 * 96) % 120
    old, new = predict_labels(rng, truth, 0.77), predict_labels(rng, truth, 0.8)
    new[(truth == 7) & (rng.random(len(truth)) >= new_recall)] = 8
    models, options = {"new": new}, {"task": "classes", "baseline": old}
    if not old_is_baseline:
        models["old"] = options.pop("baseline")
    summary = evaluate_quickly(truth, models, **options).summary
    reference = "your baseline" if old_is_baseline else "'old'"
    assert f"'new' is better than {reference}" in summary
    assert f"'new' is clearly worse than {reference} on the class 7 (recall" in summary
    assert ("'new' never finds the class 7 (96 rows)" in summary) == (new_recall == 0)
    assert "is to take 7 for 8" in summary


@pytest.mark.slow
@pytest.mark.parametrize("rows_per_group", [1, 10])
def test_per_class_comparison_has_low_false_verdict_rate(rows_per_group):
    rng, named_count = np.random.default_rng(0), 0
    groups = np.arange(1200).repeat(rows_per_group)
    for _ in range(40):
        truth = rng.integers(40, size=1200)
        models = {name: predict_labels(rng, truth, 0.6)[groups] for name in "ab"}
        report = evaluate_quickly(truth[groups], models, groups=groups, metrics="accuracy")
        named_count += "clearly worse" in report.summary
    assert named_count <= 3


def test_balanced_accuracy_and_macro_f1_share_rare_class_caution():
    rng, frequencies = np.random.default_rng(0), 1 / np.arange(1, 201)
    truth = rng.choice(200, 1000, p=frequencies / frequencies.sum())
    predicted = predict_labels(rng, truth, 0.9 - 0.8 * truth / 200)
    report = evaluate_quickly(truth, predicted, task="classes")
    notes = report.scores.query("model == 'model'").set_index("metric")["note"]
    assert notes["balanced_accuracy"] == notes["f1_macro"] and "fewer than 5" in notes["f1_macro"]
    assert notes["accuracy"] == "" and set(report.differences["verdict"]) == {"better"}


def test_one_vs_rest_auc_has_an_interval_despite_a_class_of_one_row():
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.r_[np.arange(600) % 30, 30])
    probabilities = softmax(2 * np.eye(31)[truth] + rng.normal(size=(601, 31)), axis=1)
    score = evaluate_quickly(truth, probabilities, metrics="roc_auc_ovr").scores.iloc[0]
    assert score["estimate"] == pytest.approx(
        metrics.roc_auc_score(truth, probabilities, multi_class="ovr")
    )
    assert score["method"] == "jackknife" and 0.85 < score["low"] < score["high"] < 0.97
