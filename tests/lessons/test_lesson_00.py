"""Lesson 00's claims, its map of the course and its two small exercises."""

import re

import numpy as np
import pytest

from course_utils import check
from course_utils.exercises.registry import get_exercises, get_key
from support.lessons import LESSONS, get_lesson_path, read_notebook, run_lesson

MARKDOWN = "\n".join(
    c.source for c in read_notebook(get_lesson_path("00")).cells if c.cell_type == "markdown"
)

IS_CORRECT_TRAIN = np.repeat([True, False], [95, 5])
IS_CORRECT_TEST = np.repeat([True, False], [35, 15])
IS_SPAM = np.repeat([True, False], [10, 40])
MISTAKES = [
    ("00.1", IS_CORRECT_TRAIN.mean(), "score on the training rows"),
    ("00.1", np.append(IS_CORRECT_TRAIN, IS_CORRECT_TEST).mean(), "added the training rows"),
    ("00.1", (~IS_CORRECT_TEST).mean(), "share of mistakes"),
    ("00.2", np.mean([side == IS_SPAM for side in (True, False)]), "tossing a coin"),
    ("00.2", IS_SPAM.mean(), "share of spam"),
]


@pytest.fixture
def lesson(data_variant):
    return run_lesson("00", data_variant)


def test_training_test_and_baseline_accuracies_match_text(lesson):
    assert list(lesson.scores.values()) == pytest.approx([0.97, 0.62, 0.32])


def test_training_errors_share_features_with_another_species(lesson):
    features = [lesson.X_train[name] for name in lesson.X_train]
    species_per_point = lesson.y_train.groupby(features).transform("nunique")
    assert species_per_point[lesson.tree.predict(lesson.X_train) != lesson.y_train].min() > 1


@pytest.mark.originals
def test_original_table_sizes_match_text():
    sizes = run_lesson("00", "originals").sizes.values()
    assert "{:,}, {:,}, {:,} and {:,} rows".format(*sizes) in MARKDOWN


def test_course_map_links_every_lesson():
    assert {path.name for path in LESSONS[1:]} <= set(re.findall(r"\| \[.+?\]\((.+?)\)", MARKDOWN))


def test_course_map_links_cases_and_project():
    assert "](cases/worked_case.ipynb) |" in MARKDOWN and "](project/brief.md) |" in MARKDOWN


def test_lesson_text_matches_question_file():
    assert [exercise.question().text in MARKDOWN for exercise in get_exercises("00").values()] == [
        True,
        True,
    ]


def test_correct_answers_are_accepted():
    assert check("00.1", IS_CORRECT_TEST.mean()).correct
    assert check("00.2", (~IS_SPAM).mean()).correct


@pytest.mark.parametrize(("exercise_id", "answer", "message"), MISTAKES)
def test_known_mistake_returns_matching_feedback(exercise_id, answer, message):
    feedback = check(exercise_id, answer)
    assert not feedback.correct and message in feedback.message


def test_every_mistake_is_covered_and_section_exists():
    for name, exercise in get_exercises("00").items():
        messages = " ".join(
            check(name, answer).message
            for exercise_id, answer, _ in MISTAKES
            if exercise_id == name
        )
        assert all(text in messages for text in get_key(exercise).mistakes)
        assert f"## {exercise.section}\n" in MARKDOWN
