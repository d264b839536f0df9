"""Lesson 22's claims, asserted on the notebook's variables. Its tables come with scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.base import clone
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from course_utils.exercises import get_exercises
from course_utils.exercises.registry import get_key
from support.lessons import find_datasets, get_lesson_path, read_notebook, run_lesson


@pytest.fixture
def lesson():
    return run_lesson("22", "practice")


def compute_rejection_rate(intervals):
    return np.mean([low > 0 or high < 0 for low, high in intervals])


def test_lesson_loads_no_simulated_dataset():
    assert not find_datasets([cell.source for cell in read_notebook(get_lesson_path("22")).cells])


def test_corrected_interval_false_positive_rate_is_at_most_7_percent(lesson):
    rng = np.random.default_rng(22)
    new_tables = [lesson.fold_differences(*lesson.two_laboratories(rng)) for _ in range(200)]
    tables = lesson.theses + new_tables
    assert (
        compute_rejection_rate(
            lesson.corrected_interval(fold_differences, k=5) for fold_differences in tables
        )
        <= 0.07
    )
    assert compute_rejection_rate(map(lesson.naive_interval, tables)) > 0.5


def test_corrected_interval_undercovers_for_shallow_tree(lesson):
    rng, small_tree = np.random.default_rng(22), clone(lesson.tree).set_params(max_depth=2)
    tables = (lesson.two_laboratories(rng) for _ in range(200))
    differences = (
        lesson.fold_differences(first[:, :1], second[:, :1], ill, small_tree)
        for first, second, ill in tables
    )
    rejection_rate = compute_rejection_rate(
        lesson.corrected_interval(fold_differences, k=5) for fold_differences in differences
    )
    assert rejection_rate == approx(0.1, abs=0.04)


@pytest.mark.parametrize(("fold_count", "repeat_count"), [(2, 5), (5, 1), (5, 10), (10, 10)])
def test_intervals_match_scipy_and_published_correction(lesson, fold_count, repeat_count):
    differences = np.random.default_rng(fold_count).normal(0.01, 0.03, fold_count * repeat_count)
    naive = np.array(stats.ttest_1samp(differences, 0).confidence_interval())
    assert lesson.naive_interval(differences) == approx(naive)
    factor = np.sqrt(1 + repeat_count * fold_count / (fold_count - 1))  # Bouckaert and Frank (2004)
    widened = naive.mean() + factor * (naive - naive.mean())
    assert lesson.corrected_interval(differences, fold_count) == approx(widened)


def test_fold_differences_match_cross_val_score(lesson):
    *tables, ill = lesson.two_laboratories(np.random.default_rng(0))
    first, second = (cross_val_score(lesson.tree, X, ill, cv=lesson.folds) for X in tables)
    assert lesson.fold_differences(*tables, ill) == approx(first - second)


def test_numbers_match_text(lesson):
    scores = [lesson.a.mean(), lesson.b.mean(), lesson.baseline, lesson.differences.mean()]
    assert scores == approx([0.977, 0.966, 0.627, 0.010], abs=0.0006)
    assert (lesson.low, lesson.high) == approx((-0.007, 0.027), abs=0.0005)
    assert round(lesson.wins / lesson.losses) == 3 and round(lesson.in_tumours.mean()) == 1
    assert lesson.naive_winner.sum() > 50 and lesson.corrected_winner.sum() == approx(5, abs=2)
    assert lesson.margin > 0.9 * (lesson.high - lesson.low) / 2  # with 1,000 repeats


@pytest.mark.parametrize("seed", [1234, 0, 1, 2, 3])
def test_verdicts_are_stable_across_fold_seeds(lesson, seed):
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=seed)
    a, *references = (
        cross_val_score(method, lesson.X, lesson.y, cv=folds)
        for method in [lesson.method_a, *lesson.rivals.values()]
    )
    tree, svm, neighbours = (
        lesson.corrected_interval(a - reference, k=5) for reference in references
    )
    assert lesson.naive_interval(a - references[-1])[0] > 0
    assert tree[0] > 0.015
    assert -0.02 < svm[0] < svm[1] < 0.02
    assert neighbours[0] < 0 and neighbours[1] > 0.02


def test_seed_variation_exceeds_method_difference(lesson):
    assert min(np.ptp(lesson.old), np.ptp(lesson.new)) > 0.01 > max(np.abs(lesson.welch))
    assert lesson.old.max() > lesson.new.mean() and lesson.new.max() > lesson.old.mean()
    by_hand = lesson.seed_lead + np.array([-1, 1]) * lesson.seed_margin
    assert by_hand == approx(np.array(lesson.welch), abs=0.0001)
    assert np.mean(lesson.false_lead > 0) == approx(0.8, abs=0.04)
    assert lesson.false_lead.mean() == approx(0.005, abs=0.0015)


def test_equal_tuning_budget_removes_difference(lesson):
    assert lesson.unfair[0] > 5 and lesson.fair[0] < 0 < lesson.fair[1]
    assert abs(lesson.fair.mean()) < lesson.unfair.mean() / 10
    median, defaults = (lesson.maes[name].mean() for name in ["always the median", "SVM, defaults"])
    assert round(lesson.fold_maes(lesson.ridge).mean()) == 45
    assert 0.85 * median < defaults < median


def test_sign_test_requires_six_wins_for_significance(lesson):
    assert [name for name, bounds in lesson.by_table.items() if bounds.mean() < 0] == ["digits"]
    assert lesson.p_value == approx(10 / 16)
    assert stats.binomtest(6, 6).pvalue < 0.05 < stats.binomtest(5, 5).pvalue


def test_last_exercise_margin_is_slightly_below_difference():
    difference, margin = get_key(get_exercises("22")["22.5"]).right
    assert difference > 0.04 and 0.7 < margin / difference < 1
