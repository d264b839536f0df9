"""Absolute tolerances for numeric answers: an answer is right if each number is within its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context
from math import floor, inf, isfinite, log10
from numbers import Integral
from operator import mul
from typing import Any, Literal, NamedTuple

from course_utils.exercises.number_parsing import remove_float_noise, to_number_list

BY_HAND_RELATIVE_TOLERANCE = 0.01
# Slightly above 0.5, so that floating-point error cannot exclude a value on the boundary.
_INCLUSIVE_HALF = 0.500001
_EPSILON = 1e-12
_PERCENTAGE_FEEDBACK = "That looks like a percentage. Write 25% as `0.25`."
_ROUNDING_CONTEXTS = [
    Context(digits, rounding) for digits in (2, 3) for rounding in (ROUND_DOWN, ROUND_HALF_UP)
]


class Target(NamedTuple):
    """An answer that a key recognises: its `values`, and their absolute tolerances in `margins`.

    The outcome "unreadable" is the right answer in the wrong format. It earns no points, and does
    not count as a wrong attempt.
    """

    outcome: Literal["right", "mistake", "unreadable"]
    values: tuple[float, ...]
    margins: tuple[float, ...]
    feedback: str = ""

    def match_numbers(self, numbers: Iterable[float]) -> list[bool]:
        """Return, for each number in `numbers`, whether it is within tolerance of its value."""
        triples = zip(numbers, self.values, self.margins, strict=True)
        return [abs(number - value) <= tolerance for number, value, tolerance in triples]


def compute_default_tolerance(value: Any, *, by_hand: bool, relative_tolerance: float) -> float:
    """Return the absolute tolerance of `value`, before any narrowing for known mistakes."""
    if isinstance(value, Integral):
        return 0.0
    magnitude = abs(remove_float_noise(value))
    if by_hand:
        tolerance = BY_HAND_RELATIVE_TOLERANCE * magnitude
    else:  # Half a unit in the third significant digit.
        tolerance = _INCLUSIVE_HALF * 10.0 ** (floor(log10(magnitude)) - 2) if magnitude else 0.0
    return max(tolerance, relative_tolerance * magnitude, _EPSILON)


def build_targets(
    accepted_answers: Sequence[Any],
    mistakes: Mapping[str, Any],
    compute_tolerance: Callable[[Any], float],
) -> list[Target]:
    """Return targets for the right answers, the identifiable mistakes and the key in per cent."""
    if not all(isfinite(x) for answer in accepted_answers for x in to_number_list(answer)):
        raise ValueError(
            f"The key's accepted answers are {accepted_answers}. Each number must be finite."
        )
    right_answers = [_convert_to_floats(answer) for answer in accepted_answers]
    wrong_answers = {
        feedback: values
        for feedback, values in zip(
            mistakes, map(_convert_to_floats, mistakes.values()), strict=True
        )
        if len(values) == len(right_answers[0]) and all(map(isfinite, values))
        if not any(_are_values_close(values, right) for right in right_answers)
    }
    default_tolerances = [
        [compute_tolerance(x) for x in to_number_list(answer)] for answer in accepted_answers
    ]
    targets = [
        Target("right", values, _narrow_tolerances(values, tolerances, wrong_answers.values()))
        for values, tolerances in zip(right_answers, default_tolerances, strict=True)
    ]

    # A mistake's tolerances are narrowed by the same factors as the key's. An integer's is 0.
    key = targets[0]
    narrowing_factors = [
        default and narrowed / default
        for narrowed, default in zip(key.margins, default_tolerances[0], strict=True)
    ]
    is_inexact = [bool(factor) for factor in narrowing_factors]
    for feedback, values in wrong_answers.items():
        # Skip a mistake whose values equal those of another mistake or of a rounded right answer.
        neighbors = [other for text, other in wrong_answers.items() if text != feedback]
        neighbors += [
            tuple(map(_find_nearest_rounding, values, right, is_inexact)) for right in right_answers
        ]
        if not any(_are_values_close(values, neighbor) for neighbor in neighbors):
            scaled_tolerances = map(mul, narrowing_factors, map(compute_tolerance, values))
            tolerances = _narrow_tolerances(values, scaled_tolerances, neighbors)
            targets.append(Target("mistake", values, tolerances, feedback))

    scales = [
        100 if may_scale and abs(value) <= 1 else 1
        for value, may_scale in zip(key.values, is_inexact, strict=True)
    ]
    if 100 in scales:
        percentages = _convert_to_floats(list(map(mul, key.values, scales)))
        tolerances = _convert_to_floats(list(map(mul, key.margins, scales)))
        targets.append(Target("unreadable", percentages, tolerances, _PERCENTAGE_FEEDBACK))
    return targets


def _narrow_tolerances(
    values: Sequence[float], tolerances: Iterable[float], neighbors: Iterable[Sequence[float]]
) -> tuple[float, ...]:
    """Cap one tolerance at half the distance to each neighbour: the one that separates it best."""
    narrowed = list(tolerances)
    for neighbor in neighbors:
        distances = [abs(a - b) for a, b in zip(values, neighbor, strict=True)]
        separations = [
            distance and (distance / tolerance if tolerance else inf)
            for distance, tolerance in zip(distances, narrowed, strict=True)
        ]
        index = separations.index(max(separations))
        narrowed[index] = min(narrowed[index], _INCLUSIVE_HALF * distances[index])
    return tuple(narrowed)


def _find_nearest_rounding(mistake: float, right: float, may_round: bool) -> float:
    """Return the rounding or truncation of `right` that is nearest to `mistake`."""
    contexts = _ROUNDING_CONTEXTS if may_round else []
    roundings = [float(context.create_decimal(repr(right))) for context in contexts]
    return min([right, *roundings], key=lambda number: abs(number - mistake))


def _are_values_close(first: Sequence[float], second: Sequence[float]) -> bool:
    return all(abs(a - b) <= 1e-9 * abs(a) + _EPSILON for a, b in zip(first, second, strict=True))


def _convert_to_floats(value: Any) -> tuple[float, ...]:
    return tuple(map(remove_float_noise, to_number_list(value)))
