"""Lesson 03's claims on original and practice data, and its reference values on the originals."""

import pytest
from pytest import approx

from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("03", data_variant)


@pytest.fixture
def original():
    return run_lesson("03", "originals")


def test_depth_1_underfits_and_unlimited_depth_overfits(lesson):
    trees = lesson.three_trees
    assert trees[["training", "test"]].idxmax().tolist() == ["depth None", "depth 9"]
    assert trees.loc["depth 1", ["training", "test"]].max() < 0.3
    assert trees.loc["depth None", "training"] > 0.99
    assert trees.loc["depth None", "leaves"] > 0.95 * len(lesson.X_train)


def test_manual_cross_validation_matches_scikit_learn(lesson):
    assert lesson.by_hand == approx(lesson.by_sklearn)
    assert lesson.tree_curve.loc[3, "validation"] == approx(lesson.by_sklearn.mean())


@pytest.mark.parametrize(
    ("curve_name", "step"), [("tree_curve", 1), ("ridge_curve", -1), ("boosting_curve", 1)]
)
def test_training_score_rises_while_validation_score_peaks(lesson, curve_name, step):
    curve = getattr(lesson, curve_name).iloc[::step]
    assert curve["training"].is_monotonic_increasing
    assert curve["validation"].max() > curve["validation"].iloc[[0, -1]].max() + 0.02


def test_two_best_depths_have_similar_validation_scores(lesson):
    best, next_best = lesson.tree_curve["validation"].nlargest(2)
    assert best - next_best < 0.03


def test_rooms_only_error_is_closer_to_baseline_than_to_full_model(lesson):
    baseline, rooms, full = (
        -scores.mean() for scores in (lesson.no_features, lesson.rooms_only, lesson.all_features)
    )
    assert (baseline + full) / 2 < rooms < baseline


def test_ridge_scores_near_zero_at_extreme_alphas(lesson):
    assert lesson.ridge_curve["validation"].iloc[[0, -1]].max() < 0.1
    assert lesson.ridge_curve.iloc[-1].abs().max() < 0.05
    assert lesson.ridge_test[-1] < 0


def test_more_rows_reduce_generalization_gap(lesson):
    change = lesson.more_rows["all rows"] - lesson.more_rows["500 rows"]
    assert change["training"] < 0 < change["validation"]
    generalization_gaps = lesson.more_rows.loc["training"] - lesson.more_rows.loc["validation"]
    assert generalization_gaps["500 rows"] > 0.5 and generalization_gaps["all rows"] < 0.05


def test_boosting_validation_score_peaks_before_50_trees(lesson):
    assert 1 < lesson.best_trees < 50
    assert lesson.X_spare.index.intersection(lesson.X_few.index.union(lesson.X_test.index)).empty


def test_selected_hyperparameters_outperform_both_extremes(lesson):
    improvement = lesson.final["chosen"] - lesson.final[["too simple", "too complex"]].max(axis=1)
    assert 0 < improvement.iloc[-1] == improvement.min() < 0.07


@pytest.mark.originals
def test_tree_scores_match_reference(original):
    shallow, middle, unpruned = original.three_trees["test"]
    assert (round(shallow, 2), round(middle, 2)) == (0.16, 0.67)
    # An unpruned tree's score depends on its seed, so this is the range of lesson 07's tree.
    assert 0.54 <= unpruned <= 0.62
    assert original.best_depth == 7


@pytest.mark.originals
def test_ridge_scores_match_reference(original):
    assert original.best_alpha == 100
    assert [round(score, 2) for score in original.ridge_test] == [0.03, 0.30, -0.29]


@pytest.mark.originals
def test_boosting_scores_match_reference(original):
    assert round(original.boosting_test.max(), 2) == 0.60
    assert round(original.boosting_test.loc[500], 2) == 0.57
    assert original.best_trees == 24
