"""Run `course assign` and `course grade` in a temporary directory, and read their results."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from course_utils.exercises.saved_answers import RECORD_LABEL
from course_utils.tools.assignments.migration import load_assignment
from course_utils.tools.cli import main
from support.platforms import PEOPLE
from support.students import fill_in_answers, run_cells, save_notebook

BY_HAND_OPTIONS = ("--lessons", "04.1", "04.4")


@dataclass
class CourseDriver:
    """`root` holds the roster, the assignment's directory and the submissions."""

    root: Path

    @property
    def directory(self):
        return self.root / "week1"

    @property
    def submission_directory(self):
        return self.root / "in"

    def create_assignment(self, roster, *options):
        (self.root / "class.csv").write_bytes(
            roster.encode() if isinstance(roster, str) else roster
        )
        self.submission_directory.mkdir(exist_ok=True)
        return main(
            ["assign", str(self.directory), "--roster", str(self.root / "class.csv"), *options]
        )

    def get_handout_directory(self, student):
        return self.directory / "handout" / student

    def get_key_path(self, student):
        return self.directory / "private" / "keys" / f"{student}.json"

    def load_key(self, student):
        return json.loads(self.get_key_path(student).read_bytes())

    def answer_handout(self, student, answers):
        """Return the student's notebook, run with the code in `answers`, by question."""
        directory = self.get_handout_directory(student)
        return run_cells(fill_in_answers(directory, answers), directory)

    def solve_handout(self, student):
        questions = enumerate(self.load_key(student)["questions"], 1)
        return self.answer_handout(
            student,
            {number: f"ANSWER = {question['key']['right']!r}" for number, question in questions},
        )

    def solve_handout_partially(self, student, point_count):
        """Return the notebook with the first `point_count` answers right, and the others wrong."""
        answers = {
            number: f"ANSWER = {question['key']['right'] if number <= point_count else -0.5!r}"
            for number, question in enumerate(self.load_key(student)["questions"], 1)
        }
        return self.answer_handout(student, answers)

    def submit_three_notebooks(self, get_path):
        """The first three of `PEOPLE` submit notebooks that earn 2, 1 and 0 points."""
        for person, student, points in zip(
            PEOPLE, self.list_directories(), [2, 1, 0], strict=False
        ):
            self.submit_notebook(self.solve_handout_partially(student, points), get_path(person))

    def list_directories(self):
        return [student.folder for student in load_assignment(self.directory).students]

    def write_sheet(self, content):
        """Save a platform's export, and return the options that name it."""
        (self.root / "sheet.csv").write_bytes(content)
        return "--sheet", str(self.root / "sheet.csv")

    def run_grade(self, *arguments):
        """Return the exit status."""
        return main(["grade", str(self.directory), *map(str, arguments)])

    def edit_points(self, student_id, **cells):
        """Save marks.csv as a German Excel would: sorted, with semicolons, and 7 for 007."""
        rows = [row | (cells if row["id"] == student_id else {}) for row in self.read_rows()]
        with (self.directory / "marks.csv").open("w", encoding="cp1252", newline="") as file:
            writer = csv.DictWriter(file, [*rows[0], "my notes"], delimiter=";")
            writer.writeheader()
            writer.writerows(row | {"id": row["id"].lstrip("0")} for row in reversed(rows))

    def submit_notebook(self, notebook, path):
        save_notebook(notebook, self.submission_directory / path)

    def grade_submissions(self, submissions=None, *options):
        """Return each student's total."""
        assert self.run_grade(submissions or self.submission_directory, *options) == 0
        return {row["id"]: float(row["total"]) for row in self.read_rows()}

    def read_rows(self, file_name="marks.csv"):
        with (self.directory / file_name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def read_report(self, student=""):
        lines = (self.directory / "report.txt").read_text("utf-8").splitlines()
        return "\n".join(line for line in lines if line.startswith(student))

    def read_feedback(self, student):
        return (self.directory / "feedback" / f"{student}.html").read_text("utf-8")


def find_answer_cell(notebook, question):
    return next(cell for cell in notebook["cells"] if cell["id"] == f"answer-{question}")


def get_output_text(cell):
    return "\n".join(
        "".join(output["data"]["text/plain"]).partition(RECORD_LABEL)[0]
        for output in cell["outputs"]
    )


def read_zip(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
