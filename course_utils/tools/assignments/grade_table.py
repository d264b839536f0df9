"""Write marks.csv, and read the points that the teacher changed in it."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from itertools import count
from math import nan
from pathlib import Path

from course_utils.atomic_write import write_atomically
from course_utils.exercises.saved_answers import CASE_QUESTION_ID
from course_utils.tools.assignments.sheets import Row, encode_csv, escape_formula, read_sheet
from course_utils.tools.assignments.store import Assignment, Student
from course_utils.tools.assignments.submission_selection import Result

# Each row holds the points that it was written with. So a change is detected even in a file that
# was sorted, or that stayed open while a late submission was graded.
_BASELINE_COLUMN = "as_written"
_GRADED_STATUSES = ("marked", "see notes")


def get_table_path(assignment: Assignment) -> Path:
    return assignment.directory / "marks.csv"


def write_table(
    assignment: Assignment, results: Sequence[Result], notes: Mapping[str, list[str]]
) -> Path | None:
    """Write marks.csv. One that the teacher saved may hold notes: rename it and return its path."""
    rows = [_build_row(result, notes[result.student.id]) for result in results]
    content = encode_csv([rows[0].keys(), *(map(_format_cell, row.values()) for row in rows)])
    target, backup = get_table_path(assignment), None
    if _is_edited(assignment):
        paths = (target.with_name(f"marks (your copy {number}).csv") for number in count(1))
        backup = target.rename(next(path for path in paths if not path.exists()))
    # The old file stays unedited if the write fails, as it does while Excel has it open.
    checksums = map(_compute_checksum, [content, target.read_bytes() if target.exists() else b""])
    write_atomically("\n".join(checksums).encode(), _get_checksum_path(assignment))
    write_atomically(content, target)
    return backup


def apply_edits(assignment: Assignment, results: Sequence[Result]) -> None:
    """Copy the points that the teacher changed in marks.csv into each history's `overrides`."""
    if not _is_edited(assignment):
        return
    headers, rows = _read_rows(assignment)
    if not {_BASELINE_COLUMN, "feedback"} <= set(headers):
        raise ValueError(
            f"marks.csv was edited, but lacks the column {_BASELINE_COLUMN} or feedback, so your "
            "changes cannot be found. Rename it, grade again, and make them in the new marks.csv."
        )
    results_by_id = {result.student.id: result for result in results}
    for student_id, row in rows:
        _apply_row(row, results_by_id[student_id])


def read_written_totals(assignment: Assignment) -> dict[str, float | None]:
    """Return the last run's totals by student id, with None for a student who had no grade."""
    totals: dict[str, float | None] = {}
    for student_id, row in _read_rows(assignment)[1]:
        total = float(row.get(_BASELINE_COLUMN, "0").rpartition("|")[2])
        totals[student_id] = total if total or row.get("status") in _GRADED_STATUSES else None
    return totals


def _read_rows(assignment: Assignment) -> tuple[list[str], list[tuple[str, Row]]]:
    """Return the headers, and each student's id and row."""
    if not get_table_path(assignment).exists():
        return [], []
    sheet, _ = read_sheet(get_table_path(assignment))
    # A spreadsheet turns the id 007 into 7, but leaves 007.html alone.
    ids = {escape_formula(_get_page_name(student)): student.id for student in assignment.students}
    rows = [(ids[row["feedback"]], row) for row in sheet.rows if row.get("feedback") in ids]
    return sheet.headers, rows


def _apply_row(row: Row, result: Result) -> None:
    overrides, score = result.history.overrides, result.score
    columns, baseline = [*score.points, "total"], row[_BASELINE_COLUMN].split("|")
    if len(baseline) != len(columns):
        raise ValueError(
            f"In marks.csv, {_BASELINE_COLUMN} of {result.student} was changed. Undo that."
        )
    for column, previous in zip(columns, baseline, strict=True):
        if column not in row or (points := _parse_points(row, column, result)) == float(previous):
            continue
        result.history.was_edited = True
        if column != "total" and "total" in overrides:
            adjusted = result.total + points - result.points[column]
            overrides["total"] = round(min(max(adjusted, 0), score.max_points), 2)
        overrides.pop(column, None)
        if points != (result.total if column == "total" else score.points[column]):
            overrides[column] = points


def _parse_points(row: Row, column: str, result: Result) -> float:
    score, cell = result.score, row[column].strip().replace(",", ".")
    maxima = {"total": score.max_points, CASE_QUESTION_ID: score.max_points - len(score.questions)}
    points = float(cell) if re.fullmatch(r"\d+\.?\d*|\.\d+", cell) else nan
    if not 0 <= points <= maxima.get(column, 1):
        raise ValueError(
            f"In marks.csv, {column} of {result.student} is {row[column]!r}. "
            f"Write a number from 0 to {maxima.get(column, 1)}."
        )
    return points


def _build_row(result: Result, notes: list[str]) -> dict[str, str | float]:
    student, score = result.student, result.score
    if result.selected:
        status = _GRADED_STATUSES[bool(notes)]
    else:
        status = "not marked" if result.history.errors else "missing"
    return {
        "id": student.id,
        "name": student.name,
        "total": result.total,
        "out_of": score.max_points,
        "status": status,
        **result.points,
        **{
            f"q{number}_answer": question.answer
            for number, question in enumerate(score.questions, 1)
        },
        "feedback": _get_page_name(student),
        "notes": " ".join(notes)[:2000],
        "late": result.lateness,
        _BASELINE_COLUMN: "|".join(map(_format_cell, [*result.points.values(), result.total])),
    }


def _get_page_name(student: Student) -> str:
    return f"{student.folder}.html"


def _format_cell(value: str | float) -> str:
    return escape_formula(value) if isinstance(value, str) else f"{value:g}"


def _is_edited(assignment: Assignment) -> bool:
    target, checksum_path = get_table_path(assignment), _get_checksum_path(assignment)
    checksums = checksum_path.read_text().split() if checksum_path.exists() else []
    return target.exists() and _compute_checksum(target.read_bytes()) not in checksums


def _get_checksum_path(assignment: Assignment) -> Path:
    return assignment.private_directory / "written_marks.txt"


def _compute_checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
