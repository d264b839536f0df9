"""Lesson 19's claims, asserted on the notebook's variables."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import beta
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import proportion_confint

from course_utils import mean_interval
from course_utils.exercises import get_exercises
from course_utils.exercises.registry import get_key
from course_utils.explorers import explore_benchmark_size
from support.lessons import run_lesson

SYSTEMS = ["small", "small + verifier", "large", "large + verifier"]


@pytest.fixture
def lesson(data_variant):
    return run_lesson("19", data_variant)


@pytest.mark.originals
def test_grading_rule_counts_match_reference():
    lesson = run_lesson("19", "originals")
    assert lesson.right.shape == (1319, 4)
    assert lesson.accepted.loc[SYSTEMS].to_dict("list") == {
        "contains": [520, 680, 660, 881],
        "same text": [284, 513, 457, 737],
        "same number": [286, 515, 458, 742],
        "is_correct": [286, 515, 458, 742],
    }


@pytest.mark.originals
def test_numbers_match_text():
    lesson = run_lesson("19", "originals")
    assert lesson.table.to_numpy().tolist() == [[306, 209], [152, 652]]
    assert (lesson.lead.low, lesson.lead.high) == pytest.approx((0.017, 0.071), abs=0.0005)
    assert round(lesson.p_value, 3) == 0.003
    assert round(lesson.needed, -1) == 1140
    assert lesson.by_steps.loc[[2, 6], "large + verifier"].round(2).tolist() == [0.79, 0.21]
    proportions = [lesson.counting_score, lesson.baseline, lesson.any_right.mean()]
    assert np.round(proportions, 2).tolist() == [0.9, 0.03, 0.67]


def test_substring_rule_inflates_scores_and_favors_listing_numbers(lesson):
    scores = lesson.by_rule.loc[SYSTEMS]
    assert (scores["contains"] > scores["same number"] + 0.05).all()
    assert lesson.counting_score > scores["contains"].max() + 0.2
    assert "A:" not in lesson.counting


def test_strict_rules_differ_only_on_commas_and_numeric_rule_matches_labels(lesson):
    solutions = lesson.solutions
    disagreements, unparsed = solutions[lesson.differ], solutions[solutions["final"].isna()]
    assert len(disagreements) >= 3 and disagreements["is_correct"].all()
    assert (disagreements["final"] + disagreements["answer"]).str.contains(",").all()
    assert len(unparsed) and not unparsed["same number"].any()
    assert (solutions["same number"] == solutions["is_correct"]).all()


def test_intervals_overlap_although_model_a_is_more_accurate(lesson):
    assert lesson.baseline < mean_interval(lesson.right["small"]).low / 4
    assert mean_interval(lesson.a).low < mean_interval(lesson.b).high
    assert 0 < lesson.lead.low < 0.04 < lesson.lead.high
    assert lesson.p_value < 0.01
    assert lesson.only_b == pytest.approx(150, abs=25)
    assert lesson.a.corr(lesson.b) > 0.3


def test_manual_statistics_match_statsmodels(lesson):
    low, high = proportion_confint(lesson.a.sum(), len(lesson.a), method="normal")
    assert lesson.margin == pytest.approx((high - low) / 2, rel=1e-4)
    assert lesson.p_value == pytest.approx(mcnemar(lesson.table.to_numpy(), exact=True).pvalue)
    effect = lesson.difference.mean() / lesson.spread
    one_sample = NormalIndPower().solve_power(effect, alpha=0.05, power=0.8, ratio=0)
    assert lesson.needed == pytest.approx(one_sample, rel=0.005)


def test_small_benchmark_misranks_and_planned_size_has_80_percent_power(lesson):
    assert 0.22 < lesson.not_ahead < 0.26
    assert lesson.power == pytest.approx(0.8, abs=0.03)
    assert 0.75 < lesson.needed / len(lesson.a) < 1
    disagreement = (lesson.a != lesson.b).mean()
    assert disagreement == pytest.approx(0.27, abs=0.02)  # The explorer assumes 0.27.
    assert lesson.spread == pytest.approx(np.sqrt(disagreement), abs=0.005)


def test_explorer_values_match_text():
    steps = explore_benchmark_size().tables["steps"]
    assert steps.query("gap == 2 and wrong < 0.05")["questions"].min() == 1900


def test_accuracy_decreases_with_step_count(lesson):
    assert lesson.by_steps.index.tolist() == [2, 3, 4, 5, 6]
    assert (lesson.by_steps.diff().dropna() < 0).all(axis=None)


def test_pass_at_k_increases_but_remains_below_independence_estimate(lesson):
    assert mean_interval(lesson.any_right).low > lesson.right.mean().max()
    assert (np.diff(lesson.pass_curve) > 0).all()
    assert (lesson.shortcut_curve[1:] > lesson.pass_curve[1:]).all()
    assert (lesson.first_ten, lesson.shortcut) == pytest.approx((0.75, 0.98), abs=0.02)
    true_curve = 1 - beta(0.5, 1 + lesson.ks) / beta(0.5, 1)
    assert lesson.pass_curve == pytest.approx(true_curve, abs=0.02)


@pytest.mark.parametrize("attempt_count", [1, 3, 6])
def test_pass_at_k_matches_exhaustive_enumeration(attempt_count):
    pass_at = run_lesson("19", "practice").pass_at
    for n_right in range(7):
        subsets = combinations(np.arange(6) < n_right, attempt_count)
        assert pass_at(attempt_count, n_right, 6) == pytest.approx(
            np.mean([any(subset) for subset in subsets])
        )


def test_contamination_reverses_verdict_except_on_unseen_questions(lesson):
    assert lesson.leaky_lead.high < -0.02
    fresh, seen = lesson.by_seen.loc["fresh"], lesson.by_seen.loc["seen by B"]
    assert fresh["B"] < fresh["A"] == pytest.approx(seen["A"], abs=0.03)
    assert seen["B"] == 1


@pytest.mark.originals
def test_last_exercise_interval_includes_zero():
    difference, margin = get_key(get_exercises("19")["19.5"]).right
    assert -0.045 < difference - margin < -0.03 and 0.03 < difference + margin < 0.045
