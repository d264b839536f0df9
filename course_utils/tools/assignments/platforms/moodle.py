"""Moodle's grading worksheet and zip files. Headers are translated, so columns go by position."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from course_utils.tools.assignments.platforms.base import (
    GradeColumn,
    GradeUpdate,
    OutputFile,
    Platform,
    StudentLookup,
    format_number,
    parse_number,
)
from course_utils.tools.assignments.sheets import Row, Sheet, encode_csv, normalize_name
from course_utils.tools.assignments.store import NOTEBOOK_NAME, Student

# "Participant 61" or "参加者61". The number is unique to one student in one assignment.
_IDENTIFIER = re.compile(r"(?P<prefix>\D+)(?P<number>\d+)")
# A dash, or a date and time in any language: a year and at least two more numbers.
_TIMESTAMP = re.compile(r"-|(?=.{12,80}$)(?=.*\d{4})\D*\d+\D+\d+\D+\d.*")
# Moodle 5.3 discards an uploaded 0. This value passes, and is 0 in its five decimal places.
_ZERO_GRADE = "0.000001"


class Moodle(Platform):
    """A worksheet has these columns, of which those in brackets depend on the settings.

    Identifier, [name, identity fields], status, [dates, group, graders], grade, [maximum or
    scale], [workflow state], editable, [submission time, online text], grade time, [comments].
    """

    name = "Moodle"
    account_type = "moodle"
    submission_pattern = re.compile(r"(?P<name>[^_]*)_(?P<number>\d+)_assignsubmission_")
    zip_instruction = "In Moodle, give {path} to “Upload feedback files in a zip”."

    def matches_sheet(self, sheet: Sheet) -> bool:
        matches = list(map(_IDENTIFIER.fullmatch, sheet.get_column(sheet.headers[0])))
        prefixes = {match["prefix"] if match else None for match in matches}
        if len(prefixes) > 1 or None in prefixes:
            return False
        time_indexes = _list_time_indexes(sheet)
        editable = (
            sheet.get_column(sheet.headers[index - 1]) for index in time_indexes[-2:] if index > 3
        )
        return any(map(_is_boolean_column, editable))

    def list_id_columns(self, sheet: Sheet, default_columns: list[str]) -> list[str]:
        identifier = sheet.headers[0]  # Some languages call it ID, but no student knows it.
        return [*(header for header in default_columns if header != identifier), identifier]

    def list_name_columns(self, sheet: Sheet) -> list[str]:
        is_anonymous = _find_maximum_index(sheet) == 3 or sheet.headers[1] == _find_status_header(
            sheet
        )
        return [] if is_anonymous else sheet.headers[1:2]

    def read_accounts(self, row: Row) -> dict[str, str]:
        return {self.account_type: _read_participant_number(row)}

    def is_internal_id(self, student: Student) -> bool:
        match = _IDENTIFIER.fullmatch(student.id)
        return bool(match and match["number"] == student.accounts.get(self.account_type))

    def find_submitters(self, match: re.Match[str], lookup: StudentLookup) -> list[Student]:
        by_number = lookup(self.account_type, match["number"])
        return by_number or lookup("name", normalize_name(match["name"]))

    def read_lateness(self, sheet: Sheet) -> dict[int, str]:
        """Parse statuses such as "Submitted - 2 hours late". An extension's date has a year."""
        status, time_indexes = _find_status_header(sheet), _list_time_indexes(sheet)
        if not status or len(time_indexes) < 2:
            return {}
        return {
            index: part
            for index, row in enumerate(sheet.rows)
            if row[sheet.headers[time_indexes[-2]]] != "-"  # Skip work that is still overdue.
            for part in row[status].split(" - ")[1:2]
            if re.search(r"\d", part) and not re.search(r"\d{4}", part)
        }

    def is_other_assignment(
        self, rows: Mapping[Student, Row], paths: Mapping[str, Sequence[str]]
    ) -> bool:
        matches = [
            match
            for student, row in rows.items()
            for match in self.match_paths(paths.get(student.id, []))
            # A group's submission has the group's name and number instead.
            if normalize_name(match["name"]) not in map(normalize_name, list(row.values())[2:])
        ]
        stored = {student.accounts.get(self.account_type) for student in rows} - {None}
        known_numbers = {match["number"] for match in matches} or stored
        sheet_numbers = map(_read_participant_number, rows.values())
        return bool(known_numbers) and known_numbers.isdisjoint(sheet_numbers)

    def find_grade_column(self, sheet: Sheet, title: str, requested_name: str) -> GradeColumn:
        if not (index := _find_maximum_index(sheet)):
            raise ValueError(
                f"{sheet.name} has no maximum grade. Set the assignment's grade type to “Point” "
                "in Moodle, download the worksheet again, and name it with --sheet."
            )
        maximum = parse_number(sheet.get_column(sheet.headers[index])[0])
        return GradeColumn(sheet.headers[index - 1], maximum)

    def build_upload(
        self, sheet: Sheet, column: GradeColumn, updates: Sequence[GradeUpdate]
    ) -> OutputFile:
        """Moodle reads a decimal point in any language, and skips a grade modified after its time.

        Without the columns of comments, the upload cannot restore outdated ones.
        """
        identity = [sheet.headers[0], *self.list_name_columns(sheet)]
        rows = [[*identity, column.header, sheet.headers[_list_time_indexes(sheet)[-1]]]]
        for update in updates:
            grade = format_number(update.grade) if update.grade else _ZERO_GRADE
            timestamp = datetime.fromtimestamp(int(update.time), UTC).isoformat()
            rows.append([*update.escape_cells(identity), grade, timestamp])
        return OutputFile("upload.csv", encode_csv(rows))

    def describe_upload(self, sheet: Sheet, column: GradeColumn, path: Path) -> str:
        return (
            f"In Moodle, give {path} to “Upload grading worksheet”, before you upload the feedback."
        )

    def get_handout_name(self, student: Student) -> str | None:
        number = student.accounts.get(self.account_type)
        return number and _build_entry_name(number, NOTEBOOK_NAME)

    def build_feedback_file(
        self, student: Student, paths: Sequence[str], page: bytes
    ) -> OutputFile | None:
        numbers = {match["number"] for match in self.match_paths(paths)}
        if account_number := student.accounts.get(self.account_type):
            numbers = {account_number}
        if len(numbers) != 1:
            return None
        return OutputFile(_build_entry_name(numbers.pop(), "feedback.html"), page)


def _build_entry_name(participant_number: str, file_name: str) -> str:
    return f"x_{participant_number}_assignsubmission_file/{file_name}"


def _read_participant_number(row: Row) -> str:
    return re.sub(r"\D", "", next(iter(row.values())))


def _list_time_indexes(sheet: Sheet) -> list[int]:
    columns = map(sheet.get_column, sheet.headers)
    return [index for index, cells in enumerate(columns) if all(map(_TIMESTAMP.fullmatch, cells))]


def _is_boolean_column(cells: list[str]) -> bool:
    return len(set(cells)) <= 2 and all(re.fullmatch(r"[^\d-]\D*", cell) for cell in cells)


def _find_maximum_index(sheet: Sheet) -> int | None:
    """Find the column with one number throughout, between the grades and "editable"."""
    time_indexes = set(_list_time_indexes(sheet))
    for index in reversed(range(3, len(sheet.headers) - 2)):
        grades, maxima, following = map(sheet.get_column, sheet.headers[index - 1 : index + 2])
        if (
            len(set(maxima)) == 1
            and parse_number(maxima[0]) is not None
            and all(parse_number(grade or "0") is not None for grade in grades)
            and _is_boolean_column(following)
            and time_indexes & {index + 2, index + 3}
        ):
            return index
    return None


def _find_status_header(sheet: Sheet) -> str:
    """Return the status header: a known one, or else the first whose cells join several parts."""
    headers = sheet.headers[1 : _find_maximum_index(sheet)]
    joined = (
        header for header in headers if any(" - " in cell for cell in sheet.get_column(header))
    )
    return sheet.find_header("Status", "Statut", "Estado", "Stato") or next(joined, "")
