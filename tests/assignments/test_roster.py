"""Class lists, as spreadsheets save them and platforms export them."""

import re

import pandas as pd
import pytest

from course_utils.tools.assignments.migration import load_assignment
from course_utils.tools.assignments.roster import read_roster
from course_utils.tools.assignments.sheets import read_sheet
from course_utils.tools.cli import main
from support import platforms
from support.course_driver import BY_HAND_OPTIONS

PEOPLE = platforms.PEOPLE
EMAILS = [person.email for person in PEOPLE]


def read_names(path):
    return {entry.id: entry.name for entry in read_roster(read_sheet(path)[0]).entries}


def list_enrolled_ids(course):
    return [student.id for student in load_assignment(course.directory).students]


@pytest.mark.parametrize(
    "content",
    [
        "id,name\n007,Zoë Ng\n1.10,B\n1.1,C\nNA,D\n".encode(),
        "Name;ID\r\nZoë Ng;007\r\n;\r\nB;1.10\r\nC; 1.1\r\nD;NA\r\nD;NA\r\n\r\n".encode("cp1252"),
        "Student ID\tFirst name\tSurname\n007\tZoë\tNg\n1.10\tB\t\n1.1\tC\t\nNA\tD\t\n".encode(
            "utf-16"
        ),
        None,
    ],
)
def test_roster_is_read_from_spreadsheet_formats(content, tmp_path):
    expected = {"007": "Zoë Ng", "1.10": "B", "1.1": "C", "NA": "D"}
    path = tmp_path / ("class.csv" if content else "class.xlsx")
    if content:
        path.write_bytes(content)
    else:
        pd.DataFrame(expected.items(), columns=["ID", "Name"]).to_excel(path, index=False)
    assert read_names(path) == expected


@pytest.mark.parametrize("separator", ["\n", "\n\n", '\n""\n'])
@pytest.mark.parametrize(
    "ids",
    [["007", "08", "9"], ["1", "2", "3", "6"], ["1.10", "1.1"], ["NA"], ["a.b@x.edu", "c.d@x.edu"]],
)
def test_single_column_roster_skips_blank_rows(ids, separator, tmp_path):
    (tmp_path / "class.csv").write_text(f"ID\n{separator.join(ids)}{separator}")
    assert list(read_names(tmp_path / "class.csv")) == ids


@pytest.mark.parametrize(
    ("export", "column", "ids", "expected_text"),
    [
        (platforms.build_moodle_worksheet, "Email address", EMAILS, "handouts-moodle.zip"),
        (platforms.build_german_worksheet, "E-Mail-Adresse", EMAILS, "handouts-moodle.zip"),
        (platforms.build_moodle_participants, "Email address", EMAILS, "Post "),
        (platforms.build_moodle_gradebook, "Email address", EMAILS, "'ID number' is not the id"),
        (
            platforms.build_canvas_gradebook,
            "SIS Login ID",
            [person.username for person in PEOPLE],
            "'Student, Test'",
        ),
        (
            platforms.build_blackboard_gradebook,
            "Username",
            [person.username for person in PEOPLE],
            "Post ",
        ),
    ],
)
def test_platform_export_is_accepted_as_roster(course, export, column, ids, expected_text, capsys):
    assert course.create_assignment(export(PEOPLE), *BY_HAND_OPTIONS) == 0
    output = capsys.readouterr().out
    assert f"The id is the column {column!r}" in output and expected_text in output
    assert f"Students: {len(ids)}. Questions: 2. Points: 2. Minutes: about " in output
    assert list_enrolled_ids(course) == ids
    assert PEOPLE[0].last in load_assignment(course.directory).students[0].name


def test_id_column_option_selects_column(course, capsys):
    assert (
        course.create_assignment(
            platforms.build_canvas_gradebook(PEOPLE), *BY_HAND_OPTIONS, "--id-column", "Login"
        )
        == 1
    )
    assert "has no column 'Login'" in capsys.readouterr().err
    assert (
        course.create_assignment(
            platforms.build_canvas_gradebook(PEOPLE), *BY_HAND_OPTIONS, "--id-column", "id"
        )
        == 0
    )
    assert course.create_assignment(platforms.build_canvas_gradebook(PEOPLE), *BY_HAND_OPTIONS) == 0
    assert list_enrolled_ids(course) == [str(person.number) for person in PEOPLE]


@pytest.mark.parametrize("id_spellings", [("007", "7"), ("7", "007"), ("007", "7.0")])
def test_id_without_leading_zeros_matches_enrolled_student(course, id_spellings, capsys):
    first, second = id_spellings
    assert course.create_assignment(f"id,name\n{first},Ann Lee\n", *BY_HAND_OPTIONS) == 0
    assert course.create_assignment(f"id,name\n{second},Ann Lee\n9,Bob\n", *BY_HAND_OPTIONS) == 0
    assert (
        list_enrolled_ids(course) == [first, "9"]
        and f"{second} is {first}" in capsys.readouterr().out
    )
    assert course.create_assignment(f"id,name\n{second},Cy Wu\n", *BY_HAND_OPTIONS) == 1
    assert "may or may not be" in capsys.readouterr().err
    assert (
        course.create_assignment(f"id,name\n{second},Cy Wu\n{first},Ann Lee\n", *BY_HAND_OPTIONS)
        == 0
    )
    assert list_enrolled_ids(course) == [first, "9", second]


def test_roster_of_other_type_matches_enrolled_students(course, capsys):
    numbered = [person for person in PEOPLE if person.student_id]
    assert (
        course.create_assignment(platforms.build_moodle_gradebook(numbered), *BY_HAND_OPTIONS) == 0
    )
    assert course.create_assignment(platforms.build_moodle_worksheet(PEOPLE), *BY_HAND_OPTIONS) == 0
    assert list_enrolled_ids(course) == [person.student_id or person.email for person in PEOPLE]
    assert course.create_assignment("login\nsomeone\n", *BY_HAND_OPTIONS) == 1
    assert "enrolled by 'ID number'" in capsys.readouterr().err
    assert len(list_enrolled_ids(course)) == len(PEOPLE)


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        (b"Spring class\n\nid,name\nann,Ann\nbob,Bob\n", "Spring class"),
        ("id;name\n1;Zoë\n2;Bo\n".encode("cp1252"), "read as Windows-1252. If that is wrong"),
        (b"id,name\nann,Ann\nbob,Bob,Lee\ncy,Cy\n", "line 3"),
        (b"id,name\nann,Ann\nbob,Bob\nsee you in spring,\n", "see you in spring"),
        ("id,name\nann,Ann\n".encode("utf-16-le"), "UTF-16"),
        (b"1,2\n3,4\n5,7\n", "no header"),
        (b'id,name\nann,"Ann\nbob,Bob\n', "quotation marks"),
        (b"id name\n1 Ann\n2 Bob\n", "split at spaces"),
    ],
)
def test_reader_messages_mention_no_python_options(tmp_path, content, expected_text, capsys):
    (tmp_path / "class.csv").write_bytes(content)
    main(["assign", str(tmp_path / "a"), "--roster", str(tmp_path / "class.csv"), *BY_HAND_OPTIONS])
    output = "".join(capsys.readouterr())
    assert expected_text in output and not re.search(r"\w=|\b[Pp]ass\b", output)


@pytest.mark.parametrize(
    ("lines", "first_name"),
    [
        (["{email}"], ""),
        (["{first} {last},{email}"], "Weili Sørensen"),
        (["{first};{last};{email};"], "Weili Sørensen"),
        (["", "{email}\t{first}"], ""),
    ],
)
def test_roster_of_email_addresses_requires_no_header(course, lines, first_name):
    rows = [
        line.format(email=person.email, **person._asdict()) for person in PEOPLE for line in lines
    ]
    assert course.create_assignment("\n".join(rows), *BY_HAND_OPTIONS) == 0
    assert list_enrolled_ids(course) == EMAILS
    assert load_assignment(course.directory).students[0].name == first_name


@pytest.mark.parametrize(
    ("roster", "label"),
    [
        (platforms.build_canvas_gradebook(PEOPLE[:3]), "student number"),
        (platforms.build_canvas_gradebook(PEOPLE), "Canvas login name"),
        (platforms.build_blackboard_gradebook(PEOPLE), "username"),
        ("\n".join(EMAILS), "e-mail address"),
    ],
    ids=["SIS User ID", "SIS Login ID", "Username", "no header"],
)
def test_posted_page_labels_id_by_platform(course, roster, label):
    assert course.create_assignment(roster, *BY_HAND_OPTIONS) == 0
    page = (course.directory / "handouts.html").read_text("utf-8")
    assert f"Your {label}," in page and "SIS " not in page and "@example" not in page
