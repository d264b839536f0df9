"""Write one student's notebook, with its tables inside. It holds no seed, key or `check`."""

import json
import re
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_utils.atomic_write import write_atomically
from course_utils.exercises import Number, Question, Template
from course_utils.exercises.cases import Case
from course_utils.exercises.number_parsing import to_number_list
from course_utils.exercises.saved_answers import CASE_QUESTION_ID, format_answer_cell_id
from course_utils.tools import question_cells
from course_utils.tools.assignments import standalone
from course_utils.tools.assignments.store import Student
from course_utils.tools.case_directory import build_case_files, build_case_notebook
from course_utils.tools.kernels import KERNELSPEC

CASE_POINTS, CASE_MINUTES = 5, 40
_OPENING_TEXT = """\
# Assignment {title}

This notebook is for the id {student}. Its numbers were drawn for you, \
and it earns nothing for anyone else.

1. **Open it** in JupyterLab, or in Google Colab with **File > Upload notebook**. \
It needs only pandas and scikit-learn, and its tables are inside.
2. Run the first code cell, which is folded. Leave it as it is.
3. Replace each `...` with your answer, or with code that computes it. \
Keep the cell's last line, and **run the cell**. It says what it recorded, \
but not whether that is right.
4. **Save the notebook**, and run the last cell. Only answers that show in the saved file are \
marked, so do not clear the outputs.
5. **Hand in the `.ipynb` file** on your course's page. \
In Colab, get it with **File > Download > Download .ipynb**.

{scoring}"""
_SCORING_TEXT = f"Each numbered question is worth 1 point. {question_cells.ANSWER_INSTRUCTIONS}"
_SETUP_CODE = f"""\
# @title Run this cell first. It sets up your answer sheet and your tables.
{question_cells.LIBRARY_IMPORTS}

{{tools}}
answer_sheet = AnswerSheet("{{code}}", forms={{forms}}, decimals={{decimals}})"""
# The key `jupyter` collapses a cell in JupyterLab, and `cellView` does so in Colab.
COLLAPSED_METADATA = {"jupyter": {"source_hidden": True}, "cellView": "form"}
_REVIEW_CODE = """\
if "answer_sheet" in globals():
    answer_sheet.review()
else:
    print("Treat your work as NOT SAVED. Run the first code cell, save, and run this one again.")"""
_CLOSING_TEXT = """\
## Before you hand in

**Save the notebook** (Ctrl+S, or Cmd+S on a Mac), and then run this cell. \
It reads the saved file, and lists the answers that your teacher will get."""


def write_handout(
    output_path: Path,
    title: str,
    student: Student,
    questions: Mapping[Template, Question],
    public_questions: Mapping[Template, Question],
    case: Case | None,
) -> None:
    forms: list[int | str] = [
        len(to_number_list(question.key.right)) if isinstance(question.key, Number) else "text"
        for question in questions.values()
    ]
    scoring = [_SCORING_TEXT] if questions else []
    cells, decimals, files = [], {}, dict[str, bytes]()
    for number, (template, question) in enumerate(questions.items(), 1):
        prefix = f"question_{number}_"
        files |= question.to_csv_files(prefix)
        record = f"answer_sheet.record({number}, {question_cells.format_answer_argument(question)})"
        parts = {"answer": f"{question_cells.build_answer_stub(question)}\n\n{record}"}
        tables = question.build_loading_code(prefix, opener="open_table")
        cells += question_cells.build_question_cells(
            template, question, number, loading_code=tables, parts=parts
        )
        if indexes := _list_proportion_indexes(question, public_questions[template]):
            decimals[number] = indexes
    if case:
        files |= build_case_files(case)
        cells += _build_case_cells(case)
        forms.append(CASE_QUESTION_ID)
        scoring.append(f"A case mark of 100 is worth {CASE_POINTS} points.")
    opening = _OPENING_TEXT.format(
        title=escape_markdown(title),
        student=escape_markdown(student.id),
        scoring=" ".join(scoring),
    )
    tools = standalone.build_tools_code(include_case=bool(case)) + standalone.build_tables_code(
        files
    )
    setup = _SETUP_CODE.format(
        tools=tools, code=student.code, forms=json.dumps(forms), decimals=decimals
    )
    cells = [
        new_markdown_cell(opening, id="opening"),
        new_code_cell(setup, id="setup", metadata=COLLAPSED_METADATA),
        *cells,
        new_markdown_cell(_CLOSING_TEXT, id="closing"),
        new_code_cell(_REVIEW_CODE, id="review"),
    ]
    notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC})
    write_atomically(nbformat.writes(notebook).encode(), output_path)


def _list_proportion_indexes(question: Question, public_question: Question) -> list[int]:
    """Return the indexes of the numbers that are within ±1 in both questions' keys.

    The answer sheet can then reject 21.9 for 0.219, and reveals little that is not public.
    """
    key, public_key = question.key, public_question.key
    if not (isinstance(key, Number) and isinstance(public_key, Number)) or key.per_cent:
        return []
    pairs = zip(to_number_list(key.right), to_number_list(public_key.right), strict=False)
    return [
        index
        for index, pair in enumerate(pairs)
        if all(abs(number) <= 1 and not isinstance(number, Integral) for number in pair)
    ]


def _build_case_cells(case: Case) -> list[NotebookNode]:
    """Return the case's cells, with the last expression passed to `answer_sheet.record`."""
    *cells, last_cell = build_case_notebook(case).cells
    code, _, expression = last_cell.source.rpartition("\n")
    code += f'\nanswer_sheet.record("{CASE_QUESTION_ID}", {expression})'
    return [*cells, new_code_cell(code, id=format_answer_cell_id(CASE_QUESTION_ID))]


def escape_markdown(text: object) -> str:
    """Return Markdown in which no character is taken for markup or mathematics."""
    escaped = re.sub(r"[^\w ().,-]|_", lambda match: f"&#{ord(match[0])};", str(text))
    return f"<code>{escaped}</code>"
