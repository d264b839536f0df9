"""`course practice`, and a teacher's template files."""

import hashlib
import re

import pytest

from course_utils.exercises import Number, Question, get_templates, load_templates
from course_utils.exercises.registry import list_lesson_numbers
from course_utils.tools.cli import main
from support.lessons import read_notebook, run_cells

TEMPLATE_SOURCE = """
from course_utils.exercises import Number, Question, template

@template("04.1", title="Mine", kind="by hand", minutes=1, by_hand=True)
def recall(draw):
    tp = int(draw.randint(1, 40))
    key = Number(tp / 41, {"That is the share missed.": MISTAKE})
    return Question(f"{tp} of 41?", "share", f"share = {tp} / 41", "Divide.", key)
"""


def create_practice_set(workspace, *arguments):
    assert main(["practice", *arguments, "--folder", str(workspace)]) == 0
    return sorted(workspace.glob("practice/*/*.ipynb"))[-1]


def read_code_sources(path):
    return [cell.source for cell in read_notebook(path).cells if cell.cell_type == "code"]


def test_practice_set_runs_unedited_and_its_solutions_pass(tmp_path, monkeypatch):
    path = create_practice_set(tmp_path, "04")
    monkeypatch.chdir(path.parent)
    *sources, progress_call = read_code_sources(path)
    notice = run_cells([*sources, f"notice = {progress_call}"]).notice
    assert notice.heading == "0 of 4 right so far."

    text = "\n".join(cell.source for cell in read_notebook(path).cells)
    solutions = iter(re.findall(r"```python\n(.*?)```", text, re.S))
    sources = [next(solutions) if "Your answer here" in source else source for source in sources]
    notice = run_cells([*sources, f"notice = {progress_call}"]).notice
    assert notice.heading == "4 of 4 right so far."


def test_practice_command_creates_new_set_without_overwriting(tmp_path):
    first_path = create_practice_set(tmp_path, "1")
    questions = [cell.source for cell in read_notebook(first_path).cells[2:]]
    first_path.write_text("my work")
    second_path = create_practice_set(tmp_path, "01_confusion_matrix.ipynb")
    assert second_path != first_path and first_path.read_text() == "my work"
    assert [cell.source for cell in read_notebook(second_path).cells[2:]] != questions


def test_same_seed_gives_same_set(tmp_path):
    first_path, second_path = (create_practice_set(tmp_path, "01", "--seed", "7") for _ in range(2))
    assert read_code_sources(first_path) == read_code_sources(second_path)


@pytest.mark.parametrize("lesson", ["14", "00", "recall"])
def test_lesson_without_templates_error_lists_valid_lessons(lesson, tmp_path, capsys):
    assert main(["practice", "01", lesson, "--folder", str(tmp_path)]) == 1
    error = capsys.readouterr().err
    assert repr(lesson) in error and "01, 02" in error
    assert not list(tmp_path.iterdir())


def test_lessons_01_to_13_have_at_least_four_templates():
    counts = {
        lesson: len(get_templates(lesson))
        for lesson in list_lesson_numbers()
        if "01" <= lesson <= "13"
    }
    assert len(counts) == 13 and min(counts.values()) >= 4


def test_random_draws_are_stable_across_numpy_versions_and_platforms():
    csv_content = get_templates("04")["04.6"].question(1).to_csv_files()["loans_test.csv"]
    assert hashlib.sha256(csv_content).hexdigest()[:12] == "9b7c1e620f61"
    assert get_templates("04")["04.1"].question("a").solution == "precision = 147 / (147 + 176)"


def test_custom_template_does_not_replace_course_template(tmp_path):
    (tmp_path / "custom.py").write_text(TEMPLATE_SOURCE.replace("MISTAKE", "1 - tp / 41"))
    (custom_template,) = load_templates(tmp_path / "custom.py").values()
    assert custom_template.question(1).text.endswith("of 41?")
    assert get_templates("04")["04.1"].title != custom_template.title


@pytest.mark.parametrize(
    ("content", "error_pattern"),
    [
        ("x = 1", "custom.py defines no template"),
        ("def (", "custom.py.*SyntaxError"),
        (
            TEMPLATE_SOURCE + TEMPLATE_SOURCE.replace("def recall", "def other"),
            "id '04.1' in .*custom.py",
        ),
        (TEMPLATE_SOURCE + TEMPLATE_SOURCE, "id '04.1' in .*custom.py"),
        (TEMPLATE_SOURCE.replace("MISTAKE", "tp / 41"), "04.1.*500 draws"),
    ],
    ids=["empty", "syntax error", "duplicate id", "duplicate function", "ambiguous key"],
)
def test_invalid_template_file_error_reports_cause(content, error_pattern, tmp_path):
    (tmp_path / "custom.py").write_text(content)
    with pytest.raises(ValueError, match=error_pattern):
        load_templates(tmp_path / "custom.py")["04.1"].question(1)


def test_question_unwraps_paragraphs_but_not_lists_tables_or_code():
    verbatim_blocks = "1. One\n2. Two\n\n| a |\n| - |\n\n```python\nx = 1\n\ny = 2\nz = 3\n```"
    question = Question(
        f"The middle one is\n1. Why?\n\n{verbatim_blocks}", "x", "x = 1", "", Number(1)
    )
    assert question.text == f"The middle one is 1. Why?\n\n{verbatim_blocks}"
