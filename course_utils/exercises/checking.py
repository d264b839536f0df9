"""The API of exercise notebooks: `check` judges an answer, and `exercise_table` loads data."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from course_utils.exercises.answer_keys import Verdict
from course_utils.exercises.number_parsing import is_blank
from course_utils.exercises.progress_log import record_result
from course_utils.exercises.registry import get_exercises, get_key
from course_utils.exercises.templates import Template
from course_utils.notice import Notice

# The number of wrong attempts in this kernel since the last right one, by exercise id and seed.
_wrong_attempt_counts: Counter[tuple[str, int | str | None]] = Counter()


class NotRightError(Exception):
    """Raised by `Feedback.require` for an answer that is not right."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # Replaces the traceback in IPython and on nbgrader's feedback page.


@dataclass(frozen=True, repr=False)
class Feedback(Notice):
    """The result of `check`."""

    @property
    def correct(self) -> bool:
        return self.tone == "success"

    def require(self) -> None:
        """Raise NotRightError unless the answer is right, so that nbgrader fails the cell."""
        if not self.correct:
            raise NotRightError(repr(self))


def check(exercise_id: str, answer: object, *, seed: int | str | None = None) -> Feedback:
    """Check an answer, and identify the mistake if it is a known one.

    The tolerance of a number is three significant digits, or 1% in a question done by hand.
    From the second wrong attempt on, the hint is more specific.

    Parameters
    ----------
    exercise_id : str
        The lesson and the exercise, such as "04.1".
    answer : object
        A number, an option or a function, as the exercise asks.
    seed : int or str, optional
        The seed of a randomised question. The notebook of a practice set passes it.

    Returns
    -------
    Feedback
        Displays as a coloured box in a notebook. Its `correct` attribute is a bool.

    Examples
    --------
    >>> check("04.1", 0.5).correct
    False
    """
    template = _find_template(exercise_id)
    if is_blank(answer):
        verdict = Verdict("blank", "Replace `...` with your answer, run that cell, then this one.")
    else:
        verdict = get_key(template, seed).judge(answer)
    if verdict.outcome != "blank":
        record_result(exercise_id, seed, is_correct=verdict.outcome == "right")
    if verdict.outcome == "right":
        _wrong_attempt_counts[exercise_id, seed] = 0
    elif verdict.outcome in {"mistake", "wrong"}:
        _wrong_attempt_counts[exercise_id, seed] += 1
    return build_feedback(template, verdict, _wrong_attempt_counts[exercise_id, seed])


def build_feedback(
    template: Template, verdict: Verdict, wrong_attempt_count: int, *, include_section: bool = True
) -> Feedback:
    """Return the feedback for `verdict`. `include_section` adds a reference to the lesson."""
    match verdict.outcome:
        case "right":
            return Feedback("success", "Right.", template.why)
        case "blank":
            return Feedback("info", "No answer yet.", verdict.detail)
        case "unreadable":
            return Feedback("info", "Check the form of your answer.", verdict.detail)
    hint = "" if verdict.mistake else template.hint
    if wrong_attempt_count > 1:
        hint = template.next_hint or template.hint
    reference = template.section_reference if include_section else ""
    sentences = [verdict.detail, hint and f"Hint: {hint}", reference]
    return Feedback("warning", "Not yet.", " ".join(filter(None, sentences)))


def exercise_table(exercise_id: str, name: str) -> pd.DataFrame:
    """Return one of the simulated tables of an exercise. They are the same on every computer.

    Examples
    --------
    >>> exercise_table("04.6", "loans_test").shape
    (400, 4)
    """
    tables = _find_template(exercise_id).question().tables
    if name not in tables:
        raise ValueError(
            f"Exercise {exercise_id} has no table {name!r}. Its tables are {list(tables)}."
        )
    return tables[name]


def _find_template(exercise_id: str) -> Template:
    templates = get_exercises(str(exercise_id).partition(".")[0])
    if exercise_id not in templates:
        hint = (
            f"This lesson has {', '.join(templates)}." if templates else 'An id looks like "04.1".'
        )
        raise ValueError(f"There is no exercise {exercise_id!r}. {hint}")
    return templates[exercise_id]
