"""Exercises: question templates, answer keys, and checks that identify known mistakes."""

from course_utils.exercises.answer_keys import Choice, Number, Verdict
from course_utils.exercises.checking import Feedback, check, exercise_table
from course_utils.exercises.function_key import Function
from course_utils.exercises.progress_log import progress
from course_utils.exercises.registry import get_exercises, get_templates
from course_utils.exercises.templates import Draw, Question, Template, load_templates, template
from course_utils.exercises.tolerances import Target

__all__ = [
    "Choice",
    "Draw",
    "Feedback",
    "Function",
    "Number",
    "Question",
    "Target",
    "Template",
    "Verdict",
    "check",
    "exercise_table",
    "get_exercises",
    "get_templates",
    "load_templates",
    "progress",
    "template",
]
