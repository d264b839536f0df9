"""Moodle's worksheets, in the variants that its settings and languages give."""

import random
import time

import pytest

from support import platforms
from support.course_driver import BY_HAND_OPTIONS, read_files, read_zip
from support.fake_platforms import FakeMoodle
from support.platforms import PEOPLE

LAST_WEEK = [person._replace(number=person.number + 5000) for person in PEOPLE]
# Identifier prefix, three statuses (late, extended, overdue), a time, "yes" and the decimal mark.
LANGUAGES = [
    ("Participant ", "Submitted - 2 hours late", "Submitted - Extension: 5 May 2027, 9:00 AM",
     "No submission - Overdue by: 3 days", platforms.TIMESTAMP, "Yes", "."),
    ("参加者", "提出済み - 2 時間 遅れ", "提出済み - 延長: 2027年 05月 5日 09:00",
     "未提出 - 3 日 超過", "2027年 01月 4日(月曜日) 18:42", "はい", "."),
    ("Teilnehmer/in", "Abgegeben - 2 Stunden zu spät", "Abgegeben - Verlängert bis 5. Mai 2027",
     "Keine Abgabe - Seit 3 Tagen fällig", "Montag, 4. Januar 2027, 18:42", "Ja", ","),
]  # fmt: skip


def build_random_worksheet(seed):
    """Return a worksheet with random settings and meaningless headers, and the expected lateness.

    The first student was late, the second has an extension, and the last submitted nothing.
    """
    rng = random.Random(seed)
    prefix, late, extended, overdue, timestamp, yes, decimal_mark = LANGUAGES[seed % 3]
    maximum = f"{40:.{rng.choice([0, 1, 2, 5])}f}".replace(".", decimal_mark)

    def sample_optional_columns(*columns):
        return list(columns) if rng.random() < 0.5 else []

    identity = {
        "name": [f"{person.first} {person.last}" for person in PEOPLE],
        **dict(sample_optional_columns(("number", [person.student_id for person in PEOPLE]))),
        "address": [person.email for person in PEOPLE],
        **dict(sample_optional_columns(("phone", [""] * 4), ("department", ["12"] * 4))),
    }
    columns = [
        ("ID", [f"{prefix}{person.number}" for person in PEOPLE]),
        *(identity.items() if rng.random() < 0.8 else []),
        ("state", [late, extended, late.partition(" - ")[0], overdue]),
        *sample_optional_columns(("from", [""] * 4), ("due", [timestamp] * 4), ("until", [""] * 4)),
        *sample_optional_columns(("grader", ["Ms Ito"] * 4)),
        ("result", [""] * 4),
        ("highest", [maximum] * 4),
        *sample_optional_columns(("workflow", ["Unmarked"] * 4)),
        ("editable", [yes] * 4),
        ("submitted", [timestamp] * 3 + ["-"]),
        *sample_optional_columns(("online text", [rng.choice(["=2+2", "7"])] * 4)),
        ("graded", ["-"] * 4),
        *sample_optional_columns(("comments", ["", "See me in 2027", "", "5"])),
    ]
    rows = zip(*([header, *cells] for header, cells in columns), strict=True)
    return platforms.encode_table(rows), [late.partition(" - ")[2], "", "", ""]


@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 15))]
)
def test_worksheet_is_read_by_structure_in_any_language(course, seed):
    worksheet, lateness = build_random_worksheet(seed)
    assert course.create_assignment(worksheet, *BY_HAND_OPTIONS) == 0
    directories = course.list_directories()
    assert read_zip(course.directory / "handouts-moodle.zip") == {
        f"x_{person.number}_assignsubmission_file/assignment.ipynb": (
            course.get_handout_directory(directory) / "assignment.ipynb"
        ).read_bytes()
        for person, directory in zip(PEOPLE, directories, strict=True)
    }
    assert (course.directory / "handouts.html").exists() == (b"address" in worksheet)
    if b"address" in worksheet:
        assert directories == [person.email for person in PEOPLE]
    course.submit_three_notebooks(platforms.format_moodle_path)
    course.submit_notebook(course.solve_handout(directories[3]), "mailed.ipynb")
    course.grade_submissions()
    rows = course.read_rows("upload.csv")
    assert [round(float(row["result"]), 5) for row in rows] == [40, 20, 0, 40]
    assert [*rows[0]] == ["ID", *["name"] * (b"address" in worksheet), "result", "graded"]
    assert [row["late"] for row in course.read_rows()] == lateness
    assert read_zip(course.directory / "feedback.zip") == {
        f"x_{person.number}_assignsubmission_file/feedback.html": course.read_feedback(
            directory
        ).encode()
        for person, directory in zip(PEOPLE, directories, strict=True)
    }


def test_upload_contains_no_formula_and_no_comment(course):
    people = [PEOPLE[0]._replace(first="=1+1"), *PEOPLE[1:]]
    worksheet = platforms.build_moodle_worksheet(people).replace(b'"- Good,\nbut short"', b"=2+2")
    assert (
        course.create_assignment(
            worksheet.replace(b"Feedback comments", b"Online text"), *BY_HAND_OPTIONS
        )
        == 0
    )
    course.submit_three_notebooks(platforms.format_moodle_path)
    course.grade_submissions()
    assert "2+2" not in (course.directory / "upload.csv").read_text("utf-8")
    assert course.read_rows("upload.csv")[0]["Full name"] == "'=1+1 Sørensen"


def test_late_submission_is_summarized_and_shown_to_the_student(course, capsys):
    assert (
        course.create_assignment(
            platforms.build_moodle_worksheet(PEOPLE, "No submission"), *BY_HAND_OPTIONS
        )
        == 0
    )
    course.submit_three_notebooks(platforms.format_moodle_path)
    sheet = platforms.build_moodle_worksheet(PEOPLE[::-1], "Submitted - 2 hours late - Graded")
    course.grade_submissions(None, *course.write_sheet(sheet))
    assert "Late: 3" in capsys.readouterr().out and "2 hours late" in course.read_feedback(
        PEOPLE[0].email
    )


@pytest.mark.parametrize(
    ("roster", "get_path"),
    [
        (platforms.build_moodle_worksheet(PEOPLE), platforms.format_moodle_path),
        (platforms.build_moodle_worksheet(PEOPLE), lambda person: f"{person.username}.ipynb"),
        (platforms.build_moodle_worksheet(LAST_WEEK), platforms.format_moodle_path),
        (platforms.build_moodle_participants(PEOPLE), platforms.format_moodle_path),
    ],
    ids=["usual", "mailed files", "assigned with last week's", "assigned with participants"],
)
def test_worksheet_of_other_assignment_is_rejected(course, roster, get_path, capsys):
    assert course.create_assignment(roster, *BY_HAND_OPTIONS) == 0
    course.submit_three_notebooks(get_path)
    before = read_files(course.directory)
    last_week = course.write_sheet(platforms.build_moodle_worksheet(LAST_WEEK, maximum="50.00"))
    assert course.run_grade(course.submission_directory, *last_week) == 1
    assert "sheet.csv belongs to another assignment" in capsys.readouterr().err
    assert read_files(course.directory) == before

    course.grade_submissions(None, *course.write_sheet(platforms.build_moodle_worksheet(PEOPLE)))
    assert course.read_rows("upload.csv")[0]["Identifier"] == f"Participant {PEOPLE[0].number}"
    assert course.read_rows("upload.csv")[0]["Grade"] == "10"


def test_assign_replaces_incorrect_worksheet_only_before_submissions(course, capsys):
    assert (
        course.create_assignment(platforms.build_moodle_worksheet(LAST_WEEK), *BY_HAND_OPTIONS) == 0
    )
    assert course.create_assignment(platforms.build_moodle_worksheet(PEOPLE), *BY_HAND_OPTIONS) == 0
    assert "The new zip fits only that assignment" in capsys.readouterr().out
    assert f"x_{PEOPLE[0].number}_" in next(
        iter(read_zip(course.directory / "handouts-moodle.zip"))
    )
    course.submit_three_notebooks(platforms.format_moodle_path)
    course.grade_submissions()
    assert (
        course.create_assignment(platforms.build_moodle_worksheet(LAST_WEEK), *BY_HAND_OPTIONS) == 1
    )


def test_penalty_persists_after_upload_from_outdated_worksheet(course, monkeypatch):
    moodle, start = FakeMoodle(PEOPLE, 50), time.time()
    assert course.create_assignment(moodle.export_gradebook(), *BY_HAND_OPTIONS) == 0
    course.submit_three_notebooks(moodle.get_path)
    course.grade_submissions()
    moodle.upload_grades(course.directory)
    monkeypatch.setattr(time, "time", lambda: start + 3600)
    moodle.set_grade(PEOPLE[0], 30)
    course.edit_points(PEOPLE[1].email, q2="1")
    course.grade_submissions()
    moodle.upload_grades(course.directory)
    assert list(moodle.grades.values()) == [30, 50, 0]


def test_rounded_grade_is_not_treated_as_manual_change(course):
    assert (
        course.create_assignment(
            platforms.build_moodle_worksheet(PEOPLE, maximum="5"), *BY_HAND_OPTIONS
        )
        == 0
    )
    course.submit_three_notebooks(platforms.format_moodle_path)
    course.grade_submissions()
    course.edit_points(PEOPLE[1].email, total="1.2")
    grades = dict(zip(PEOPLE, ["5", "3", "0"], strict=False))
    sheet = platforms.build_moodle_worksheet(PEOPLE, maximum="5", grades=grades)
    course.grade_submissions(None, *course.write_sheet(sheet))
    assert [row["Grade"] for row in course.read_rows("upload.csv")] == ["3"]  # Moodle holds 2.5.
    assert "stays" not in course.read_report()


def test_group_number_in_path_is_not_treated_as_other_assignment(course):
    worksheet = platforms.build_moodle_worksheet(PEOPLE).replace(b"Status,", b"Status,Group,")
    assert (
        course.create_assignment(
            worksheet.replace(b"grading,", b"grading,Team A,"), *BY_HAND_OPTIONS
        )
        == 0
    )
    course.submit_three_notebooks(
        lambda person: f"Team A_7_assignsubmission_file/{person.username}.ipynb"
    )
    assert list(course.grade_submissions().values()) == [2, 1, 0, 0]
