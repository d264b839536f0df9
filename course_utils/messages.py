"""Helpers for user-facing messages: diagnostics, warnings, word lists and spelling suggestions."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Self


class Diagnostic(str):
    """The message of an error or warning, with its parts. Only `hint` names Python options.

    A command has no such options, so it shows `problem` with a hint of its own.
    """

    problem: str
    hint: str

    def __new__(cls, problem: str, hint: str = "") -> Self:
        message = super().__new__(cls, f"{problem} {hint}".rstrip())
        message.problem, message.hint = problem, hint
        return message

    @classmethod
    def from_exception(cls, exception: BaseException) -> "Diagnostic":
        match exception.args:
            case (Diagnostic() as diagnostic,):
                return diagnostic
        return cls(str(exception))


def warn_user(problem: str, hint: str = "") -> None:
    """Warn, on every run of a cell and without the path and source line that Python would add."""
    warnings.warn_explicit(Diagnostic(problem, hint), UserWarning, "course_utils", 1)


def join_words(words: Iterable[str], max_count: int | None = None, conjunction: str = "and") -> str:
    """Return "a, b and c". A list longer than `max_count` ends with a count: "a, b and 4 more"."""
    items = list(words)
    if max_count is not None and len(items) > max_count:
        items[max_count - 1 :] = [f"{len(items) - max_count + 1:,} more"]
    *leading, last = items
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def suggest_spelling(name: object, choices: Iterable[object]) -> str:
    """Return a sentence that offers the choices spelled most like `name`, if there are any."""
    by_spelling = {str(choice).casefold(): choice for choice in choices}
    matches = get_close_matches(str(name).casefold(), by_spelling)
    suggestions = " or ".join(repr(by_spelling[spelling]) for spelling in matches)
    return f" Did you mean {suggestions}?" if matches else ""
