"""Gradebooks that export and import by the rules in each platform's source or manual."""

import csv
import io
import time
from datetime import datetime

from support import platforms


def parse_table(content, encoding="utf-8-sig", **dialect):
    return list(csv.DictReader(io.StringIO(content.decode(encoding), newline=""), **dialect))


class FakePlatform:
    def __init__(self, people, maximum):
        self.people, self.maximum = people, maximum
        self.grades, self.modified_times = {}, {}

    def set_grade(self, person, grade):
        self.grades[person] = grade
        self.modified_times[person] = time.time()

    def format_grades(self):
        return {
            person: f"{grade:,.2f}" for person, grade in self.grades.items() if grade is not None
        }

    def upload_feedback(self):
        """In Moodle, the first file creates a student's grade record."""


class FakeMoodle(FakePlatform):
    """Version 5.3, with "Allow updating records" left off."""

    get_path = staticmethod(platforms.format_moodle_path)

    def export_gradebook(self):
        grades = {person: grade.replace(",", "") for person, grade in self.format_grades().items()}
        return platforms.build_moodle_worksheet(
            self.people, maximum=f"{self.maximum:.2f}", grades=grades
        )

    def upload_grades(self, directory):
        by_identifier = {f"Participant {person.number}": person for person in self.people}
        for row in parse_table((directory / "upload.csv").read_bytes()):
            person, grade = by_identifier[row["Identifier"]], float(row["Grade"] or 0)
            sheet_time = datetime.fromisoformat(row["Last modified (grade)"]).timestamp()
            is_stale = self.modified_times.get(person, 0) > sheet_time + 60
            if grade and grade <= self.maximum and not is_stale:
                self.set_grade(person, round(grade, 5))

    def upload_feedback(self):
        self.modified_times = dict.fromkeys(self.people, time.time()) | self.modified_times


class FakeCanvas(FakePlatform):
    """An empty cell deletes a grade, and the row "Points Possible" sets the maximum."""

    get_path = staticmethod(platforms.format_canvas_path)

    def export_gradebook(self):
        return platforms.build_canvas_gradebook(
            self.people, f"{self.maximum:,.2f}", self.format_grades()
        )

    def upload_grades(self, directory):
        by_id = {str(person.number): person for person in self.people}
        for row in parse_table((directory / "upload.csv").read_bytes()):
            cell = row["Week 1 (71)"]
            if "Points Possible" in row["Student"]:
                self.maximum = float(cell)
            else:
                self.set_grade(by_id[row["ID"]], float(cell) if cell else None)


class FakeBlackboard(FakePlatform):
    get_path = staticmethod(platforms.format_blackboard_path)

    def export_gradebook(self):
        grades = dict.fromkeys(self.people, "Needs Grading") | self.format_grades()
        return platforms.build_blackboard_gradebook(self.people, f"{self.maximum:,}", grades)

    def upload_grades(self, directory):
        by_username = {person.username: person for person in self.people}
        for row in parse_table((directory / "upload.xls").read_bytes(), "utf-16", delimiter="\t"):
            cell = row[f"Week 1 [Total Pts: {self.maximum:,} Score] |71"]
            self.set_grade(by_username[row["Username"]], float(cell))
