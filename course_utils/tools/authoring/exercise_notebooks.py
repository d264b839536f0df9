"""Generate a lesson's exercise and solution notebooks from its file in `questions/`."""

import ast
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_utils import paths
from course_utils.data.tables import TABLE_NAMES
from course_utils.exercises import Question, Template, get_exercises
from course_utils.exercises.templates import wrap_template_errors
from course_utils.tools import question_cells
from course_utils.tools.generated_notebooks import (
    GENERATED_KEY,
    NEXT_CELL_ID,
    format_next_line,
    hash_cell_sources,
)
from course_utils.tools.nbgrader_steps import build_grading_metadata

GENERATED_DIRECTORIES = ("exercises", "solutions")
_REASON_PLACEHOLDER = "*Your reasoning, in a sentence or two (double-click to write here).*"


def has_notebooks(question_file: Path) -> bool:
    """Return whether `question_file` gets notebooks. It does not if its lesson calls `check`."""
    lesson_path = paths.NOTEBOOKS / f"{question_file.stem}.ipynb"
    if not lesson_path.is_file():
        raise FileNotFoundError(
            f"{question_file} must be named like its lesson, but {lesson_path} does not exist."
        )
    return f'check(\\"{question_file.name[:2]}.' not in lesson_path.read_text("utf-8")


def build_notebooks(question_file: Path) -> dict[str, NotebookNode]:
    """Return the notebook for each of `GENERATED_DIRECTORIES`, without outputs."""
    lesson_number = question_file.name[:2]
    templates = list(get_exercises(lesson_number).values())
    questions = [_build_question(template) for template in templates]
    notes = _format_notebook_notes(question_file, templates)
    next_line = format_next_line(_find_next_lesson(lesson_number), suggest_project=True)
    notebooks = {}
    for directory_name in GENERATED_DIRECTORIES:
        introduction = format_introduction(
            question_file, directory_name, templates, question_cells.CHECK_INSTRUCTIONS
        )
        cells = [
            new_markdown_cell("\n\n".join([introduction, *notes]), id="introduction"),
            new_code_cell(_build_setup_code(questions), id="setup"),
        ]
        is_solved = directory_name == "solutions"
        for template, question in zip(templates, questions, strict=True):
            cells += _build_exercise_cells(template, question, is_solved=is_solved)
        cells += question_cells.build_progress_cells(f'"{lesson_number}"')
        cells.append(new_markdown_cell(next_line, id=NEXT_CELL_ID))
        metadata = {GENERATED_KEY: hash_cell_sources(cells)}
        notebooks[directory_name] = new_notebook(cells=cells, metadata=metadata)
    return notebooks


def format_introduction(
    question_file: Path, directory_name: str, templates: list[Template], instructions: str
) -> str:
    """Return the title, a summary of `templates`, `instructions` and the file's description."""
    lesson_number = question_file.name[:2]
    docstring = ast.get_docstring(ast.parse(question_file.read_bytes()))
    default_title = question_file.stem[3:].replace("_", " ").capitalize()
    title, _, description = (docstring or default_title).partition("\n")
    paragraphs = [
        f"# {directory_name.capitalize()} {lesson_number} · {title.removesuffix('.')}",
        f"{len(templates)} exercise{'s' * (len(templates) > 1)} for "
        f"[lesson {lesson_number}](../{quote(question_file.stem)}.ipynb), about "
        f"**{sum(template.minutes for template in templates)} minutes** in all. {instructions}",
        description.strip(),
    ]
    return "\n\n".join(filter(None, paragraphs))


def require_unmodified_notebook(
    stored: NotebookNode, generated: NotebookNode, path: Path, question_file: Path
) -> None:
    """Raise `ValueError` if replacing `stored` with `generated` would discard a manual edit."""
    known_checksums = (stored.metadata.get(GENERATED_KEY), generated.metadata[GENERATED_KEY])
    if hash_cell_sources(stored.cells) in known_checksums:
        return
    generated_lines = {
        line for cell in generated.cells for line in cell.source.strip().splitlines()
    }
    stored_lines = [line for cell in stored.cells for line in cell.source.splitlines()]
    edited_lines = [line for line in stored_lines if line not in generated_lines]
    example = f" This line would be lost:\n  {edited_lines[0]}\n" if edited_lines else " "
    raise ValueError(
        f"{path} is generated, but was edited by hand, so nothing was changed.{example}"
        f"Make your edit in {question_file}. Then delete the notebook, and refresh again."
    )


def copy_cell_metadata(source: NotebookNode, target: NotebookNode) -> None:
    """Copy each cell's metadata from `source` to the cell with the same id in `target`."""
    metadata_by_id = {cell.get("id"): cell.metadata for cell in source.cells}
    for cell in target.cells:
        cell.metadata.update(metadata_by_id.get(cell.id, {}))


def _build_question(template: Template) -> Question:
    with wrap_template_errors(template):
        return template.question()


def _build_setup_code(questions: list[Question]) -> str:
    imports = (
        f"{question_cells.LIBRARY_IMPORTS}\n\nfrom course_utils import check, progress, setup\n"
    )
    if any(question.tables for question in questions):
        imports += "from course_utils.exercises import exercise_table\n"
    code = "".join(question.given + question.solution for question in questions)
    arguments = ", ".join(f'"{name}"' for name in TABLE_NAMES if name in code)
    setup_call = f"setup({arguments})" if arguments else 'setup("iris.csv")  # Nothing to download.'
    return f"{imports}\n{setup_call}"


def _build_exercise_cells(
    template: Template, question: Question, *, is_solved: bool
) -> list[NotebookNode]:
    check_call = f'check("{template.id}", {question_cells.format_answer_argument(question)})'
    if is_solved:
        hidden_test = f"### BEGIN HIDDEN TESTS\n{check_call}.require()\n### END HIDDEN TESTS"
        parts = {
            "answer": question_cells.build_solution_code(question),
            "check": f"{hidden_test}\n{check_call}",
            "reason": (
                f"<!-- ### BEGIN SOLUTION -->\n{question.explanation}\n<!-- ### END SOLUTION -->"
            ),
        }
    else:
        answer_stub = question_cells.build_answer_stub(question)
        parts = {"answer": answer_stub, "check": check_call, "reason": _REASON_PLACEHOLDER}
    loading_code = "\n".join(
        f'{name} = exercise_table("{template.id}", "{name}")' for name in question.tables
    )
    exercise_number = template.id.partition(".")[2]
    cells = question_cells.build_question_cells(
        template, question, exercise_number, loading_code=loading_code, parts=parts
    )
    for cell in cells:
        if (part := cell.id.partition("-")[0]) in parts:
            cell.metadata["nbgrader"] = build_grading_metadata(part, template.id)
    return cells


def _format_notebook_notes(question_file: Path, templates: list[Template]) -> list[str]:
    """Return the paragraphs that follow the introduction in a notebook, but not on the site."""
    practice_note = (
        "To do several of them again with fresh numbers, run "
        f"`!course practice {question_file.name[:2]}` in a new cell."
    )
    editing_note = (
        "*This notebook is generated. To change it for a class, edit "
        f"`questions/{question_file.name}`.*"
    )
    has_practice = any(template.is_randomized for template in templates)
    return [practice_note, editing_note] if has_practice else [editing_note]


def _find_next_lesson(lesson_number: str) -> str | None:
    file_names = [path.name for path in paths.NOTEBOOKS.glob("[0-9][0-9]_*.ipynb")]
    return min((name for name in file_names if name[:2] > lesson_number), default=None)
