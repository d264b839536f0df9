"""Cached lookup of the course's exercises and their keys, from the files in `questions/`."""

import contextlib
import io
from functools import cache
from pathlib import Path

from course_utils import paths
from course_utils.data import tables
from course_utils.exercises.templates import Key, Template, load_templates


def find_question_files() -> dict[str, Path]:
    """Return the path of each question file, by lesson number such as "04"."""
    files: dict[str, Path] = {}
    for path in sorted(paths.QUESTIONS.glob("[0-9][0-9]_*.py")):
        lesson = path.name[:2]
        if files.setdefault(lesson, path) != path:
            raise ValueError(
                f"{files[lesson]} and {path} are both for lesson {lesson}. Merge the two files."
            )
    return files


def list_lesson_numbers() -> list[str]:
    """Return the numbers of the lessons that have exercises."""
    return list(find_question_files())


def get_exercises(lesson: str) -> dict[str, Template]:
    """Return the exercises of a lesson such as "04", by id."""
    path = find_question_files().get(lesson)
    return dict(_load_lesson_templates(path, path.read_bytes())) if path else {}


def get_templates(lesson: str) -> dict[str, Template]:
    """Return the randomised exercises of a lesson, by id."""
    templates = get_exercises(lesson).values()
    return {template.id: template for template in templates if template.is_randomized}


def get_key(template: Template, seed: int | str | None = None) -> Key:
    """Return the key of `template` for `seed`, computed on the data that is in use."""
    if seed is not None and not template.is_randomized:
        raise ValueError(
            f"Exercise {template.id} is not randomised, but seed={seed!r}. Leave out `seed`."
        )
    return _compute_key(template, seed, frozenset(tables.simulated_data_sets))


@cache
def _load_lesson_templates(path: Path, content: bytes) -> dict[str, Template]:
    """Load and sort the templates in `path`. `content` invalidates the cache after an edit."""
    templates, lesson = load_templates(path), path.name[:2]
    for template_id in templates:
        if not (template_id.startswith(f"{lesson}.") and template_id[3:].isalnum()):
            raise ValueError(
                f'{path} has the id {template_id!r}. Its ids must look like "{lesson}.1".'
            )
    return dict(sorted(templates.items(), key=lambda item: (len(item[0]), item[0])))


@cache
def _compute_key(
    template: Template, seed: int | str | None, simulated_data_sets: frozenset[str]
) -> Key:
    # `simulated_data_sets` separates the cache entries for original and practice data. The notebook
    # has already reported which is in use, so the output of the data loaders is discarded.
    with contextlib.redirect_stdout(io.StringIO()):
        return template.question(seed).key
