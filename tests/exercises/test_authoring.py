"""`course refresh` generates a lesson's exercise and solution notebooks from `questions/`."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_utils import check, paths
from course_utils.exercises import get_exercises
from course_utils.tools.authoring import refresh
from course_utils.tools.cli import main
from course_utils.tools.publish.content import SiteContent
from support.lessons import read_notebook, run_cells

QUESTIONS = '''"""Ends"""

from course_utils.exercises import Number, Question, template


@template("01.1", title="Two ends", kind="by hand", minutes=2, by_hand=True)
def ends():
    key = Number((0.2, 0.7))
    return Question("Give both ends.", "low, high", "low, high = 0.2, 0.7", "So.", key)
'''
IMPORTS = "from course_utils import check, progress"
SECOND_TEMPLATE = QUESTIONS.partition("\n\n\n")[2].replace("01.1", "01.2")


@pytest.fixture
def question_file(tmp_path, monkeypatch):
    """The question file of a course with one lesson, refreshed once."""
    for name in ["notebooks", "questions"]:
        (tmp_path / name).mkdir()
        monkeypatch.setattr(paths, name.upper(), tmp_path / name)
    lesson = new_notebook(cells=[new_markdown_cell("# 01")])
    nbformat.write(lesson, paths.NOTEBOOKS / "01_ends.ipynb")
    # A kernel would load the real course, because it does not see the patched paths.
    monkeypatch.setattr(
        refresh,
        "execute_notebook",
        lambda notebook, _: run_cells([IMPORTS, *list_code_sources(notebook)[1:]]),
    )
    question_file = paths.QUESTIONS / "01_ends.py"
    question_file.write_text(QUESTIONS)
    assert main(["refresh", str(question_file)]) == 0
    return question_file


def list_code_sources(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def get_notebook_path(directory_name):
    return paths.NOTEBOOKS / directory_name / "01_ends.ipynb"


def test_answer_stub_has_a_placeholder_for_each_variable(question_file):
    notebook = read_notebook(get_notebook_path("exercises"))
    _, answer, check_call, _ = list_code_sources(notebook)
    assert answer.startswith("low, high = ..., ...")
    namespace = run_cells([IMPORTS, answer, f"feedback = {check_call}"])
    assert namespace.feedback.heading == "No answer yet."
    assert "is generated" in notebook.cells[0].source
    assert "questions/01_ends.py" in read_notebook(get_notebook_path("solutions")).cells[0].source


def test_refresh_adds_a_new_exercise_to_both_notebooks(question_file):
    question_file.write_text(QUESTIONS + SECOND_TEMPLATE)
    assert main(["refresh", str(get_notebook_path("exercises"))]) == 0
    assert "2 exercises" in read_notebook(get_notebook_path("exercises")).cells[0].source
    assert "**4 minutes**" in read_notebook(get_notebook_path("solutions")).cells[0].source
    assert check("01.2", (0.2, 0.7)).correct


@pytest.mark.parametrize(
    ("exercise_id", "pattern"), [("01.1", "Two templates"), ("02.1", r"02\.1.*01\.1")]
)
def test_duplicate_id_or_id_of_another_lesson_is_rejected(question_file, exercise_id, pattern):
    question_file.write_text(QUESTIONS + SECOND_TEMPLATE.replace("01.2", exercise_id))
    with pytest.raises(ValueError, match=pattern):
        get_exercises("01")


@pytest.mark.parametrize("directory_name", ["exercises", "solutions"])
def test_refresh_does_not_overwrite_manual_edit(question_file, directory_name, capsys):
    path = get_notebook_path(directory_name)
    path.write_text(path.read_text("utf-8").replace("both", "two"), "utf-8")
    bytes_before = [get_notebook_path(name).read_bytes() for name in ("exercises", "solutions")]
    assert main(["refresh"]) == 1
    message = capsys.readouterr().err
    assert "Give two ends." in message and str(question_file) in message
    assert [
        get_notebook_path(name).read_bytes() for name in ("exercises", "solutions")
    ] == bytes_before

    question_file.write_text(QUESTIONS.replace("both", "two"))
    assert main(["refresh"]) == 0


def test_refresh_preserves_points_and_ignores_an_empty_cell(question_file):
    notebook = read_notebook(get_notebook_path("solutions"))
    next(cell for cell in notebook.cells if cell.id == "reason-1").metadata.nbgrader.points = 3
    notebook.cells.append(new_code_cell())
    nbformat.write(notebook, get_notebook_path("solutions"))
    question_file.write_text(QUESTIONS + SECOND_TEMPLATE)
    assert main(["refresh", str(question_file)]) == 0
    cells = read_notebook(get_notebook_path("solutions")).cells
    reasons = [cell for cell in cells if cell.id.startswith("reason")]
    assert [cell.metadata.nbgrader.points for cell in reasons] == [3, 0]


def test_question_file_without_a_matching_lesson_is_rejected(question_file, capsys):
    assert main(["refresh", str(question_file.rename(question_file.with_stem("01_other")))]) == 1
    message = capsys.readouterr().err
    assert "01_other.py" in message and "01_other.ipynb" in message


def convert_page(page):
    """Return the cells of `page` as the site shows them. This needs the build extra."""
    from course_utils.tools.publish.exercise_page import add_answer_boxes

    content = SiteContent(paths.NOTEBOOKS.parent, include_solutions=False)
    notebook = content.load_notebook(page)
    add_answer_boxes(content, page, notebook)
    return notebook.cells


@pytest.mark.heavy
def test_site_introduction_has_answer_box_instructions_and_converted_description(question_file):
    (paths.NOTEBOOKS / "table.csv").touch()
    question_file.write_text(QUESTIONS.replace("Ends", "Ends\n\nSee [this](../table.csv)."))
    assert main(["refresh", str(question_file)]) == 0
    cells = convert_page("notebooks/exercises/01_ends.ipynb")
    title, summary, last_paragraph = cells[0].source.split("\n\n")
    assert title == "# Exercises 01 · Ends"
    assert "**Check**" in summary and "`check`" not in summary
    assert last_paragraph.startswith("See [this](../../_files/")


def test_site_build_warns_about_a_manual_edit(question_file):
    path = get_notebook_path("exercises")
    path.write_text(path.read_text("utf-8").replace("Ends", "Bounds"), "utf-8")
    content = SiteContent(paths.NOTEBOOKS.parent, include_solutions=False)
    content.load_notebook("notebooks/exercises/01_ends.ipynb")
    assert "edited" in content.warnings[0] and "questions/01_ends.py" in content.warnings[0]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("code", "has_box"),
    [
        ('check("01.1", answer)', True),
        ("check('01.1', answer)  # Your turn", True),
        ('check("01.1", (0.2, 0.7))', False),
        ('check("01.9", answer)', False),
        ("%time 1", False),
    ],
)
def test_lesson_has_answer_box_only_after_variable_check(question_file, code, has_box):
    nbformat.write(new_notebook(cells=[new_code_cell(code)]), paths.NOTEBOOKS / "01_ends.ipynb")
    cells = convert_page("notebooks/01_ends.ipynb")
    assert ('id="exercise-01-1"' in cells[-1].source) == has_box
