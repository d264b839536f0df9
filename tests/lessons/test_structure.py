"""Structural checks of the stored lesson and solution notebooks."""

import re

import pytest

from course_utils import paths
from course_utils.exercises import get_exercises
from course_utils.exercises.registry import find_question_files
from course_utils.tools.authoring.exercise_notebooks import (
    build_notebooks,
    has_notebooks,
)
from course_utils.tools.concept_questions import parse_options
from course_utils.tools.generated_notebooks import GENERATED_KEY
from support.lessons import LESSONS, SOLUTIONS, get_lesson_path, read_notebook

# Building these lessons' exercises takes over a second, because their keys fit many models.
SLOW_LESSONS = {"02", "03", "11", "15", "17"}
QUESTION_FILES = [
    pytest.param(path, marks=pytest.mark.slow if number in SLOW_LESSONS else ())
    for number, path in find_question_files().items()
    if has_notebooks(path)
]


def parametrize_notebooks(notebooks):
    return pytest.mark.parametrize("path", notebooks, ids=lambda p: f"{p.parent.name}_{p.name[:2]}")


def read_markdown(path):
    return "\n".join(
        cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"
    )


@parametrize_notebooks(LESSONS + SOLUTIONS)
def test_outputs_are_stored_from_one_clean_run(path):
    cells = [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert not re.search("Practice data:|working on practice data", str(outputs))
    assert path.stat().st_size < 1_500_000, "GitHub would not render it"


@parametrize_notebooks(LESSONS + SOLUTIONS)
def test_cells_use_no_sys_path_edits_warning_filters_or_nbval_markers(path):
    forbidden = r"sys\.path|chdir|import \*|filterwarnings|catch_warnings|NBVAL_|nbval-"
    for cell in read_notebook(path).cells:
        assert not re.search(forbidden, f"{cell.source} {cell.metadata.get('tags')}")


@parametrize_notebooks(LESSONS + SOLUTIONS)
def test_every_figure_has_alt_text(path):
    for cell in read_notebook(path).cells:
        if any("image/png" in output.get("data", {}) for output in cell.get("outputs", [])):
            assert len(cell.metadata.get("alt", "")) > 40, cell.source


@parametrize_notebooks(LESSONS)
def test_lesson_has_required_sections(path):
    cells, text = read_notebook(path).cells, read_markdown(path)
    assert cells[0].source.startswith(f"# {path.name[:2]} · ")
    assert re.search(r"\*\*\d+ minutes\*\*", cells[0].source)
    assert "(glossary.md" in text and "(metric_guide.md" in text
    slide_types = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in cells]
    assert slide_types[0] == "slide" and "notes" in slide_types
    if path.name[:2] != "00":
        assert "## Takeaways" in text and "### Mistakes to avoid" in text


@parametrize_notebooks(LESSONS)
def test_concept_questions_give_a_reason_for_every_option(path):
    questions = [
        cell for cell in read_notebook(path).cells if "question" in cell.metadata.get("tags", [])
    ]
    assert 2 <= len(questions) <= 3
    for cell in questions:
        reasons = [option.reason for option in parse_options(cell.source)]
        assert len(reasons) >= 3 and all(len(reason) > 20 for reason in reasons)
        assert sum(option.is_correct for option in parse_options(cell.source)) == 1


@parametrize_notebooks(QUESTION_FILES)
def test_generated_notebooks_match_question_files(path, practice):
    for directory, generated in build_notebooks(path).items():
        stored = read_notebook(paths.NOTEBOOKS / directory / f"{path.stem}.ipynb")
        cells = [
            [(cell.id, cell.source) for cell in notebook.cells] for notebook in (stored, generated)
        ]
        assert cells[0] == cells[1], f"run `python start.py refresh questions/{path.name}`"
        assert stored.metadata[GENERATED_KEY] == generated.metadata[GENERATED_KEY]
        assert bool(re.search("SOLUTION|HIDDEN", str(stored))) == (directory == "solutions")


@parametrize_notebooks(SOLUTIONS)
def test_each_exercise_has_minutes_check_and_lesson_section(path):
    number = path.name[:2]
    exercises, lesson = get_exercises(number), read_markdown(get_lesson_path(number))
    code = "\n".join(cell.source for cell in read_notebook(path).cells if cell.cell_type == "code")
    assert len(exercises) >= 5
    assert re.findall(r'check\("(.+?)".*\.require\(\)', code) == list(exercises)
    minutes = re.findall(r"^## \d+ · .*, (\d+) minutes\)$", read_markdown(path), re.M)
    assert len(minutes) == len(exercises)
    assert f"**{sum(map(int, minutes))} minutes**" in read_markdown(path)
    assert f"(exercises/{path.name})" in lesson
    headings = re.findall(r"^#{2,3} (.+)$", lesson, re.M)
    assert {exercise.section for exercise in exercises.values()} <= set(headings)
