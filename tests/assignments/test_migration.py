"""The migration, on imitations of format 2. `tests/installs` runs it on the real release."""

import json

import pytest

from support.course_driver import BY_HAND_OPTIONS, find_answer_cell, read_files
from support.students import read_record


@pytest.fixture(params=[{}, {"version": 2}], ids=["no version", "saved by a later release"])
def old_course(request, assigned_course):
    """`assigned_course` without the fields that format 2 lacks."""
    record_path = assigned_course.directory / "private/assignment.json"
    record = json.loads(record_path.read_bytes())
    del record["version"], record["id_column"]
    record_path.write_text(json.dumps(record | request.param))
    for student in ("ann", "bob", "1"):
        key = assigned_course.load_key(student)
        for entry in key["questions"]:
            del entry["task"], entry["key"]["by_hand"]
        assigned_course.get_key_path(student).write_text(json.dumps(key))
    return assigned_course


def test_key_is_converted_again_after_restore_from_backup(old_course):
    backup = old_course.get_key_path("ann").read_bytes()
    handouts = read_files(old_course.directory / "handout")
    for _ in range(2):
        old_course.get_key_path("ann").write_bytes(backup)
        old_course.grade_submissions()
        assert all(entry["key"]["by_hand"] for entry in old_course.load_key("ann")["questions"])
    assert read_files(old_course.directory / "handout") == handouts


def test_corrupt_key_blocks_grading_but_not_enrollment(old_course, capsys):
    old_course.get_key_path("bob").write_text("{")
    assert old_course.create_assignment("id\nlate\n", *BY_HAND_OPTIONS) == 0
    assert old_course.run_grade(old_course.submission_directory) == 1
    assert "bob.json is damaged" in capsys.readouterr().err


@pytest.mark.parametrize(("changes", "expected_total"), [({}, 2), ({"value": [[1]]}, 1)])
def test_answer_record_under_old_mime_type_is_graded(assigned_course, changes, expected_total):
    notebook = assigned_course.solve_handout("ann")
    cell = find_answer_cell(notebook, 1)
    data = {"application/vnd.course.answer+json": read_record(cell) | changes, "text/plain": ""}
    cell["outputs"] = [None, {"data": 7}, {"data": data}]
    assigned_course.submit_notebook(notebook, "ann.ipynb")
    assert assigned_course.grade_submissions()["ann"] == expected_total
