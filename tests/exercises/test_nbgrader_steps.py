"""The grading recipe in docs/practice.md, with the real nbgrader."""

import csv
import os
import re
import shutil
import subprocess
import sys
import textwrap
from copy import deepcopy

import nbformat
import pytest

from course_utils import paths
from course_utils.exercises import get_exercises
from support.lessons import read_notebook
from support.processes import ACTIVATED_PATH

pytestmark = pytest.mark.heavy
NOTEBOOK_NAME = "01_confusion_matrix.ipynb"


def write_submission(course_directory, student, content):
    path = course_directory / "submitted" / student / "week1" / NOTEBOOK_NAME
    path.parent.mkdir(parents=True)
    path.write_text(content, "utf-8")


def build_notebook_with_mistake_and_duplicate_cells():
    notebook = read_notebook(paths.NOTEBOOKS / "exercises" / NOTEBOOK_NAME)
    for cell in notebook.cells:
        cell.source = cell.source.replace("cells = ...", "cells = (2, 3, 1, 6)")
        cell.source = cell.source.replace("recall = ...", "recall = 27 / 75")
    answer_index = next(
        index for index, cell in enumerate(notebook.cells) if cell.source.startswith("cells =")
    )
    copies = deepcopy(notebook.cells[answer_index : answer_index + 2])
    for cell in copies:
        cell.id += "-copy"
    notebook.cells[answer_index:answer_index] = copies
    return nbformat.writes(notebook)


def test_documented_commands_grade_class_with_invalid_submissions(tmp_path):
    solution_path = paths.NOTEBOOKS / "solutions" / NOTEBOOK_NAME
    (tmp_path / "source" / "week1").mkdir(parents=True)
    shutil.copy(solution_path, tmp_path / "source" / "week1")
    write_submission(tmp_path, "cut_off", solution_path.read_text("utf-8")[:2000])
    write_submission(tmp_path, "duplicated", build_notebook_with_mistake_and_duplicate_cells())
    write_submission(tmp_path, "solved", solution_path.read_text("utf-8"))

    guide = (paths.DOCS / "practice.md").read_text("utf-8").partition("with nbgrader")[2]
    config = textwrap.dedent(re.search(r"```python\n(.*?)```", guide, re.S)[1])
    (tmp_path / "nbgrader_config.py").write_text(config)
    for command in re.findall(r"^ *(nbgrader .*)", guide, re.M):
        result = subprocess.run(
            [sys.executable, "-m", *command.split()],
            cwd=tmp_path,
            env=os.environ | {"PATH": ACTIVATED_PATH},
            capture_output=True,
            text=True,
        )
        failed_students = re.findall(
            r"error processing assignment 'week1' for student '(\w+)'", result.stderr
        )
        assert (
            failed_students == ["cut_off"] if "autograde" in command else not result.returncode
        ), result

    released = read_notebook(tmp_path / "release" / "week1" / NOTEBOOK_NAME)
    assert released.cells[0].source.startswith("# Exercises 01")
    assert not re.search(r"require\(\)|27 / 40", str(released))

    with (tmp_path / "grades.csv").open() as file:
        grades = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert grades == {"cut_off": 0, "duplicated": 1, "solved": len(get_exercises("01"))}
    (feedback_path,) = tmp_path.glob("feedback/duplicated/week1/*.html")
    assert "That is precision: you divided" in feedback_path.read_text("utf-8")
    assert "AssertionError" not in feedback_path.read_text("utf-8")
