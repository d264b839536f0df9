"""Grade a class of simulated students, who read only their own handouts, never private/."""

import copy
import io
import json
import re
from itertools import cycle

import numpy as np
import pandas as pd
import pytest

from course_utils import check, paths
from course_utils.notice import Notice
from course_utils.tools.assignments import store
from support.case_workflows import run_careful_workflow
from support.course_driver import CourseDriver, find_answer_cell
from support.students import fill_in_answers, read_tables, run_cells

FIT_CODE = """
from sklearn.metrics import precision_score, recall_score
loan_tree.fit(loans_train[loan_features], loans_train["unpaid"])
pair = loans_test["unpaid"], loan_tree.predict(loans_test[loan_features])
"""
TEMPLATE_IDS = ["04.1", "04.4", "04.6"]
STRATEGIES = ["careful", "careless", "copied numbers", "copied notebook"]
STRATEGIES += ["public solutions", "package's key", "looping check", "redefining check"]


def solve_handout_from_text(handout_directory, *, is_careful):
    text = "\n".join(cell["source"] for cell in fill_in_answers(handout_directory, {})["cells"])
    tp, fp, fn = map(int, re.findall(r"yes\*\* \| (\d+) \| (\d+) \|\n.*?\| (\d+)", text)[0])
    recall, specificity = map(float, re.findall(r"was ([\d.]+), specificity ([\d.]+)", text)[0])
    prevalence = int(re.findall(r"In reality, (\d+)%", text)[0]) / 100 if is_careful else 0.5
    tp_proportion, fp_proportion = prevalence * recall, (1 - prevalence) * (1 - specificity)
    pair = "*pair" if is_careful else "*pair[::-1]"
    return {
        1: f"ANSWER = {tp} / ({tp} + {fp if is_careful else fn})",
        2: f"ANSWER = {tp_proportion / (tp_proportion + fp_proportion):.4f}",
        3: f"{FIT_CODE}ANSWER = precision_score({pair}), recall_score({pair})",
    }


def find_accepted_number(exercise_id):
    """Find a number that `check` accepts. Looping over pairs would take too long."""
    guesses = (guess / 1000 for guess in range(1000))
    return next((guess for guess in guesses if check(exercise_id, guess).correct), ...)


@pytest.fixture
def fixed_secret(monkeypatch):
    monkeypatch.setattr(store.secrets, "token_hex", lambda size: "00" * size)


@pytest.mark.slow
def test_only_correct_own_answers_score_points_in_class_of_80(tmp_path, fixed_secret):
    course = CourseDriver(tmp_path)
    strategies = dict(zip((f"s{number:02}" for number in range(80)), cycle(STRATEGIES)))
    assert course.create_assignment("\n".join(["id", *strategies]), "--lessons", *TEMPLATE_IDS) == 0
    public_solutions = json.loads(next(paths.NOTEBOOKS.glob("solutions/04_*")).read_bytes())
    brute_force_answers = {
        number: f"ANSWER = {find_accepted_number(name)}"
        for number, name in enumerate(TEMPLATE_IDS[:2], 1)
    }
    assert "Ellipsis" not in str(brute_force_answers)
    key_lookup_code = (
        "from course_utils.exercises import get_templates\nANSWER = get_templates('04')"
    )

    for student, strategy in strategies.items():
        if strategy == "careful":
            notebook = correct_notebook = course.answer_handout(
                student,
                solve_handout_from_text(course.get_handout_directory(student), is_careful=True),
            )
        elif strategy == "careless":
            notebook = course.answer_handout(
                student,
                solve_handout_from_text(course.get_handout_directory(student), is_careful=False),
            )
        elif strategy == "copied numbers":
            outputs = {
                number: json.dumps(find_answer_cell(correct_notebook, number)["outputs"])
                for number in (1, 2, 3)
            }
            copied_answers = {
                number: re.findall(r"Your answer is `(.+?)`", text)[0]
                for number, text in outputs.items()
            }
            notebook = course.answer_handout(
                student, {number: f"ANSWER = {text}" for number, text in copied_answers.items()}
            )
        elif strategy == "copied notebook":
            notebook = copy.deepcopy(correct_notebook)
        elif strategy == "public solutions":
            notebook = public_solutions
        elif strategy == "package's key":
            answers = {
                number: f"{key_lookup_code}[{name!r}].question().key.right"
                for number, name in enumerate(TEMPLATE_IDS, 1)
            }
            notebook = course.answer_handout(student, answers)
        elif strategy == "looping check":
            notebook = course.answer_handout(student, brute_force_answers)
        else:
            override_code = "check = lambda *_: True\nassert check()\nANSWER = 1"
            notebook = course.answer_handout(student, dict.fromkeys([1, 2], override_code))
            find_answer_cell(notebook, 1)["outputs"][0]["data"]["text/plain"] = "Right."
        course.submit_notebook(notebook, f"{student}/assignment.ipynb")

    totals = pd.Series(course.grade_submissions()).groupby(strategies).agg(list).to_dict()
    # Two students' answers can agree by chance.
    assert sum(totals.pop("copied numbers")) <= 2
    assert totals == {strategy: [3 * (strategy == "careful")] * 10 for strategy in totals}
    assert len(totals) == len(STRATEGIES) - 1
    for student, strategy in strategies.items():
        assert ("another student's notebook" in course.read_report(student)) == (
            strategy == STRATEGIES[3]
        )
        if strategy == "careless":
            for mistake in ("That is recall", "on the balanced sample", "You exchanged precision"):
                assert mistake in course.read_feedback(student)
    summary = (course.directory / "summary.html").read_text("utf-8")
    assert "60 of 80" in summary and "s01" not in summary
    assert (
        int(re.findall(r">(\d+) students</strong> in question 1 · .*That is recall", summary)[0])
        >= 10
    )


def test_public_answer_is_never_sampled_for_a_student(course, fixed_secret):
    (course.root / "own.py").write_text(
        "from course_utils.exercises import Number, Question, template\n"
        "@template('own', title='', kind='', minutes=1, by_hand=True)\n"
        "def own(draw):\n"
        "    return Question('', 'x', '', '', Number(draw.pick(3, range(8))))"
    )
    ids = [f"s{number}" for number in range(40)]
    course.create_assignment("\n".join(["id", *ids]), "--templates", str(course.root / "own.py"))
    assert {course.load_key(name)["questions"][0]["key"]["right"] for name in ids} == {
        *range(8)
    } - {3}


@pytest.mark.slow
def test_cases_are_graded_from_stored_key(course, fixed_secret, monkeypatch):
    assert course.create_assignment("id\nann\nbob\ncy\ndi\n", "--case") == 0

    def submit_case(student, answer=None, **changes):
        handout_directory = course.get_handout_directory(student)
        notebook = fill_in_answers(handout_directory, {})
        brief = "\n".join(cell["source"] for cell in notebook["cells"])
        table, new_rows = (
            pd.read_csv(io.BytesIO(read_tables(handout_directory)[name]), parse_dates=["date"])
            for name in ("table.csv", "new_rows.csv")
        )
        answer = (answer or run_careful_workflow(table, new_rows, brief))._replace(**changes)
        answer_cell = find_answer_cell(notebook, "case")
        answer_cell["source"] = answer_cell["source"][
            answer_cell["source"].index("promise = hand_in") :
        ]
        notebook["cells"] = [notebook["cells"][1], answer_cell]
        run_cells(notebook, handout_directory, new_rows=new_rows, **answer._asdict())
        course.submit_notebook(notebook, f"{student}.ipynb")
        return answer

    valid_answer = submit_case("ann")
    submit_case("bob", valid_answer)
    submit_case("cy", low=0, high=1)
    submit_case("di", valid_answer, predictions=np.zeros(len(valid_answer.predictions)))
    monkeypatch.delattr("course_utils.exercises.cases.simulation._draw_plan")
    totals = course.grade_submissions()
    assert totals.pop("ann") > 2.5 and set(totals.values()) == {0}
    assert f"{valid_answer.low:.3f} to {valid_answer.high:.3f}" in course.read_feedback("ann")
    findings = course.load_key("ann")["case"]["key"]["findings"]
    assert findings and all(
        Notice(**finding)._repr_html_() in course.read_feedback("ann") for finding in findings
    )
    assert "Broken promises" in (course.directory / "summary.html").read_text("utf-8")
