"""Lesson 05's claims on original and practice data, and its reference values on the originals."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_curve

from course_utils.explorers import explore_threshold
from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("05", data_variant)


@pytest.fixture
def original():
    return run_lesson("05", "originals")


def test_random_classifier_has_equal_rates_and_forest_has_low_fpr(lesson):
    assert lesson.lottery_rates == approx((0.3, 0.3), abs=0.03)
    assert lesson.fpr < 0.2 and lesson.tpr > 0.85


def test_single_point_auc_equals_balanced_accuracy(lesson):
    assert [*lesson.areas.values(), lesson.label_auc] == approx([lesson.balanced] * 5)


def test_ties_explain_difference_from_predict(lesson):
    assert lesson.on_our_list - lesson.on_predicts_list == lesson.ties
    assert 0 < lesson.ties < 30


def test_manual_roc_curve_matches_scikit_learn(lesson):
    expected = roc_curve(lesson.actual, lesson.p_yes, drop_intermediate=False)
    by_hand = [lesson.curve["FPR"], lesson.curve["TPR"], lesson.curve.index]
    np.testing.assert_allclose(by_hand, expected)


def test_auc_equals_area_and_proportion_of_concordant_pairs(lesson):
    aucs = [lesson.hand_auc, lesson.pairs_won, 1 - lesson.backwards_auc]
    assert aucs == approx([lesson.forest_auc] * 3)
    assert lesson.forest_auc > lesson.label_auc + 0.05


def test_tuning_threshold_on_test_rows_inflates_score(lesson):
    bias = lesson.trials["same rows"].mean() - lesson.trials["other rows"].mean()
    assert bias == approx(0.02, abs=0.005)
    assert len(lesson.p_folds) == len(lesson.X_train)
    assert lesson.balanced < lesson.fold_score < lesson.peeked_score < lesson.balanced + 0.01


def test_scaling_probabilities_changes_log_loss_but_not_auc(lesson):
    assert lesson.losses.mean() == approx(lesson.forest_loss)
    assert lesson.losses.max() > 20 * np.median(lesson.losses)
    assert 6.5 < lesson.times < 7
    auc, loss = lesson.comparison["AUC"], lesson.comparison["log loss"]
    assert auc["forest ÷ 10"] == auc["forest"]
    assert 2 * loss["forest"] < loss["baseline"] < loss["forest ÷ 10"]


def test_auc_drops_without_leaking_duration(lesson):
    assert lesson.honest_auc < lesson.forest_auc - 0.1
    assert lesson.honest_auc < lesson.duration_auc
    baseline = lesson.comparison.loc["baseline", "log loss"]
    assert (lesson.forest_loss + baseline) / 2 < lesson.honest_loss < baseline


def test_explorer_values_match_text():
    steps = explore_threshold().tables["steps"]
    assert steps.query("fn == 0").iloc[-1][["threshold", "fp"]].tolist() == [0.23, 49]
    assert steps.query("fp == 0").iloc[0][["threshold", "tp"]].tolist() == [0.85, 9]


@pytest.mark.originals
def test_forest_predictions_match_lesson_04(original):
    assert original.p_yes.tolist() == run_lesson("04", "originals").results["p_yes"].tolist()


@pytest.mark.originals
@pytest.mark.parametrize(
    ("variable_name", "lower_bound", "upper_bound"),
    [
        ("area", 0.865, 0.90),
        ("forest_auc", 0.928, 0.952),
        ("peeked_score", 0.87, 0.905),
        ("peeked_threshold", 0.33, 0.56),
        ("forest_loss", 0.28, 0.36),
    ],
)
def test_value_is_within_reference_range(original, variable_name, lower_bound, upper_bound):
    assert lower_bound <= getattr(original, variable_name) <= upper_bound


@pytest.mark.originals
def test_numbers_match_text(original):
    assert (original.ties, original.fold_threshold) == (16, approx(0.44))
    assert original.p_yes[original.p_truth == 0].tolist() == [1]
    assert (round(original.forest_auc, 2), round(original.honest_auc, 2)) == (0.94, 0.79)
