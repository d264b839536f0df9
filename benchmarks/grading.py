"""Time `course assign`, `grade` and `quiz`, and measure the sizes of their files.

python -m benchmarks.grading [nbgrader] [class] [posted] [quiz]
"""

import os
import subprocess
import sys
import sysconfig
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import pandas as pd

from benchmarks.timing import print_header, print_row
from course_utils.exercises import get_templates
from course_utils.exercises.registry import list_lesson_numbers
from course_utils.tools.assignments.assigning import assign_questions
from course_utils.tools.assignments.migration import load_assignment
from tests.support import platforms
from tests.support.students import fill_in_answers, run_cells, save_notebook

SMALL_CLASS_SIZE = 20
BY_HAND_IDS = [
    name
    for lesson in ("04", "05", "06")
    for name, template in get_templates(lesson).items()
    if template.by_hand
]


def run_module(directory: Path, *arguments: str) -> None:
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    command = [sys.executable, "-m", *arguments]
    subprocess.run(
        command, cwd=directory, env=os.environ | {"PATH": path}, capture_output=True, check=True
    )


def measure_times(function: partial[None]) -> tuple[float, float]:
    """Return the wall time and the CPU time in seconds. Other processes affect CPU time less."""
    start, before = time.perf_counter(), os.times()
    function()
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def write_worksheet(directory: Path, student_count: int) -> list[platforms.Person]:
    directory.mkdir()
    people = [
        platforms.Person("Sam", f"Lee {index}", f"s{index:03}", "", index)
        for index in range(student_count)
    ]
    (directory / "class.csv").write_bytes(platforms.build_moodle_worksheet(people))
    return people


def prepare_course_grading(
    directory: Path, student_count: int, lessons: list[str]
) -> partial[None]:
    """Assign, submit notebooks that skip 0, 1 or 2 questions, and return the grading command."""
    people = write_worksheet(directory, student_count)
    assign_questions(directory / "week1", directory / "class.csv", lessons=lessons)
    assignment = load_assignment(directory / "week1")
    for index, student in enumerate(assignment.students):
        questions = list(enumerate(assignment.load_key(student)["questions"], 1))[index % 3 :]
        handout = assignment.directory / "handout" / student.id
        notebook = fill_in_answers(
            handout,
            {number: f"ANSWER = {question['key']['right']!r}" for number, question in questions},
        )
        save_notebook(
            run_cells(notebook, handout),
            directory / "in" / platforms.format_moodle_path(people[index]),
        )
    return partial(run_module, directory, "course_utils", "grade", "week1", "in", "--afresh")


def prepare_nbgrader_grading(directory: Path, student_count: int, lesson: str) -> partial[None]:
    """Prepare the same submissions with the public numbers, because nbgrader has one variant."""
    directory.mkdir()
    templates = get_templates(lesson)

    def build_cell(source: str, grade_id: str, is_test: bool) -> nbformat.NotebookNode:
        metadata: dict = {
            "grade": is_test,
            "locked": is_test,
            "solution": not is_test,
            "task": False,
        }
        metadata |= {
            "grade_id": grade_id,
            "schema_version": 3,
            **({"points": 1} if is_test else {}),
        }
        return nbformat.v4.new_code_cell(source, metadata={"nbgrader": metadata})

    def write_notebook(path: Path, skipped_count: int) -> None:
        cells = [nbformat.v4.new_code_cell("from course_utils import check")]
        for number, (name, template) in enumerate(templates.items()):
            right = (
                pd.Series(template.question().key.right).tolist()
                if number >= skipped_count
                else ...
            )
            cells.append(build_cell(f"answer = {right}", f"answer-{number}", False))
            cells.append(build_cell(f'check("{name}", answer).require()', f"test-{number}", True))
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        save_notebook(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)

    write_notebook(directory / "source/week1/assignment.ipynb", 0)
    run_module(directory, "nbgrader", "generate_assignment", "week1")
    for index in range(student_count):
        write_notebook(directory / f"submitted/s{index:03}/week1/assignment.ipynb", index % 3)
    return partial(run_module, directory, "nbgrader", "autograde", "week1")


def compare_with_nbgrader(directory: Path) -> None:
    run_course_grade = prepare_course_grading(directory / "ours", SMALL_CLASS_SIZE, ["04"])
    run_nbgrader = prepare_nbgrader_grading(directory / "nbgrader", SMALL_CLASS_SIZE, "04")
    course_time, nbgrader_time = measure_times(run_course_grade)[1], measure_times(run_nbgrader)[1]
    run_module(directory / "nbgrader", "nbgrader", "export")
    course_grades = pd.read_csv(directory / "ours/week1/marks.csv")["total"]
    nbgrader_grades = pd.read_csv(directory / "nbgrader/grades.csv").sort_values("student_id")[
        "score"
    ]
    if course_grades.tolist() != nbgrader_grades.tolist():
        raise RuntimeError("The two graders gave different grades.")
    print_header("CPU time", "`course grade`", "`nbgrader autograde`", "Times as fast (target 20)")
    times = f"{course_time:.1f} s", f"{nbgrader_time:.0f} s", f"{nbgrader_time / course_time:.0f}"
    print_row(f"{SMALL_CLASS_SIZE} students, lesson 04", *times)


def measure_class_scaling(directory: Path) -> None:
    arguments = (
        "course_utils",
        "assign",
        "timed",
        "--roster",
        "class.csv",
        "--lessons",
        *BY_HAND_IDS,
    )
    grading = [
        prepare_course_grading(directory / str(student_count), student_count, BY_HAND_IDS)
        for student_count in (80, 800)
    ]
    assigning = [
        partial(run_module, directory / str(student_count), *arguments)
        for student_count in (80, 800)
    ]
    print_header("CPU time", "80 students", "800 students", "Times as long (at most 10)")
    for name, calls in {"assign": assigning, "grade": grading}.items():
        small, large = (measure_times(call)[1] for call in calls)
        print_row(f"`course {name}`", f"{small:.1f} s", f"{large:.1f} s", f"{large / small:.1f}")


def measure_handout_sizes(directory: Path) -> None:
    def count_table_bytes(lesson: str) -> int:
        files = (template.question(0).to_csv_files() for template in get_templates(lesson).values())
        return sum(len(content) for tables in files for content in tables.values())

    print_header("120 students", "`handouts.html` (under 10 MB)", "`handouts-moodle.zip`")
    for lessons in (
        ["04", "05"],
        sorted(sorted(list_lesson_numbers(), key=count_table_bytes)[-2:]),
    ):
        write_worksheet(lesson_directory := directory / "-".join(lessons), 120)
        assign_questions(
            lesson_directory / "week1", lesson_directory / "class.csv", lessons=lessons
        )
        files = (
            lesson_directory / "week1" / name for name in ("handouts.html", "handouts-moodle.zip")
        )
        sizes = (f"{path.stat().st_size / 1e6:.1f} MB" for path in files)
        print_row(f"Lessons {' and '.join(lessons)}", *sizes)


def measure_quiz(directory: Path) -> None:
    clock, cpu = measure_times(partial(run_module, directory, "course_utils", "quiz", "all.xml"))
    sizes = [f"{path.stat().st_size / 1e6:.1f} MB" for path in directory.glob("all*.xml")]
    print_header("`course quiz`", "CPU time (under 120 s)", "On the clock", "Files (20 MB at most)")
    print_row("The whole course, 30 variants", f"{cpu:.0f} s", f"{clock:.0f} s", ", ".join(sizes))


BENCHMARKS = {
    "nbgrader": compare_with_nbgrader,
    "class": measure_class_scaling,
    "posted": measure_handout_sizes,
    "quiz": measure_quiz,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with TemporaryDirectory() as temporary_directory:
            BENCHMARKS[name](Path(temporary_directory))
