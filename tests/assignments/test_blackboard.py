"""Blackboard's gradebook, with numbers and headers in any language."""

import pytest

from support import platforms
from support.course_driver import BY_HAND_OPTIONS
from support.fake_platforms import parse_table
from support.platforms import PEOPLE

ENGLISH = ["Last Name", "First Name", "Username", "Student ID"]
GERMAN = ["Nachname", "Vorname", "Benutzername", "Kursteilnehmer-ID"]


@pytest.mark.parametrize(
    ("identity", "details", "expected"),
    [
        (ENGLISH, "Total Pts: 1,000 Score", "750"),
        (ENGLISH, "Total Pts: 1,000.5 Score", "750.38"),
        (ENGLISH, "Total Pts: 1.125 Score", "0.84"),
        (GERMAN, "Gesamtpunkte: 1.000 Punktzahl", "750"),
        (GERMAN, "Gesamtpunkte: 1 000 Punktzahl", "750"),
        (GERMAN, "Gesamtpunkte: 12,4 Punktzahl", "9,3"),
    ],
)
def test_upload_scales_grade_to_localized_maximum(course, identity, details, expected):
    header = f"Week 1 [{details}] |71"
    rows = (
        [person.last, person.first, person.username, person.student_id, "", "=2+2"]
        for person in PEOPLE
    )
    sheet = platforms.encode_table([[*identity, header, "Notes"], *rows], "utf-16", delimiter="\t")
    assert course.create_assignment(sheet, *BY_HAND_OPTIONS) == 0
    course.submit_three_notebooks(platforms.format_blackboard_path)
    course.grade_submissions()
    course.edit_points("weili", total="1.5")
    course.grade_submissions()
    upload = parse_table((course.directory / "upload.xls").read_bytes(), "utf-16", delimiter="\t")
    cells = ["Sørensen", "Weili", "weili", "0102", expected]
    assert upload[0] == dict(zip([*identity, header], cells, strict=True))
