"""Read the answers that an assignment's notebook holds in its outputs. No code is run.

Each handout holds a copy of this file: see `tools/assignments/standalone.py`.
"""

import hashlib
import json
import re
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, NamedTuple

# An answer is one line of plain text, because every editor keeps that.
RECORD_LABEL = "Saved answer: "
# Release 2.0.0 saved records under this type. A student's `AnswerSheet.review` reads them too,
# so the assignment's migration, which runs on the teacher's computer, cannot convert them.
FORMAT_2_MIME_TYPE = "application/vnd.course.answer+json"
CASE_QUESTION_ID = "case"
MAX_NOTEBOOK_BYTES = 20_000_000
MAX_ANSWER_LENGTH = 200

_SETUP_CALL = re.compile(r'AnswerSheet\(\s*"(\w+)"')
_RECORD_CALL = re.compile(r"answer_sheet\.record\(\W?(\d{1,4}|case)\W?,")
_VARIABLE_ASSIGNMENT = re.compile(r"^(\w[\w, ]{0,60}?) ?= ?(\S{1,3})", re.M)


class SavedAnswer(NamedTuple):
    """One cell's answer. `value` is text or numbers, or for the case whatever the output holds."""

    handout: str
    question: str
    value: Any
    time: float
    is_edited: bool


@dataclass
class SavedNotebook:
    """The answers in the order of their cells. Each set holds questions, by their cells' state."""

    handout: str = ""
    answers: list[SavedAnswer] = field(default_factory=list)
    present: set[str] = field(default_factory=set)
    typed: set[str] = field(default_factory=set)
    not_code: set[str] = field(default_factory=set)
    damaged: set[str] = field(default_factory=set)

    def get_latest_answers(self, handout: str) -> dict[str, SavedAnswer]:
        """Return the answer that counts for each question: the one that was run last."""
        answers = sorted(self.answers, key=lambda answer: answer.time)
        return {answer.question: answer for answer in answers if answer.handout == handout}


def parse_notebook(content: bytes) -> SavedNotebook:
    """Parse the untrusted `content` of a notebook file. Raise ValueError if it is not valid."""
    if len(content) > MAX_NOTEBOOK_BYTES:
        raise ValueError(f"It is larger than {MAX_NOTEBOOK_BYTES // 10**6} MB.")
    if not (cells := _get_json_field(_parse_json(content), "cells", list)):
        raise ValueError("It is damaged, or not a notebook.")
    saved = SavedNotebook()
    for cell in cells:
        _read_notebook_cell(cell, saved)
    return saved


def format_answer_cell_id(question: str) -> str:
    return f"answer-{question}"


def find_question_ids(source: str) -> list[str]:
    """Return the questions whose answers a cell's code records."""
    return _RECORD_CALL.findall(source)


def compute_source_checksum(source: str) -> str:
    """Return a checksum of a cell's code, which tells whether it was edited after it ran."""
    return hashlib.sha256("".join(source.split()).encode(errors="replace")).hexdigest()[:16]


def is_valid_answer(value: object) -> bool:
    """Return whether a value has the form in which answers are saved: short text, or numbers."""
    if not isinstance(value, str | list) or not 0 < len(value) <= MAX_ANSWER_LENGTH:
        return False
    return isinstance(value, str) or all(type(item) is float and isfinite(item) for item in value)


def format_answer(value: str | list[float]) -> str:
    """Return an answer as Python would write it. The quotes keep 3/4 from becoming a date."""
    if isinstance(value, str):
        return repr(value)
    numbers = ", ".join(f"{number:.12g}" for number in value)
    return numbers if len(value) == 1 else f"({numbers})"


def _read_notebook_cell(cell: object, saved: SavedNotebook) -> None:
    source = _get_json_text(cell, "source")
    questions = find_question_ids(source)
    saved.present.update(questions)
    if setup := _SETUP_CALL.search(source):
        saved.handout = setup[1]
    if _get_json_field(cell, "cell_type", str) != "code":
        saved.not_code.update(questions)
        return
    if questions and "..." not in dict(_VARIABLE_ASSIGNMENT.findall(source)).values():
        saved.typed.update(questions)
    for record in filter(None, map(_extract_answer_record, _get_json_field(cell, "outputs", list))):
        handout = _get_json_field(record, "handout", str)
        question = _get_json_field(record, "question", str)
        value, time = record.get("value"), _get_json_field(record, "time", float)
        if isfinite(time) and (question == CASE_QUESTION_ID or is_valid_answer(value)):
            is_edited = record.get("source") not in (compute_source_checksum(source), "")
            saved.answers.append(SavedAnswer(handout, question, value, time, is_edited))
        else:
            saved.damaged.add(question)


def _extract_answer_record(output: object) -> dict[str, Any]:
    data = _get_json_field(output, "data", dict)
    record = _parse_json(_get_json_text(data, "text/plain").partition(f"\n{RECORD_LABEL}")[2])
    return record if isinstance(record, dict) else _get_json_field(data, FORMAT_2_MIME_TYPE, dict)


def _parse_json(text: bytes | str) -> Any:
    try:
        return json.loads(text, parse_int=float)
    except (ValueError, RecursionError):
        return None


def _get_json_text(parent: object, key: str) -> str:
    """Return `parent[key]` as a string. A notebook may store it as a list of lines."""
    lines = _get_json_field(parent, key, list)
    return _get_json_field(parent, key, str) or "".join(
        line for line in lines if isinstance(line, str)
    )


def _get_json_field(parent: object, key: str, expected_type: type) -> Any:
    """Return `parent[key]`, or `expected_type()` if it is missing or of another type."""
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, expected_type) else expected_type()
