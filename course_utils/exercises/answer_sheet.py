"""Record a student's answers in the outputs of an assignment's notebook, without any key.

Each handout holds a copy of this file: see `tools/assignments/standalone.py`.
"""

import html
import json
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

from course_utils.exercises.number_parsing import is_blank, read_numbers
from course_utils.exercises.saved_answers import (
    CASE_QUESTION_ID,
    RECORD_LABEL,
    compute_source_checksum,
    find_question_ids,
    format_answer,
    is_valid_answer,
    parse_notebook,
)
from course_utils.notice import Notice, Tone


class AnswerSheet:
    """Stores each answer in its cell's output, where `course grade` reads it.

    Parameters
    ----------
    handout : str
        The code that identifies the notebook's owner.
    forms : sequence
        The expected form of each answer: a count of numbers, "text" or "case".
    decimals : mapping, optional
        By question number, the indexes of the answer's numbers that lie between −1 and 1.

    Examples
    --------
    >>> answer_sheet = AnswerSheet("5f1c0a9e77b2", forms=[1, 2])  # doctest: +SKIP
    >>> answer_sheet.record(2, (0.25, 3))  # doctest: +SKIP
    """

    def __init__(
        self,
        handout: str,
        *,
        forms: Sequence[int | str],
        decimals: Mapping[int, Sequence[int]] | None = None,
    ) -> None:
        self._decimals = {str(number): indexes for number, indexes in (decimals or {}).items()}
        self._handout = handout
        self._forms = {
            CASE_QUESTION_ID if form == CASE_QUESTION_ID else str(number): form
            for number, form in enumerate(forms, 1)
        }
        self._initial_cell_count = len(_get_input_history())
        self._recorded: dict[tuple[str, int], Any] = {}  # By question, and count of cells run.
        # A file that holds this marker was saved after the kernel started, so it includes all
        # earlier edits, which the kernel cannot see.
        self._session_marker = f"Session {secrets.token_hex(4)}"
        _display_notice(
            Notice("info", "Ready.", "Go on to the first question."), self._session_marker
        )

    def record(self, question: int | str, answer: object) -> None:
        """Put an answer into the output of the running cell, or display why it is invalid."""
        question = str(question)
        if question not in self._forms:
            raise ValueError(f"There is no question {question}. There are {list(self._forms)}.")
        if is_blank(answer) or isinstance(answer, Notice):
            display(Notice("info", "No answer yet.", "Replace `...`, and run this cell again."))
            return
        try:
            value = _serialize_answer(
                answer, self._forms[question], self._decimals.get(question, ())
            )
        except ValueError as error:
            display(Notice("warning", "Not recorded.", str(error)))
            return
        cells = _get_input_history()
        self._recorded[question, len(cells)] = value
        message = (
            f"Your answer is `{_describe_answer(question, value)}`. Save the notebook to keep it."
        )
        record = {"handout": self._handout, "question": question, "value": value}
        record |= {
            "time": time.time(),
            "source": compute_source_checksum(cells[-1]) if any(cells) else "",
        }
        _display_notice(
            Notice("info", "Recorded, not marked.", message), RECORD_LABEL + json.dumps(record)
        )

    def review(self) -> None:
        """Show the answers in the notebook's saved file, read as `course grade` will read them."""
        latest = self._get_latest_values()
        try:
            name, content = self._read_saved_file()
            saved = parse_notebook(content)
        except ValueError as error:
            display(Notice("warning", "The saved file cannot be checked.", str(error)))
            _display_answer_list(
                {
                    question: _describe_answer(question, latest.get(question))
                    for question in self._forms
                }
            )
            return
        answers = saved.get_latest_answers(self._handout)
        rows, is_saved, is_recorded = {}, self._session_marker.encode() in content, True
        for question in self._forms:
            answer, problem = answers.get(question), ""
            value = answer.value if answer else None
            if latest.get(question, value) != value:
                is_saved, problem = False, "The last run of its cell is NOT SAVED."
            elif answer.is_edited if answer else question in saved.typed:
                is_recorded, problem = False, "What you typed is not recorded."
            rows[question] = f"{_describe_answer(question, value):<16} {problem}"
        count = len(answers.keys() & self._forms.keys())
        heading = f"{count} of {len(rows)} answers are saved in {name}."
        advice = "Hand in that file, if these are your final answers."
        if not is_saved:
            advice = (
                "Your latest work is NOT SAVED. Save the notebook (Ctrl+S, or Cmd+S on a Mac), "
                "and run this cell again. If you cleared any outputs, run all cells first."
            )
        elif not is_recorded:
            advice = "Run each cell that is not recorded, and read its message. Then save again."
        tone: Tone = "success" if is_saved and is_recorded and count == len(rows) else "warning"
        display(Notice(tone, heading, advice))
        _display_answer_list(rows)

    def _get_latest_values(self) -> dict[str, Any]:
        """Return what each question's cell recorded when it last ran: None if it failed."""
        return {
            question: self._recorded.get((question, count))
            for count, source in enumerate(
                _get_input_history()[self._initial_cell_count :], self._initial_cell_count + 1
            )
            for question in find_question_ids(source)
        }

    def _read_saved_file(self) -> tuple[str, bytes]:
        """Return the name and content of the newest notebook that holds the handout's code.

        The name cannot identify it, because a kernel is not notified of a rename.
        """
        for path in sorted(Path().glob("*.ipynb"), key=lambda path: -path.lstat().st_mtime):
            with suppress(OSError):
                if self._handout.encode() in (content := path.read_bytes()):
                    return path.name, content
        raise ValueError(
            f"It is not in {Path.cwd()}, which is usual in Colab. These answers were recorded "
            "since the first cell ran. See that each answer's cell shows “Recorded”. Then save, "
            "or in Colab choose File > Download > Download .ipynb."
        )


def _serialize_answer(
    answer: Any, answer_format: int | str, proportion_indexes: Sequence[int]
) -> Any:
    if answer_format == CASE_QUESTION_ID:
        if not hasattr(answer, "to_answer_record"):
            raise ValueError("The answer to the case is what `hand_in` returns.")
        return answer.to_answer_record()
    if answer_format == "text":
        if not (isinstance(answer, str) and is_valid_answer(answer)):
            raise ValueError("The answer is one of the question's options, in quotes.")
        return str(answer)
    if isinstance(answer, list | tuple) and any(isinstance(part, str) for part in answer):
        answer = ", ".join(map(str, answer))
    numbers = read_numbers(answer) or []
    value = answer if isinstance(answer, str) else numbers  # Only the key knows what "25%" means.
    if len(numbers) != answer_format or not is_valid_answer(value):
        expected = "one number" if answer_format == 1 else f"{answer_format} numbers in brackets"
        raise ValueError(
            f"The answer is {expected}, with no units or NaN. Write `0.25`, not `0,25`."
        )
    if too_large := [numbers[index] for index in proportion_indexes if abs(numbers[index]) > 1]:
        raise ValueError(
            f"`{too_large[0]:g}` is too large: this number lies between −1 and 1. If you mean "
            f"{too_large[0]:g}%, write `{too_large[0] / 100:g}`."
        )
    return value


def _get_input_history() -> list[str]:
    history = getattr(get_ipython(), "history_manager", None)
    return history.input_hist_raw if history else []


def _display_notice(notice: Notice, line: str) -> None:
    """Display `notice`, and append `line` to its plain text, which is saved but not shown."""
    display({"text/plain": f"{notice!r}\n{line}", "text/html": notice._repr_html_()}, raw=True)


def _display_answer_list(rows: Mapping[str, str]) -> None:
    labels = {key: "The case" if key == CASE_QUESTION_ID else f"Question {key}" for key in rows}
    lines = "\n".join(f"{labels[key]:<12} {state}".strip() for key, state in rows.items())
    display({"text/plain": lines, "text/html": f"<pre>{html.escape(lines)}</pre>"}, raw=True)


def _describe_answer(question: str, value: Any) -> str:
    if value is None:
        return "no answer"
    if question == CASE_QUESTION_ID:
        return f"predictions, and the range {value['low']:.3f} to {value['high']:.3f}"
    return format_answer(value)
