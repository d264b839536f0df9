"""Invariants of every randomised template, tested over many seeds."""

import contextlib
import io
import os
import re
from functools import cache
from itertools import count, permutations

import numpy as np
import pandas as pd
import pytest

from course_utils.exercises import Choice, get_templates
from course_utils.exercises.number_parsing import round_to_significant_digits
from course_utils.exercises.registry import list_lesson_numbers

TEMPLATES = {
    template.id: template
    for lesson in list_lesson_numbers()
    for template in get_templates(lesson).values()
}
# Templates with tables fit models, so they get few seeds. Raise this after changing one.
TABLE_SEED_COUNT = int(os.environ.get("ROW_SEEDS", 6))
# These keys vary little between seeds, and released draws cannot change. docs/assignments.md
# lists them.
LOW_VARIANCE_TEMPLATE_IDS = ["05.4", "10.4", "10.5", "18.2", "18.3"]
# These run without --heavy: one template without tables, and one with.
QUICK_TEMPLATE_IDS = ["04.1", "04.6"]
for_each_template = pytest.mark.parametrize(
    "template_id",
    [
        pytest.param(
            template_id, marks=() if template_id in QUICK_TEMPLATE_IDS else pytest.mark.slow
        )
        for template_id in TEMPLATES
    ],
)


def list_seeds(template_id):
    return range(TABLE_SEED_COUNT if TEMPLATES[template_id].question(0).tables else 100)


@cache
def draw_questions(template_id):
    return [TEMPLATES[template_id].question(seed) for seed in list_seeds(template_id)]


@cache
def select_clearest_questions(template_id):
    """Return the questions that practice sets and assignments would select."""
    return [
        TEMPLATES[template_id].select_best_separated_question(
            f"{seed}/{index}" for index in count()
        )[1]
        for seed in list_seeds(template_id)[:40]
    ]


def round_answer(key, value):
    """Return `value` as a learner would enter it: numbers get three significant digits."""
    return value if isinstance(key, Choice) else round_to_significant_digits(value, 3)


@for_each_template
def test_question_is_well_formed(template_id):
    unformatted_value_pattern = r"\b(nan|inf|None)\b|np\.(float|int)|\d\.\d{7}|\de[-+]\d"
    for question in draw_questions(template_id):
        text = f"{question.text}\n{question.explanation}"
        assert not re.search(unformatted_value_pattern, text), text
        assert not re.search(r"(?m)^ {4}|exercise \d", text), "indentation or a cross-reference"
        assert not re.search(r"check\(|course_utils|seed", question.given)
        assert re.search(rf"(?m)^{question.name} = ", question.solution)
        assert isinstance(question.key, Choice) or np.isfinite(question.key.right).all()
        assert len(question.key.mistakes) >= 2
        if TEMPLATES[template_id].by_hand:
            assert not (question.tables or question.given), "a paper exam has no computer"


@for_each_template
def test_mistakes_are_never_accepted_or_misidentified(template_id):
    for question in draw_questions(template_id):
        key = question.key
        assert key.judge(key.right).outcome == "right"
        rounded_verdict = key.judge(round_answer(key, key.right))
        assert rounded_verdict.outcome == "right" or "not round" in question.text
        for feedback, value in key.mistakes.items():
            assert key.judge(value).outcome != "right"
            assert key.judge(value).mistake in {feedback, ""}


@for_each_template
def test_selected_question_accepts_three_digits_and_identifies_each_mistake(template_id):
    for key in (question.key for question in select_clearest_questions(template_id)):
        assert key.judge(round_answer(key, key.right)).outcome == "right"
        for feedback, value in key.mistakes.items():
            assert key.judge(value).mistake == feedback
            assert key.judge(round_answer(key, value)).outcome != "right"


@for_each_template
@pytest.mark.filterwarnings("error")
def test_solution_computes_correct_answer_from_csv_files(template_id, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    questions = draw_questions(template_id)
    for question in questions[: TABLE_SEED_COUNT // 3 if questions[0].tables else None]:
        for file_name, content in question.to_csv_files("x-").items():
            (tmp_path / file_name).write_bytes(content)
        code = f"{question.build_loading_code('x-')}\n{question.given}\n{question.solution}"
        namespace = {"np": np, "pd": pd}
        with contextlib.redirect_stdout(io.StringIO()):
            exec(code, namespace)
        assert question.key.judge(namespace[question.name]).outcome == "right"


@for_each_template
def test_answer_copied_from_other_seed_is_rarely_accepted(template_id):
    keys = [question.key for question in select_clearest_questions(template_id)]
    is_accepted = [
        key.judge(round_answer(other_key, other_key.right)).outcome == "right"
        for key, other_key in permutations(keys, 2)
    ]
    max_rate = 0.2 if template_id in LOW_VARIANCE_TEMPLATE_IDS else 0.07
    assert np.mean(is_accepted) < max_rate


@for_each_template
def test_seed_gives_same_question_on_original_and_practice_data(template_id, request):
    expected = draw_questions(template_id)[1]
    request.getfixturevalue("practice")
    actual = TEMPLATES[template_id].question(1)
    assert actual.text == expected.text
    assert actual.to_csv_files() == expected.to_csv_files()
    assert actual.key == expected.key


@pytest.mark.slow
@pytest.mark.parametrize("lesson", list_lesson_numbers())
def test_variable_names_are_unique_within_lesson(lesson):
    questions = [TEMPLATES[template_id].question(0) for template_id in get_templates(lesson)]
    names = [name for question in questions for name in (question.name, *question.tables)]
    assert len(names) == len(set(names))
