"""Tests of irregular predictions: extra labels, sentinel values, rounding and column order."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics

from course_utils import bootstrap_interval, evaluate, threshold_table
from course_utils.evaluation.diagnostics import Kind
from support.seeds import list_seeds

rng = np.random.default_rng(0)
TRUTH = (rng.random(400) < 0.4).astype(int)
PROBABILITY = expit(3 * TRUTH - 1.5 + rng.normal(size=400))
LABELS = (PROBABILITY > 0.5).astype(int)
HAS_FAILED = np.arange(400) % 40 == 0

evaluate_quickly = partial(evaluate, n_resamples=40)


def get_estimates(report):
    return report.scores.query("model == 'model'").set_index("metric")["estimate"].to_dict()


def list_diagnostic_kinds(report):
    return [diagnostic.kind for diagnostic in report.diagnostics]


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
def test_extra_label_counts_as_error_and_is_reported():
    truth, predicted = (np.where(column, "yes", "no") for column in (TRUTH, LABELS))
    predicted = np.where(np.arange(400) % 4 == 0, "not sure", predicted)
    report = evaluate_quickly(truth, predicted, positive="yes")
    assert get_estimates(report) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
            "precision": metrics.precision_score(TRUTH, predicted == "yes"),
            "recall": metrics.recall_score(TRUTH, predicted == "yes"),
            "f1": metrics.f1_score(TRUTH, predicted == "yes"),
        }
    )
    assert "'not sure' in 100 row" in report.notes[0]
    assert report.confusions.loc[0, "predicted"] == "not sure"
    for name, estimate in get_estimates(report).items():
        assert bootstrap_interval(truth, predicted, name, positive="yes").estimate == estimate
    macro = evaluate_quickly(truth, predicted, positive="yes", metrics="f1_macro")
    expected = metrics.f1_score(truth, predicted, labels=["no", "yes"], average="macro")
    assert get_estimates(macro)["f1_macro"] == pytest.approx(expected)


def test_intervals_from_pandas_cut_are_labels():
    truth, predicted = (pd.cut(x, [-1, 0.3, 0.6, 1]) for x in (PROBABILITY, PROBABILITY**2))
    assert get_estimates(evaluate_quickly(truth, predicted))["accuracy"] == np.mean(
        truth == predicted
    )


def test_many_probabilities_rounded_to_two_decimals_have_a_log_loss():
    truth, table = simulate_table(np.random.default_rng(0), 30, skill=2)
    report = evaluate_quickly(truth, table.round(2), labels=range(30))
    assert "log_loss" in get_estimates(report)


def test_merged_classes_are_reported():
    truth, predicted = np.random.default_rng(0).choice(["a", "b", "c"], (2, 300))
    report = evaluate_quickly(truth, predicted, positive="a")
    assert get_estimates(report)["accuracy"] == np.mean((truth == "a") == (predicted == "a"))
    assert "'b' and 'c' count as one class" in " ".join(report.notes)


@pytest.mark.parametrize("sentinel", [-1, -999, 99])
@pytest.mark.parametrize(
    ("truth", "predicted"), [(TRUTH, LABELS), (TRUTH, PROBABILITY), (TRUTH + 1, LABELS + 1)]
)
def test_sentinel_value_is_rejected(truth, predicted, sentinel):
    predicted = np.where(HAS_FAILED, sentinel, predicted)
    for function in (evaluate, partial(bootstrap_interval, metric="roc_auc")):
        with pytest.raises(ValueError, match=f"is {sentinel} in 10 row.*failed prediction"):
            function(truth, predicted, positive=truth.max())


def test_sentinel_listed_in_labels_counts_as_error():
    predicted = np.where(HAS_FAILED, -1, LABELS)
    report = evaluate_quickly(TRUTH, predicted, labels=[0, 1, -1], positive=1)
    assert get_estimates(report)["accuracy"] == np.mean(predicted == TRUTH)


@pytest.mark.parametrize(
    ("scores", "threshold"),
    [
        (np.digitize(PROBABILITY, [0.3, 0.7]), None),
        (np.digitize(PROBABILITY, [0.3, 0.7]) - 1, 1),
        (np.digitize(PROBABILITY, [0.3, 0.7]) - 1, None),
        (np.round(4 * PROBABILITY) - 2, None),
    ],
)
def test_integer_scores_are_not_sentinels(scores, threshold):
    estimate = get_estimates(evaluate_quickly(TRUTH, scores, threshold=threshold))["roc_auc"]
    assert estimate == pytest.approx(metrics.roc_auc_score(TRUTH, scores))


@pytest.mark.parametrize(
    ("predicted", "pattern"),
    [
        ([{"label": "POSITIVE", "score": 0.9}] * 400, r"dict objects.*row\['label'\]"),
        ([[{"label": "POSITIVE", "score": 0.9}]] * 400, "dict objects"),
        ([{"a"}] * 400, "set objects"),
        ([[0.1, 0.9]] * 399 + [[1.0]], "differ in length"),
    ],
)
def test_nested_objects_are_rejected_by_every_function(predicted, pattern):
    for function in (evaluate, threshold_table, partial(bootstrap_interval, metric="accuracy")):
        with pytest.raises(ValueError, match=pattern):
            function(TRUTH, predicted)


def test_probabilities_slightly_out_of_range_are_clipped():
    rounded = np.select([PROBABILITY > 0.9, PROBABILITY < 0.05], [1.00001, -0.00001], PROBABILITY)
    report, expected = evaluate_quickly(TRUTH, rounded), metrics.log_loss(TRUTH, rounded.clip(0, 1))
    assert get_estimates(report)["log_loss"] == pytest.approx(expected)
    assert get_estimates(report)["accuracy"] == np.mean(TRUTH == LABELS)
    assert Kind.CLIPPED_PROBABILITIES in list_diagnostic_kinds(report)
    assert bootstrap_interval(TRUTH, rounded, "log_loss").estimate == pytest.approx(expected)
    assert Kind.SCORES_ONLY in list_diagnostic_kinds(evaluate_quickly(TRUTH, 1.1 * PROBABILITY))


def simulate_table(rng, class_count, skill, row_count=1000):
    frequencies = rng.dirichlet(np.full(class_count, 3))
    truth = rng.choice(class_count, row_count, p=frequencies)
    logits = skill * np.eye(class_count)[truth] + rng.normal(size=(row_count, class_count))
    return truth, softmax(logits + rng.normal(0, 0.5, class_count), axis=1)


@pytest.mark.parametrize("seed", list_seeds(20))
def test_column_order_is_flagged_only_if_permutation_scores_better(seed):
    rng = np.random.default_rng(seed)
    class_count = rng.integers(3, 60)
    options = {"labels": range(class_count), "metrics": "accuracy"}
    for skill in (0, 0.5, 4):
        truth, table = simulate_table(rng, class_count, skill)
        assert Kind.COLUMN_ORDER not in list_diagnostic_kinds(
            evaluate_quickly(truth, table, **options)
        )
    shift = rng.integers(1, class_count)
    report = evaluate_quickly(truth, np.roll(table, shift, axis=1), **options)
    details = report.diagnostics[0].details
    assert "another order" in report.notes[0]
    assert (details["assumed"] - details["fitted"]) % class_count == shift
    accuracy = np.mean(table.argmax(axis=1) == truth)
    assert details["reordered_accuracy"] == pytest.approx(accuracy, abs=0.05)


@pytest.mark.parametrize(
    ("metric_name", "top_k"),
    [("top_5_accuracy", 5), ("top-3 accuracy", 3), ("Top10", 10), ("top_k_accuracy", 2)],
)
def test_top_k_accuracy_matches_scikit_learn(metric_name, top_k):
    truth, table = simulate_table(np.random.default_rng(top_k), 12, skill=1)
    table = table.round(2)  # Rounding produces ties.
    report = evaluate_quickly(truth, table, metrics=metric_name)
    expected = metrics.top_k_accuracy_score(truth, table, k=top_k)
    most_frequent = np.sort(np.bincount(truth))[-top_k:].sum() / len(truth)
    assert report.scores["estimate"].tolist() == pytest.approx([expected, most_frequent])
    assert report.summary.startswith(f"On top-{top_k} accuracy, the model is better")
    assert bootstrap_interval(truth, table, metric_name).metric == f"top_{top_k}_accuracy"


def test_top_k_accuracy_requires_scores_for_more_than_k_classes():
    truth, table = simulate_table(np.random.default_rng(0), 5, skill=1)
    with pytest.raises(ValueError, match="more than 5 classes.*got 5"):
        evaluate(truth, table, metrics="top_5_accuracy")
    with pytest.raises(ValueError, match="top_2_accuracy needs scores"):
        evaluate(truth, table.argmax(axis=1), metrics="top_2_accuracy")
