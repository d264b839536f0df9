"""Lesson 18's claims, asserted on the notebook's variables."""

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.power import NormalIndPower

from course_utils import load_data
from course_utils.exercises import get_exercises
from course_utils.exercises.registry import get_key
from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("18", data_variant)


def compute_accuracies(predicted, labels):
    return np.array([np.mean(predicted == y_true) for y_true in labels.values()])


@pytest.mark.originals
def test_vote_counts_match_reference():
    voters = load_data("ferplus_votes.csv").sum(axis=1)
    assert voters.value_counts().to_dict() == {10: 35_886, 9: 1}


@pytest.mark.originals
def test_numbers_match_text():
    lesson = run_lesson("18", "originals")
    assert np.round([lesson.agreement.mean(), lesson.kappa], 3).tolist() == [0.61, 0.515]
    for actual, expected in [
        ([(lesson.top_count == 10).mean(), (lesson.top_count <= 5).mean()], [0.23, 0.23]),
        ([lesson.too_hopeful], [0.74]),
        ([lesson.held_out[n].estimate for n in (1, 3, 5, 9)], [0.61, 0.66, 0.68, 0.70]),
        (compute_accuracies(lesson.model, lesson.labels), [0.69, 0.75, 0.79]),
    ]:
        assert actual == pytest.approx(expected, abs=0.007)


def test_quarter_of_images_are_unanimous_and_quarter_lack_majority(lesson):
    proportions = [(lesson.top_count == 10).mean(), (lesson.top_count <= 5).mean()]
    assert proportions == pytest.approx([0.25, 0.25], abs=0.05)


def test_kappa_agrees_with_statsmodels_and_with_two_voters(lesson):
    assert lesson.kappa == pytest.approx(fleiss_kappa(lesson.votes.to_numpy()))
    assert lesson.kappa == pytest.approx(0.5, abs=0.05)
    assert lesson.two_voters.estimate == pytest.approx(lesson.kappa, abs=0.015)
    assert lesson.repeated["happiness"] > 2 * lesson.repeated["contempt"]


def test_ballots_contain_all_votes_and_ties_resolve_to_earliest_vote(lesson):
    counts, _ = aggregate_raters(lesson.ballots, n_cat=10)
    assert (counts == lesson.votes.to_numpy()).all()
    assert lesson.majority(np.array([[7, 2, 2, 0, 1], [4, 0, 0, 4, 1]])).tolist() == [2, 4]


def test_held_out_upper_bound_lies_between_agreement_and_in_sample_score(lesson):
    scores = [interval.estimate for interval in lesson.held_out.values()]
    assert (np.diff(scores) > 0).all() and scores[-1] - scores[-2] < 0.01
    assert lesson.agreement.mean() + 0.05 < scores[-1] < lesson.too_hopeful - 0.02 < 0.75
    assert all(interval.high - interval.low < 0.015 for interval in lesson.held_out.values())


def test_soft_labels_have_lowest_brier_score(lesson):
    soft, hard, prior = lesson.errors.values()
    assert soft.mean() == pytest.approx(sum(lesson.per_class))
    assert soft.mean() + 0.1 < hard.mean() < prior.mean() - 0.1
    assert all(1.96 * errors.std() / np.sqrt(len(errors)) < 0.015 for errors in (soft, hard, prior))


@pytest.mark.locked  # Older scikit-learn versions support only two classes.
def test_per_class_brier_scores_sum_to_scikit_learn_score(lesson):
    assert sum(lesson.per_class) == pytest.approx(brier_score_loss(lesson.label, lesson.soft))


def test_more_accurate_labels_increase_both_accuracies_and_their_difference(lesson):
    model_scores, reference_scores = (
        compute_accuracies(y_pred, lesson.labels) for y_pred in (lesson.model, lesson.rival)
    )
    assert (np.diff(model_scores) > 0.02).all() and (np.diff(reference_scores) > 0).all()
    difference = model_scores - reference_scores
    assert difference[0] > 0.05 and (np.diff(difference) > 0).all()
    assert difference[-1] / difference[0] == pytest.approx(4 / 3, abs=0.12)


def test_relabeling_only_disagreements_inflates_accuracy_unlike_random_audit(lesson):
    assert lesson.disputed.mean() == pytest.approx(0.3, abs=0.03)
    _, patched, full_accuracy = compute_accuracies(lesson.model, lesson.versions)
    (_, lost), (gained, _) = lesson.moves.to_numpy()
    assert patched - full_accuracy == pytest.approx(lost) and 0.05 < lost < gained
    assert gained > np.mean(lesson.disputed & (lesson.panel == lesson.label))
    # One 95% interval may miss, so the tolerance is three standard errors.
    standard_error = np.sqrt(full_accuracy * (1 - full_accuracy) / len(lesson.sample))
    assert lesson.audit.estimate == pytest.approx(full_accuracy, abs=3 * standard_error)
    assert lesson.audit.high < patched - 0.05
    assert lesson.disputed.sum() > 5 * len(lesson.sample)


def test_more_rows_give_more_power_than_more_votes(lesson):
    assert lesson.power[1] > lesson.power[3] > lesson.power[5]
    margins = {n: difference.std() / np.sqrt(300 // n) for n, difference in lesson.leads.items()}
    assert margins[1] < margins[5] / 2
    for n, difference in lesson.leads.items():
        expected = NormalIndPower().power(
            difference.mean() / difference.std(), 300 // n, 0.05, ratio=0
        )
        assert lesson.power[n] == pytest.approx(expected, abs=0.04)


def test_last_exercise_merged_labels_increase_kappa(lesson):
    assert get_key(get_exercises("18")["18.5"]).right > lesson.kappa + 0.15
