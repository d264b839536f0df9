"""Lesson 01's claims and reference values, asserted on the notebook's variables."""

import pytest

from course_utils.explorers import explore_base_rate
from support.lessons import run_lesson


@pytest.fixture(scope="module")
def lesson():
    return run_lesson("01", "practice")  # It loads no table, so one kind of data is enough.


@pytest.mark.parametrize(
    ("metric_name", "reference", "digits"),
    [
        ("accuracy", 0.8734, 4),
        ("precision", 0.83729216, 8),
        ("recall", 0.90850515, 8),
        ("F1", 0.87144623, 8),
    ],
)
def test_worked_example_matches_reference_values(lesson, metric_name, reference, digits):
    assert round(lesson.offers.loc[metric_name, "model"], digits) == reference


@pytest.mark.parametrize("metric_name", ["precision", "recall", "f1"])
def test_manual_metric_matches_scikit_learn(lesson, metric_name):
    assert getattr(lesson, metric_name) == pytest.approx(getattr(lesson, f"sklearn_{metric_name}"))


def test_model_outperforms_constant_baselines_except_on_recall(lesson):
    assert lesson.offers.idxmax(axis=1).tolist() == ["model", "model", "always yes", "model"]
    assert lesson.offers.loc["recall", "model"] > lesson.offers.loc["precision", "model"]


def test_plotted_confusion_matrices_have_expected_counts(lesson):
    assert lesson.ten_matrix.tolist() == [[3, 1], [2, 4]]
    assert lesson.lazy_matrix.tolist() == [[0, 20], [0, 980]]
    assert lesson.eager_matrix.tolist() == [[16, 4], [49, 931]]
    assert lesson.detectors.loc["eager"].tolist() == lesson.eager_matrix.ravel().tolist()


def test_majority_baseline_has_higher_accuracy_than_model(lesson):
    assert lesson.lazy_accuracy == 0.98 > lesson.accuracy


def test_lower_threshold_decreases_precision_and_increases_recall(lesson):
    assert (lesson.ten["suspicion"] >= 50).equals(lesson.flagged)
    assert lesson.trade_off["precision"].tolist() == [1, 3 / 5, 4 / 7]
    assert lesson.trade_off["recall"].tolist() == [1 / 2, 3 / 4, 1]


def test_all_positive_baseline_has_low_f1_but_high_arithmetic_mean(lesson):
    assert lesson.panic_mean > 0.5 and lesson.panic_f1 < 0.04
    assert lesson.means.iloc[0].tolist() == [0.5, 0]
    assert lesson.means["harmonic mean (F1)"].iloc[2] == pytest.approx(lesson.panic_f1)


def test_best_detector_depends_on_costs(lesson):
    assert lesson.detectors[["fn", "fp"]].T.to_numpy().tolist() == [[20, 10, 4], [0, 2, 49]]
    assert lesson.costs.idxmin().tolist() == ["eager", "cautious"]
    assert lesson.rates.idxmax().tolist() == ["cautious", "cautious", "eager", "cautious"]


def test_base_rate_changes_precision_but_not_recall(lesson):
    assert lesson.risky_shop["recall"] == pytest.approx(lesson.recall)
    assert lesson.risky_shop["precision"] > 3 * lesson.precision


def test_majority_baseline_is_more_accurate_up_to_5_percent_base_rate():
    steps = explore_base_rate(recall=0.8, specificity=0.95).tables["steps"]
    assert steps.query("always_no > accuracy")["percent"].tolist() == [1, 2, 3, 4, 5]
