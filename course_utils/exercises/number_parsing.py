"""Parsing and rounding of the numbers in answers and keys."""

import re
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

_NUMBER_PATTERN = re.compile(r"([-+]?(?:\d+(?:\.\d*)?|\.\d+)) ?(?:/ ?(\d+))? ?(%)?")


def is_blank(answer: object) -> bool:
    if isinstance(answer, tuple) and answer:  # The placeholder `low, high = ..., ...`.
        return all(part is ... for part in answer)
    return answer is None or answer is ... or (isinstance(answer, str) and not answer.strip())


def read_numbers(answer: object, *, is_percentage: bool = False) -> list[float] | None:
    """Return the numbers in a scalar, text, sequence or array, or None if it is not numeric.

    "25%" is 0.25, or 25 if `is_percentage` is true.
    """
    if hasattr(answer, "low") and hasattr(answer, "high"):  # This package's interval, or SciPy's.
        answer = (answer.low, answer.high)
    if isinstance(answer, str):
        answer = answer.strip().strip("()[]").split(",")
    with suppress(ValueError, ArithmeticError):
        return [_parse_single_number(item, is_percentage) for item in to_number_list(answer)]
    return None


def _parse_single_number(value: object, is_percentage: bool) -> float:
    if isinstance(value, str) and (
        match := _NUMBER_PATTERN.fullmatch(value.strip().replace("−", "-"))
    ):
        numerator, denominator, percent_sign = match.groups()
        scale = 100 if percent_sign and not is_percentage else 1
        value = float(numerator) / float(denominator or 1) / scale
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise ValueError(f"An answer of type {type(value).__name__} is not a number.")
    return remove_float_noise(value)


def remove_float_noise(value: Any) -> float:
    """Round to 12 significant digits: in floating point, 100 * 0.28 is 28.000000000000004."""
    return float(f"{float(value):.12g}")


def to_number_list(value: Any) -> list[Any]:
    """Flatten a scalar, sequence or array into a list, without converting integers to floats."""
    return list(np.asarray(value, dtype=object).ravel())


def round_to_significant_digits(value: Any, digits: int) -> list[Any]:
    """Return the numbers in `value`, rounded to `digits` significant digits except for integers."""
    return [
        x if isinstance(x, Integral) else float(f"{x:.{digits}g}") for x in to_number_list(value)
    ]
