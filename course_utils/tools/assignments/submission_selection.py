"""Select the submission that counts.

Submissions are ordered by the time of their last answer. Each supersedes those before it, except
that one from an unverified submitter never lowers the points: it may be someone else's copy.
"""

from dataclasses import dataclass
from typing import NamedTuple

from course_utils.exercises.saved_answers import SavedNotebook
from course_utils.tools.assignments.scoring import Score, score_notebook
from course_utils.tools.assignments.store import Assignment, Student
from course_utils.tools.assignments.submission_history import Submission, SubmissionHistory


class Attempt(NamedTuple):
    submission: Submission
    score: Score


@dataclass
class Result:
    """A student's grade. `attempts` are in order, and `selected` is the one that counts."""

    student: Student
    history: SubmissionHistory
    attempts: list[Attempt]
    selected: Attempt | None
    score: Score
    lateness: str = ""

    @property
    def points(self) -> dict[str, float]:
        """The points by their column in marks.csv, with the teacher's overrides."""
        overrides = self.history.overrides
        return {name: overrides.get(name, points) for name, points in self.score.points.items()}

    @property
    def total(self) -> float:
        return self.history.overrides.get("total", round(sum(self.points.values()), 2))

    @property
    def has_grade(self) -> bool:
        """Points that the teacher reverted to 0 are a grade, even without a submission."""
        return bool(self.selected or self.history.overrides or self.history.was_edited)


def compute_result(assignment: Assignment, student: Student, history: SubmissionHistory) -> Result:
    key = assignment.load_key(student)
    attempts = [
        Attempt(submission, score_notebook(key, submission.notebook, student.code))
        for submission in history.submissions
    ]
    # A copy can have the original's time, so the verified file comes last among equals.
    attempts.sort(
        key=lambda attempt: (attempt.score.last_answer_time, attempt.submission.is_verified)
    )
    selected = None
    for attempt in attempts:
        is_lower = selected and attempt.score.total < selected.score.total
        if attempt.submission.is_verified or not is_lower:
            selected = attempt
    score = selected.score if selected else score_notebook(key, SavedNotebook(), student.code)
    return Result(student, history, attempts, selected, score)
