"""The stored keys, which the site grades with, equal the keys that `check` computes."""

import pytest

from course_utils import paths
from course_utils.exercises import Choice, Number, get_exercises
from course_utils.exercises.registry import find_question_files, get_key
from course_utils.tools.authoring.stored_keys import load_stored_keys
from course_utils.tools.publish.content import SiteContent
from support.small_course import write_files

parametrize_question_files = pytest.mark.parametrize(
    "question_file", find_question_files().values(), ids=lambda path: path.name[:2]
)


def assert_keys_are_current(question_file, *, is_randomized):
    templates, stored_keys = get_exercises(question_file.name[:2]), load_stored_keys(question_file)
    hint = f"run `python start.py refresh questions/{question_file.name}`"
    assert stored_keys is not None and stored_keys.keys() <= templates.keys(), hint
    for template in templates.values():
        if template.is_randomized != is_randomized:
            continue
        key, stored_key = get_key(template), stored_keys.get(template.id)
        expected_type = type(key) if isinstance(key, Number | Choice) else type(None)
        assert type(stored_key) is expected_type, hint
        if isinstance(key, Choice):
            assert stored_key.options == key.options, hint
        elif isinstance(key, Number):
            assert stored_key.per_cent == key.per_cent, hint
            assert len(stored_key.targets) == len(key.targets), hint
            for old, new in zip(stored_key.targets, key.targets, strict=True):
                assert (old.outcome, old.feedback) == (new.outcome, new.feedback), hint
                assert old.values + old.margins == pytest.approx(new.values + new.margins), hint


@parametrize_question_files
def test_stored_keys_of_randomized_exercises_are_current(question_file):
    assert_keys_are_current(question_file, is_randomized=True)


@pytest.mark.slow
@pytest.mark.originals
@parametrize_question_files
def test_stored_keys_of_fixed_exercises_match_the_original_data(question_file):
    assert_keys_are_current(question_file, is_randomized=False)


@pytest.mark.heavy
@pytest.mark.parametrize("keys_json", [None, "<<<<<<< HEAD", '{"04.6": {"right": [0.1, 0.1]}}'])
def test_missing_or_stale_keys_warn_with_the_refresh_command(tmp_path, monkeypatch, keys_json):
    from course_utils.tools.publish.exercise_page import add_answer_boxes

    question_file = find_question_files()["04"]
    page = "notebooks/exercises/04_bank_random_forest.ipynb"
    write_files(tmp_path, {question_file.name: question_file.read_bytes()})
    write_files(tmp_path, {f"keys/{question_file.stem}.json": keys_json} if keys_json else {})
    monkeypatch.setattr(paths, "QUESTIONS", tmp_path)
    content = SiteContent(paths.ROOT, include_solutions=False)
    add_answer_boxes(content, page, content.load_notebook(page))
    (warning,) = content.warnings
    assert f"refresh questions/{question_file.name}" in warning
