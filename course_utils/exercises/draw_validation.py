"""Validation of random draws: a question's known mistakes must differ from its right answer."""

from decimal import Decimal
from math import inf, isclose
from numbers import Integral
from typing import Any

from course_utils.exercises.answer_keys import Choice, Number
from course_utils.exercises.number_parsing import (
    remove_float_noise,
    round_to_significant_digits,
    to_number_list,
)

PREFERRED_MISTAKE_DISTANCE = 0.03


def compute_min_mistake_distance(key: object) -> float:
    """Return the relative distance from the right answer of `key` to its nearest known mistake."""
    if not isinstance(key, Number):
        return inf
    right = to_number_list(key.right)
    distances = [
        max(map(_compute_relative_distance, right, to_number_list(mistake)))
        for mistake in key.mistakes.values()
    ]
    return min(distances, default=inf)


def _compute_relative_distance(right: Any, mistake: Any) -> float:
    if right == mistake:
        return 0.0
    return inf if isinstance(right, Integral) or not right else abs(mistake / right - 1)


# Practice sets and assignments store only a seed, which selects its first unambiguous draw. The
# functions below therefore determine each seed's question, and their results must never change.


def is_unambiguous(key: object) -> bool:
    """Return whether the right answer and all mistakes are distinct at three significant digits."""
    if isinstance(key, Choice):
        return key.judge(key.right).outcome == "right" and all(
            key.judge(option).mistake == feedback for feedback, option in key.mistakes.items()
        )
    if not isinstance(key, Number):
        return True
    return all(
        find_matching_answers(key, round_to_significant_digits(value, 3)) == {feedback}
        for feedback, value in [(None, key.right), *key.mistakes.items()]
    )


def find_matching_answers(key: Number, answer: Any) -> set[str | None]:
    """Return the feedback of each mistake that `answer` matches, and None for a right answer.

    Exact matches take precedence over matches after rounding to the digits of `answer`.
    """
    numbers = [remove_float_noise(number) for number in to_number_list(answer)]
    right_answers = [(None, value) for value in (key.right, *key.also_right)]
    known_answers = [*right_answers, *key.mistakes.items()]

    def is_match(value: Any, number: float, may_round: bool) -> bool:
        if isinstance(value, Integral):
            return bool(value == number)
        digits = max(len(Decimal(repr(number)).normalize().as_tuple().digits), 2)
        roundings = [float(f"{value * factor:.{digits}g}") for factor in (1 - 1e-9, 1 + 1e-9)]
        is_equal = isclose(value, number, rel_tol=key.tolerance, abs_tol=1e-12)
        return is_equal or (may_round and number in roundings)

    def find_matches(may_round: bool) -> set[str | None]:
        return {
            feedback
            for feedback, value in known_answers
            if len(to_number_list(value)) == len(to_number_list(key.right)) == len(numbers)
            if all(map(is_match, to_number_list(value), numbers, [may_round] * len(numbers)))
        }

    exact_matches = find_matches(may_round=False)
    return {None} if None in exact_matches else exact_matches or find_matches(may_round=True)
