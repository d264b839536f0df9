"""A handout's contents, and the messages of its answer sheet."""

import json
import re
import subprocess
import sys

import pytest

from course_utils.tools.assignments.migration import load_assignment
from support.browser import launch_chromium
from support.course_driver import BY_HAND_OPTIONS, find_answer_cell, get_output_text
from support.students import FakeKernel, fill_in_answers, save_notebook

RUN_WITHOUT_PACKAGE = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

sys.modules["course_utils"] = None
shell, notebook = InteractiveShell.instance(), json.load(sys.stdin)
for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
    with capture_output() as captured:
        shell.run_cell(cell["source"], store_history=True).raise_error()
    cell["outputs"] = [{"data": {"text/plain": o.data["text/plain"]}} for o in captured.outputs]
json.dump(notebook, sys.stdout)
"""
FORMULA_TEMPLATE = r"""
from course_utils.exercises import Number, Question, template

@template("own", title="A formula", kind="by hand", minutes=1, by_hand=True)
def own():
    text = r"Give $s$ in $$\frac{s}{2} = 1$$ or $\unknown{<b>}$. Pay $5 or $10."
    return Question(text, "s", "", "", Number(2))
"""


@pytest.mark.slow
def test_handout_is_single_file_that_runs_without_package(course, tmp_path_factory):
    assert course.create_assignment("id\nann\n", "--lessons", "04.1", "04.6", "--case") == 0
    assert [path.name for path in course.get_handout_directory("ann").iterdir()] == [
        "assignment.ipynb"
    ]
    answers = {
        number: question["solution"]
        for number, question in enumerate(course.load_key("ann")["questions"], 1)
    }
    answers[1] += "\ntime = json = re = display = Path = None"  # These must not shadow the tools.
    notebook = fill_in_answers(course.get_handout_directory("ann"), answers)
    for cell in notebook["cells"][2:]:
        for slow, fast in {
            "min_samples_leaf=3": "3",
            "=999": "=20",
            "..., ...": "0.6, 0.7",
        }.items():
            cell["source"] = cell["source"].replace(slow, fast)
    working_directory = tmp_path_factory.mktemp("elsewhere")
    process = subprocess.run(
        [sys.executable, "-c", RUN_WITHOUT_PACKAGE],
        input=json.dumps(notebook),
        cwd=working_directory,
        capture_output=True,
        text=True,
    )
    assert not process.returncode, process.stderr
    course.submit_notebook(notebook := json.loads(process.stdout), "assignment.ipynb")
    assert course.grade_submissions()["ann"] >= 2 and course.read_report() == ""
    assert "You promised 0.600 to 0.700" in course.read_feedback("ann")
    assert "Download .ipynb" in get_output_text(notebook["cells"][-1]) and not list(
        working_directory.iterdir()
    )


def test_record_output_does_not_reveal_correctness(assigned_course):
    right = assigned_course.load_key("ann")["questions"][0]["key"]["right"]
    outputs = [
        get_output_text(
            find_answer_cell(assigned_course.answer_handout("ann", {1: f"ANSWER = {value!r}"}), 1)
        ).replace(f"{value:.12g}", "")
        for value in (right, -0.12345)
    ]
    assert outputs[0] == outputs[1] and outputs[0].startswith("Recorded, not marked.")


def test_record_rejects_percentage_for_proportion(assigned_course):
    typed = ["21.9", "0.219", "'21.9%'"]
    outputs = [
        get_output_text(
            find_answer_cell(assigned_course.answer_handout("ann", {1: f"ANSWER = {text}"}), 1)
        )
        for text in typed
    ]
    assert outputs[0].startswith("Not recorded.") and "write `0.219`" in outputs[0]
    assert all(text.startswith("Recorded") for text in outputs[1:])


@pytest.mark.parametrize(
    "answer_source", ["0,25", "np.nan", "True", "'about half'", "{}", "np.ones(9)"]
)
def test_record_rejects_answer_with_invalid_format(assigned_course, answer_source):
    output = get_output_text(
        find_answer_cell(assigned_course.answer_handout("ann", {1: f"ANSWER = {answer_source}"}), 1)
    )
    assert output.startswith("Not recorded. The answer is one number")


@pytest.mark.parametrize("new_answer", ["0.5", "21.9", "1 / 0"])
@pytest.mark.parametrize("is_restarted", [False, True])
def test_review_succeeds_only_if_latest_answers_are_saved(
    assigned_course, new_answer, is_restarted, capsys
):
    directory = assigned_course.get_handout_directory("ann")
    notebook, kernel = (
        fill_in_answers(directory, {1: "ANSWER = 0.25", 2: "ANSWER = 0.1"}),
        FakeKernel(directory),
    )
    setup_cell, answer_cell, review_cell = (
        notebook["cells"][1],
        find_answer_cell(notebook, 1),
        notebook["cells"][-1],
    )

    def run_review():
        kernel.execute_cells(review_cell)
        return get_output_text(review_cell)

    kernel.execute_cells(*notebook["cells"])
    assert "0 of 2 answers are saved" in run_review() and "NOT SAVED" in run_review()
    save_notebook(notebook, directory / "mine.ipynb")
    assert "2 of 2 answers are saved in mine.ipynb. Hand in that file" in run_review()
    assert "Question 1   0.25\nQuestion 2   0.1" in run_review()

    answer_cell["source"] = answer_cell["source"].replace("0.25", new_answer)
    try:
        kernel.execute_cells(answer_cell)
    except ZeroDivisionError:
        assert not answer_cell["outputs"]
    if is_restarted:
        kernel = FakeKernel(directory)
        assert run_review() == "" and "NOT SAVED" in capsys.readouterr().out
        kernel.execute_cells(setup_cell)
    assert "NOT SAVED" in run_review() and "Hand in that file" not in run_review()
    save_notebook(notebook, directory / "mine.ipynb")
    assert ("Hand in that file" if new_answer == "0.5" else "is not recorded") in run_review()


def test_distributed_files_contain_no_names_or_other_ids(course):
    assert (
        course.create_assignment("id,name\nquokka,Zelda Xu\nwombat,Yorick Vo\n", *BY_HAND_OPTIONS)
        == 0
    )
    codes = [student.code for student in load_assignment(course.directory).students]
    posted_page = (course.directory / "handouts.html").read_text("utf-8")
    assert not re.search(
        "|".join(["quokka|wombat|Zelda Xu|Yorick|answer_sheet", *codes]), posted_page
    )
    handout = (course.get_handout_directory("quokka") / "assignment.ipynb").read_text("utf-8")
    assert not re.search(f"wombat|Zelda|Yorick|{codes[1]}", handout)


def test_exam_renders_formulas_and_escapes_unknown_tex(course):
    (course.root / "own.py").write_text(FORMULA_TEMPLATE)
    assert (
        course.create_assignment("id\nann\n", "--templates", str(course.root / "own.py"), "--paper")
        == 0
    )
    exam = (course.directory / "exams.html").read_text("utf-8")
    assert "Pay $5 or $10." in exam
    assert re.findall('<img alt="(.*?)"', exam) == ["s", r"\frac{s}{2} = 1"]
    assert r"<code>\unknown{&lt;b&gt;}</code>" in exam


@pytest.mark.heavy
def test_pages_do_not_overflow_mobile_viewport_and_each_id_decrypts_its_notebook(course):
    ids = {"007": " 007 ", "Zoë@example.org": "zoë@EXAMPLE.org", "ab": "ab", "AB": "AB"}
    assert course.create_assignment("\n".join(["id", *ids]), "--lessons", "06", "12.1", "20") == 0
    course.submit_notebook(course.answer_handout("007", {2: "ANSWER = 0.5"}), "a.ipynb")
    course.grade_submissions()
    with launch_chromium() as browser:
        page = browser.new_page(viewport={"width": 340, "height": 700})
        for name in ("summary.html", "feedback/007.html", "handouts.html"):
            page.goto((course.directory / name).as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 340, name
        page.goto((course.directory / "summary.html").as_uri())
        assert page.evaluate(  # Nothing in the summary scrolls sideways by itself.
            "[...document.querySelectorAll('body *')].every(e => e.scrollWidth <= 340)"
        )
        page.goto((course.directory / "handouts.html").as_uri())
        for student in load_assignment(course.directory).students:
            page.get_by_label("Your id").fill(ids[student.id])
            with page.expect_download() as download:
                page.keyboard.press("Enter")
            path = course.get_handout_directory(student.folder) / download.value.suggested_filename
            assert download.value.path().read_bytes() == path.read_bytes()
        page.get_by_label("Your id").fill("7")
        page.keyboard.press("Enter")
        page.get_by_text("There is no notebook for 7").wait_for()
