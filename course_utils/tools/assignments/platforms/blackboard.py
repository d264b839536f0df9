"""Blackboard's gradebook export and its zip of submissions."""

import csv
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
    format_number,
    parse_number,
)
from course_utils.tools.assignments.sheets import Row, Sheet, encode_csv, normalize_name
from course_utils.tools.assignments.store import Student

# "Week 4 [Total Pts: 1,000 Score] |811"
_GRADE_HEADER = re.compile(
    r"(?P<title>.*?)(?: \[[^\[\]\d]*(?P<maximum>\d(?:[\d.,'’ ]*\d)?)?[^\[\]]*\])? ?\|\d+"
)
_USERNAME_INDEX = 2


class Blackboard(Platform):
    """The export has the last name, first name, username, other details and the grades."""

    name = "Blackboard"
    id_labels: ClassVar = {"Username": "username"}
    submission_pattern = re.compile(r"(?P<title_and_user>.+?)_attempt_\d{4}(?:-\d\d){5}")

    def matches_sheet(self, sheet: Sheet) -> bool:
        is_english = [*map(normalize_name, sheet.headers[:3])] == [
            "lastname",
            "firstname",
            "username",
        ]
        return is_english or any(map(_GRADE_HEADER.fullmatch, sheet.headers[3:]))

    def list_id_columns(self, sheet: Sheet, default_columns: list[str]) -> list[str]:
        return [sheet.headers[_USERNAME_INDEX], *default_columns]

    def list_name_columns(self, sheet: Sheet) -> list[str]:
        return sheet.headers[1::-1]

    def read_accounts(self, row: Row) -> dict[str, str]:
        return {"username": list(row.values())[_USERNAME_INDEX]}

    def find_submitters(self, match: re.Match[str], lookup: StudentLookup) -> list[Student]:
        # Both the title and the username may hold underscores.
        parts = match["title_and_user"].casefold().split("_")
        usernames = ("_".join(parts[start:]) for start in range(1, len(parts)))
        return [student for username in usernames for student in lookup("username", username)]

    def is_receipt(self, path: PurePosixPath) -> bool:
        return path.suffix == ".txt" and bool(self.submission_pattern.fullmatch(path.stem))

    def find_grade_column(self, sheet: Sheet, title: str, requested_name: str) -> GradeColumn:
        matches = {
            header: match for header in sheet.headers if (match := _GRADE_HEADER.fullmatch(header))
        }
        titles = {header: match["title"] for header, match in matches.items()}
        empty_headers = [
            header for header in titles if all(map(self.is_ungraded, sheet.get_column(header)))
        ]
        header = choose_column(titles, empty_headers, title, requested_name)
        decimal_mark = _detect_decimal_mark(sheet, list(matches.values()))
        maximum = parse_number(matches[header]["maximum"] or "", decimal_mark) if header else None
        return GradeColumn(header or title, maximum, decimal_mark)

    def is_ungraded(self, cell: str) -> bool:
        """A submission that awaits its grade has a translated text, such as "Needs Grading"."""
        return not re.match(r"\d|Exempt", cell)

    def build_upload(
        self, sheet: Sheet, column: GradeColumn, updates: Sequence[GradeUpdate]
    ) -> OutputFile:
        """Other assignments' columns are left out, because they may have changed."""
        grade_indexes = (
            index for index, header in enumerate(sheet.headers) if _GRADE_HEADER.fullmatch(header)
        )
        identity = sheet.headers[: next(grade_indexes, None)]
        rows = [[*identity, column.header]]
        for update in updates:
            grade = format_number(update.grade, column.decimal_mark)
            rows.append([*update.escape_cells(identity), grade])
        content = encode_csv(rows, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)
        return OutputFile("upload.xls", content)

    def describe_upload(self, sheet: Sheet, column: GradeColumn, path: Path) -> str:
        return f"In Blackboard, give {path} to the gradebook's upload."


def _detect_decimal_mark(sheet: Sheet, headers: list[re.Match[str]]) -> str:
    """English has a point. In another language, three digits follow a thousands separator."""
    if any("[Total Pts:" in header[0] for header in headers):
        return "."
    numbers = [header["maximum"] or "" for header in headers]
    numbers += [cell for header in headers for cell in sheet.get_column(header[0])]
    with_comma = re.compile(r"[\d.'’ ]+,(?!\d{3}$)\d+|\d{1,3}(\.\d{3})+")
    return "," if any(map(with_comma.fullmatch, numbers)) else "."
