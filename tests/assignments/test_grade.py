"""`course grade`: each invalid file or cell is reported, and affects no other student."""

import copy
import io
import json
import shutil
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.exercises.saved_answers import MAX_NOTEBOOK_BYTES, parse_notebook
from course_utils.tools.assignments.scoring import score_notebook
from course_utils.tools.cli import main
from support.course_driver import find_answer_cell
from support.students import read_record, update_record

WRONG_ANSWERS = {1: "ANSWER = -0.5", 2: "ANSWER = -0.5"}


def build_zip(files):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


# With a plain list of ids and names, only these paths identify the submitter.
PATHS_WITH_SUBMITTER = [
    "bob/week1/assignment.ipynb",
    "Bob Müller_40412_assignsubmission_file/assignment.ipynb",
    "Bob Müller_40412_assignsubmission_file/ann/assignment.ipynb",
    "Bob Müller_40412_assignsubmission_file_assignment.ipynb",
    "Week 1_BOB_attempt_2027-01-04-10-00-00_assignment.ipynb",
    "bob/ann.ipynb",
]
PATHS_WITHOUT_SUBMITTER = [
    "mullerbob_LATE_4041_77812_assignment-1.ipynb",
    "4041-77 - Bob Müller - Jan 4, 2027 1000 AM - assignment.ipynb",
    "Müller, Bob/Week 1/Version 1/assignment.ipynb",
    "assignment (1).ipynb",
    "bob/final.ipynb.txt",
    "1/bob/assignment.ipynb",
    "1.ipynb",
    "Thanks to Ann Lee.ipynb",
]


@pytest.mark.parametrize("path", PATHS_WITH_SUBMITTER + PATHS_WITHOUT_SUBMITTER)
def test_valid_submission_is_graded_without_notes(assigned_course, path):
    assigned_course.submit_notebook(assigned_course.solve_handout("bob"), path)
    assert assigned_course.grade_submissions() == {"ann": 0, "bob": 2, "1": 0}
    assert (
        assigned_course.read_report().count("missing")
        == len(assigned_course.read_report().splitlines())
        == 2
    )
    assert [row["status"] for row in assigned_course.read_rows()] == [
        "missing",
        "marked",
        "missing",
    ]


@pytest.mark.parametrize("path", PATHS_WITH_SUBMITTER)
def test_notebook_from_other_student_scores_zero_points(assigned_course, path):
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), path)
    assert assigned_course.grade_submissions() == {"ann": 0, "bob": 0, "1": 0}
    assert "another student's notebook: it was made for ann" in assigned_course.read_report("bob")
    assert "Ann" not in assigned_course.read_feedback(
        "bob"
    ) and "Bob" not in assigned_course.read_feedback("ann")


@pytest.mark.parametrize("owner_path", ["ann/assignment.ipynb", "homework.ipynb"])
@pytest.mark.parametrize("copy_path", ["bob/a.ipynb", "a copy.ipynb", "bob/ann/assignment.ipynb"])
def test_later_incorrect_duplicate_does_not_lower_grade_of_owner(
    assigned_course, owner_path, copy_path
):
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), owner_path)
    assigned_course.submit_notebook(assigned_course.answer_handout("ann", WRONG_ANSWERS), copy_path)
    assert assigned_course.grade_submissions() == {"ann": 2, "bob": 0, "1": 0}
    assert copy_path in assigned_course.read_report()


def test_duplicate_from_unknown_submitter_is_reported(assigned_course):
    notebook = assigned_course.solve_handout("ann")
    for path in ("one.ipynb", "two.ipynb"):
        assigned_course.submit_notebook(notebook, path)
    assert assigned_course.grade_submissions()[
        "ann"
    ] == 2 and "2 submissions" in assigned_course.read_report("ann")


def test_cell_from_other_handout_scores_zero_points(assigned_course):
    notebook = assigned_course.solve_handout("bob")
    find_answer_cell(notebook, 1).update(find_answer_cell(assigned_course.solve_handout("ann"), 1))
    assigned_course.submit_notebook(notebook, "bob/assignment.ipynb")
    assert assigned_course.grade_submissions() == {"ann": 0, "bob": 1, "1": 0}
    assert "Question 1: holds an answer from another handout" in assigned_course.read_report("bob")


def test_submission_with_latest_answer_is_selected(assigned_course):
    first, second = (
        assigned_course.solve_handout("ann"),
        assigned_course.answer_handout("ann", WRONG_ANSWERS),
    )
    update_record(
        find_answer_cell(second, 2), time=read_record(find_answer_cell(first, 2))["time"] + 60
    )
    assigned_course.submit_notebook(second, "ann/a/assignment.ipynb")
    assigned_course.submit_notebook(first, "ann/b/assignment.ipynb")
    assigned_course.submit_notebook(
        assigned_course.answer_handout("ann", {}), "ann/c/assignment.ipynb"
    )
    assert assigned_course.grade_submissions()["ann"] == 0
    assert (
        "2 submissions" in assigned_course.read_report("ann")
        and "ann/a/assignment.ipynb counts" in assigned_course.read_report()
    )


def duplicate_cell(notebook, cell):
    earlier = copy.deepcopy(cell) | {"id": "copy"}
    update_record(earlier, value=[-5], time=1)
    notebook["cells"].append(earlier)


@pytest.mark.parametrize(
    ("modify_notebook", "total", "expected_text"),
    [
        (duplicate_cell, 2, "duplicated cell"),
        (lambda _, cell: cell.update(cell_type="markdown"), 1, "the cell was changed from code"),
        (lambda _, cell: cell.update(source="x = 1\n" + cell["source"]), 2, "edited after"),
        (lambda notebook, cell: notebook["cells"].remove(cell), 1, "the cell or its last line"),
        (lambda _, cell: cell.update(outputs=[]), 1, "typed but not recorded"),
    ],
)
def test_cell_problem_appears_in_report_and_feedback(
    assigned_course, modify_notebook, total, expected_text
):
    notebook = assigned_course.solve_handout("ann")
    modify_notebook(notebook, find_answer_cell(notebook, 1))
    assigned_course.submit_notebook(notebook, "ann.ipynb")
    assert assigned_course.grade_submissions()["ann"] == total
    assert assigned_course.read_report("ann").count("\n") == 0
    assert f"Question 1: {expected_text}" in assigned_course.read_report(
        "ann"
    ) and expected_text in assigned_course.read_feedback("ann")


def test_grading_requires_no_cell_ids_or_html_outputs(assigned_course):
    notebook = assigned_course.solve_handout("ann") | {"metadata": {}}
    for number, cell in enumerate(notebook["cells"]):
        cell["id"] = f"cell-{number}"
        for output in cell.get("outputs", []):
            output["data"] = {"text/plain": output["data"]["text/plain"].splitlines(keepends=True)}
    assigned_course.submit_notebook(notebook, "ann.ipynb")
    assert (
        assigned_course.grade_submissions()["ann"] == 2 and assigned_course.read_report("ann") == ""
    )


@pytest.mark.parametrize(
    ("file_name", "content", "expected_text"),
    [
        ("ann.ipynb", lambda valid: valid[:500], "damaged"),
        ("ann.ipynb", lambda valid: b"", "damaged"),
        ("ann.ipynb", lambda valid: b"\xff\xfe\xff", "damaged"),
        ("ann.ipynb", lambda valid: b"[" * 200_000, "damaged"),
        ("ann.ipynb", lambda valid: b'{"cells": 7}', "damaged"),
        ("ann.ipynb", lambda valid: b'{"cells": [1]}', "not from this assignment"),
        ("ann.ipynb", lambda valid: valid + b" " * MAX_NOTEBOOK_BYTES, "larger than 20 MB"),
        ("ann.pdf", lambda valid: b"%PDF-1.7", "not a notebook"),
        ("ann.zip", lambda valid: build_zip({"a.ipynb": valid})[:-30], "cannot be opened"),
        (
            "ann.zip",
            lambda valid: build_zip({"a.zip": build_zip({"a.ipynb": valid})}),
            "inside another",
        ),
        (
            "ann.zip",
            lambda valid: build_zip({"a.ipynb": bytes(6 * MAX_NOTEBOOK_BYTES)}),
            "more than 100 MB",
        ),
    ],
)
def test_invalid_file_affects_only_its_submitter(
    assigned_course, file_name, content, expected_text
):
    (assigned_course.submission_directory / "ann").mkdir()
    (assigned_course.submission_directory / "ann" / file_name).write_bytes(
        content(json.dumps(assigned_course.solve_handout("ann")).encode())
    )
    assigned_course.submit_notebook(assigned_course.solve_handout("bob"), "bob.ipynb")
    assert assigned_course.grade_submissions() == {"ann": 0, "bob": 2, "1": 0}
    assert (
        expected_text in assigned_course.read_report("ann")
        and assigned_course.read_rows()[0]["status"] == "not marked"
    )


@pytest.mark.parametrize("value", [[float("nan")], [10**400], [[1]], [True], {}, "9" * 9999, None])
def test_invalid_saved_value_affects_only_its_question(assigned_course, value):
    notebook = assigned_course.solve_handout("ann")
    update_record(find_answer_cell(notebook, 1), value=value)
    assigned_course.submit_notebook(notebook, "ann.ipynb")
    assert assigned_course.grade_submissions()["ann"] == 1
    assert "Question 1: the saved answer is damaged" in assigned_course.read_report("ann")


@pytest.mark.slow
def test_arbitrary_json_in_a_cell_does_not_stop_scoring(assigned_course):
    valid, key = assigned_course.solve_handout("ann"), assigned_course.load_key("ann")
    scalars = st.none() | st.booleans() | st.floats() | st.integers() | st.text("0159./-%,e() ")
    values = st.recursive(
        scalars,
        lambda children: st.lists(children) | st.dictionaries(st.text(), children),
        max_leaves=4,
    )

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(st.data(), values)
    def check_scoring_with_replaced_field(data_strategy, value):
        notebook = copy.deepcopy(valid)
        cell = find_answer_cell(notebook, 1)
        record = read_record(cell)
        part = data_strategy.draw(st.sampled_from([cell, cell["outputs"][0], record]))
        field = data_strategy.draw(st.sampled_from(sorted(part)))
        update_record(cell, **{field: value}) if part is record else part.update({field: value})
        code = read_record(find_answer_cell(valid, 2))["handout"]
        score = score_notebook(key, parse_notebook(json.dumps(notebook).encode()), code)
        assert score.questions[1].points == 1

    check_scoring_with_replaced_field()


def test_grading_runs_no_student_code_and_escapes_answers(assigned_course):
    notebook, marker_path = assigned_course.solve_handout("ann"), assigned_course.root / "ran"
    notebook["cells"][1]["source"] = f"open({str(marker_path)!r}, 'w')"
    update_record(find_answer_cell(notebook, 1), value="=1+1;=2<img src=x>\ud800\n")
    assigned_course.submit_notebook(notebook, "ann.ipynb")
    assert assigned_course.grade_submissions()["ann"] == 1 and not marker_path.exists()
    assert assigned_course.read_rows()[0]["q1_answer"].startswith("'=1+1;'=2")
    assert "&lt;img" in assigned_course.read_feedback(
        "ann"
    ) and "<img" not in assigned_course.read_feedback("ann")


def test_student_zip_is_read_from_directory_or_outer_zip(assigned_course):
    stale = json.dumps(assigned_course.answer_handout("ann", WRONG_ANSWERS))
    files = {
        "hw/assignment.ipynb": json.dumps(assigned_course.solve_handout("ann")),
        "hw/.ipynb_checkpoints/assignment-checkpoint.ipynb": stale,
        "__MACOSX/hw/._assignment.ipynb": "x",
        "hw/table.csv": "a,b",
        "../notes.txt": "x",
    }
    (assigned_course.submission_directory / "ann.zip").write_bytes(build_zip(files))
    for source in (
        assigned_course.submission_directory,
        shutil.make_archive(
            assigned_course.root / "all", "zip", assigned_course.submission_directory
        ),
    ):
        assert (
            assigned_course.grade_submissions(source)["ann"] == 2
            and assigned_course.read_report("ann") == ""
        )


@pytest.mark.parametrize(
    ("directory", "submissions", "expected_text"),
    [
        ("in", "in", " assign` made"),
        ("week1", "absent", "absent is not a directory"),
        ("week1", ".", "holds the assignment itself"),
    ],
)
def test_grade_rejects_invalid_directory(
    assigned_course, directory, submissions, expected_text, capsys
):
    assert (
        main(
            [
                "grade",
                str(assigned_course.root / directory),
                str(assigned_course.root / submissions),
            ]
        )
        == 1
    )
    assert expected_text in capsys.readouterr().err
    assert not (assigned_course.directory / "marks.csv").exists()
