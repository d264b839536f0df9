"""Lesson 20's claims, asserted on the notebook's variables."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from statsmodels.stats.inter_rater import cohens_kappa

from course_utils import mean_interval
from course_utils.exercises import get_exercises
from course_utils.exercises.registry import get_key
from support.lessons import run_lesson

JUDGES = ["new_judge", "old_judge"]


@pytest.fixture
def lesson(data_variant):
    return run_lesson("20", data_variant)


def compute_width(interval):
    return interval.high - interval.low


def list_estimates(intervals, interval_name, raters):
    return [intervals[interval_name, rater].estimate for rater in raters]


@pytest.mark.originals
def test_vote_counts_match_reference():
    lesson = run_lesson("20", "originals")
    assert (len(lesson.votes), len(lesson.pairs), len(lesson.board)) == (8931, 2139, 59)
    assert lesson.votes[["voter", "prompt"]].nunique().tolist() == [124, 13]
    assert lesson.shares.loc["tie"].round(2).tolist() == [0.39, 0.03, 0.09]


@pytest.mark.originals
def test_numbers_match_text():
    lesson = run_lesson("20", "originals")
    raters = ["other_person", *JUDGES]
    for actual, expected in [
        ([lesson.agreement.estimate, lesson.people_agree.estimate], [0.41, 0.53]),
        (list_estimates(lesson.kappas, "all votes", raters), [0.29, 0.16, 0.08]),
        (list_estimates(lesson.kappas, "decided votes", raters), [0.40, 0.33, 0.18]),
        (list_estimates(lesson.habits, "left", lesson.raters), [0.53, 0.46, 0.70]),
        (list_estimates(lesson.habits, "longer", lesson.raters), [0.41, 0.35, 0.56]),
        (lesson.board[JUDGES].corrwith(lesson.board["rank"]), [0.73, 0.72]),
    ]:
        assert np.round(actual, 2).tolist() == expected
    assert lesson.board.loc["GPT 4", ["rank", *JUDGES]].tolist() == [1, 6, 9]
    assert -0.02 < lesson.person_lead.low < 0
    assert lesson.width_by_votes.median() == pytest.approx(17, abs=2)
    assert lesson.width_by_prompts.median() == pytest.approx(22, abs=2)


def test_judge_agreement_is_near_tie_baseline_and_clustering_widens_interval(lesson):
    assert lesson.agreement.estimate == pytest.approx(lesson.shares.loc["tie", "person"], abs=0.04)
    assert compute_width(lesson.agreement) > 3 * compute_width(
        mean_interval(lesson.agrees, groups=False)
    )


def test_human_agreement_exceeds_judge_agreement(lesson):
    assert lesson.agreement.estimate < lesson.people_agree.estimate == pytest.approx(0.5, abs=0.05)
    assert lesson.person_lead.low > -0.02 and lesson.kappas["all votes", "new_judge"].low > 0
    all_kappas, untied_kappas = (
        list_estimates(lesson.kappas, name, ["other_person", *JUDGES])
        for name in ["all votes", "decided votes"]
    )
    assert 0.7 > untied_kappas[0] > max(untied_kappas[1:]) and all_kappas[0] > max(all_kappas[1:])
    assert untied_kappas[1] > 2 * all_kappas[1]
    assert lesson.shares.loc["tie", JUDGES].max() < 0.1 < 0.3 < lesson.shares.loc["tie", "person"]


def test_manual_kappa_matches_statsmodels(lesson):
    table = pd.crosstab(lesson.votes["person"], lesson.votes["new_judge"])
    assert lesson.kappa == pytest.approx(cohens_kappa(table.to_numpy()).kappa)
    assert lesson.kappa == pytest.approx(lesson.sklearn_kappa)


def test_old_judge_has_position_bias_and_length_bias_varies_by_prompt(lesson):
    left = lesson.habits["left", "old_judge"]
    assert left.low > 0.6 and left.estimate == pytest.approx(0.7, abs=0.05)
    assert lesson.habits["longer", "new_judge"].estimate < 0.5
    for rater in lesson.raters:
        assert compute_width(lesson.habits["longer", rater]) > 1.5 * compute_width(
            lesson.habits["left", rater]
        )
    by_prompt = lesson.longer_wins[["person", "new_judge"]]
    assert (by_prompt.min() < 0.35).all() and (by_prompt.max() > 0.6).all()


def test_bradley_terry_strengths_match_evalica(lesson):
    evalica = pytest.importorskip("evalica")
    votes, board = lesson.votes, lesson.board
    winners = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    outcomes = [winners[verdict] for verdict in votes["person"]]
    fitted = evalica.bradley_terry(votes["left"], votes["right"], outcomes, limit=5000)
    strengths = np.log(fitted.scores[board.index].to_numpy())
    for column in ["by hand", "strength"]:
        assert board[column].to_numpy() == pytest.approx(strengths - strengths.mean(), abs=0.002)
    assert (board["rank"] != board["rank by win rate"]).head(5).sum() >= 2


def test_rank_intervals_are_wider_when_resampling_prompts(lesson):
    median_width = lesson.width_by_votes.median()
    assert 10 < median_width < lesson.width_by_prompts.median() / 1.2
    assert median_width > len(lesson.board) / 4
    assert lesson.width_by_prompts[lesson.top].median() > 10


def test_judge_rankings_correlate_with_humans_but_differ_at_top(lesson):
    assert lesson.between_halves == pytest.approx(spearmanr(lesson.one_half, lesson.other_half)[0])
    for judge in JUDGES:
        correlation = lesson.board[judge].corr(lesson.board["rank"])
        assert correlation == pytest.approx(
            spearmanr(lesson.board[judge], -lesson.board["strength"])[0]
        )
        assert 0.4 + lesson.margins[judge] < correlation < lesson.between_halves
        assert lesson.board[judge].iloc[0] > 1


def test_human_sample_corrects_judge_bias(lesson):
    assert lesson.by_people < 0.45 and lesson.judged > 0.55
    assert lesson.corrected.low < 0.46
    assert np.mean(lesson.checks) == pytest.approx(lesson.by_people, abs=0.025)
    human_points = lesson.our_points(lesson.one_each, "person")
    assert lesson.excess.std() > human_points.std()  # This judge does not narrow the interval.


@pytest.mark.originals
def test_last_exercise_interval_includes_zero_only_when_clustered():
    key = get_key(get_exercises("20")["20.5"])
    (difference, error), (_, error_from_votes) = key.right, next(iter(key.mistakes.values()))
    assert 2 * error_from_votes < difference < 2 * error
