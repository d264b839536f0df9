"""Lesson 04's claims on original and practice data, and its reference values on the originals."""

import pytest
from pytest import approx

from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("04", data_variant)


@pytest.fixture
def original():
    return run_lesson("04", "originals")


def test_forest_accuracy_exceeds_baseline_on_balanced_sample(lesson):
    assert 0.45 < (lesson.y_test == "yes").mean() < 0.5
    assert lesson.accuracy > lesson.comparison.loc["accuracy", "call nobody"] + 0.3


@pytest.mark.parametrize("metric_name", ["precision", "recall", "f1", "specificity"])
def test_manual_metric_matches_scikit_learn(lesson, metric_name):
    assert getattr(lesson, metric_name) == approx(getattr(lesson, f"sklearn_{metric_name}"))


def test_false_positives_outnumber_false_negatives(lesson):
    assert lesson.fp > 1.3 * lesson.fn
    assert (lesson.wasted_calls, lesson.missed) == (lesson.fp, lesson.fn)


def test_plotted_confusion_matrices_have_expected_counts(lesson):
    cells = [[lesson.tp, lesson.fn], [lesson.fp, lesson.tn]]
    assert lesson.table.loc[lesson.order, lesson.order].to_numpy().tolist() == cells
    assert lesson.right_way.tolist() == lesson.wrong_way.T.tolist() == cells


def test_precision_with_swapped_arguments_equals_recall(lesson):
    assert lesson.swapped_precision == approx(lesson.recall)


def test_each_baseline_is_best_on_one_metric_and_forest_on_all_others(lesson):
    winners = lesson.comparison.idxmax(axis=1)
    assert winners[winners != "forest"].to_dict() == {
        "recall": "call everybody",
        "specificity": "call nobody",
    }
    assert lesson.comparison["forest"].min() > 0.8
    assert lesson.comparison.loc["F1", "call everybody"] == approx(0.64, abs=0.01)


def test_balanced_sample_and_leakage_inflate_scores(lesson):
    assert 0.38 < lesson.real_precision < 0.5
    assert lesson.both["without"]["recall"] < lesson.recall - 0.2


@pytest.mark.originals
def test_split_matches_reference(original):
    assert len(original.X_test) == 3287
    assert list(original.X_test.index[:5]) == [2809, 4052, 658, 786, 6675]


@pytest.mark.originals
@pytest.mark.parametrize(
    ("variable_name", "lower_bound", "upper_bound"),
    [
        ("accuracy", 0.865, 0.895),
        ("precision", 0.82, 0.87),
        ("recall", 0.885, 0.945),
        ("f1", 0.86, 0.895),
        ("specificity", 0.82, 0.88),
        ("fpr", 0.12, 0.18),
    ],
)
def test_score_is_within_reference_range(original, variable_name, lower_bound, upper_bound):
    assert lower_bound <= getattr(original, variable_name) <= upper_bound


@pytest.mark.originals
def test_counts_match_text(original):
    assert (original.fp, original.fn, round(original.real_precision, 2)) == (241, 135, 0.46)
