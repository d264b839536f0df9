"""Files that learners and teachers stored with release 2.0.0 work with the current package."""

import re
import shutil
from itertools import count

import nbformat
import pytest

from course_utils.tools.cli import main
from support.course_driver import CourseDriver
from support.interruption import Killed, kill_during_write
from support.lessons import read_notebook, run_cells, run_cells_on_data
from support.released import SECOND_RELEASE, run_release, unpack_release
from support.students import read_tables

pytestmark = pytest.mark.heavy

LESSONS = [f"{number:02}" for number in range(1, 22) if number != 14]
CUSTOM_TEMPLATE = """
from course_utils.exercises import Number, Question, template

@template("quiz.1", title="Share", kind="by hand", minutes=2, by_hand=True)
def share(draw):
    part = draw.randint(11, 400)
    key = Number(part / 997, {"That is per thousand.": part / 1000}, tolerance=1e-4)
    return Question(f"{part} of 997?", "share", f"share = {part} / 997", "Divide.", key)
"""
# Many draws give the public answer, one within its tolerance, or a mistake close to the answer.
REDRAWN_TEMPLATE = """
from course_utils.exercises import Number, Question, template

@template("quiz.2", title="Value", kind="by hand", minutes=2, by_hand=True)
def value(draw):
    right = draw.pick(0.501, [0.501, 0.503, 0.701, 0.801])
    key = Number(right, {"That is too large.": right + [0.01, 0.1][draw.randint(2)]})
    return Question(f"Type {right}.", "value", f"value = {right}", "Copy it.", key)
"""
REVEAL_CASE = """
from course_utils.exercises.cases import hand_in, make_case
promise = hand_in(new_rows, new_rows["file_no"], 0.2, 0.6, case=make_case(2024).code)
revealed = reveal(promise, seed=2024, ready=True)
"""
# A student's kernel with that release installed, which saved answers under its own MIME type.
SOLVE_AND_GRADE = """
import sys
from pathlib import Path
sys.path.insert(0, "tests")
from support.classes import Class
course = Class(Path(sys.argv[1]))
for name in ["s0", "s1"]:
    course.hand_in(course.solved(name), f"{name}/assignment.ipynb")
course.grade()
"""
PRINT_SCORE = "print(repr(revealed.mark))"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    directory = unpack_release(SECOND_RELEASE, tmp_path_factory.mktemp("release"))
    assert str(directory) in run_release(
        directory, "-c", "import course_utils as c; print(c.__file__)"
    )
    return directory


def run_released_command(release, *arguments):
    run_release(release, "-m", "course_utils", *arguments)


def read_code(path):
    return [cell.source for cell in read_notebook(path).cells if cell.cell_type == "code"]


def read_csv_files(directory):
    return {path.name: path.read_bytes() for path in directory.glob("*.csv")}


def assign_with_release(release, course, roster, *options):
    (roster_path := course.root / "class.csv").write_text(roster)
    run_released_command(release, "assign", course.directory, "--roster", roster_path, *options)


def read_answers(course, student):
    """Return the parts of a key that define its questions."""
    key = course.load_key(student)
    answers = [(entry["solution"], entry["key"]["right"]) for entry in key["questions"]]
    return answers, key.get("case", {}).get("key", {}).get("outcomes")


@pytest.mark.parametrize("lesson", LESSONS)
def test_released_exercises_run_and_solutions_pass_checks(release, lesson, data_variant):
    for directory in ["exercises", "solutions"]:
        (path,) = release.glob(f"notebooks/{directory}/{lesson}_*.ipynb")
        run_cells_on_data(data_variant, read_code(path))
    assert str(read_code(path)).count(".require()") >= 5


def test_practice_set_accepts_its_solutions(release, tmp_path, monkeypatch):
    run_released_command(release, "practice", "05", "--folder", tmp_path)
    (path,) = tmp_path.glob("practice/*/*.ipynb")
    monkeypatch.chdir(path.parent)
    text = "\n".join(cell.source for cell in read_notebook(path).cells)
    solutions = iter(re.findall(r"```python\n(.*?)```", text, re.S))
    *code, last_cell = [
        next(solutions) if "Your answer here" in source else source for source in read_code(path)
    ]
    assert run_cells([*code, f"summary = {last_cell}"]).summary.heading == "4 of 4 right so far."


def test_case_reveal_gives_same_score(release, tmp_path, monkeypatch):
    run_released_command(release, "case", tmp_path, "--seed", "2024")
    (path,) = tmp_path.glob("cases/*/case.ipynb")
    code = read_code(path)
    code[-1] = "from course_utils.exercises.cases import reveal\n" + REVEAL_CASE
    monkeypatch.chdir(path.parent)
    expected_output = run_release(
        release, "-c", "\n".join([f"import os; os.chdir({str(path.parent)!r})", *code, PRINT_SCORE])
    )
    assert repr(run_cells(code).revealed.mark) == expected_output.splitlines()[-1]


def test_assignment_is_graded_and_deleted_files_are_restored(release, tmp_path):
    course = CourseDriver(tmp_path)
    roster = "id\n" + "\n".join(f"s{number}" for number in range(6))
    (tmp_path / "quiz.py").write_text(CUSTOM_TEMPLATE)
    options = ["--lessons", "06.2", "04.6", "19.2", "--templates", str(tmp_path / "quiz.py")]
    assign_with_release(release, course, roster, *options)
    tables = read_csv_files(course.get_handout_directory("s2"))
    course.submit_notebook(course.solve_handout("s0"), "s0/assignment.ipynb")
    course.submit_notebook(course.solve_handout("s3"), "s3/assignment.ipynb")

    shutil.rmtree(course.get_handout_directory("s2"))
    (course.directory / "private/keys/s3.json").unlink()
    assert course.create_assignment(f"{roster}\nlate", *options) == 0
    by_hand = [question["key"]["by_hand"] for question in course.load_key("s0")["questions"]]
    assert by_hand == [False, True, True, True]
    assert tables and tables == read_tables(course.get_handout_directory("s2"))
    for name in ["s2", "late"]:
        course.submit_notebook(course.solve_handout(name), f"{name}/assignment.ipynb")
    totals = course.grade_submissions()
    assert [totals[name] for name in ["s0", "s1", "s2", "s3", "late"]] == [4, 0, 4, 4, 4]


def test_saved_answers_and_grades_are_preserved(release, tmp_path, capsys):
    course = CourseDriver(tmp_path)
    assign_with_release(release, course, "id\ns0\ns1\ns2", "--lessons", "04.1", "04.6")
    run_release(release, "-c", SOLVE_AND_GRADE, tmp_path)
    assert "course.answer+json" in (course.submission_directory / "s0/assignment.ipynb").read_text()
    course.submit_notebook(course.solve_handout("s2"), "../late/s2/assignment.ipynb")
    assert main(["grade", str(course.directory), str(tmp_path / "late")]) == 1
    assert "Grade all the submissions together once" in capsys.readouterr().err
    assert course.grade_submissions() == {"s0": 2, "s1": 2, "s2": 0}
    assert course.grade_submissions(tmp_path / "late") == {"s0": 2, "s1": 2, "s2": 2}


@pytest.mark.parametrize("format_options", [[], ["--paper"]], ids=["notebook", "paper"])
def test_deleted_keys_and_handouts_are_regenerated_identically(release, tmp_path, format_options):
    course, ids = CourseDriver(tmp_path), [f"s{number}" for number in range(40)]
    (tmp_path / "quiz.py").write_text(REDRAWN_TEMPLATE)
    options = ["--lessons", "04.1", "--templates", str(tmp_path / "quiz.py"), *format_options]
    assign_with_release(release, course, "\n".join(["id", *ids]), *options)
    expected = {student: read_answers(course, student) for student in ids}

    # The migration runs while the template is changed, and enrolls more students.
    (tmp_path / "quiz.py").write_text(REDRAWN_TEMPLATE.replace("[0.501, 0.503", "[0.601, 0.603"))
    assert course.create_assignment("id\ns0", *options) == 0
    (tmp_path / "quiz.py").write_text(REDRAWN_TEMPLATE)
    late_ids = [f"late{number}" for number in range(10)]
    assert course.create_assignment("\n".join(["id", *late_ids]), *options) == 0
    expected |= {student: read_answers(course, student) for student in late_ids}

    shutil.rmtree(course.directory / "private/keys")
    shutil.rmtree(course.directory / "handout")
    assert course.create_assignment("id\ns0", *options) == 0
    assert {student: read_answers(course, student) for student in expected} == expected
    assert len(list(course.directory.glob("handout/*/*"))) == len(expected)


def test_migrated_handout_embeds_tables_and_omits_student_name(release, tmp_path):
    course, options = CourseDriver(tmp_path), ["--lessons", "04.6", "--case"]
    assign_with_release(release, course, "id,name\nann,Zelda Xu", *options)
    handout_directory = course.get_handout_directory("ann")
    original_content = (handout_directory / "assignment.ipynb").read_bytes()
    tables, answers = read_csv_files(handout_directory), read_answers(course, "ann")
    assert course.create_assignment("id\nann", *options) == 0
    assert (course.directory / "private/format_2/ann.ipynb").read_bytes() == original_content
    assert read_csv_files(handout_directory) == tables and read_answers(course, "ann") == answers
    assert (course.directory / "handouts.html").exists()

    content = (handout_directory / "assignment.ipynb").read_bytes()
    assert b"Zelda" in original_content and b"Zelda" not in content
    nbformat.validate(nbformat.reads(content.decode(), 4))
    assert course.create_assignment("id\nann", *options) == 0
    assert (handout_directory / "assignment.ipynb").read_bytes() == content
    for name in tables:
        (handout_directory / name).unlink()
    assert len(tables) > 2 and read_tables(handout_directory) == tables
    course.submit_notebook(course.solve_handout("ann"), "ann.ipynb")
    assert course.grade_submissions() == {"ann": 1}


def test_migrated_handout_without_tables_has_no_name(release, tmp_path):
    course, options = CourseDriver(tmp_path), ["--lessons", "04.1"]
    assign_with_release(release, course, "id,name\nann,Zelda Xu", *options)
    path = course.get_handout_directory("ann") / "assignment.ipynb"
    assert b"Zelda" in path.read_bytes()
    assert course.create_assignment("id\nann", *options) == 0
    assert b"Zelda" not in path.read_bytes()


def test_migration_recovers_from_interruption_during_any_write(release, tmp_path):
    original, options = CourseDriver(tmp_path / "original"), ["--lessons", "04.1", "04.6"]
    original.root.mkdir()
    assign_with_release(release, original, "id\ns0\ns1\ns2", *options)
    run_release(release, "-c", SOLVE_AND_GRADE, original.root)
    answers = read_answers(original, "s1")
    tables = read_csv_files(original.get_handout_directory("s0"))
    original.get_key_path("s1").unlink()
    for write_index in count(1):  # The first write is the test's own roster.
        course = CourseDriver(shutil.copytree(original.root, tmp_path / str(write_index)))
        try:
            with kill_during_write(write_index):
                course.create_assignment("id\ns0", *options)
        except Killed:
            assert course.create_assignment("id\ns0", *options) == 0
        else:
            break
        assert read_answers(course, "s1") == answers
        assert read_tables(course.get_handout_directory("s0")) == tables
        assert course.grade_submissions() == {"s0": 2, "s1": 2, "s2": 0}
    assert write_index > 12
