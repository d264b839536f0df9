"""The platform's latest worksheet or gradebook, kept between runs."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from course_utils.atomic_write import write_atomically
from course_utils.tools.assignments.platforms import Platform, detect_platform_from_sheet
from course_utils.tools.assignments.platforms.base import GradeColumn
from course_utils.tools.assignments.sheets import Sheet
from course_utils.tools.assignments.store import Assignment, Student, encode_json, read_json
from course_utils.tools.assignments.submission_history import SubmissionHistory


@dataclass
class Gradebook:
    """`column` is the header of this assignment's grades, or "" before one is chosen."""

    sheet: Sheet
    column: str = ""

    @classmethod
    def load_latest(cls, assignment: Assignment, new_sheet: Sheet | None = None) -> Self | None:
        """Return the stored gradebook, if any, with `new_sheet` in place of its sheet."""
        if not (path := _get_record_path(assignment)).exists():
            return cls(new_sheet) if new_sheet else None
        record = read_json(path)
        return cls(new_sheet or Sheet(**record["sheet"]), record["column"])

    def save_record(self, assignment: Assignment) -> None:
        write_atomically(encode_json(asdict(self)), _get_record_path(assignment))

    @cached_property
    def platform(self) -> Platform:
        return detect_platform_from_sheet(self.sheet)

    def select_column(self, title: str, requested_name: str) -> GradeColumn:
        """Return the column for the grades, and keep an existing one for later runs."""
        column = self.platform.find_grade_column(self.sheet, title, requested_name or self.column)
        if column.maximum == 0:
            raise ValueError(
                f"In {self.sheet.name}, {column.header!r} is worth 0 points, so every grade would "
                f"be 0. Set its points in {self.platform.name}, export the sheet again, and name "
                "it with --sheet."
            )
        self.column = column.header if column.header in self.sheet.headers else ""
        return column

    def is_other_assignment(
        self, students: dict[int, Student], histories: dict[str, SubmissionHistory]
    ) -> bool:
        """Return whether the sheet was exported from another assignment on the platform.

        `students` are by row index, with the accounts that they had before this sheet.
        """
        rows = {student: self.sheet.rows[index] for index, student in students.items()}
        paths = {
            student_id: [submission.path for submission in history.submissions]
            for student_id, history in histories.items()
        }
        return self.platform.is_other_assignment(rows, paths)


def _get_record_path(assignment: Assignment) -> Path:
    return assignment.private_directory / "sheet.json"
