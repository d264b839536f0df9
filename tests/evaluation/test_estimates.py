"""Tests that every estimate equals scikit-learn's, on the sample and on each resample."""

import warnings
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin

from course_utils import bootstrap_interval, compare_models
from course_utils.evaluation import confusion, mean_metrics
from course_utils.evaluation.metric_registry import KNOWN_METRICS

few_examples = settings(derandomize=True, max_examples=12, deadline=None, database=None)
seeds, row_counts = st.integers(0, 2**32 - 1), st.integers(12, 120)
label_sets = st.sampled_from([(0, 1), (False, True), ("nein", "ja"), ("no", "yes"), (7, -1)])
prevalences = st.sampled_from([0.04, 0.5, 0.9])
decimal_counts = st.sampled_from([1, 12])  # One decimal produces ties.


def simulate_binary(seed, row_count, prevalence, decimal_count=12):
    rng = np.random.default_rng(seed)
    truth = np.r_[True, False, rng.random(row_count - 2) < prevalence]
    return truth, expit(truth - 0.5 + rng.normal(size=row_count)).round(decimal_count)


def simulate_multiclass(seed, row_count, class_count):
    """Return the truth and class probabilities. The last class has one row."""
    rng = np.random.default_rng(seed)
    truth = np.r_[np.arange(class_count), rng.integers(class_count - 1, size=row_count)]
    logits = np.eye(class_count)[truth] + rng.integers(3, size=(len(truth), class_count))
    return truth, softmax(logits, axis=1)


def simulate_regression(seed, row_count):
    rng = np.random.default_rng(seed)
    truth = rng.lognormal(3, 1, row_count)
    return truth, truth * rng.lognormal(0, 0.3, row_count)


def apply_labels(is_positive, labels):
    return np.where(is_positive, labels[1], labels[0])


def compute_estimate(*arguments, **options):
    return bootstrap_interval(*arguments, n_resamples=40, **options).estimate


def invert_classes(function):
    return lambda truth, predicted: function(~truth, ~predicted)


BINARY_REFERENCES = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "jaccard": metrics.jaccard_score,
    "specificity": invert_classes(metrics.recall_score),
    "negative_predictive_value": invert_classes(metrics.precision_score),
    "false_positive_rate": lambda y, p: 1 - metrics.recall_score(~y, ~p),
    "false_negative_rate": lambda y, p: 1 - metrics.recall_score(y, p),
    "positive_likelihood_ratio": lambda y, p: metrics.class_likelihood_ratios(y, p)[0],
    "negative_likelihood_ratio": lambda y, p: metrics.class_likelihood_ratios(y, p)[1],
}
SCORE_REFERENCES = {
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "log_loss": metrics.log_loss,
    "brier_score": metrics.brier_score_loss,
}


def get_sklearn_function(metric_name):
    base, _, average = metric_name.partition("_")
    if average in ("micro", "macro", "weighted"):
        return partial(getattr(metrics, f"{base}_score"), average=average, zero_division=0)
    return getattr(metrics, metric_name, None) or getattr(metrics, f"{metric_name}_score")


@pytest.mark.parametrize("metric_name", confusion.BINARY_FORMULAS)
@few_examples
@given(seeds, row_counts, prevalences, label_sets)
def test_binary_label_metrics_match_scikit_learn(metric_name, seed, row_count, prevalence, labels):
    truth, score = simulate_binary(seed, row_count, prevalence)
    predicted = score >= 0.5
    assume(0 < predicted[~truth].mean() < 1)  # Otherwise some metrics are undefined.
    actual = compute_estimate(
        apply_labels(truth, labels),
        apply_labels(predicted, labels),
        metric_name,
        positive=labels[1],
    )
    assert actual == pytest.approx(BINARY_REFERENCES[metric_name](truth, predicted))


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("metric_name", confusion.MULTICLASS_FORMULAS)
@few_examples
@given(
    seeds, row_counts, st.integers(3, 5), st.booleans(), st.sampled_from([None, "truth", "model"])
)
def test_multiclass_label_metrics_match_scikit_learn(
    metric_name, seed, row_count, class_count, as_text, incomplete_column
):
    truth, probabilities = simulate_multiclass(seed, row_count, class_count)
    predicted = probabilities.argmax(axis=1)
    if incomplete_column:
        column = truth if incomplete_column == "truth" else predicted
        column[column == class_count - 1] = 0
    assume(len(set(predicted)) > 1)
    if as_text:
        truth, predicted = np.array(list("eadbc"))[[truth, predicted]]
    expected = get_sklearn_function(metric_name)(truth, predicted)
    assert compute_estimate(truth, predicted, metric_name) == pytest.approx(expected)


@pytest.mark.parametrize("metric_name", SCORE_REFERENCES)
@few_examples
@given(seeds, row_counts, prevalences, label_sets, decimal_counts)
def test_binary_score_metrics_match_scikit_learn(
    metric_name, seed, row_count, prevalence, labels, decimal_count
):
    truth, score = simulate_binary(seed, row_count, prevalence, decimal_count)
    actual = compute_estimate(apply_labels(truth, labels), score, metric_name, positive=labels[1])
    assert actual == pytest.approx(SCORE_REFERENCES[metric_name](truth, score))


@pytest.mark.parametrize(
    "metric_name", ["roc_auc_ovr", "average_precision", "log_loss", "brier_score"]
)
@few_examples
@given(seeds, row_counts, st.integers(3, 4))
def test_multiclass_score_metrics_match_scikit_learn(metric_name, seed, row_count, class_count):
    codes, probabilities = simulate_multiclass(seed, row_count, class_count)
    truth = np.array(list("abcd"))[codes]
    reference = SCORE_REFERENCES.get(metric_name, partial(metrics.roc_auc_score, multi_class="ovr"))
    assert compute_estimate(truth, probabilities, metric_name) == pytest.approx(
        reference(truth, probabilities)
    )


@pytest.mark.parametrize("metric_name", mean_metrics.REGRESSION_FORMULAS)
@few_examples
@given(seeds, row_counts, st.sampled_from([0, 1e9]))
def test_regression_metrics_match_scikit_learn(metric_name, seed, row_count, offset):
    truth, predicted = (column + offset for column in simulate_regression(seed, row_count))
    expected = get_sklearn_function(metric_name)(truth, predicted)
    assert compute_estimate(truth, predicted, metric_name) == pytest.approx(
        expected, rel=1e-6, abs=0
    )


class IdentityClassifier(ClassifierMixin, BaseEstimator):
    """Returns X as its prediction, so that a scikit-learn scorer can score fixed predictions."""

    def predict(self, X):
        return X

    def predict_proba(self, X):
        return X


def list_scorer_names():
    """The general resampler calls scikit-learn for each resample, so its metrics are slow."""
    return [
        pytest.param(name, marks=pytest.mark.slow)
        if KNOWN_METRICS[name.removeprefix("neg_")].family == "general"
        else name
        for name in metrics.get_scorer_names()
        if "samples" not in name
    ]


@pytest.mark.parametrize("scorer_name", list_scorer_names())
def test_scorer_names_match_scikit_learn_with_positive_errors(scorer_name):
    metric = KNOWN_METRICS[scorer_name.removeprefix("neg_")]
    if metric.input_type == "numbers":
        truth, predictions = simulate_regression(0, 80)
        scorer_input = predictions
    elif metric.name in confusion.BINARY_FORMULAS or scorer_name == "roc_auc":
        truth, score = simulate_binary(0, 80, 0.5)
        predictions = score if scorer_name == "roc_auc" else score >= 0.5
        scorer_input = np.c_[1 - score, score] if scorer_name == "roc_auc" else predictions
    else:
        truth, probabilities = simulate_multiclass(0, 80, 4)
        scorer_input = predictions = (
            probabilities.argmax(axis=1) if metric.input_type == "labels" else probabilities
        )
    model = IdentityClassifier()
    model.classes_ = np.unique(truth)
    with warnings.catch_warnings(action="ignore"):
        expected = metrics.get_scorer(scorer_name)(model, scorer_input, truth)
    sign = -1 if scorer_name.startswith("neg_") else 1
    assert compute_estimate(truth, predictions, scorer_name) == pytest.approx(sign * expected)


@pytest.mark.parametrize(
    "metric_name",
    [
        *(pytest.param(name, marks=pytest.mark.slow) for name in SCORE_REFERENCES),
        *mean_metrics.REGRESSION_FORMULAS,
    ],
)
@settings(few_examples, max_examples=3)
@given(seeds, decimal_counts)
def test_specialized_resamplers_match_general_resampler(metric_name, seed, decimal_count):
    """Both paths draw the same rows from `seed`, so this also compares them on resamples."""
    truth, a = (
        simulate_binary(seed, 60, 0.5, decimal_count)
        if metric_name in SCORE_REFERENCES
        else simulate_regression(seed, 60)
    )
    reference = SCORE_REFERENCES.get(metric_name) or get_sklearn_function(metric_name)
    options = {"n_resamples": 40, "seed": seed, "method": "percentile"}
    for function, columns in [(bootstrap_interval, [a]), (compare_models, [a, a[::-1]])]:
        fast = function(truth, *columns, metric_name, **options)
        general = function(truth, *columns, lambda y, p: reference(y, p), **options)
        assert (fast.estimate, fast.low, fast.high) == pytest.approx(
            (general.estimate, general.low, general.high)
        )


@few_examples
@given(seeds, row_counts, label_sets)
def test_compare_models_estimates_a_minus_b(seed, row_count, labels):
    truth, score = simulate_binary(seed, row_count, 0.5)
    a, b = score >= 0.4, score >= 0.6
    columns = [apply_labels(column, labels) for column in (truth, a, b)]
    result = compare_models(*columns, "f1", positive=labels[1], n_resamples=40)
    assert result.estimate == pytest.approx(metrics.f1_score(truth, a) - metrics.f1_score(truth, b))
