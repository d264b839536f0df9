"""Concurrent commands, killed commands, locked files and legacy output encodings."""

import errno
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from course_utils.tools.assignments.store import lock_directory
from support import platforms
from support.course_driver import BY_HAND_OPTIONS, CourseDriver
from support.interruption import Killed, kill_during_write

COMMAND = [sys.executable, "-m", "course_utils"]
PEOPLE = platforms.PEOPLE[:3]


def run_commands_concurrently(directory, *commands):
    """Hold the lock until every command waits for it, so that all continue at the same moment."""
    with lock_directory(directory):
        processes = [
            subprocess.Popen([*COMMAND, *command], stderr=subprocess.PIPE, text=True)
            for command in commands
        ]
        for process in processes:
            assert any("Waiting for another command" in line for line in process.stderr)
    for process in processes:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors


@pytest.mark.slow
def test_concurrent_commands_preserve_students_and_grades(course):
    for student in ("ann", "bob"):
        (course.root / f"{student}.csv").write_text(f"id\ncy\n{student}\n")
    rosters = course.root.glob("*.csv")
    run_commands_concurrently(
        course.directory,
        *(["assign", course.directory, "--roster", path, *BY_HAND_OPTIONS] for path in rosters),
    )
    for student in ("ann", "bob", "cy"):
        course.submit_notebook(course.solve_handout(student), f"{student}.ipynb")
    run_commands_concurrently(
        course.directory,
        *(["grade", course.directory, path] for path in course.submission_directory.iterdir()),
    )
    assert {row["id"]: row["total"] for row in course.read_rows()} == {
        "ann": "2",
        "bob": "2",
        "cy": "2",
    }


def test_assign_recovers_from_interruption_during_any_write(tmp_path):
    for write_index in count(1):  # The first write is the test's own roster.
        (tmp_path / str(write_index)).mkdir()
        course, roster = (
            CourseDriver(tmp_path / str(write_index)),
            platforms.build_moodle_worksheet(PEOPLE[:1]),
        )
        try:
            with kill_during_write(write_index):
                course.create_assignment(roster, *BY_HAND_OPTIONS)
        except Killed:
            assert course.create_assignment(roster, *BY_HAND_OPTIONS) == 0
        else:
            break
        course.submit_notebook(course.solve_handout(PEOPLE[0].email), "assignment.ipynb")
        assert course.grade_submissions() == {PEOPLE[0].email: 2} and not list(
            course.directory.rglob("*.part")
        )
    assert write_index > 5


@pytest.mark.slow
def test_grade_recovers_from_interruption_during_any_write(course):
    assert course.create_assignment(platforms.build_moodle_worksheet(PEOPLE), *BY_HAND_OPTIONS) == 0
    course.submit_three_notebooks(platforms.format_moodle_path)
    course.grade_submissions()
    for write_index in count():
        total = (write_index + 1) / 10
        course.edit_points(PEOPLE[0].email, total=str(total))
        try:
            with kill_during_write(write_index):
                course.run_grade()
        except Killed:
            assert list(course.grade_submissions().values()) == [total, 1, 0]
            assert float(course.read_rows("upload.csv")[0]["Grade"]) == pytest.approx(5 * total)
        else:
            break
    assert write_index > 10


@pytest.mark.parametrize("file_name", ["marks.csv", "report.txt"])
def test_error_reports_locked_file_name(assigned_course, file_name, monkeypatch, capsys):
    def replace_unless_locked(source, target):
        if target.name == file_name:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        return os.replace(source, target)  # noqa: PTH105

    assigned_course.grade_submissions()
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), "ann.ipynb")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace_unless_locked)
        assert assigned_course.run_grade(assigned_course.submission_directory) == 1
    error = capsys.readouterr().err
    assert f"{assigned_course.directory / file_name} cannot be used" in error
    assert "open in Excel" in error and ".part" not in error
    assert assigned_course.grade_submissions()["ann"] == 2 and not list(
        assigned_course.directory.glob("*your copy*")
    )


@pytest.mark.slow
def test_piped_report_is_utf8_regardless_of_code_page(course):
    assert course.create_assignment("id,name\n1,Łucja Wójcik\n", *BY_HAND_OPTIONS) == 0
    process = subprocess.run(
        [*COMMAND, "grade", course.directory, course.submission_directory],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "1 (Łucja Wójcik): Their submission is missing." in process.stdout.decode()
