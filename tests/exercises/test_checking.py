"""`check`: the answer types that it accepts, and the feedback and hints that it gives."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from course_utils import check
from course_utils.exercises import Choice, exercise_table, progress
from course_utils.exercises.checking import NotRightError

RECALL = 72 / 96


@pytest.mark.parametrize(
    "answer",
    [0.4, np.float32(0.4), Fraction(2, 5), Decimal("0.40"), pd.Series([0.4]), np.array([[0.4]])],
)
def test_check_accepts_any_numeric_type(answer):
    assert check("04.1", answer).correct


@pytest.mark.parametrize(
    ("answer", "is_correct"), [(0.296, True), (0.299, True), (0.2963, True), (0.29, False)]
)
def test_check_accepts_rounding_within_tolerance(answer, is_correct):
    assert check("04.4", answer).correct is is_correct


def test_known_mistake_feedback_cites_lesson_section():
    message = check("04.1", RECALL).message
    assert "That is recall" in message and "“Precision” in lesson 04" in message


def test_unknown_incorrect_answer_receives_hint_without_solution():
    message = check("04.1", 0.123).message
    assert message.startswith("Hint") and "0.4" not in message


def test_check_detects_percentage_instead_of_decimal():
    assert "percentage" in check("04.1", 40).message


@pytest.mark.parametrize("exercise_id", ["04.1", "04.2", "04.5"])
@pytest.mark.parametrize(
    "answer",
    [..., None, "", "forty", True, [], [1, [2]], {}, {1}, pd.NA, np.nan, np.inf, 1j, 10**400]
    + [pd.DataFrame({"a": ["x"]}), np.eye(2), [np.eye(2), np.ones((2, 3))], print, object()],
    ids=lambda answer: type(answer).__name__,
)
def test_check_returns_feedback_for_any_invalid_answer(exercise_id, answer):
    feedback = check(exercise_id, answer)
    assert not feedback.correct and feedback.message


@pytest.mark.parametrize(
    ("exercise_id", "answer"),
    [
        ("01.5", "Model C"),
        ("01.6", "precision_score"),
        ("02.6", "root_mean_squared_error"),
        ("04.5", "Sensitivity"),
        ("05.5", "logloss"),
        ("06.6", "f1_micro"),
        ("08.6", "precision@50"),
        ("09.6", "Platt scaling"),
        ("12.6", "FPR"),
    ],
)
def test_choice_accepts_alternative_spelling(exercise_id, answer):
    assert check(exercise_id, answer).correct


@pytest.mark.parametrize("answer", ["not recall", "recall or precision", "score"])
def test_unrecognized_choice_lists_options(answer):
    assert "The answer is one of" in check("04.5", answer).message


@pytest.mark.parametrize(("exercise_id", "answer"), [("04.1", (0, 4)), ("08.1", (7, 500))])
def test_check_detects_comma_inside_number(exercise_id, answer):
    assert "comma" in check(exercise_id, answer).message


@pytest.mark.parametrize(("exercise_id", "answer"), [("04.1", np.ones(3) / 2), ("01.1", (2, 3, 1))])
def test_incorrect_number_count_is_reported_without_quote_advice(exercise_id, answer):
    message = check(exercise_id, answer).message
    assert "You gave 3." in message and "quotes" not in message


def test_incorrect_integer_answer_receives_no_rounding_advice():
    assert "rounded" not in check("01.1", (3, 3, 3, 3)).message


def test_feedback_for_array_return_value_requests_scalar():
    assert "one number" in check("05.2", lambda y, p: -np.log(p)).message


def test_function_feedback_counts_passed_cases():
    assert "passes 1 of 3" in check("04.2", lambda truth, pred: 2 / 7).message


def test_function_cannot_mutate_test_cases():
    def mutate_arguments(truth, predicted):
        truth[:] = "yes"
        return 0.9

    check("04.2", mutate_arguments)
    assert check("04.2", lambda t, p: np.mean(p[t == "no"] == "yes")).correct


def test_function_exception_is_escaped_in_feedback():
    def raise_error(truth, predicted):
        raise KeyError("<b>oops</b>")

    html = check("04.2", raise_error)._repr_html_()
    assert "KeyError" in html and "&lt;b&gt;oops" in html


def test_unknown_exercise_id_error_lists_valid_ids():
    with pytest.raises(ValueError, match="'04.9'.*04.1, 04.2"):
        check("04.9", 1)


def test_choice_ignores_spellings_and_fillers_of_other_exercises():
    key = Choice("recall", {"No.": "model"})
    assert [key.judge(word).outcome for word in ("Recall.", "sensitivity", "model")] == [
        "right",
        "unreadable",
        "mistake",
    ]


def test_second_incorrect_attempt_receives_next_hint():
    first, second, third = (check("04.1", answer).message for answer in (0.123, 0.234, RECALL))
    assert "Which clients" in first and "row's total" not in first
    assert "row's total" in second
    assert "That is recall" in third and "row's total" in third


def test_blank_or_unparsable_answer_is_not_counted_as_attempt():
    check("04.1", ...), check("04.1", "forty")
    assert "Which clients" in check("04.1", 0.123).message


def test_progress_reports_latest_result_of_each_exercise():
    check("04.1", 0.4), check("04.4", 0.296), check("04.4", 0.1), check("04.5", ...)
    check("04.6", 0.1, seed=1)
    assert repr(progress("04")) == (
        "1 of 7 right so far. Right: 1. Not yet right: 4. No answer checked: 2, 3, 5, 6, 7."
    )


def test_require_raises_with_feedback_unless_correct():
    check("04.1", 0.4).require()
    with pytest.raises(NotRightError, match="That is recall"):
        check("04.1", RECALL).require()


def test_second_incorrect_choice_falls_back_to_first_hint():
    check("04.5", "accuracy")
    assert "Which error does the bank fear" in check("04.5", "precision").message


@pytest.mark.parametrize(
    ("correct_option", "incorrect_option"),
    [("> 0.5", "< 0.5"), ("0.5", "5"), ("1.5", "15"), ("-1", "1"), ("A+", "A-"), ("=", "!=")],
)
def test_choice_distinguishes_options_by_sign_and_punctuation(correct_option, incorrect_option):
    key = Choice(correct_option, {"No.": incorrect_option})
    assert [key.judge(f" {option} ").outcome for option in (correct_option, incorrect_option)] == [
        "right",
        "mistake",
    ]
    assert (
        Choice(correct_option, {"No.": "neither"}).judge(incorrect_option).outcome == "unreadable"
    )


@pytest.mark.parametrize(
    ("call", "error_pattern"),
    [
        (lambda: progress("77"), "lesson '77'"),
        (lambda: check("04.2", len, seed=1), "04.2.*seed=1"),
        (lambda: exercise_table("04.6", "loans"), "'loans'.*loans_train"),
    ],
)
def test_invalid_argument_error_reports_value(call, error_pattern):
    with pytest.raises(ValueError, match=error_pattern):
        call()
