"""The answer to each "Guess first" prompt is collapsed in a learner's notebook, and not leaked."""

import re

import nbformat
import pytest

from course_utils.tools.learner_notebook import build_learner_notebook
from support.lessons import LESSONS, read_notebook

GUESS_MARKER = "> **Guess first.**"
HEADING_PATTERN = re.compile(r"^#+ ", re.M)
# Matches decimals, percentages and long integers. Small integers are too common to be leaks.
RESULT_PATTERN = re.compile(r"\d+(?:[.,]\d+)+%?|\d+%|\d{3,}")
SCREEN_LINE_COUNT = 25


def is_answer(cell):
    return "answer" in cell.metadata.get("tags", [])


def get_next_screen_text(cells):
    """Return the text that is visible below a guess, with answers collapsed and no outputs."""
    lines = []
    for cell in cells:
        if is_answer(cell):
            lines += [""]
        else:
            lines += re.findall(r".{1,110}(?:\s|$)", cell.source)
        lines += [""]
    return "\n".join(lines[:SCREEN_LINE_COUNT])


def find_guess_errors(cells):
    for index, guess in enumerate(cells):
        if GUESS_MARKER not in guess.source or guess.cell_type != "markdown":
            continue
        question = guess.source[guess.source.index(GUESS_MARKER) :]
        if not all(line.startswith(">") for line in question.strip().splitlines()):
            yield f"text follows in the same cell: {question}"

        later_cells = cells[index + 1 :]
        markdown_cells = (cell for cell in later_cells if cell.cell_type == "markdown")
        answer = next(
            c for c in markdown_cells if is_answer(c) or re.search("^#+ |Guess first", c.source)
        )
        if not is_answer(answer):
            yield f"no cell tagged `answer` before the next heading or guess: {question}"
            continue
        if answer.metadata.get("slideshow", {}).get("slide_type") in {"notes", "skip"}:
            yield f"the answer's slide type is notes or skip: {question}"

        earlier_results = RESULT_PATTERN.findall(
            " ".join(cell.source for cell in cells[: index + 1])
        )
        visible_results = set(RESULT_PATTERN.findall(answer.source)) & set(
            RESULT_PATTERN.findall(get_next_screen_text(later_cells))
        )
        if leaked_results := visible_results - set(earlier_results):
            yield f"{sorted(leaked_results)} shows on the next screen: {question}"


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.name[:2])
def test_every_guess_has_tagged_answer_that_is_not_leaked(path):
    assert list(find_guess_errors(read_notebook(path).cells)) == []


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.name[:2])
def test_learner_notebook_collapses_answers_without_headings(path):
    notebook = nbformat.reads(
        build_learner_notebook(path.read_bytes(), path.name).decode(), as_version=4
    )
    for cell in filter(is_answer, notebook.cells):
        assert cell.source.startswith("<details>") and not HEADING_PATTERN.search(cell.source)


@pytest.mark.parametrize(
    ("texts", "answer_index", "message"),
    [
        ([f"{GUESS_MARKER} How many?", "It is 62%.", "## Next"], None, "no cell tagged"),
        ([f"{GUESS_MARKER} How many?\n\nNot many.", "It is 62%."], 1, "in the same cell"),
        ([f"{GUESS_MARKER} How many?", "It is 62%.", "So 62% is poor."], 1, "on the next screen"),
    ],
)
def test_find_guess_errors_detects_each_error_type(texts, answer_index, message):
    cells = [nbformat.v4.new_markdown_cell(text) for text in texts]
    if answer_index:
        cells[answer_index].metadata.tags = ["answer"]
    (error,) = find_guess_errors(cells)
    assert message in error
