"""`check` identifies each known mistake, as computed independently in `tests/mistakes`."""

import ast
import re
from importlib import import_module

import numpy as np
import pytest

from course_utils import check
from course_utils.exercises import Choice, Function, Number, get_exercises
from course_utils.exercises.number_parsing import round_to_significant_digits
from course_utils.exercises.registry import get_key
from support.lessons import SOLUTIONS, read_notebook

LESSONS = [path.name[:2] for path in SOLUTIONS]
# Most lessons' keys fit models, so only lesson 01 runs without --heavy.
pytestmark = pytest.mark.parametrize(
    "lesson",
    [pytest.param(lesson, marks=() if lesson == "01" else pytest.mark.slow) for lesson in LESSONS],
)


def test_each_known_mistake_is_reproduced_and_identified(lesson, data_variant):
    messages = {exercise_id: [] for exercise_id in get_exercises(lesson)}
    for exercise_id, answer, expected_text in import_module(f"mistakes.lesson_{lesson}").mistakes():
        feedback = check(exercise_id, answer)
        assert not feedback.correct, (exercise_id, expected_text)
        assert expected_text in feedback.message, exercise_id
        assert f"in lesson {lesson}" in feedback.message
        messages[exercise_id].append(feedback.message)
    for exercise_id, exercise in get_exercises(lesson).items():
        if exercise.is_randomized and not messages[exercise_id]:
            continue  # test_templates.py covers randomised exercises, over many seeds.
        for mistake in get_key(exercise).mistakes:
            assert any(mistake in message for message in messages[exercise_id]), (
                f"{exercise_id}: no test of {mistake}"
            )


def test_rounded_key_is_accepted_and_rounded_mistakes_are_rejected(lesson, data_variant):
    for exercise_id, exercise in get_exercises(lesson).items():
        key = get_key(exercise)
        if not isinstance(key, Number):
            continue
        # Practice data can put a mistake within the third digit.
        for digits in (3, 4, 5) if data_variant == "originals" or not key.is_narrowed else (5,):
            verdict = key.judge(round_to_significant_digits(key.right, digits))
            assert verdict.outcome == "right", (exercise_id, digits)
            for mistake, value in key.mistakes.items():
                verdict = key.judge(round_to_significant_digits(value, digits))
                assert verdict.outcome != "right", (exercise_id, mistake, digits)
                assert verdict.mistake in {mistake, ""}, (exercise_id, mistake, digits)


def test_next_hint_differs_from_first_hint(lesson, practice):
    for exercise_id, exercise in get_exercises(lesson).items():
        if not isinstance(get_key(exercise), Choice):
            assert exercise.next_hint not in {"", exercise.hint}, exercise_id


def test_function_key_matches_solution_signature_and_handles_rounding_and_percentages(
    lesson, practice
):
    (path,) = [path for path in SOLUTIONS if path.name.startswith(lesson)]
    code = "\n".join(cell.source for cell in read_notebook(path).cells if cell.cell_type == "code")
    for exercise_id, exercise in get_exercises(lesson).items():
        key = get_key(exercise)
        if not isinstance(key, Function):
            continue
        function_name = re.search(rf'check\("{exercise_id}", (\w+)', code)[1]
        (definition,) = [
            node for node in ast.parse(code).body if getattr(node, "name", "") == function_name
        ]
        assert [argument.arg for argument in definition.args.args] == key.parameters, exercise_id
        feedback = check(
            exercise_id, lambda *case, solve=key.right: round_to_significant_digits(solve(*case), 3)
        )
        assert feedback.correct, exercise_id
        feedback = check(exercise_id, lambda *case, solve=key.right: 100 * np.array(solve(*case)))
        assert "per cent" in feedback.message
