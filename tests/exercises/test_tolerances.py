"""Tolerances of numeric answers: regression tests on the course's keys, and property tests."""

import json
from itertools import count

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score

from course_utils import check
from course_utils.exercises import Number, get_exercises
from course_utils.exercises.draw_validation import compute_min_mistake_distance
from course_utils.exercises.number_parsing import round_to_significant_digits
from course_utils.exercises.registry import get_key
from course_utils.exercises.writing import run


def get_template(exercise_id):
    return get_exercises(exercise_id[:2])[exercise_id]


def is_hint_only(feedback):
    return feedback.heading == "Not yet." and feedback.message.startswith("Hint")


@pytest.mark.parametrize("digits", [3, 4])
@pytest.mark.slow
def test_kappa_with_rounded_intermediate_steps_is_accepted(digits):
    for seed in range(100):
        key = (
            get_template("06.2")
            .select_best_separated_question(f"{seed}/{n}" for n in count())[1]
            .key
        )
        agreement = next(iter(key.mistakes.values()))
        chance_agreement = (agreement - key.right) / (1 - key.right)
        agreement, chance_agreement = round(agreement, digits), round(chance_agreement, digits)
        assert key.judge((agreement - chance_agreement) / (1 - chance_agreement)).outcome == "right"


def test_answer_is_accepted_with_two_or_four_digits():
    assert get_key(get_template("06.2"), 1218).right == pytest.approx(0.43293, abs=1e-5)
    assert check("06.2", 0.43, seed=1218).correct and check("06.2", 0.4328, seed=1218).correct


@pytest.mark.slow
def test_unnested_score_is_rejected_at_two_digits():
    for seed in [None, *range(6)]:
        unnested_score, _ = round_to_significant_digits(
            get_key(get_template("10.7"), seed).right, 2
        )
        assert not check("10.7", (unnested_score, unnested_score), seed=seed).correct


@pytest.mark.originals
@pytest.mark.slow
def test_ndcg_that_ignores_ties_is_rejected():
    (pages,) = run(get_template("17.5").question().given, "pages")
    differences = pd.Series(
        ndcg_score([rows["grade"]], [rows["old"]], k=10, ignore_ties=True)
        - ndcg_score([rows["grade"]], [rows["short"]], k=10, ignore_ties=True)
        for _, rows in pages.groupby("query_id")
    )
    assert not check(
        "17.5", round_to_significant_digits((differences.mean(), 1.96 * differences.sem()), 2)
    ).correct


def test_one_digit_incorrect_answer_receives_hint_only():
    assert is_hint_only(check("17.1", 3 / 10))


@pytest.mark.originals
def test_truncated_correct_answer_is_not_reported_as_mistake():
    assert get_key(get_template("16.5")).right == pytest.approx((122.7, 0.1))
    assert "test mornings" in check("16.5", (122.1, 0.1)).message
    assert "test mornings" not in check("16.5", (122, 0.1)).message
    assert check("16.5", (123, 0.1)).correct


@pytest.mark.slow
def test_key_rounded_to_two_digits_is_not_reported_as_mistake():
    for seed in range(200):
        key = get_key(get_template("05.4"), seed)
        assert not any(key.judge(round(key.right + offset, 2)).mistake for offset in (-1e-9, 1e-9))


@pytest.mark.parametrize("factor", [0.985, 1.015])
def test_answer_slightly_outside_tolerance_receives_hint_only(factor):
    feedback = check("02.5", 1.41 * factor)
    assert is_hint_only(feedback) and "round" not in feedback.message


def test_question_warns_against_rounding_if_tolerance_is_narrowed():
    assert "do not round" in get_template("06.2").question().text
    assert "do not round" not in get_template("06.2").question(1218).text


def test_select_clearest_preserves_mistakes_three_percent_from_key():
    unselected_distances = [
        compute_min_mistake_distance(get_key(get_template("05.4"), f"{seed}/0"))
        for seed in range(20)
    ]
    selections = [
        get_template("05.4").select_best_separated_question(f"{seed}/{n}" for n in count())
        for seed in range(20)
    ]
    assert (
        min(unselected_distances)
        < 0.03
        <= min(compute_min_mistake_distance(question.key) for _, question in selections)
    )
    assert all(get_key(get_template("05.4"), seed) == question.key for seed, question in selections)


@pytest.mark.parametrize(
    ("key", "correct_answers", "incorrect_answers"),
    [
        (Number(0.4, by_hand=True), [0.3961, 0.4039], [0.3959, 0.4041]),
        (Number(0.6255), [0.625, 0.626], [0.6249, 0.63]),
        (Number(-35203.0), [-35200], [-35000, 35203]),
        (Number(7500, by_hand=True), [7500.0, "7500"], [7501, 7500.01]),
        (Number(0.0), [0, 0.1 + 0.2 - 0.3], [0.0001]),
        (Number(50.0, tolerance=0.02), [49.1], [48.9]),
        (Number(0.5, {"The same.": 0.5, "Undefined.": np.nan}), [0.5004], [np.nan, "9" * 400]),
    ],
)
def test_number_accepts_only_answers_within_tolerance(key, correct_answers, incorrect_answers):
    assert {key.judge(answer).outcome for answer in correct_answers} == {"right"}
    assert {key.judge(answer).outcome for answer in incorrect_answers} == {"wrong"}


def generate_random_keys():
    """Yield random keys of one to three numbers, each with answers at various distances."""
    rng = np.random.default_rng(0)
    for _ in range(400):
        size = rng.integers(1, 4)
        right = rng.normal(size=size) * 10.0 ** rng.integers(-3, 6, size)

        def perturb_value(value, value_count=size):
            relative_errors = rng.normal(size=value_count) * 10 ** rng.uniform(-4, 0)
            return value * (1 + relative_errors * (rng.random(value_count) < 0.8))

        mistakes = {f"Mistake {n}.": perturb_value(right) for n in range(rng.integers(5))}
        key = Number(tuple(right), mistakes, by_hand=bool(rng.integers(2)))
        centers = [right, *mistakes.values()]
        yield (
            key,
            [
                round_to_significant_digits(perturb_value(center), 12)
                for center in centers
                for _ in range(8)
            ],
        )


def test_serialized_targets_reproduce_every_verdict():
    seen_outcomes = set()
    for key, answers in generate_random_keys():
        targets = json.loads(json.dumps(key.targets))
        for answer in answers:
            matches = [
                (outcome, feedback if outcome == "mistake" else "")
                for outcome, values, margins, feedback in targets
                if (abs(np.subtract(answer, values)) <= margins).all()
            ]
            verdict = key.judge(answer)
            assert (verdict.outcome, verdict.mistake) == [*matches, ("wrong", "")][0]
            seen_outcomes.add(verdict.outcome)
    assert seen_outcomes >= {"right", "mistake", "wrong"}


@pytest.mark.slow
def test_answer_closer_to_key_than_accepted_answer_is_accepted():
    for key, answers in generate_random_keys():
        for answer in answers:
            if key.judge(answer).outcome == "right":
                assert key.judge(np.add(answer, key.right) / 2).outcome == "right"


def test_mistakes_are_rejected_and_rounded_key_is_never_a_mistake():
    for key, _ in generate_random_keys():
        for value in key.mistakes.values():
            assert key.judge(value).outcome != "right" or tuple(value) == key.right
        for digits in (2, 3):
            assert not key.judge(round_to_significant_digits(key.right, digits)).mistake
        assert (
            key.is_narrowed
            or key.judge(round_to_significant_digits(key.right, 3)).outcome == "right"
        )


def test_relative_tolerance_of_mistake_does_not_exceed_that_of_key():
    for key, _ in generate_random_keys():
        if key.by_hand:
            relative_tolerances = [
                np.divide(target.margins, np.abs(target.values)) for target in key.targets
            ]
            assert (np.array(relative_tolerances) <= relative_tolerances[0] * 1.000001).all()
