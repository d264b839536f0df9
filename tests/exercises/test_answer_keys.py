"""`Number` and `Function` keys: equivalent answer formats, and mistakes close to the key."""

import numpy as np
import pytest
from scipy.stats import binomtest

from course_utils import check
from course_utils.exercises import get_exercises
from course_utils.exercises.registry import get_key


def get_answer(exercise_id, feedback_text=None):
    """Return the right answer, or the mistake whose feedback contains `feedback_text`."""
    key = get_key(get_exercises(exercise_id[:2])[exercise_id])
    if feedback_text is None:
        return key.right
    return next(value for feedback, value in key.mistakes.items() if feedback_text in feedback)


@pytest.mark.parametrize("digits", [2, 3, 4, 12])
@pytest.mark.parametrize(
    ("exercise_id", "expected_text"),
    [
        ("06.2", "MCC"),
        ("06.4", "macro F1"),
        ("09.5", "fitted on the test rows"),
        ("03.3", "score on the test rows"),
    ],
)
def test_mistake_close_to_key_is_rejected(exercise_id, expected_text, digits, data_variant):
    feedback = check(exercise_id, float(f"{get_answer(exercise_id, expected_text):.{digits}g}"))
    assert not feedback.correct
    assert expected_text in feedback.message or (
        digits < 12 and feedback.message.startswith("Hint")
    )


def test_upper_bound_is_not_reported_as_bootstrap_mistake():
    message = check("10.4", binomtest(12, 12).proportion_ci().high).message
    assert "high end" in message and "percentile" not in message


@pytest.mark.parametrize("digits", [2, 3, 12])
def test_weighted_f1_is_not_reported_as_accuracy_mistake(digits, data_variant):
    answer = round(get_answer("06.4", "weighted F1"), digits)
    assert "plain accuracy" not in check("06.4", answer).message


@pytest.mark.parametrize("answer", ["76%", "76 %", "0.76", " .76 ", "38/50", np.float32(0.76)])
def test_proportion_is_accepted_as_text(answer):
    assert check("05.4", answer).correct


def test_percentage_is_accepted_rounded_or_with_percent_sign(data_variant):
    mape = get_answer("07.3") / 100
    assert check("07.3", 100 * round(mape, 3)).correct
    assert check("07.3", f"{mape:.1%}").correct
    assert check("07.1", (4, "13%")).correct


def compute_f1(tp, fn, fp, tn):
    return 2 * tp / (2 * tp + fn + fp)


@pytest.mark.parametrize(
    ("function", "expected_text"),
    [
        (lambda *counts: round(compute_f1(*counts), 3), "Right."),
        (lambda *counts: f"{compute_f1(*counts):.1%}", "Right."),
        (lambda tp, fn, fp: compute_f1(tp, fn, fp, 0), "Right."),
        (lambda fp, tp, fn: compute_f1(tp, fn, fp, 0), "Right."),
        (lambda tp, fp, fn, tn: compute_f1(tp, fn, fp, tn), "Right."),
        (lambda tp, tn, fp, fn: compute_f1(tp, fn, fp, tn), "`tp, fn, fp, tn`, in that order"),
        (lambda *counts: 100 * compute_f1(*counts), "formula is right, but it returns per cent"),
        (
            lambda *counts: round(100 * compute_f1(*counts), 1),
            "formula is right, but it returns per cent",
        ),
        (
            lambda *counts: round(compute_f1(*counts), 2),
            "returns `0.43` and should return `0.428571`",
        ),
        (lambda a, b, c: compute_f1(a, b, c, 0), "should take the arguments `tp, fn, fp, tn`"),
    ],
)
def test_function_variant_receives_matching_feedback(function, expected_text):
    feedback = repr(check("01.3", function))
    assert expected_text in feedback and ("Hint" in feedback) == ("should return" in expected_text)


def test_function_feedback_shows_failing_case():
    message = check("01.3", lambda tp, fn, fp, tn: tp / (tp + fn)).message
    assert "`tp = 30`, `fn = 10`, `fp = 70`, `tn = 890`" in message
    assert "returns `0.75` and should return `0.428571`" in message


def test_function_feedback_states_which_returned_number_is_correct():
    message = check("13.3", lambda y, low, high: (0.5, np.mean(high - low))).message
    assert "first number is not right and the second number is right" in message


@pytest.mark.parametrize(
    ("answer", "expected_text"),
    [
        ((0.286, 0.9), "first number is right and the second number is not right"),
        ((0.9, 0.4), "first number is not right and the second number is right"),
        ((28.6, 40), "percentage"),
        ("(0.286, 0.4)", "rarest class"),
    ],
)
def test_pair_feedback_states_which_number_is_correct(answer, expected_text):
    assert expected_text in check("06.1", answer).message
