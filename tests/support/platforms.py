"""Build the exports and submission paths of Moodle, Canvas and Blackboard for sample students."""

import csv
import io
from typing import NamedTuple


class Person(NamedTuple):
    first: str
    last: str
    username: str
    student_id: str
    number: int  # The platform's internal user id.

    @property
    def email(self):
        return f"{self.username}@example.org"


PEOPLE = [
    Person("Weili", "Sørensen", "weili", "0102", 2027),
    Person("Wei", "Li", "li", "2027", 103),
    Person("Wei", "Li", "w_li", "102", 104),
    Person("Aoife", "D'Arcy", "adarcy", "", 102),
]
TIMESTAMP = "Monday, 4 January 2027, 6:42 PM"


def encode_table(rows, encoding="utf-8-sig", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def build_moodle_worksheet(people, status="Submitted for grading", maximum="10.00", grades=None):
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
    header += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
    rows = []
    for person in people:
        grade = (grades or {}).get(person, "")
        times = [
            "-" if status.startswith("No submission") else TIMESTAMP,
            TIMESTAMP if grade else "-",
        ]
        identity = [f"Participant {person.number}", f"{person.first} {person.last}", person.email]
        rows.append([*identity, status, grade, maximum, "Yes", *times, "- Good,\nbut short"])
    return encode_table([[*header, "Feedback comments"], *rows])


def build_german_worksheet(people):
    header = ["ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Bewertung", "Bestwertung"]
    header += ["Bewertung änderbar", "Geändert (Abgabe)", "Geändert (Bewertung)"]
    other_cells = ["Abgegeben", "", "7,00", "Ja", "-", "-"]
    rows = (
        [
            f"Teilnehmer/in{person.number}",
            f"{person.first} {person.last}",
            person.email,
            *other_cells,
        ]
        for person in people
    )
    return encode_table([header, *rows])


def build_moodle_participants(people):
    rows = ([person.first, person.last, person.email, ""] for person in people)
    return encode_table([["First name", "Last name", "Email address", "Groups"], *rows])


def build_moodle_gradebook(people):
    header = ["First name", "Last name", "ID number", "Email address", "Course total (Real)"]
    return encode_table(
        [
            header,
            *(
                [person.first, person.last, person.student_id, person.email, "-"]
                for person in people
            ),
        ]
    )


def build_canvas_gradebook(people, maximum="25.00", grades=None):
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*header, "Warm-up (70)", "Week 1 (71)", "Current Score"],
        [*[""] * 6, "Manual Posting", ""],
        ["    Points Possible", *[""] * 4, "3.00", maximum, "(read only)"],
        *(
            [
                f"{person.last}, {person.first}",
                person.number,
                person.student_id,
                person.username,
                "A",
                "2.00",
            ]
            + [(grades or {}).get(person, ""), "66"]
            for person in people
        ),
        ["Student, Test", 9, "", "a1b2c3", "A", "", "", ""],
    ]
    return encode_table(rows, "utf-8")


def build_blackboard_gradebook(people, maximum="50", grades=None):
    header = ["Last Name", "First Name", "Username", "Student ID", "Availability"]
    header += ["Warm-up [Total Pts: 3 Score] |70", f"Week 1 [Total Pts: {maximum} Score] |71"]
    rows = (
        [
            person.last,
            person.first,
            person.username,
            person.student_id,
            "Yes",
            "2",
            (grades or {}).get(person, ""),
        ]
        for person in people
    )
    return encode_table([header, *rows], "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)


def format_moodle_path(person):
    name = f"{person.first} {person.last}".replace("'", "")
    return f"{name}_{person.number}_assignsubmission_file/assignment.ipynb"


def format_anonymous_moodle_path(person):
    return f"Participant_{person.number}_assignsubmission_file/assignment.ipynb"


def format_canvas_path(person, late_marker=""):
    return (
        f"{person.last}{person.first}".lower()
        + f"_{late_marker}{person.number}_9{person.number}_assignment-1.ipynb"
    )


def format_blackboard_path(person):
    return f"Week_1_{person.username}_attempt_2027-01-03-10-22-00_assignment.ipynb"
