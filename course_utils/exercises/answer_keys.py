"""Keys for numeric and multiple-choice answers, and the verdicts that they return."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from course_utils.exercises.number_parsing import is_blank, read_numbers, to_number_list
from course_utils.exercises.tolerances import Target, build_targets, compute_default_tolerance
from course_utils.messages import join_words

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
# The tokens that distinguish options: words, a minus that is not a hyphen, punctuation inside a
# number, and symbols such as < or %.
_TOKEN_PATTERN = re.compile(
    r"""[^\W_]+|(?<!\w)-|-(?!\w)|[.,:](?=\d)|!=|[^\w\s.,:;!?@()'"`‘’“”–-]"""
)


class Verdict(NamedTuple):
    """The result of judging an answer. `mistake` is the key's feedback for a known mistake."""

    outcome: Literal["right", "mistake", "wrong", "blank", "unreadable"]
    detail: str = ""
    mistake: str = ""


def describe_partial_match(are_correct: Sequence[bool]) -> str:
    """Return a sentence that states which numbers are right, or "" if all or none are."""
    if all(are_correct) or not any(are_correct):
        return ""
    clauses = [
        f"the {ordinal} number is {'right' if is_correct else 'not right'}"
        for ordinal, is_correct in zip(_ORDINALS, are_correct, strict=False)
    ]
    return f"{join_words(clauses)}.".capitalize()


@dataclass(frozen=True)
class Number:
    """A key of one number or a tuple of numbers. Each must be matched within its tolerance.

    An `int` must match exactly. A `float` must match to three significant digits, or within 1% in
    a question done by hand. A tolerance extends at most half way to a known mistake.

    Parameters
    ----------
    right : number or tuple of numbers
    mistakes : mapping
        The feedback on each known mistake, and the value that the mistake leads to.
    also_right : sequence
        The values that other valid methods give.
    per_cent : bool
        Whether the answer is expected in per cent, so that "25%" means 25 and not 0.25.
    tolerance : float
        The minimum relative tolerance. Raise it if valid methods differ by more than the default.
    by_hand : bool
        Whether the tolerance is 1%. A template sets it.

    Examples
    --------
    >>> key = Number(0.6842, {"That is recall.": 0.75})
    >>> key.judge("68.4%").outcome, key.judge(0.68).outcome, key.judge(0.75).outcome
    ('right', 'wrong', 'mistake')
    """

    right: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    also_right: Sequence[Any] = ()
    per_cent: bool = False
    tolerance: float = 1e-5
    by_hand: bool = False

    @cached_property
    def targets(self) -> list[Target]:
        """The recognised answers, as plain data. The first that matches determines the verdict.

        Examples
        --------
        >>> Number(7, {"You counted the header.": 8}).targets[1]
        Target(outcome='mistake', values=(8.0,), margins=(0.0,), feedback='You counted the header.')
        """
        return build_targets([self.right, *self.also_right], self.mistakes, self._compute_tolerance)

    @property
    def is_narrowed(self) -> bool:
        """Whether a nearby known mistake reduced a tolerance below its default."""
        default_tolerances = tuple(map(self._compute_tolerance, to_number_list(self.right)))
        return self.targets[0].margins != default_tolerances

    def judge(self, answer: object) -> Verdict:
        if is_blank(answer):
            return Verdict("blank")
        numbers = read_numbers(answer, is_percentage=self.per_cent)
        expected_count = len(to_number_list(self.right))
        if numbers and len(numbers) > expected_count and _is_possibly_split_number(answer):
            advice = "A comma splits a number in Python. Write `0.25` or `1500`."
            return Verdict("unreadable", advice)
        if numbers is None or len(numbers) != expected_count:
            expected_format = (
                "one number, such as `0.25`"
                if expected_count == 1
                else f"{expected_count} numbers in brackets"
            )
            problem = (
                ", with no quotes or units" if numbers is None else f". You gave {len(numbers):,}"
            )
            return Verdict("unreadable", f"The answer is {expected_format}{problem}.")
        match = next(
            (target for target in self.targets if all(target.match_numbers(numbers))), None
        )
        if match and match.outcome != "mistake":
            return Verdict(match.outcome, match.feedback)
        partial_match = describe_partial_match(self.targets[0].match_numbers(numbers))
        if match:
            return Verdict("mistake", f"{match.feedback} {partial_match}".strip(), match.feedback)
        return Verdict("wrong", partial_match)

    def _compute_tolerance(self, value: Any) -> float:
        return compute_default_tolerance(
            value, by_hand=self.by_hand, relative_tolerance=self.tolerance
        )


@dataclass(frozen=True)
class Choice:
    """A multiple-choice key. Matching ignores case, spaces and punctuation, but not signs.

    Parameters
    ----------
    right : str
    mistakes : mapping
        The feedback on each wrong option, and that option.
    spellings : mapping
        The alternative names of each option in this exercise.
    fillers : sequence of str
        Words to ignore in an answer, such as "model" in "Model C".

    Examples
    --------
    >>> key = Choice("recall", {"No.": "precision"}, {"recall": ["TPR"]}, fillers=["score"])
    >>> key.judge("tpr").outcome, key.judge("precision_score").outcome
    ('right', 'mistake')
    """

    right: str
    mistakes: Mapping[str, str]
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    fillers: Sequence[str] = ()

    @property
    def options(self) -> dict[str, Verdict]:
        """The verdict for each option, as plain data. The right option is first."""
        wrong_options = {
            option: Verdict("mistake", feedback, feedback)
            for feedback, option in self.mistakes.items()
        }
        return {self.right: Verdict("right")} | wrong_options

    def judge(self, answer: object) -> Verdict:
        if is_blank(answer):
            return Verdict("blank")
        for option, verdict in self.options.items():
            spellings = map(self._normalize_option, [option, *self.spellings.get(option, [])])
            if isinstance(answer, str) and self._normalize_option(answer) in spellings:
                return verdict
        option_list = ", ".join(f'`"{option}"`' for option in sorted(self.options))
        return Verdict("unreadable", f"The answer is one of {option_list}, with the quotes.")

    def _normalize_option(self, option: str) -> str:
        tokens = _TOKEN_PATTERN.findall(option.casefold().replace("²", "2").replace("−", "-"))
        return "".join(token for token in tokens if token not in self.fillers)


def _is_possibly_split_number(answer: object) -> bool:
    """Return whether `answer` could be a number with a comma, such as `0,25` or `1,500`."""
    is_integer_tuple = isinstance(answer, tuple) and all(type(item) is int for item in answer)
    return is_integer_tuple or isinstance(answer, str)
