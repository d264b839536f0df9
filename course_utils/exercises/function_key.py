"""The key for an answer that is a function, which is judged by running test cases."""

import inspect
import reprlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from course_utils.exercises.answer_keys import Number, Verdict, describe_partial_match
from course_utils.exercises.number_parsing import is_blank, read_numbers

_TRUNCATING_REPR = reprlib.Repr(maxlist=12)


@dataclass(frozen=True)
class Function:
    """A key for a function that returns numbers. Its results have the tolerances of a `Number`.

    Parameters
    ----------
    right : callable
        Name its parameters as the notebook does. The learner may then omit an unused one.
    cases : sequence of tuples
        The arguments of each test case. Feedback shows the first failure, so put a small one first.
    mistakes : mapping
        The feedback on each known mistake, and a function that makes it.

    Examples
    --------
    >>> key = Function(lambda tp, fn, fp: tp / (tp + fn), [(2, 1, 5), (1, 6, 2)])
    >>> key.judge(lambda tp, fn: round(tp / (tp + fn), 3)).outcome
    'right'
    """

    right: Callable[..., Any]
    cases: Sequence[tuple[Any, ...]]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.right).parameters)[: len(self.cases[0])]

    def judge(self, answer: object) -> Verdict:
        if not callable(answer):
            return Verdict("unreadable", "Pass the function itself: its name, without brackets.")
        function = self._adapt_signature(answer)
        verdict = self._run_cases(function) if function else None
        if verdict is None or (verdict.outcome != "right" and self._has_permuted_signature(answer)):
            expected = f"the arguments `{', '.join(self.parameters)}`, in that order"
            return Verdict("unreadable", f"Your function should take {expected}.")
        return verdict

    def _has_permuted_signature(self, answer: Callable[..., Any]) -> bool:
        """Return whether `answer` has the expected parameter names in a different order."""
        with suppress(ValueError):
            names = list(inspect.signature(answer).parameters)
            return names != self.parameters and set(names) == set(self.parameters)
        return False

    def _run_cases(self, function: Callable[..., Any]) -> Verdict:
        results = []
        for case in self.cases:
            try:
                results.append(function(*deepcopy(case)))
            except Exception as error:
                failure = f"your function stopped with {type(error).__name__}: {error}"
                return Verdict("wrong", f"With {self._format_arguments(case)}, {failure}.")
        if all(map(is_blank, results)):
            return Verdict("blank", "Your function does not `return` anything yet.")
        actual = [numbers for numbers in map(read_numbers, results) if numbers is not None]
        if len(actual) < len(results):
            return Verdict("unreadable", "Your function should `return` numbers in every case.")
        expected = self._compute_results(self.right)
        number_count = expected.shape[1]
        if any(len(numbers) != number_count for numbers in actual):
            expected_format = "one number" if number_count == 1 else f"{number_count} numbers"
            return Verdict("unreadable", f"Your function should `return` {expected_format}.")
        return self._compare_results(expected, np.array(actual))

    def _compare_results(self, expected: np.ndarray, actual: np.ndarray) -> Verdict:
        """Judge `actual`, which has one row for each case and one column for each number."""
        mistakes = {
            feedback: self._compute_results(function)
            for feedback, function in self.mistakes.items()
        }
        key = Number(expected, mistakes)
        verdict = key.judge(actual)
        if verdict.outcome == "right":
            return verdict
        is_correct = np.reshape(key.targets[0].match_numbers(actual.ravel()), expected.shape)
        is_percentage = np.reshape(
            key.targets[0].match_numbers(actual.ravel() / 100), expected.shape
        )
        if not verdict.mistake and (is_correct.all(axis=0) | is_percentage.all(axis=0)).all():
            advice = "Your formula is right, but it returns per cent. Return 25% as `0.25`."
            return Verdict("unreadable", advice)
        has_passed = is_correct.all(axis=1)
        failure_index = int(has_passed.argmin())
        example = (
            f"With {self._format_arguments(self.cases[failure_index])}, "
            f"your function returns {_format_result(actual[failure_index])} "
            f"and should return {_format_result(expected[failure_index])}. "
            f"{describe_partial_match(is_correct.all(axis=0).tolist())}"
        ).strip()
        if verdict.mistake:
            return Verdict("mistake", f"{verdict.mistake} {example}", verdict.mistake)
        return Verdict("wrong", f"{example} It passes {has_passed.sum()} of {len(actual)} cases.")

    def _adapt_signature(self, answer: Callable[..., Any]) -> Callable[..., Any] | None:
        """Wrap `answer` to accept all arguments of a case, or return None if that is impossible."""
        try:
            signature = inspect.signature(answer)
        except ValueError:  # Some built-in functions have no signature.
            return answer
        try:
            signature.bind(*self.cases[0])
        except TypeError:
            if not set(signature.parameters) <= set(self.parameters):
                return None
            indexes = {name: self.parameters.index(name) for name in signature.parameters}
            return lambda *case: answer(**{name: case[index] for name, index in indexes.items()})
        return answer

    def _compute_results(self, function: Callable[..., Any]) -> np.ndarray:
        return np.array([np.ravel(function(*deepcopy(case))) for case in self.cases], dtype=float)

    def _format_arguments(self, case: tuple[Any, ...]) -> str:
        return ", ".join(
            f"`{name} = {_TRUNCATING_REPR.repr(_convert_to_builtin_types(value))}`"
            for name, value in zip(self.parameters, case, strict=False)
        )


def _convert_to_builtin_types(value: Any) -> Any:
    if isinstance(value, list):
        return [_convert_to_builtin_types(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _format_result(numbers: np.ndarray) -> str:
    text = ", ".join(f"{number:.6g}" for number in numbers)
    return f"`{text}`" if len(numbers) == 1 else f"`({text})`"
