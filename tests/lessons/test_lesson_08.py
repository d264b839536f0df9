"""Lesson 08's claims on original and practice data, and its reference values on the originals."""

import pytest
from pytest import approx

from course_utils.explorers import explore_costs
from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("08", data_variant)


@pytest.fixture
def original():
    return run_lesson("08", "originals")


def test_accuracy_is_near_baseline_despite_high_auc(lesson):
    assert "duration" not in lesson.X_train and round(1 / lesson.base_rate) == 9
    assert 0 < lesson.accuracy - (1 - lesson.base_rate) < 0.02
    assert lesson.auc > 0.78 and lesson.fn > 2 * lesson.tp


def test_only_training_rows_are_balanced(lesson):
    assert lesson.y_balanced.mean() == 0.5
    assert lesson.X_balanced.index.intersection(lesson.X_test.index).empty
    assert set(lesson.subscribers.values()) == {lesson.calls["y"].sum()}


def test_balanced_test_set_inflates_precision_but_not_recall(lesson):
    assert lesson.by_mix["precision"].tolist() == approx([0.79, 0.35], abs=0.03)
    assert lesson.by_mix["recall"].nunique() == 1


def test_precision_rises_at_calls_4_and_7(lesson):
    assert lesson.toy.index[lesson.toy["precision"].diff() > 0].tolist() == [4, 7]


def test_low_false_positive_rate_gives_precision_of_one_third(lesson):
    row = lesson.shown.loc[0.1]
    assert row["fpr"] < 0.2 and row["precision"] == approx(1 / 3, abs=0.03)


def test_balancing_increases_recall_but_not_average_precision(lesson):
    assert (
        lesson.by_mix.loc["real mix", "recall"] > 2 * lesson.verdict.loc["model at 0.5", "recall"]
    )
    assert lesson.ap > lesson.drawn.average_precision > 3 * lesson.base_rate
    assert round(lesson.ap / lesson.base_rate) == 4


@pytest.mark.parametrize("metric_name", ["toy_ap", "mcc"])
def test_manual_metric_matches_scikit_learn(lesson, metric_name):
    assert getattr(lesson, metric_name) == approx(getattr(lesson, f"sklearn_{metric_name}"))


def test_only_mcc_is_zero_for_both_constant_baselines(lesson):
    baselines = lesson.comparison.drop("model at 0.5")
    assert baselines["MCC"].tolist() == [0, 0] and lesson.mcc > 0.3
    assert (
        baselines.loc["call nobody", "accuracy"] > 0.85
        and baselines.loc["call everybody", "F1"] > 0.15
    )


def test_budget_point_lies_on_gain_and_lift_curves(lesson):
    row = lesson.curve.loc[(lesson.called - 0.1).abs().idxmin()]
    on_curves = row["recall"], row["precision"] / lesson.base_rate
    assert on_curves == approx((lesson.gain, lesson.lift), rel=0.01)
    assert 0.4 < lesson.gain < 0.5


def test_cross_validated_profit_is_flat_near_best_threshold(lesson):
    profit_table, best_row = lesson.money, lesson.best
    assert best_row[["tp", "fp", "fn", "tn"]].sum() == len(lesson.y_train)
    assert best_row["threshold"] == approx(lesson.tuned.best_threshold_, abs=0.01)
    assert (
        profit_table.loc[profit_table["threshold"].between(0.1, 0.2), "profit"].min()
        > 0.95 * best_row["profit"]
    )
    assert 0.1 < best_row["threshold"] < 0.2 and 0.4 < lesson.default_share < 0.5


def test_most_profitable_plan_is_less_accurate_than_all_negative_baseline(lesson):
    nobody, everybody, default, tuned = lesson.verdict["profit (€)"]
    assert everybody < nobody < default < tuned / 1.5
    assert lesson.verdict["accuracy"].iloc[-1] < lesson.verdict.loc["call nobody", "accuracy"]


def test_explorer_values_match_text():
    steps = explore_costs().tables["steps"].set_index("threshold")
    costs = [(1, 1), (1, 7), (5, 35), (10, 1)]
    best = [(fp * steps["fp"] + fn * steps["fn"]).idxmin() for fp, fn in costs]
    assert best[:3] == [0.5, 0.13, 0.13] and round(best[3], 1) == 0.9


@pytest.mark.originals
def test_numbers_match_text(original):
    assert len(original.calls) == 41_188
    assert (original.accuracy, original.auc) == approx((0.90, 0.80), abs=0.005)
    assert original.counts.tolist() == [[434, 1113], [212, 11_971]]
    assert (original.gain, original.lift) == approx((0.46, 4.6), rel=0.01)
    assert round(original.best["threshold"], 2) == 0.14
    assert original.verdict["profit (€)"].tolist() == [0, -13_540, 28_260, 53_570]
