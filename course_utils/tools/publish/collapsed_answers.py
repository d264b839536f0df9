"""Collapse the answers to "Guess first" prompts on a lesson's page."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course_utils.tools.publish.markup import build_step_id, split_at_headings

# The block quote, including its lazy continuation lines.
_GUESS = re.compile(r"^> *\*\*Guess first.*(?:\n.+)*", re.MULTILINE)


def collapse_answers(page: str, cells: list[NotebookNode]) -> list[NotebookNode]:
    """Wrap the rest of a section in <details>, after a guess or from a cell tagged `answer`.

    The figures and text after an answer would reveal it too. A second guess is nested in the first.
    """
    output_cells: list[NotebookNode] = []
    depth = 0

    def open_details(id_text: str) -> None:
        nonlocal depth
        depth += 1
        step_id = build_step_id("guess", page + id_text)
        tag = f'<details class="answer" id="{step_id}" data-step="lesson">'
        output_cells.append(new_markdown_cell(f"{tag}<summary>Show the answer</summary>"))

    def close_all_details() -> None:
        nonlocal depth
        if depth:
            output_cells.append(new_markdown_cell("</details>" * depth))
        depth = 0

    for cell in cells:
        is_answer = "answer" in cell.metadata.get("tags", [])
        if cell.cell_type != "markdown":
            output_cells.append(cell)
            continue
        for heading_level, text in split_at_headings(cell.source):
            if heading_level:
                close_all_details()
                if is_answer:  # A heading starts a section, so it must stay outside <details>.
                    heading, _, text = text.partition("\n")
                    output_cells.append(new_markdown_cell(heading))
            if is_answer and not depth:
                open_details(text)
            start = 0
            for guess in _GUESS.finditer(text):
                output_cells.append(new_markdown_cell(text[start : guess.end()]))
                open_details(text[: guess.end()])
                start = guess.end()
            output_cells.append(new_markdown_cell(text[start:]))
    close_all_details()
    return output_cells
