"""Practice sets: notebooks of a lesson's randomised exercises, written to a learner's workspace."""

import json
import secrets
from itertools import count
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_utils.atomic_write import write_atomically
from course_utils.exercises import Question, Template, get_templates
from course_utils.exercises.progress_log import PROGRESS_LOG
from course_utils.exercises.registry import list_lesson_numbers
from course_utils.tools import question_cells
from course_utils.tools.kernels import KERNELSPEC
from course_utils.tools.learner_notebook import COLLAPSED_TEMPLATE
from course_utils.tools.workspace import create_numbered_directory, resolve_workspace

_IMPORTS = f"{question_cells.LIBRARY_IMPORTS}\n\nfrom course_utils import check, progress"


def parse_lesson_number(argument: str) -> str:
    """Return "04" for "04", "4" or a lesson's file name, if it has randomised exercises."""
    lesson = Path(argument).name.partition("_")[0].zfill(2)
    if not get_templates(lesson):
        valid_lessons = ", ".join(filter(get_templates, list_lesson_numbers()))
        raise ValueError(
            f"Lesson {argument!r} has no randomised exercises. Choose from {valid_lessons}."
        )
    return lesson


def write_practice(lesson: str, workspace: Path, seed: int | None = None) -> Path:
    """Write a set to a new directory in `workspace`/practice, and return its notebook's path."""
    workspace = resolve_workspace(workspace)
    templates = get_templates(lesson).values()
    if seed is None:
        seed = secrets.randbelow(10**9)
        questions: dict[Template, tuple[int | str, Question]] = {
            template: template.select_best_separated_question(
                f"{seed}/{index}" for index in count()
            )
            for template in templates
        }
    else:  # An explicit seed gives the same questions in every release.
        questions = {template: (seed, template.question(seed)) for template in templates}
    set_number, set_directory = create_numbered_directory(
        workspace / "practice", lesson + "_set_{}"
    )
    # The log lets `check` recognise a workspace that has no copy of the lessons.
    (workspace / PROGRESS_LOG).touch()

    introduction = _format_introduction(lesson, set_number, workspace)
    cells = [new_markdown_cell(introduction), new_code_cell(_IMPORTS)]
    for template, (question_seed, question) in questions.items():
        cells += _build_exercise_cells(template, question, question_seed)
        for file_name, content in question.to_csv_files().items():
            write_atomically(content, set_directory / file_name)
    cells += question_cells.build_progress_cells(f'"{lesson}", seed={seed}')
    notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC})
    notebook_path = set_directory / f"{set_directory.name}.ipynb"
    write_atomically(f"{nbformat.writes(notebook)}\n".encode(), notebook_path)
    return notebook_path


def _format_introduction(lesson: str, set_number: int, workspace: Path) -> str:
    lesson_link = f"lesson {lesson}"
    lesson_paths = workspace.glob(f"{lesson}_*.ipynb")
    if lesson_path := min(lesson_paths, key=lambda path: len(path.name), default=None):
        lesson_link = f"[{lesson_link}](../../{quote(lesson_path.name)})"
    return (
        f"# Practice {lesson} · Set {set_number}\n\n"
        f"These are exercises of {lesson_link}, generated with fresh numbers under their usual "
        f"headings. {question_cells.CHECK_INSTRUCTIONS}\n\n"
        f"For another set, run `!course practice {lesson}` in a new cell."
    )


def _build_exercise_cells(
    template: Template, question: Question, seed: int | str
) -> list[NotebookNode]:
    worked_solution = f"```python\n{question.solution}\n```\n\n{question.explanation}"
    answer_argument = question_cells.format_answer_argument(question)
    cell_sources = {
        "answer": question_cells.build_answer_stub(question),
        "check": f'check("{template.id}", {answer_argument}, seed={json.dumps(seed)})',
        "reason": COLLAPSED_TEMPLATE.format("Show the solution", worked_solution),
    }
    number = template.id.partition(".")[2]
    return question_cells.build_question_cells(
        template, question, number, loading_code=question.build_loading_code(), parts=cell_sources
    )
