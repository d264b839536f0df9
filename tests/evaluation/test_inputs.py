"""Tests of the interval functions' input validation, and of the types that they accept."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from course_utils import bootstrap_interval, compare_models, threshold_table

TEXT_LABELS, POSITIVE_PROBABILITY = ["ja", "ja", "nein", "nein"], [0.9, 0.8, 0.2, 0.1]
TRUTH = np.array([0, 1, 1, 0, 1, 0] * 5)
SCORE = np.linspace(0.05, 0.6, 30) + 0.3 * TRUTH
PREDICTED = (SCORE >= 0.5).astype(int)
CLASS_CODES = np.arange(30) % 3


def test_text_labels_require_positive_option():
    assert (
        bootstrap_interval(TEXT_LABELS, POSITIVE_PROBABILITY, "roc_auc", positive="ja").estimate
        == 1
    )
    for call in [
        partial(bootstrap_interval, TEXT_LABELS, POSITIVE_PROBABILITY, "roc_auc"),
        partial(bootstrap_interval, TEXT_LABELS, POSITIVE_PROBABILITY, metrics.roc_auc_score),
        partial(bootstrap_interval, TEXT_LABELS, POSITIVE_PROBABILITY, "log_loss"),
        partial(bootstrap_interval, TEXT_LABELS, TEXT_LABELS, "f1"),
        partial(compare_models, TEXT_LABELS, POSITIVE_PROBABILITY, POSITIVE_PROBABILITY, "roc_auc"),
        partial(threshold_table, TEXT_LABELS, POSITIVE_PROBABILITY),
    ]:
        with pytest.raises(ValueError, match="labels are 'ja', 'nein'.*positive="):
            call()


def test_index_mismatch_error_shows_both_indexes():
    truth, predicted = pd.Series([30, 10, 20], index=[2, 0, 1]), pd.Series([30, 10, 20])
    with pytest.raises(ValueError, match="y_true .*2, 0, 1 .*y_pred .*0, 1, 2"):
        bootstrap_interval(truth, predicted, "mae")
    with pytest.raises(ValueError, match="pred_a .*2, 0, 1 .*pred_b .*0, 1, 2"):
        compare_models([30, 10, 20], truth, predicted, "mae")


@pytest.mark.parametrize(("positive", "column"), [("ja", 0), ("nein", 1)])
def test_two_column_probabilities_error_reports_column_to_pass(positive, column):
    probabilities = np.c_[POSITIVE_PROBABILITY, 1 - np.array(POSITIVE_PROBABILITY)]
    for call in (threshold_table, partial(bootstrap_interval, metric="roc_auc")):
        with pytest.raises(ValueError, match=rf"predict_proba\(X\)\[:, {column}\]"):
            call(TEXT_LABELS, probabilities, positive=positive)


@pytest.mark.parametrize(
    ("truth", "predicted", "metric", "options", "pattern"),
    [
        (TRUTH, PREDICTED, "roc_auc", {}, "needs scores.*balanced accuracy"),
        (TRUTH, PREDICTED == 1, "roc_auc", {}, "needs scores"),
        (CLASS_CODES, CLASS_CODES[::-1], "roc_auc", {"positive": 2}, "needs scores"),
        ([1, 1, 1, 1], POSITIVE_PROBABILITY, "roc_auc", {}, "undefined.*only one class"),
        ([0, 10], [1, 10], "mape", {}, r"1 zero\(s\) in 2 rows"),
        ([5, 10], [-2, 10], "msle", {}, "y_pred is -2 at position 0"),
        (TRUTH, SCORE, "f1", {}, "y_pred holds probabilities"),
        (SCORE, TRUTH, "roc_auc", {}, "y_true .*probabilities.*first"),
        (TRUTH, SCORE * 100, "log_loss", {}, "between 0 and 1"),
        (TRUTH, 0 * TRUTH, "precision", {}, "undefined.*never predicted"),
        (TRUTH + 1, PREDICTED + 1, "f1", {}, "labels are 1, 2"),
        (CLASS_CODES, CLASS_CODES, "f1", {}, "f1_macro"),
        (CLASS_CODES, np.full((30, 3), 1 / 3), "roc_auc", {}, "roc_auc_ovr"),
        (CLASS_CODES, SCORE, "log_loss", {}, "3 classes.*a column for each"),
        (TEXT_LABELS, [1, 1, 0, 0], "accuracy", {}, "use the same labels"),
        (TEXT_LABELS, TEXT_LABELS, "f1", {"positive": "yes"}, "'yes'.*'ja', 'nein'"),
        (TEXT_LABELS, POSITIVE_PROBABILITY, "mae", {}, "y_true must hold numbers"),
        ([0, 1, 1], [0, 1], "f1", {}, "y_true has 3, y_pred has 2"),
        ([], [], "f1", {}, "at least one row"),
        (np.ones((3, 3)), [0, 1, 2], "accuracy", {}, "y_true has several columns"),
        ([1, "a"], [1, "a"], "accuracy", {}, "mixes text"),
        ([0, 1], [0.2, np.nan], "roc_auc", {}, "y_pred has 1 missing.*position 1"),
        ([0, 1], [np.inf, 0.2], "mae", {}, "y_pred has 1 missing.*position 0"),
        (["a", np.nan], ["a", "b"], "accuracy", {}, "y_true has 1 missing"),
        (pd.array([1, None], dtype="Int64"), [1, 0], "accuracy", {}, "y_true has 1 missing"),
        (pd.Categorical(["a", None]), ["a", "b"], "accuracy", {}, "y_true has 1 missing"),
        (TRUTH, PREDICTED, "acuracy", {}, "Did you mean 'accuracy'"),
        (TRUTH, PREDICTED, "f1_samples", {}, "several labels per row"),
        (TRUTH, PREDICTED, metrics.get_scorer("f1"), {}, "'f1'.*scorer"),
        (TRUTH, PREDICTED, metrics.fbeta_score, {}, "beta.*functools.partial"),
        (TRUTH, PREDICTED, metrics.confusion_matrix, {}, "must return one number"),
        (TRUTH, PREDICTED, metrics.classification_report, {}, "must return one number"),
        (TRUTH, PREDICTED, "f1", {"level": 95}, "such as 0.95"),
        (TRUTH, PREDICTED, "f1", {"n_resamples": 0}, "n_resamples must be"),
        (TRUTH, PREDICTED, "f1", {"n_resamples": 10**9}, "n_resamples must be"),
        (TRUTH, PREDICTED, "f1", {"n_resamples": 2}, "40 .*1,000,000 .*95%"),
        (TRUTH, PREDICTED, "accuracy", {"positive": "nonsense"}, "'nonsense'.* 0, 1"),
        (TRUTH, SCORE, "mae", {"positive": "nonsense"}, "'nonsense'.* 0, 1"),
        (TRUTH, SCORE, "log_loss", {"positive": "nonsense"}, "'nonsense'.* 0, 1"),
        (TRUTH, PREDICTED, np.dot, {"positive": "nonsense"}, "'nonsense'.* 0, 1"),
        (["no"] * 5, ["no"] * 5, "specificity", {"positive": "No"}, "'No'.*'no'"),
        (CLASS_CODES, np.full((30, 4), 0.25), "log_loss", {}, "4 column.*labels=model.classes_"),
        (
            CLASS_CODES,
            np.full((30, 4), 0.25),
            "log_loss",
            {"labels": [0, 1, 2]},
            "one column for each",
        ),
        (CLASS_CODES, CLASS_CODES, "accuracy", {"labels": [0, 1]}, "Name every class"),
        (CLASS_CODES, CLASS_CODES, "accuracy", {"labels": [0, 1, 2, 2]}, "each once"),
        (CLASS_CODES, CLASS_CODES, "f1_macro", {"labels": [0, 1, 2, 3]}, "undefined for 3"),
        (
            CLASS_CODES,
            pd.DataFrame(np.eye(3)[CLASS_CODES], columns=list("abc")),
            "brier",
            {},
            "Rename",
        ),
        (TRUTH, PREDICTED, "f1", {"groups": "patient"}, "each row's group"),
        (TRUTH, PREDICTED, "f1", {"groups": [1, 2]}, "y_pred has 30, groups has 2"),
        (TRUTH, PREDICTED, "f1", {"groups": [None, *"a" * 29]}, "groups has 1 missing"),
        (TRUTH, PREDICTED, "f1", {"groups": CLASS_CODES}, "3 group.*at least 5"),
        (
            pd.Series(TRUTH),
            PREDICTED,
            "f1",
            {"groups": pd.Series(CLASS_CODES)[::-1]},
            "indexes differ",
        ),
        (
            TRUTH,
            PREDICTED,
            "f1",
            {"groups": np.arange(30).clip(0, 5)},
            "groups holds most",
        ),
        (TRUTH, PREDICTED, "f1", {"seed": -1}, "seed must be"),
        (TRUTH, PREDICTED, "f1", {"method": "bca"}, "method must be"),
    ],
)
def test_invalid_input_error_reports_cause(truth, predicted, metric, options, pattern):
    with pytest.raises(ValueError, match=pattern):
        bootstrap_interval(truth, predicted, metric, **options)


@pytest.mark.parametrize(
    ("metric", "method"),
    [
        ("roc_auc", "percentile"),
        ("average_precision", "percentile"),
        (lambda y, p: metrics.average_precision_score(y, p), "percentile"),
        (lambda y, p: metrics.average_precision_score(y, p), "auto"),
    ],
)
def test_resamples_without_positives_are_counted_as_undefined(metric, method):
    truth = np.arange(200) >= 197
    score = np.r_[np.linspace(0, 0.9, 197), 0.88, 0.95, 0.99]
    result = bootstrap_interval(truth, score, metric, n_resamples=200, level=0.99, method=method)
    assert result.n_undefined > 0
    assert f"{result.n_undefined} undefined and left out" in repr(result)
    assert result.low > 0


def test_undefined_resample_rate_matches_probability_of_no_positives():
    truth = np.arange(200) % 70 == 0
    result = bootstrap_interval(truth, np.arange(200), "roc_auc", method="percentile")
    assert result.n_undefined / 2_000 == pytest.approx((197 / 200) ** 200, abs=0.015)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        pd.Series,
        pd.DataFrame,
        pd.Categorical,
        lambda values: values == 1,
        lambda values: values.astype(float),
        lambda values: values.astype(np.uint8),
        partial(pd.Series, dtype="Int64"),
        partial(pd.Series, dtype="boolean"),
        partial(pd.Series, dtype=object),
    ],
)
def test_result_is_independent_of_container_type(convert):
    for metric in ("f1", "kappa", "mae"):
        expected = bootstrap_interval(TRUTH, PREDICTED, metric)
        assert bootstrap_interval(convert(TRUTH), convert(PREDICTED), metric) == expected
    assert threshold_table(convert(TRUTH), SCORE).equals(threshold_table(TRUTH, SCORE))


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_text_labels_equal_integer_labels(dtype):
    class_names = np.array(["nein", "ja"])
    truth, predicted = (
        pd.Series(class_names[column], dtype=dtype) for column in (TRUTH, PREDICTED)
    )
    expected = bootstrap_interval(TRUTH, PREDICTED, "f1")
    assert bootstrap_interval(truth, predicted, "f1", positive="ja") == expected


def test_probability_columns_are_matched_by_name():
    truth = np.array(["a", "b", "c"])[CLASS_CODES]
    table = pd.DataFrame(np.random.default_rng(0).dirichlet([1, 1, 1], 30), columns=list("abc"))
    result = bootstrap_interval(truth, table[["c", "a", "b"]], "log_loss")
    assert result.estimate == pytest.approx(metrics.log_loss(truth, table))


@pytest.mark.parametrize("classes", [list("abcd"), [0, 1, 2, 3], [3, 10, 20, 100]])
@pytest.mark.parametrize(
    "metric", ["log_loss", pytest.param("d2_log_loss_score", marks=pytest.mark.slow)]
)
def test_class_may_be_absent_from_y_true(classes, metric):
    truth = np.array(classes)[[0, 2, 3]][CLASS_CODES]
    table = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 4, 30), columns=classes)
    expected = getattr(metrics, metric)(truth, table, labels=classes)
    reversed_table = table[classes[::-1]]
    for predictions, labels in [
        (reversed_table, None),
        (reversed_table, classes),
        (reversed_table.to_numpy(), classes[::-1]),
    ]:
        result = bootstrap_interval(truth, predictions, metric, labels=labels, n_resamples=40)
        assert result.estimate == pytest.approx(expected)


def test_positive_option_selects_column_by_name():
    table = pd.DataFrame({"nein": 1 - np.array(POSITIVE_PROBABILITY), "ja": POSITIVE_PROBABILITY})
    assert bootstrap_interval(TEXT_LABELS, table, "roc_auc", positive="ja").estimate == 1
    expected = threshold_table(TEXT_LABELS, POSITIVE_PROBABILITY, positive="ja")
    assert threshold_table(TEXT_LABELS, table, positive="ja").equals(expected)


def test_labels_option_allows_absent_positive_class():
    negatives = ["no"] * 5
    assert (
        bootstrap_interval(
            negatives, negatives, "specificity", positive="yes", labels=["no", "yes"]
        ).low
        < 1
    )


@pytest.mark.parametrize(
    ("metric", "expected"), [("f1", True), ("fpr", False), ("mae", False), (np.dot, None)]
)
def test_higher_is_better_depends_on_metric(metric, expected):
    assert bootstrap_interval(TRUTH, PREDICTED, metric, n_resamples=40).higher_is_better is expected


@pytest.mark.parametrize(
    ("function", "metric_name", "predicted"),
    [
        (metrics.f1_score, "f1", PREDICTED),
        (metrics.cohen_kappa_score, "kappa", PREDICTED),
        (metrics.roc_auc_score, "auc", SCORE),
        (metrics.brier_score_loss, "neg_brier_score", SCORE),
        (metrics.mean_absolute_error, "MAE", SCORE),
    ],
)
def test_scikit_learn_function_equals_metric_name(function, metric_name, predicted):
    expected = bootstrap_interval(TRUTH, predicted, metric_name)
    assert bootstrap_interval(TRUTH, predicted, function) == expected


def test_custom_function_with_known_name_is_called():
    def f1_score(y_true, y_pred):
        return 100 * np.mean(y_pred)

    result = bootstrap_interval(TRUTH, PREDICTED, f1_score, n_resamples=40)
    assert result.estimate == 100 * PREDICTED.mean()


def test_custom_function_receives_binary_labels_with_positive_option():
    class_names, f2 = np.array(["nein", "ja"]), partial(metrics.fbeta_score, beta=2)
    result = bootstrap_interval(
        class_names[TRUTH], class_names[PREDICTED], f2, positive="ja", n_resamples=40
    )
    assert result.estimate == pytest.approx(f2(TRUTH, PREDICTED))
