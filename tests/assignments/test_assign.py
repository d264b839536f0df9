"""`course assign`: handouts, keys, paper exams and invalid input."""

import json
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

from course_utils import paths
from course_utils.exercises import get_templates
from course_utils.exercises.registry import list_lesson_numbers
from course_utils.tools.assignments.migration import load_assignment
from course_utils.tools.cli import main
from course_utils.tools.lesson_selection import iter_course_files
from support.course_driver import (
    BY_HAND_OPTIONS,
    CourseDriver,
    find_answer_cell,
    get_output_text,
    read_files,
)

CUSTOM_TEMPLATES = """
from course_utils.exercises import Choice, Number, Question, template

@template("quiz.1", title="Share", kind="by hand", minutes=2, by_hand=True)
def share(draw):
    part = draw.randint(11, 400)
    return Question(
        text=f"What is {part} of 997 in per cent?", name="share", solution="", explanation="",
        key=Number(part / 9.97, {"That is the rest.": 100 - part / 9.97}, per_cent=True),
    )

@template("quiz.2", title="Pick", kind="by hand", minutes=2, by_hand=True)
def pick(draw):
    return Question(
        text="A or B?", name="letter", solution="", explanation="A.", key=Choice("A", {"No.": "B"})
    )
"""


def test_adding_student_preserves_existing_handouts_and_keys(assigned_course):
    before = read_files(assigned_course.directory / "handout") | read_files(
        assigned_course.directory / "private/keys"
    )
    assert assigned_course.create_assignment("id\nlate\nbob\nann\n", "--lessons", "4.4", "4.1") == 0
    assert before.items() <= read_files(assigned_course.directory).items()
    assigned_course.submit_notebook(assigned_course.solve_handout("late"), "late.ipynb")
    assert assigned_course.grade_submissions() == {"ann": 0, "bob": 0, "1": 0, "late": 2}
    assert assigned_course.read_rows()[0]["name"] == "Ann Lee"


@pytest.mark.parametrize(
    "options", [("--lessons", "05"), (*BY_HAND_OPTIONS, "--case"), (*BY_HAND_OPTIONS, "--paper")]
)
def test_assign_rejects_changed_options_and_writes_nothing(assigned_course, options, capsys):
    before = read_files(assigned_course.directory)
    assert assigned_course.create_assignment("id\nann\nlate\n", *options) == 1
    assert "was assigned with --lessons 04.1 04.4" in capsys.readouterr().err
    assert read_files(assigned_course.directory) == before


def test_assign_restores_deleted_handout_but_rejects_missing_secret(assigned_course, capsys):
    solved = assigned_course.solve_handout("ann")
    shutil.rmtree(assigned_course.get_handout_directory("ann"))
    assert assigned_course.create_assignment("id\nann\n", *BY_HAND_OPTIONS) == 0
    assert (
        find_answer_cell(assigned_course.solve_handout("ann"), 1)["source"]
        == find_answer_cell(solved, 1)["source"]
    )
    shutil.rmtree(assigned_course.directory / "private")
    assert assigned_course.create_assignment("id\nann\n", *BY_HAND_OPTIONS) == 1
    assert "assignment.json is missing" in capsys.readouterr().err


def test_secret_is_unique_and_absent_from_handouts(assigned_course, tmp_path_factory):
    other_course = CourseDriver(tmp_path_factory.mktemp("other"))
    other_course.create_assignment("id\nann\n", *BY_HAND_OPTIONS)
    assert (
        other_course.load_key("ann")
        != assigned_course.load_key("ann")
        != assigned_course.load_key("bob")
    )

    assignment = load_assignment(assigned_course.directory)
    text = (assigned_course.get_handout_directory("ann") / "assignment.ipynb").read_text("utf-8")
    secrets = [assignment.secret[:12], assignment.compute_hmac("04.1", "ann", 0)[:12]]
    secrets += [
        "check(",
        "seed",
        "04.1",
        *assigned_course.load_key("ann")["questions"][0]["key"]["mistakes"],
    ]
    assert [secret for secret in secrets if secret in text] == []
    if os.name == "posix":
        assert assignment.private_directory.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_assignment_directory_is_ignored_by_git_and_copy(assigned_course):
    assigned_course.grade_submissions()
    assert list(iter_course_files(assigned_course.root)) == [assigned_course.root / "class.csv"]
    subprocess.run(["git", "init", "-q"], cwd=assigned_course.directory, check=True)
    command = ["git", "ls-files", "--others", "--exclude-standard"]
    untracked = subprocess.run(
        command, cwd=assigned_course.directory, capture_output=True, text=True
    ).stdout
    assert untracked.split() == [".course-assignment", ".gitignore", "summary.html"]


@pytest.mark.slow
def test_handout_with_all_templates_is_graded_blank_and_solved(course):
    lessons = list(filter(get_templates, list_lesson_numbers()))
    assert course.create_assignment("id\nann\nbob\n", "--lessons", *lessons) == 0
    nbformat.validate(nbformat.read(course.get_handout_directory("ann") / "assignment.ipynb", 4))
    solutions = {
        number: question["solution"]
        for number, question in enumerate(course.load_key("ann")["questions"], 1)
    }
    course.submit_notebook(course.answer_handout("ann", solutions), "ann.ipynb")
    course.submit_notebook(course.answer_handout("bob", {}), "bob.ipynb")
    assert course.grade_submissions() == {
        "ann": sum(len(get_templates(name)) for name in lessons),
        "bob": 0,
    }


def test_grading_uses_stored_key_after_template_file_changes(course, capsys):
    template_path = course.root / "quiz.py"
    template_path.write_text(CUSTOM_TEMPLATES)
    assert course.create_assignment("id\nann\nbob\n", "--templates", str(template_path)) == 0
    right = course.load_key("ann")["questions"][0]["key"]["right"]
    notebook = course.answer_handout("ann", {1: f"ANSWER = '{right:.5f}%'", 2: "ANSWER = ' a '"})
    assert "course_utils.exercises.definitions" not in json.dumps(notebook)
    course.submit_notebook(notebook, "ann.ipynb")

    template_path.write_text(CUSTOM_TEMPLATES.replace("997", "1997").replace("9.97", "19.97"))
    shutil.rmtree(course.get_handout_directory("ann"))
    assert course.create_assignment("id\nann\nbob\n", "--templates", str(template_path)) == 0
    assert "cannot be restored" in capsys.readouterr().out
    template_path.unlink()
    assert course.grade_submissions() == {"ann": 2, "bob": 0}


def test_documented_template_can_be_assigned_with_lesson_templates(course):
    (code,) = re.findall(
        "```python(.*?)```", (paths.DOCS / "assignments.md").read_text("utf-8"), re.S
    )
    (course.root / "quiz.py").write_text(code)
    assert (
        course.create_assignment(
            "id\nann\n", *BY_HAND_OPTIONS, "--templates", str(course.root / "quiz.py")
        )
        == 0
    )
    course.submit_notebook(course.solve_handout("ann"), "ann.ipynb")
    assert course.grade_submissions() == {"ann": 3}


@pytest.mark.parametrize(
    ("roster", "options", "expected_text"),
    [
        ("id\nann\n", (), "nothing to assign"),
        ("id\nann\n", ("--lessons", "99"), "has no templates"),
        ("id\nann\n", ("--lessons", "04.2"), "04.2 is no template"),
        ("id\nann\n", ("--lessons", "04.6", "--paper"), "by hand"),
        ("id\nann\n", ("--case", "--paper"), "needs a computer"),
        ("id\nann\n", ("--templates", "absent.py"), "no file absent.py"),
        ("who,name\nann,Ann\n", BY_HAND_OPTIONS, "--id-column"),
        ("id,name\na1,Ann\na1,Bob\n", BY_HAND_OPTIONS, "'a1' in two rows"),
        ("id,name\na1,Ann\n,Bob\na3,Cy\n", BY_HAND_OPTIONS, "no id: ['Bob']"),
    ],
)
def test_assign_rejects_invalid_input_and_writes_nothing(
    course, roster, options, expected_text, capsys
):
    assert course.create_assignment(roster, *options) == 1
    assert expected_text in capsys.readouterr().err
    assert not course.directory.exists()


def test_special_characters_in_ids_and_names_are_escaped(course):
    ids = ["../x", "CON", "nul.txt", "=1+1", "ab", "AB", "a/b", "a\\b", ".", "007", "é" * 200]
    name = "=cmd|<script>alert(1)</script>;@SUM(1) $a$"
    roster = pd.DataFrame({"id": ids, "name": name}).to_csv(index=False)
    assert course.create_assignment(roster, *BY_HAND_OPTIONS) == 0
    directories = [path.name for path in (course.directory / "handout").iterdir()]
    assert len({directory.casefold() for directory in directories}) == len(ids)
    assert not {"CON", "nul.txt"} & set(directories)
    assert sorted(path.name for path in course.root.iterdir()) == ["class.csv", "in", "week1"]

    for directory in directories:
        notebook = course.solve_handout(directory)
        assert "<script" not in notebook["cells"][0]["source"]
        course.submit_notebook(notebook, f"{directory}/assignment.ipynb")
    assert course.grade_submissions() == {student_id.replace("=", "'="): 2 for student_id in ids}
    assert course.read_report() == ""
    assert course.read_rows()[0]["name"] == "'=cmd|<script>alert(1)</script>;'@SUM(1) $a$"
    assert "&lt;script&gt;" in course.read_feedback(
        "007"
    ) and "<script" not in course.read_feedback("007")


def test_paper_exam_has_manual_calculation_questions_and_answer_key(course, capsys):
    assert (
        course.create_assignment("id,name\nann,<b>Ann\nbob,Bob\n", "--lessons", "04", "--paper")
        == 0
    )
    exams = (course.directory / "exams.html").read_text("utf-8")
    sheet = (course.directory / "private/marking_sheet.html").read_text("utf-8")
    by_hand = sum(template.by_hand for template in get_templates("04").values())
    assert exams.count("Answer:") == 2 * by_hand
    assert "<b>" not in exams + sheet and "That is recall" not in exams
    for student in ("ann", "bob"):
        assert (
            f"<strong>{course.load_key(student)['questions'][0]['key']['right']:.4g} ± 0.0" in sheet
        )
    output = capsys.readouterr().out
    assert "Left out, because they need a computer: 04.6 (" in output and "04.7" in output
    assert f"Students: 2. Questions: {by_hand}. Points: {by_hand}. Minutes: about" in output
    first_page = sheet.partition('break-before: page"')[0]
    assert "The flaw in question 2" in first_page and "The test was half positives" in first_page
    assert "Bob" not in (course.get_handout_directory("ann") / "exam.html").read_text("utf-8")
    assert main(["grade", str(course.directory), str(course.submission_directory)]) == 1
    assert "is a paper exam" in capsys.readouterr().err


def test_help_does_not_import_numpy():
    code = "import sys, course_utils.tools.cli as c; c.main([]); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_answer_with_rounded_intermediate_steps_is_accepted(course):
    (course.root / "own.py").write_text(
        "from course_utils.exercises import Number, Question, template\n"
        "@template('kappa', title='', kind='', minutes=1, by_hand=True)\n"
        "def kappa():\n"
        "    return Question('', 'kappa', '', '', Number(0.3365))\n"
        "@template('ends', title='', kind='', minutes=1, by_hand=True)\n"
        "def ends():\n"
        "    return Question('', 'low, high', '', '', Number((0.2, 7.0)))"
    )
    assert course.create_assignment("id\nann\n", "--templates", str(course.root / "own.py")) == 0
    assert "No answer yet" in get_output_text(find_answer_cell(course.answer_handout("ann", {}), 2))
    answers = {1: "kappa = (0.5851 - 0.3747) / (1 - 0.3747)", 2: "low, high = 0.2, 7"}
    course.submit_notebook(course.answer_handout("ann", answers), "ann.ipynb")
    assert course.grade_submissions() == {"ann": 2}
