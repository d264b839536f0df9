"""Lesson 10's claims, asserted on the notebook's variables."""

import numpy as np
import pytest

from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("10", data_variant)


def test_iris_split_is_optimistic_and_repeats_reduce_naive_margin(lesson):
    assert lesson.accuracy_of_split(1234) == 0.98
    assert (lesson.split_scores < 0.97).mean() > 0.75
    assert lesson.split_scores.agg(["min", "max"]).tolist() == [0.86, 1]
    assert lesson.naive_margin < lesson.fold_scores.std(ddof=1) / np.sqrt(5) / 2


def test_manual_bootstrap_matches_bootstrap_interval(lesson):
    auc = lesson.boosting_auc
    assert "duration" not in lesson.X_train
    assert (lesson.hand_low, lesson.hand_high) == pytest.approx((auc.low, auc.high), abs=0.002)
    assert 0.02 < auc.high - auc.low < 0.04  # The second decimal is uncertain.


def test_about_5_percent_of_intervals_exclude_true_value(lesson):
    assert 2 <= len(lesson.miss) <= 9
    assert ((lesson.lows > 0.8) | (lesson.highs < 0.8))[lesson.miss].all()


def test_boosting_accuracy_slightly_exceeds_baseline(lesson):
    assert 0 < lesson.gain.low < lesson.gain.high < 0.025


def test_resampling_patients_triples_interval_width(lesson):
    visits, patients = lesson.by_visit, lesson.by_patient
    assert patients.high - patients.low > 3 * (visits.high - visits.low)
    assert patients.low < 0.8 < patients.high


def test_only_exact_interval_has_nominal_coverage_with_few_errors(lesson):
    interval = lesson.iris_accuracy
    assert (interval.low, interval.high) == pytest.approx((lesson.exact.low, lesson.exact.high))
    assert interval.low < 0.92 < np.quantile(lesson.resampled_accuracy, 0.025)
    assert (lesson.resampled_perfect == 1).all()
    assert lesson.coverage["exact binomial"].min() >= 0.95
    assert lesson.coverage.loc[0.98, "percentile bootstrap"] == pytest.approx(0.64, abs=0.01)


def test_intervals_overlap_although_paired_difference_excludes_zero(lesson):
    assert lesson.logistic_auc.high > lesson.boosting_auc.low
    assert 0 < lesson.difference.low < lesson.difference.high < 0.03
    assert lesson.pairs["boosting"].corr(lesson.pairs["logistic"]) > 0.75
    assert lesson.wins >= 195


def test_best_search_score_is_optimistic_and_nested_score_is_not(lesson):
    assert lesson.winner_score[[1, 50]].tolist() == pytest.approx([0.8, 0.86], abs=0.005)
    bias = lesson.too_high_by
    assert bias["best_score_"].mean() > 0 > bias["nested"].mean()
    assert bias["nested"].min() < 0 < bias["nested"].max()


def test_validation_auc_rises_slowly_with_training_size(lesson):
    train, validation = lesson.train_aucs.mean(axis=1), lesson.validation_aucs.mean(axis=1)
    assert 0.005 < np.diff(validation).mean() < 0.015
    assert train[0] > train[-1] > validation[-1]


@pytest.mark.originals
def test_numbers_match_text():
    lesson = run_lesson("10", "originals")
    auc = lesson.boosting_auc
    assert len(lesson.X_train) + len(lesson.X_test) == 41_188
    assert np.round([auc.low, auc.estimate, auc.high], 2).tolist() == [0.79, 0.8, 0.81]
    assert round(lesson.difference.estimate, 2) == 0.01
    assert np.round([lesson.boosting_is_right.mean(), lesson.no_is_right.mean()], 2).tolist() == [
        0.9,
        0.89,
    ]
    assert lesson.banks.mean().round(2).tolist() == [0.74, 0.70, 0.71]
    assert (lesson.too_high_by > 0).sum().tolist() == [9, 6]
    assert lesson.too_high_by["nested"].min() < -0.1
