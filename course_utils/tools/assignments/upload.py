"""Select the grades to upload, and preserve those that were entered on the platform."""

import re
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from course_utils.atomic_write import write_atomically
from course_utils.tools.assignments import grade_table
from course_utils.tools.assignments.gradebook import Gradebook
from course_utils.tools.assignments.platforms.base import GradeColumn, GradeUpdate, parse_number
from course_utils.tools.assignments.store import Assignment, encode_json, read_json
from course_utils.tools.assignments.submission_history import get_history_path
from course_utils.tools.assignments.submission_selection import Result


class Action(Enum):
    NONE = auto()  # The platform has the grade, or there is none to upload.
    SET = auto()
    REPLACE = auto()  # The platform has another grade, from an earlier upload.
    KEEP = auto()  # The platform has another grade, which was set there.
    WITHDRAW = auto()  # The platform has an uploaded grade, but no submission counts any more.


class Decision(NamedTuple):
    action: Action
    grade: float | None
    platform_grade: str


@dataclass
class UploadLog:
    """One student's grades that an upload may replace, oldest first, and the time of the last.

    They are those of earlier uploads, and the 0 that a teacher gives for missing work.
    """

    grades: list[float] = field(default_factory=list)
    time: float = 0.0

    def reconcile_grade(
        self, grade: float | None, cell: str, decimal_mark: str, export_time: float
    ) -> Action:
        """Compare `grade` with the platform's `cell`, which is "" if ungraded, and log it."""

        def matches_cell(value: float) -> bool:
            return _is_rounded_value(cell, value, decimal_mark)

        index = next((i for i, value in enumerate(self.grades) if matches_cell(value)), None)
        del self.grades[: index or 0]  # Older uploads have been overwritten on the platform.
        if grade is None:
            self.grades, self.time = self.grades or [0.0], time.time()
            return Action.WITHDRAW if index is not None and self.grades[0] else Action.NONE
        if self.grades == [0] and not cell and export_time > self.time:
            self.grades = []  # No 0 was given, so one that appears later is a penalty.
        if cell and index is None and not matches_cell(grade):
            return Action.KEEP
        if self.grades[-1:] != [grade]:
            self.grades, self.time = [*self.grades, grade], time.time()
        if matches_cell(grade):
            # An upload since the export may have set another of the logged grades.
            return Action.NONE if len(self.grades) == 1 else Action.SET
        return Action.REPLACE if cell else Action.SET


class Upload:
    """The grades for one gradebook, scaled to its maximum. `results` are by row index."""

    def __init__(
        self,
        assignment: Assignment,
        gradebook: Gradebook,
        column: GradeColumn,
        results: Mapping[int, Result],
    ) -> None:
        self._assignment, self.gradebook = assignment, gradebook
        self._max_points = next(iter(results.values())).score.max_points
        self.maximum = column.maximum or self._max_points
        self.column = column._replace(maximum=self.maximum)
        self._logs = self._load_logs()
        self.decisions: dict[str, Decision] = {}
        self.updates: list[GradeUpdate] = []
        for index, result in results.items():
            self._add_result(index, result)

    def write_file(self) -> Path:
        """Write the upload and return its path. The log goes first, so that it misses no grade."""
        records = {student_id: asdict(log) for student_id, log in self._logs.items()}
        write_atomically(encode_json(records), self._log_path)
        self.gradebook.save_record(self._assignment)
        file = self.gradebook.platform.build_upload(self.gradebook.sheet, self.column, self.updates)
        write_atomically(file.content, path := self._assignment.directory / file.name)
        return path

    @property
    def _log_path(self) -> Path:
        return self._assignment.private_directory / "uploads.json"

    def _add_result(self, row_index: int, result: Result) -> None:
        sheet = self.gradebook.sheet
        cell = sheet.rows[row_index].get(self.column.header, "").strip()
        cell = "" if self.gradebook.platform.is_ungraded(cell) else cell
        grade = self._scale_points(result.total) if result.has_grade else None
        log = self._logs.setdefault(result.student.id, UploadLog())
        action = log.reconcile_grade(grade, cell, self.column.decimal_mark, sheet.modified_time)
        self.decisions[result.student.id] = Decision(action, grade, cell)
        if grade is not None and action in (Action.SET, Action.REPLACE):
            # An empty cell shows that nobody had set a grade when the sheet was exported.
            update_time = log.time if cell else max(log.time, sheet.modified_time)
            self.updates.append(GradeUpdate(sheet.rows[row_index], grade, update_time))

    def _scale_points(self, points: float) -> float:
        return min(round(self.maximum * points / self._max_points, 2), self.maximum)

    def _load_logs(self) -> dict[str, UploadLog]:
        if self._log_path.exists():
            return {key: UploadLog(**record) for key, record in read_json(self._log_path).items()}
        # Format 3 has no log, but marks.csv has the points of its last upload.
        if not (history_path := get_history_path(self._assignment)).exists():
            return {}
        last_run_time = history_path.stat().st_mtime
        return {
            student_id: UploadLog([self._scale_points(total or 0)], last_run_time)
            for student_id, total in grade_table.read_written_totals(self._assignment).items()
        }


def _is_rounded_value(cell: str, value: float, decimal_mark: str) -> bool:
    """Return whether `cell` shows `value`, in as many decimal places as it has."""
    if (number := parse_number(cell, decimal_mark)) is None:
        return False
    fraction = re.search(rf"[{decimal_mark or '.,٫'}](\d+)$", cell)
    return abs(number - value) <= 0.5 * 10 ** -len(fraction[1] if fraction else "") + 1e-9
