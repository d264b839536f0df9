"""Canvas's gradebook variants, and feedback as its re-upload delivers it."""

import io
import json
import re
from zipfile import ZipFile

import nbformat
import pytest

from support import platforms
from support.course_driver import BY_HAND_OPTIONS, read_zip
from support.fake_platforms import parse_table
from support.platforms import PEOPLE


def format_anonymous_path(person, late_marker=""):
    return f"{late_marker}anon_{person.number:05}_9{person.number}_assignment.ipynb"


def deliver_feedback(course, paths):
    """Return each person's attachment as (name, content). `paths` has their current files.

    Canvas reads the user and file ids in an entry's name, and gives it that file's name.
    """

    def parse_submission_file_name(file_name):
        parts = [part for part in file_name.split("_") if part != "LATE"]
        return (parts[1], parts[2]), "_".join(parts[3:])

    entries = {
        parse_submission_file_name(name)[0]: content
        for name, content in read_zip(course.directory / "feedback.zip").items()
    }
    files = {person: parse_submission_file_name(path) for person, path in paths.items()}
    return {person: (name, entries[ids]) for person, (ids, name) in files.items() if ids in entries}


def extract_feedback_html(file_name, content):
    """Open an attachment as its name says, and return its HTML."""
    if file_name.endswith(".zip"):
        return read_zip(io.BytesIO(content))["feedback.html"].decode()
    notebook = nbformat.reads(content.decode(), 4)
    nbformat.validate(notebook)
    return notebook.cells[0].source


@pytest.mark.parametrize("get_path", [platforms.format_canvas_path, format_anonymous_path])
def test_feedback_is_delivered_in_format_of_submission(course, get_path):
    assert course.create_assignment(platforms.build_canvas_gradebook(PEOPLE), *BY_HAND_OPTIONS) == 0
    paths = {person: get_path(person, "LATE_" * (person == PEOPLE[1])) for person in PEOPLE[:3]}
    course.submit_three_notebooks(paths.get)
    paths[PEOPLE[3]] = get_path(PEOPLE[3]).replace(".ipynb", ".zip")
    with ZipFile(course.submission_directory / paths[PEOPLE[3]], "w") as archive:
        archive.writestr("work/assignment.ipynb", json.dumps(course.solve_handout("adarcy")))
    course.grade_submissions()
    delivered = deliver_feedback(course, paths)
    for person, points in zip(PEOPLE, [2, 1, 0, 2], strict=True):
        assert re.search(
            f"{person.username} .*{points} of 2", extract_feedback_html(*delivered[person])
        )
    assert [row["late"] for row in course.read_rows()] == ["", "late", "", ""]


def test_feedback_matches_current_submission_or_is_listed_as_undeliverable(course, capsys):
    assert course.create_assignment(platforms.build_canvas_gradebook(PEOPLE), *BY_HAND_OPTIONS) == 0
    paths = {person: platforms.format_canvas_path(person) for person in PEOPLE[:3]}
    course.submit_three_notebooks(paths.get)
    course.grade_submissions()
    paths[PEOPLE[0]] = paths[PEOPLE[0]].replace("_9", "_99")
    course.submit_notebook("damaged", f"../late/{paths[PEOPLE[0]]}")
    for student in ("li", "adarcy"):
        course.submit_notebook(course.solve_handout(student), f"../late/{student}.ipynb")
    course.grade_submissions(course.root / "late")
    delivered = deliver_feedback(course, paths)
    assert list(delivered) == PEOPLE[:3] and "2 of 2" in extract_feedback_html(
        *delivered[PEOPLE[1]]
    )
    assert "send them yourself: adarcy.html." in capsys.readouterr().out


def test_anonymous_feedback_is_withheld_if_notebook_has_two_submitters(course, capsys):
    assert course.create_assignment(platforms.build_canvas_gradebook(PEOPLE), *BY_HAND_OPTIONS) == 0
    for person in PEOPLE[:2]:
        course.submit_notebook(course.solve_handout("weili"), format_anonymous_path(person))
    hidden = dict.fromkeys(PEOPLE, "N/A")
    sheet = platforms.build_canvas_gradebook(PEOPLE, grades=hidden).replace(b"A,,,", b"A,,N/A,")
    course.grade_submissions(None, *course.write_sheet(sheet))
    output = capsys.readouterr().out
    assert not read_zip(course.directory / "feedback.zip") and "yourself: weili.html" in output
    assert "post the grades first" in output and "Re-Upload" not in output


@pytest.mark.parametrize("has_split_names", [False, True])
@pytest.mark.parametrize(
    "id_headers",
    [["SIS Login ID"], ["SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]],
)
@pytest.mark.parametrize(("maximum", "delimiter"), [("1,000.00", ","), ("1.000,00", ";")])
def test_export_settings_do_not_change_grades(
    course, has_split_names, id_headers, maximum, delimiter
):
    def build_row(last_name, first_name, number, login):
        names = [last_name, first_name] if has_split_names else [f"{last_name}, {first_name}"]
        ids = (login if header == "SIS Login ID" else "" for header in id_headers)
        return [*names, number, *ids, "A", "", "", ""]

    names = ["LastName", "FirstName"] if has_split_names else ["Student"]
    identity = [*names, "ID", *id_headers, "Section"]
    rows = [
        [*identity, "Notes", "Essay (71)", "Current Score (2027)"],
        ["    Points Possible", *[""] * len(identity), maximum, "(read only)"],
        *(
            build_row(person.last, person.first, person.number, person.username)
            for person in PEOPLE
        ),
        build_row("Kursteilnehmer", "Test", 9, "3f" * 20),
    ]
    assert (
        course.create_assignment(
            platforms.encode_table(rows, delimiter=delimiter), *BY_HAND_OPTIONS
        )
        == 0
    )
    assert course.list_directories() == [person.username for person in PEOPLE]
    course.submit_three_notebooks(platforms.format_canvas_path)
    course.grade_submissions()
    upload = parse_table((course.directory / "upload.csv").read_bytes())
    assert list(upload[0]) == [*identity, "Essay (71)"]
    assert [row["Essay (71)"] for row in upload] == ["1000", "1000", "500", "0"]


def test_single_column_is_reused_unless_its_number_differs(course, capsys):
    def build_export(title, grades=None):
        sheet = platforms.build_canvas_gradebook(PEOPLE, grades=grades).replace(
            b"Warm-up (70)", b"Notes"
        )
        return sheet.replace(b"Week 1", title)

    assert course.create_assignment(build_export(b"Week 4"), *BY_HAND_OPTIONS) == 0
    course.submit_three_notebooks(platforms.format_canvas_path)
    course.grade_submissions()
    assert [row["week1"] for row in course.read_rows("upload.csv")] == ["2", "2", "1", "0"]
    assert "new column 'week1'" in capsys.readouterr().out
    for grades in ({}, {PEOPLE[0]: "25.00"}):
        course.grade_submissions(None, *course.write_sheet(build_export(b"Homework", grades)))
        assert "the column 'Homework (71)'" in capsys.readouterr().out


def test_column_option_is_used_and_excused_grade_is_preserved(course):
    sheet = platforms.build_canvas_gradebook(PEOPLE, grades={PEOPLE[0]: "EX"}).replace(
        b"Week 1", b"Essay"
    )
    assert course.create_assignment(sheet, *BY_HAND_OPTIONS) == 0
    course.submit_three_notebooks(platforms.format_canvas_path)
    course.grade_submissions(None, "--column", "essay")
    assert [row["Essay (71)"] for row in course.read_rows("upload.csv")] == ["25", "12.5", "0"]
    assert "Canvas has EX" in course.read_report("weili")
