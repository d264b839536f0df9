"""Build a question's notebook cells, for exercises, solutions, practice sets and handouts."""

import ast
from collections.abc import Mapping

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_utils.exercises import Function, Question, Template

LIBRARY_IMPORTS = "import numpy as np\nimport pandas as pd"
ANSWER_INSTRUCTIONS = (
    "Write a share as a decimal, such as `0.125`, unless the question asks for per cent. "
    "Do not round, or keep at least three significant digits, as in `0.0125` or `12.5`."
)
CHECK_INSTRUCTIONS = (
    "Run the first cell. Then put each answer in place of `...`, run that cell, and run the "
    f"`check` cell below it. {ANSWER_INSTRUCTIONS}"
)
_MARKDOWN_PARTS = ("question", "reason")


def build_question_cells(
    template: Template,
    question: Question,
    number: int | str,
    *,
    loading_code: str,
    parts: Mapping[str, str],
) -> list[NotebookNode]:
    """Return the heading and text, `loading_code`, the given code, and then `parts`.

    `parts` holds the sources for "answer", "check" and "reason". A cell's id is "PART-NUMBER".
    """
    heading = f"## {number} · {template.title} ({template.kind}, {template.minutes} minutes)"
    text = f"{heading}\n\n{question.text}"
    cells = []
    for part, source in {
        "question": text,
        "tables": loading_code,
        "given": question.given,
        **parts,
    }.items():
        if source:
            new_cell = new_markdown_cell if part in _MARKDOWN_PARTS else new_code_cell
            cells.append(new_cell(source, id=f"{part}-{number}"))
    return cells


def build_answer_stub(question: Question) -> str:
    """Return the code that the learner completes. It runs without changes."""
    if isinstance(question.key, Function):
        return f"{_split_function_solution(question)[0]}\n    return ...  # Your code here"
    placeholders = ", ".join("..." for _ in question.name.split(","))
    return f"{question.name} = {placeholders}  # Your answer here"


def build_solution_code(question: Question) -> str:
    """Return the solution, between the markers that nbgrader looks for."""
    if isinstance(question.key, Function):
        header, body = _split_function_solution(question)
        return f"{header}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return f"### BEGIN SOLUTION\n{question.solution}\n### END SOLUTION"


def format_answer_argument(question: Question) -> str:
    """Return the learner's answer as one argument of a call."""
    return f"({question.name})" if "," in question.name else question.name


def build_progress_cells(arguments: str) -> list[NotebookNode]:
    """Return a heading and a cell that calls `progress` with the source text `arguments`."""
    text = (
        "## Your answers so far\n\nRun this cell to see what `check` last said about each. Your "
        "course folder keeps the results, and `progress()` shows them for the whole course."
    )
    return [
        new_markdown_cell(text, id="progress-text"),
        new_code_cell(f"progress({arguments})", id="progress"),
    ]


def _split_function_solution(question: Question) -> tuple[str, str]:
    """Split the solution into the code up to its function's docstring, and the function body."""
    function = ast.parse(question.solution).body[-1]
    if not (isinstance(function, ast.FunctionDef) and function.name == question.name):
        raise ValueError(f"The solution must end with the function `def {question.name}(...)`.")
    body_index = function.body[bool(ast.get_docstring(function))].lineno - 1
    lines = question.solution.splitlines()
    while lines[body_index - 1].lstrip().startswith("#"):  # A comment may reveal the solution.
        body_index -= 1
    return "\n".join(lines[:body_index]), "\n".join(lines[body_index:])
