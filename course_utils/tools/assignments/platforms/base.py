"""The interface of a platform. Its defaults are those of a plain class list."""

import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import ClassVar, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from course_utils.tools.assignments.sheets import Row, Sheet, escape_formula, normalize_name
from course_utils.tools.assignments.store import Student

# Returns the students who have an identifier, given its type and value.
type StudentLookup = Callable[[str, str], list[Student]]


class GradeColumn(NamedTuple):
    """`maximum` is None if the sheet states none. `decimal_mark` is "" if either is accepted."""

    header: str
    maximum: float | None
    decimal_mark: str = ""


class GradeUpdate(NamedTuple):
    """A grade to upload. A change on the platform after `time` takes precedence over it."""

    row: Row
    grade: float
    time: float

    def escape_cells(self, headers: Iterable[str]) -> list[str]:
        """Return the row's cells under `headers`, safe to open in a spreadsheet."""
        return [escape_formula(self.row[header]) for header in headers]


class OutputFile(NamedTuple):
    name: str
    content: bytes


class Platform:
    name = ""
    # The key in `Student.accounts` of the platform's own user number.
    account_type = ""
    # Preferred id columns, each with the name under which a student knows it.
    id_labels: ClassVar[dict[str, str]] = {}
    # The prefix that the platform gives to a submission's file or directory.
    submission_pattern = re.compile("(?!)")
    # What to do with a zip of handouts or of feedback. `{path}` is its path.
    zip_instruction = "The students' pages are in {path}. Send each student their own."

    # Class lists

    def matches_sheet(self, sheet: Sheet) -> bool:
        """Return whether the platform exported `sheet`, and imports grades in that format."""
        return False

    def is_student_row(self, row: Row) -> bool:
        return True

    def list_id_columns(self, sheet: Sheet, default_columns: list[str]) -> list[str]:
        """Return the columns that can hold the id, in order of preference."""
        return [*filter(None, map(sheet.find_header, self.id_labels)), *default_columns]

    def list_name_columns(self, sheet: Sheet) -> list[str]:
        return []

    def read_accounts(self, row: Row) -> dict[str, str]:
        return {}

    def is_internal_id(self, student: Student) -> bool:
        """Return whether the student's id is one that the platform hides from them."""
        return False

    # Submissions

    def match_paths(self, paths: Iterable[str]) -> list[re.Match[str]]:
        """Return the match of `submission_pattern` in each path that has one."""
        split_paths = (PurePosixPath(path).parts for path in paths)
        matches = (filter(None, map(self.submission_pattern.match, parts)) for parts in split_paths)
        return [match for path_matches in matches if (match := next(path_matches, None))]

    def find_submitters(self, match: re.Match[str], lookup: StudentLookup) -> list[Student] | None:
        """Return the possible submitters of a file, or None if `match` may be a coincidence."""
        return None

    def is_receipt(self, path: PurePosixPath) -> bool:
        return False

    def is_late_submission(self, path: str) -> bool:
        return False

    def read_lateness(self, sheet: Sheet) -> dict[int, str]:
        """Return the sheet's text about each late submission, by row index."""
        return {}

    def is_other_assignment(
        self, rows: Mapping[Student, Row], paths: Mapping[str, Sequence[str]]
    ) -> bool:
        """Return whether `rows` contradict the submissions' `paths`, or else the stored accounts.

        `paths` is by student id.
        """
        return False

    # Grades

    def find_grade_column(self, sheet: Sheet, title: str, requested_name: str) -> GradeColumn:
        """Return the column `requested_name` (from --column), or else that of `title`."""
        raise ValueError(
            f"{sheet.name} is no sheet that takes grades. Name Moodle's grading worksheet, or the "
            "gradebook of Canvas or Blackboard."
        )

    def is_ungraded(self, cell: str) -> bool:
        return not cell

    def build_upload(
        self, sheet: Sheet, column: GradeColumn, updates: Sequence[GradeUpdate]
    ) -> OutputFile:
        raise NotImplementedError

    def describe_upload(self, sheet: Sheet, column: GradeColumn, path: Path) -> str:
        raise NotImplementedError

    # Files for students

    def get_handout_name(self, student: Student) -> str | None:
        """Return the handout's name in a zip that the platform distributes, if it can."""
        return None

    def build_feedback_file(
        self, student: Student, paths: Sequence[str], page: bytes
    ) -> OutputFile | None:
        """Return the zip entry that delivers `page`, given the paths of the student's files."""
        return OutputFile(f"{student.folder}.html", page)


def encode_zip(files: Iterable[OutputFile]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.name, file.content)
    return content.getvalue()


def parse_number(text: str, decimal_mark: str = "") -> float | None:
    """Parse a localized number. By default, its last separator is the decimal mark."""
    if not re.fullmatch(r"\d[\d.,٫\s'’]*", text):
        return None
    mark = decimal_mark or "".join(re.findall("[.,٫]", text)[-1:]) or "."
    integer, _, fraction = text.partition(mark)
    return float(f"{re.sub(r'\D', '', integer)}.{re.sub(r'\D', '', fraction)}")


def format_number(number: float, decimal_mark: str = "") -> str:
    return f"{number:.10g}".replace(".", decimal_mark or ".")


def choose_column(
    titles: Mapping[str, str], empty_headers: Sequence[str], title: str, requested_name: str
) -> str | None:
    """Return the gradebook's header for the assignment `title`, or None if it has none.

    `titles` holds the title of each assignment in the gradebook, by header.
    """
    name = normalize_name(requested_name or title)
    headers = [
        header
        for header in titles
        if name in (normalize_name(header), normalize_name(titles[header]))
    ]
    if len(headers) > 1 or (requested_name and not headers):
        raise ValueError(f"Name one of these columns with --column: {list(titles)}.")
    if not headers and len(titles) == len(empty_headers) == 1:
        # The only column is not this assignment's if the titles differ as "Week 4" and "week5" do.
        title_numbers, column_numbers = (
            set(map(int, re.findall(r"\d+", text))) for text in (title, *titles.values())
        )
        is_conflict = title_numbers and column_numbers and title_numbers.isdisjoint(column_numbers)
        headers = [] if is_conflict else list(titles)
    return next(iter(headers), None)
