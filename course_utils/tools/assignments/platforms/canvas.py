"""Canvas's gradebook export and its zip of submissions."""

import json
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import ClassVar

from course_utils.tools.assignments.platforms.base import (
    GradeColumn,
    GradeUpdate,
    OutputFile,
    Platform,
    StudentLookup,
    choose_column,
    encode_zip,
    format_number,
    parse_number,
)
from course_utils.tools.assignments.sheets import Row, Sheet, encode_csv
from course_utils.tools.assignments.store import Student

_NAME_HEADERS = (["Student"], ["LastName", "FirstName"])
_GRADE_HEADER = re.compile(r"(?P<title>.*) \(\d+\)")
_POINTS_LABEL = "Points Possible"
_HIDDEN_GRADE = "N/A"


class Canvas(Platform):
    """The export has the name, "ID", ids that depend on the account, "Section" and the grades."""

    name = "Canvas"
    account_type = "canvas"
    id_labels: ClassVar = {"SIS User ID": "student number", "SIS Login ID": "Canvas login name"}
    # "okafornia_[LATE_]USERID_FILEID_name" or, if anonymous, "[LATE_]anon_CODE_FILEID_name"
    submission_pattern = re.compile(
        r"(?P<prefix>(?i:late_)?anon_(?P<code>[A-Za-z0-9]{5})|\S+?_(?P<user>\d+))_(?P<file>\d+)_"
    )
    zip_instruction = "In Canvas, give {path} to “Re-Upload Submissions” on the assignment's page."

    def matches_sheet(self, sheet: Sheet) -> bool:
        return bool(self.list_name_columns(sheet)) and "Section" in sheet.headers

    def is_student_row(self, row: Row) -> bool:
        """The test student's name is translated, but its login is always a SHA-1 hash."""
        name = next(iter(row.values())).strip()
        is_test_student = name in ("Student, Test", "Test Student") or re.fullmatch(
            "[0-9a-f]{40}", row.get("SIS Login ID", "")
        )
        if is_test_student and not row.get("SIS User ID"):
            return False
        return bool(row["ID"]) or name not in ("", _POINTS_LABEL)

    def list_name_columns(self, sheet: Sheet) -> list[str]:
        matching = (
            headers
            for headers in _NAME_HEADERS
            if sheet.headers[: len(headers) + 1] == [*headers, "ID"]
        )
        return next(matching, [])[::-1]

    def read_accounts(self, row: Row) -> dict[str, str]:
        return {self.account_type: row["ID"]}

    def find_submitters(self, match: re.Match[str], lookup: StudentLookup) -> list[Student] | None:
        return [] if match["code"] else lookup(self.account_type, match["user"]) or None

    def is_late_submission(self, path: str) -> bool:
        return any(
            "LATE" in match["prefix"].upper().split("_") for match in self.match_paths([path])
        )

    def find_grade_column(self, sheet: Sheet, title: str, requested_name: str) -> GradeColumn:
        points = _get_points_row(sheet)
        titles = {
            header: match["title"]
            for header in sheet.headers
            if (match := _GRADE_HEADER.fullmatch(header))
            if parse_number(points.get(header) or "0") is not None  # A total has "(read only)".
        }
        rows = list(filter(self.is_student_row, sheet.rows))
        empty_headers = [
            header for header in titles if all(self.is_ungraded(row[header]) for row in rows)
        ]
        header = choose_column(titles, empty_headers, title, requested_name) or title
        return GradeColumn(header, parse_number(points.get(header, "")))

    def is_ungraded(self, cell: str) -> bool:
        return cell in ("", _HIDDEN_GRADE)

    def build_upload(
        self, sheet: Sheet, column: GradeColumn, updates: Sequence[GradeUpdate]
    ) -> OutputFile:
        """Return a CSV file with only the `updates`, since an empty cell would delete a grade."""
        identity = sheet.headers[: sheet.headers.index("Section") + 1]
        points = [_POINTS_LABEL, *[""] * (len(identity) - 1), format_number(column.maximum or 0)]
        rows = ([*update.escape_cells(identity), format_number(update.grade)] for update in updates)
        return OutputFile("upload.csv", encode_csv([[*identity, column.header], points, *rows]))

    def describe_upload(self, sheet: Sheet, column: GradeColumn, path: Path) -> str:
        instruction = f"In Canvas, give {path} to Grades > Import."
        if {row.get(column.header) for row in sheet.rows if row["ID"]} == {_HIDDEN_GRADE}:
            instruction += " While grading is anonymous, Canvas ignores it: post the grades first."
        return instruction

    def build_feedback_file(
        self, student: Student, paths: Sequence[str], page: bytes
    ) -> OutputFile | None:
        """Canvas attaches the entry to the latest submission, under that file's name and suffix."""
        account_id = student.accounts.get(self.account_type)
        matches = [
            match
            for match in self.match_paths(paths)
            if match["code"] or account_id in (match["user"], None)
            if _get_suffix(match) in _CONVERTERS
        ]
        # With several submitters of one student's notebook, the owner cannot be told from a copier.
        submitters = ({match[group] for match in matches} - {None} for group in ("code", "user"))
        if not matches or any(len(ids) > 1 for ids in submitters):
            return None
        latest = max(matches, key=lambda match: int(match["file"]))
        suffix = _get_suffix(latest)
        return OutputFile(f"{latest[0]}feedback{suffix}", _CONVERTERS[suffix](page))


def _get_points_row(sheet: Sheet) -> Row:
    return next((row for row in sheet.rows if row[sheet.headers[0]].strip() == _POINTS_LABEL), {})


def _get_suffix(match: re.Match[str]) -> str:
    return PurePosixPath(match.string).suffix.lower()


def _convert_to_notebook(page: bytes) -> bytes:
    """Return the page's body as a Markdown cell. On one line, it is a single HTML block."""
    # Imported here, because Jupyter's libraries are slow to load and only Canvas needs them.
    from nbformat.v4 import new_markdown_cell, new_notebook

    from course_utils.tools.kernels import KERNELSPEC

    body = page.decode().partition("<body>")[2].partition("</body>")[0]
    cell = new_markdown_cell("<div>" + body.replace("\n", "&#10;") + "</div>", id="feedback")
    return json.dumps(new_notebook(cells=[cell], metadata={"kernelspec": KERNELSPEC})).encode()


def _convert_to_zip(page: bytes) -> bytes:
    return encode_zip([OutputFile("feedback.html", page)])


_CONVERTERS = {".ipynb": _convert_to_notebook, ".zip": _convert_to_zip, ".html": lambda page: page}
