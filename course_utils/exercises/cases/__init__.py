"""Cases: learners train on a simulated, possibly flawed table, and predict the model's score."""

from course_utils.exercises.cases.brief import format_brief, format_rules
from course_utils.exercises.cases.feedback import CaseFeedback, explain, reveal
from course_utils.exercises.cases.findings import case_key
from course_utils.exercises.cases.grading import CaseGrade, CaseKey, grade_case
from course_utils.exercises.cases.simulation import Case, make_case
from course_utils.exercises.cases.submission import (
    MIME_TYPE,
    Submission,
    deserialize_submission,
    hand_in,
)

__all__ = [
    "MIME_TYPE",
    "Case",
    "CaseFeedback",
    "CaseGrade",
    "CaseKey",
    "Submission",
    "case_key",
    "deserialize_submission",
    "explain",
    "format_brief",
    "format_rules",
    "grade_case",
    "hand_in",
    "make_case",
    "reveal",
]
