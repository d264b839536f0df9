"""Later runs of `course grade`: late files, and points edited in marks.csv."""

import pytest

from course_utils.tools.cli import main
from support import platforms
from support.course_driver import BY_HAND_OPTIONS, read_files


def regrade_course(course):
    assert main(["grade", str(course.directory)]) == 0
    return {row["id"]: float(row["total"]) for row in course.read_rows()}


def test_late_submission_adds_grade_and_preserves_others(assigned_course):
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), "ann/assignment.ipynb")
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), "1/assignment.ipynb")
    assert assigned_course.grade_submissions() == {"ann": 2, "bob": 0, "1": 0}
    page, report = assigned_course.read_feedback("ann"), assigned_course.read_report("1")
    assigned_course.submit_notebook(
        assigned_course.solve_handout("bob"), "../late/assignment.ipynb"
    )
    for source in ("late", "late/assignment.ipynb", "in"):
        assert assigned_course.grade_submissions(assigned_course.root / source) == {
            "ann": 2,
            "bob": 2,
            "1": 0,
        }
        assert (
            assigned_course.read_feedback("ann") == page
            and assigned_course.read_report() == report != ""
        )
    assert assigned_course.grade_submissions(None, "--afresh") == {"ann": 2, "bob": 0, "1": 0}


def test_resubmission_replaces_earlier_file_unless_corrupt(assigned_course):
    assigned_course.submit_notebook(
        assigned_course.answer_handout("ann", {1: "ANSWER = -0.5"}), "ann/assignment.ipynb"
    )
    assert assigned_course.grade_submissions()["ann"] == 0
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), "ann/assignment.ipynb")
    assert assigned_course.grade_submissions()[
        "ann"
    ] == 2 and "counts, with 2: it has the latest" in assigned_course.read_report("ann")
    (assigned_course.submission_directory / "ann/assignment.ipynb").write_text("{")
    assert assigned_course.grade_submissions()[
        "ann"
    ] == 2 and "damaged" in assigned_course.read_report("ann")


def test_edited_points_persist_in_upload_and_feedback(course):
    people = platforms.PEOPLE[:3]
    assert course.create_assignment(platforms.build_moodle_gradebook(people), *BY_HAND_OPTIONS) == 0
    (sheet := course.root / "sheet.csv").write_bytes(platforms.build_moodle_worksheet(people))
    course.submit_notebook(course.answer_handout("0102", {1: "ANSWER = -0.5"}), "a.ipynb")
    course.grade_submissions(None, "--sheet", str(sheet))
    course.edit_points("0102", q1="0,5", **{"my notes": "Rounded early"})
    saved = (course.directory / "marks.csv").read_bytes()
    assert regrade_course(course) == {"0102": 0.5, "2027": 0, "102": 0}
    assert (course.directory / "marks (your copy 1).csv").read_bytes() == saved
    course.edit_points("102", total="2")
    assert (
        course.grade_submissions() == regrade_course(course) == {"0102": 0.5, "2027": 0, "102": 2}
    )
    assert [row["Grade"] for row in course.read_rows("upload.csv")] == ["2.5", "10"]
    assert "0.5 of 2 points" in course.read_feedback("0102")
    assert "0.5 of 1 (changed)" in course.read_feedback("0102")

    course.edit_points("0102", q1="0")
    assert regrade_course(course)["0102"] == 0 and "by hand" not in course.read_feedback("0102")


def test_total_override_is_adjusted_by_later_question_override(assigned_course):
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), "ann.ipynb")
    assigned_course.grade_submissions()
    assigned_course.edit_points("ann", total="1.5")
    assert regrade_course(assigned_course)["ann"] == 1.5
    assigned_course.edit_points("ann", q2="0")
    assert regrade_course(assigned_course)["ann"] == 0.5


def test_stale_grade_table_does_not_revert_late_grade(assigned_course):
    assigned_course.grade_submissions()
    stale = (assigned_course.directory / "marks.csv").read_bytes()
    assigned_course.submit_notebook(assigned_course.solve_handout("bob"), "bob.ipynb")
    assigned_course.grade_submissions()
    (assigned_course.directory / "marks.csv").write_bytes(stale.replace(b"Cy Wu,0", b"Cy Wu,1"))
    assert regrade_course(assigned_course) == {"ann": 0, "bob": 2, "1": 1}


@pytest.mark.parametrize("cells", [{"q1": "2"}, {"q2": ""}, {"total": "-1"}, {"total": "full"}])
def test_invalid_points_are_rejected_and_nothing_is_written(assigned_course, cells, capsys):
    assigned_course.grade_submissions()
    assigned_course.edit_points("bob", **cells)
    before = read_files(assigned_course.directory)
    assert main(["grade", str(assigned_course.directory)]) == 1
    assert f"{min(cells)} of bob (Bob Müller)" in capsys.readouterr().err
    assert read_files(assigned_course.directory) == before


def test_missing_history_requires_all_graded_submissions(assigned_course, capsys):
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), "ann.ipynb")
    assigned_course.grade_submissions()
    (assigned_course.directory / "private/received.json").unlink()
    assigned_course.submit_notebook(assigned_course.solve_handout("bob"), "../late.ipynb")
    assert assigned_course.run_grade(assigned_course.root / "late.ipynb") == 1
    assert "marks.csv has grades for 1 " in capsys.readouterr().err
    assert assigned_course.grade_submissions()["ann"] == 2


def clear_outputs(notebook):
    for cell in notebook["cells"]:
        cell.get("outputs", []).clear()
    return notebook


@pytest.mark.parametrize("has_outputs", [False, True])
@pytest.mark.parametrize("is_mail_graded_first", [False, True])
def test_mailed_file_supersedes_submission(course, has_outputs, is_mail_graded_first):
    person = platforms.PEOPLE[0]
    assert (
        course.create_assignment(
            platforms.build_moodle_worksheet([person]), *BY_HAND_OPTIONS, "05.1"
        )
        == 0
    )
    first = course.solve_handout_partially(person.email, 1)
    course.submit_notebook(
        first if has_outputs else clear_outputs(first), platforms.format_moodle_path(person)
    )
    course.submit_notebook(course.solve_handout(person.email), "../mailed.ipynb")
    sources = [course.submission_directory, course.root / "mailed.ipynb"]
    course.grade_submissions(sources[is_mail_graded_first])
    for source in [sources[not is_mail_graded_first], *sources]:
        assert course.grade_submissions(source) == {person.email: 3}
        assert (
            "2 submissions" in course.read_report()
            and "mailed.ipynb counts" in course.read_report()
        )


def test_later_unselected_file_is_reported_with_reason(assigned_course):
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), "ann/assignment.ipynb")
    assigned_course.grade_submissions()
    assigned_course.submit_notebook(
        assigned_course.solve_handout_partially("ann", 1), "../mailed.ipynb"
    )
    assert assigned_course.grade_submissions(assigned_course.root / "mailed.ipynb")["ann"] == 2
    assert "mailed.ipynb (earns 1)" in assigned_course.read_report("ann")
    assert "a later file earns less and has no known submitter" in assigned_course.read_report(
        "ann"
    )

    assigned_course.submit_notebook(
        assigned_course.solve_handout_partially("ann", 1), "../late/ann/mailed.ipynb"
    )
    assert assigned_course.grade_submissions(assigned_course.root / "late")["ann"] == 1


def test_resubmission_without_outputs_preserves_the_earlier_answers(assigned_course):
    assigned_course.submit_notebook(assigned_course.solve_handout("ann"), "ann/assignment.ipynb")
    assigned_course.grade_submissions()
    assigned_course.submit_notebook(
        clear_outputs(assigned_course.solve_handout("ann")), "ann/assignment.ipynb"
    )
    assert assigned_course.grade_submissions()[
        "ann"
    ] == 2 and "(earns 0)" in assigned_course.read_report("ann")
