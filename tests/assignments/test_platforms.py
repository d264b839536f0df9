"""Behaviour shared by all platforms: submitters, grades changed there, and wrong sheets."""

import pytest

from support import platforms
from support.course_driver import BY_HAND_OPTIONS, CourseDriver, read_files
from support.fake_platforms import FakeBlackboard, FakeCanvas, FakeMoodle
from support.platforms import PEOPLE, Person

FIRST, SECOND, THIRD, FOURTH = PEOPLE


@pytest.fixture(params=[FakeMoodle, FakeCanvas, FakeBlackboard])
def platform(request, course):
    """Three of four students have submitted, with 2, 1 and 0 points, and have their grades."""
    platform = request.param(PEOPLE, 50)
    assert course.create_assignment(platform.export_gradebook(), *BY_HAND_OPTIONS) == 0
    course.submit_three_notebooks(platform.get_path)
    grade_and_upload(course, platform)
    return platform


def grade_and_upload(course, platform, *options):
    course.grade_submissions(None, *course.write_sheet(platform.export_gradebook()), *options)
    platform.upload_grades(course.directory)


def test_uploaded_grades_are_scaled_and_include_zero(platform):
    assert platform.grades == {FIRST: 50, SECOND: 25, THIRD: 0}


def test_grade_lowered_on_platform_is_preserved_and_reported(course, platform):
    first, second, *_ = course.list_directories()
    platform.set_grade(FIRST, 30)
    course.edit_points(second, q2="1")
    for _ in range(2):
        grade_and_upload(course, platform)
        assert platform.grades == {FIRST: 30, SECOND: 50, THIRD: 0}
        assert "has 30.00, which was set there, so it stays" in course.read_report(first)
        assert "was set on the course's platform" in course.read_feedback(first)
        assert "was set on" not in course.read_feedback(second)

    course.edit_points(first, q2="0")
    grade_and_upload(course, platform)
    assert platform.grades[FIRST] == 30 and "The points here give 25." in course.read_report(first)


def test_zero_replaces_earlier_grade(course, platform):
    course.edit_points(course.list_directories()[0], total="0")
    grade_and_upload(course, platform)
    assert platform.grades[FIRST] == 0 and "from 50.00 to 0." in course.read_report()


def test_late_submission_replaces_zero_for_missing_submission_but_not_penalty(course, platform):
    platform.set_grade(FOURTH, 0)
    course.submit_notebook(course.solve_handout(course.list_directories()[3]), "late.ipynb")
    for expected in (50, 50):
        grade_and_upload(course, platform)
        assert platform.grades[FOURTH] == expected
    platform.set_grade(FOURTH, 0)
    grade_and_upload(course, platform)
    assert platform.grades[FOURTH] == 0


def test_late_submission_replaces_zero_after_run_with_stale_export(course, platform):
    platform.set_grade(FOURTH, 0)
    course.submit_notebook(course.solve_handout(course.list_directories()[3]), "late.ipynb")
    course.grade_submissions()
    grade_and_upload(course, platform)
    assert platform.grades[FOURTH] == 50


def test_reverted_points_of_missing_student_are_uploaded_and_allow_late_submission(
    course, platform
):
    student = course.list_directories()[3]
    for points, expected in [("1", 25), ("0", 0)]:
        course.edit_points(student, q1=points)
        grade_and_upload(course, platform)
        assert platform.grades[FOURTH] == expected
    course.submit_notebook(course.solve_handout(student), "late.ipynb")
    grade_and_upload(course, platform)
    assert platform.grades[FOURTH] == 50


def test_zero_entered_after_late_submission_is_preserved(course, platform):
    course.submit_notebook(course.solve_handout(course.list_directories()[3]), "late.ipynb")
    grade_and_upload(course, platform)
    platform.set_grade(FOURTH, 0)
    grade_and_upload(course, platform)
    assert platform.grades[FOURTH] == 0


def test_uploaded_grade_without_submission_is_reported_after_afresh_option(course, platform):
    (course.submission_directory / platform.get_path(FIRST)).unlink()
    grade_and_upload(course, platform, "--afresh")
    assert "has 50.00 from an earlier upload, but no file" in course.read_report()


def test_up_to_date_platform_requires_no_upload(course, platform, capsys):
    grade_and_upload(course, platform)
    assert "There is no grade to change" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("export", "options", "get_path"),
    [
        (
            platforms.build_blackboard_gradebook,
            ("--id-column", "Student ID"),
            platforms.format_blackboard_path,
        ),
        (platforms.build_blackboard_gradebook, (), platforms.format_blackboard_path),
        (platforms.build_canvas_gradebook, (), platforms.format_canvas_path),
        (platforms.build_moodle_worksheet, (), platforms.format_moodle_path),
        (platforms.build_moodle_gradebook, (), platforms.format_moodle_path),
        (platforms.build_moodle_gradebook, (), platforms.format_anonymous_moodle_path),
        (platforms.build_moodle_gradebook, (), platforms.format_blackboard_path),
    ],
)
def test_year_name_or_number_in_path_is_not_parsed_as_submitter(course, export, options, get_path):
    people = [*PEOPLE[:3], Person("Ola", "Berg", "oberg", "55", 102)]
    assert course.create_assignment(export(people), *BY_HAND_OPTIONS, *options) == 0
    for person, directory in zip(people, course.list_directories(), strict=True):
        course.submit_notebook(course.solve_handout(directory), get_path(person))
    (course.submission_directory / "Week_1_li_attempt_2027-01-03-10-22-00.txt").write_text(
        "Name: Wei Li"
    )
    assert list(course.grade_submissions().values()) == [2] * 4 and course.read_report() == ""


@pytest.mark.parametrize(
    ("export", "get_path"),
    [
        (platforms.build_blackboard_gradebook, platforms.format_blackboard_path),
        (platforms.build_canvas_gradebook, platforms.format_canvas_path),
        (platforms.build_moodle_worksheet, platforms.format_moodle_path),
        (platforms.build_moodle_worksheet, platforms.format_anonymous_moodle_path),
    ],
)
def test_notebook_from_student_with_same_name_scores_zero_points(course, export, get_path):
    assert course.create_assignment(export(PEOPLE), *BY_HAND_OPTIONS) == 0
    _, submitter, owner, _ = course.list_directories()
    course.submit_notebook(course.solve_handout(owner), get_path(SECOND))
    assert set(course.grade_submissions().values()) == {0}
    assert "another student's notebook" in course.read_report(submitter)


def test_submissions_of_other_assignment_are_rejected(course, tmp_path_factory, capsys):
    last_week = CourseDriver(tmp_path_factory.mktemp("last_week"))
    for driver in (last_week, course):
        assert (
            driver.create_assignment(platforms.build_canvas_gradebook(PEOPLE), *BY_HAND_OPTIONS)
            == 0
        )
    last_week.submit_three_notebooks(platforms.format_canvas_path)
    before = read_files(course.directory)
    assert course.run_grade(last_week.submission_directory) == 1
    assert "from another assignment" in capsys.readouterr().err
    assert read_files(course.directory) == before


INVALID_SHEETS = {
    "no sheet that takes grades": (platforms.build_moodle_participants(PEOPLE), ()),
    "Nobody in": (platforms.build_moodle_worksheet([Person("A", "B", "c", "", 1)]), ()),
    "no maximum": (platforms.build_moodle_worksheet(PEOPLE, maximum="Fail\nPass"), ()),
    "Name one of these columns": (platforms.build_canvas_gradebook(PEOPLE), ("--column", "Week 9")),
    "(71)' is worth 0 points": (platforms.build_canvas_gradebook(PEOPLE, "0.00"), ()),
    "|71' is worth 0 points": (platforms.build_blackboard_gradebook(PEOPLE, "0"), ()),
}


@pytest.mark.parametrize("message", INVALID_SHEETS)
def test_invalid_sheet_is_rejected_and_nothing_is_written(course, message, capsys):
    sheet, options = INVALID_SHEETS[message]
    people = [person._replace(student_id=person.email) for person in PEOPLE]
    assert course.create_assignment(platforms.build_moodle_gradebook(people), *BY_HAND_OPTIONS) == 0
    before = read_files(course.directory)
    assert course.run_grade(course.submission_directory, *course.write_sheet(sheet), *options) == 1
    assert message in capsys.readouterr().err and read_files(course.directory) == before
