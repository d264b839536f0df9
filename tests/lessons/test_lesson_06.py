"""Lesson 06's claims on original and practice data, and its reference values on the originals."""

import numpy as np
import pytest
from pytest import approx

from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("06", data_variant)


@pytest.fixture
def original():
    return run_lesson("06", "originals")


def test_confusion_matrix_matches_reference(lesson):
    assert lesson.species == ["setosa", "versicolor", "virginica"]
    assert lesson.matrix.tolist() == [[17, 0, 0], [0, 16, 1], [0, 0, 16]]


@pytest.mark.parametrize(
    ("variable_names", "reference"),
    [
        (["accuracy", "sklearn_accuracy", "tree_score"], 0.98),
        (["error"], 0.02),
        (["balanced", "sklearn_balanced"], 0.9803921568627452),
        (["kappa", "sklearn_kappa"], 0.97000599880024),
        (["forest_loss"], 0.10952457826611424),
    ],
)
def test_score_matches_reference(lesson, variable_names, reference):
    for name in variable_names:
        assert getattr(lesson, name) == approx(reference, rel=1e-9)


def test_weighted_averages_match_reference(lesson):
    weighted = lesson.iris_averages.loc["weighted", ["precision", "recall", "F1"]]
    assert weighted.tolist() == approx([0.9811764705882353, 0.98, 0.98], rel=1e-9)
    assert lesson.by_hand == approx(lesson.iris_averages["precision"].to_dict())


def test_first_probabilities_match_reference(lesson):
    np.testing.assert_allclose(lesson.proba.head(3), [[0, 0.98, 0.02], [0, 0.98, 0.02], [0, 0, 1]])


def test_one_row_contributes_most_of_log_loss(lesson):
    assert lesson.losses.mean() == approx(lesson.forest_loss)
    assert round(lesson.worst_share, 2) == 0.71


def test_accurate_tree_has_near_zero_townhouse_recall(lesson):
    accuracy = lesson.comparison.loc["accuracy"]
    assert accuracy["plain tree"] == approx(0.8, abs=0.03)
    assert accuracy["plain tree"] > accuracy["always house"] + 0.1
    assert 0 < lesson.type_matrix[1, 1] < 0.03 * lesson.type_matrix[1].sum()


def test_macro_f1_is_lower_than_weighted_and_micro_f1(lesson):
    f1 = lesson.type_averages["F1"]
    assert f1["macro"] + 0.15 < f1["weighted"] < f1["micro"]
    assert lesson.shortcut > f1["macro"] + 0.04


def test_class_weights_improve_only_macro_metrics(lesson):
    houses, townhouses, _ = lesson.weighted_matrix[:, 1] / lesson.weighted_matrix.sum(axis=1)
    assert townhouses > 0.5 and houses > 0.2
    assert lesson.comparison.idxmax(axis=1).to_dict() == {
        "accuracy": "plain tree",
        "weighted F1": "plain tree",
        "kappa": "plain tree",
        "macro F1": "class weights",
        "balanced accuracy": "class weights",
    }


@pytest.mark.originals
def test_numbers_match_text(original):
    assert original.type_matrix[1].tolist() == [471, 10, 187]
    assert original.type_f1.round(2).tolist() == [0.89, 0.03, 0.78]
    f1 = original.type_averages["F1"].round(3).to_dict()
    assert f1 == {"macro": 0.565, "weighted": 0.769, "micro": 0.814}
    assert original.weighted_matrix[:2, 1].tolist() == [1160, 423]
