"""Test `course quiz`, with a model of Moodle's grading rules."""

import html
import re
from base64 import b64decode
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pytest

from course_utils import paths
from course_utils.exercises import Choice, Number, Question, get_templates
from course_utils.exercises.registry import list_lesson_numbers
from course_utils.tools.cli import main
from course_utils.tools.quiz import bank_files
from course_utils.tools.quiz.concepts import read_concept_questions
from course_utils.tools.quiz.moodle_xml import build_concept_question, build_variant
from support.lessons import LESSONS

TEMPLATES = {
    template.id: template
    for lesson in list_lesson_numbers()
    for template in get_templates(lesson).values()
}
SLOW_TEMPLATE_IDS = {"03.7", "09.7", "10.7"}  # One draw takes about a second.
TEMPLATE_IDS = [
    pytest.param(template_id, marks=[pytest.mark.slow] if template_id in SLOW_TEMPLATE_IDS else [])
    for template_id in TEMPLATES
]
SEEDS = (None, 0, 1)
NOTEBOOK_WORDING = re.compile(
    r"\b(brackets?|tuple|a pair|in (that|this|the) order|as a fraction)\b"
    r"|[`*]\([^()]*,[^()]*\)[`*]",  # A tuple in code or bold, such as `(low, high)`.
    re.I,
)
CUSTOM_TEMPLATE = """
from course_utils.exercises import Number, Question, template

@template("custom.1", title="Range", kind="by hand", minutes=1, by_hand=True)
def bounds(draw):
    n = draw.pick(1, [2, 3])
    key = Number((n - 1, n + 1))
    return Question(f"What is {{n}} ± 1?", {name!r}, "", "", key, "", {{}}{extra})
"""


class Answer(NamedTuple):
    percent: str
    value: str
    tolerance: str
    feedback: str


@cache
def draw_question(template_id, seed):
    return TEMPLATES[template_id].question(seed)


def build_element(question, template=TEMPLATES["04.1"]):
    """Return the XML element of `question`, after serializing and parsing it as an import does."""
    element = build_variant("name", template, question, "x_")
    return ElementTree.fromstring(ElementTree.tostring(element))


def get_question_text(element):
    return element.findtext("questiontext/text")


def parse_labels(element):
    labels = re.findall(r"<p>([^<]*): \{1:NUMERICAL:", get_question_text(element))
    return [html.unescape(label) for label in labels]


def parse_boxes(element):
    """Return a list of answers for each box."""
    if element.get("type") == "numerical":
        tags = ("text", "tolerance", "feedback/text")
        return [
            [
                Answer(answer.get("fraction"), *map(answer.findtext, tags))
                for answer in element.iter("answer")
            ]
        ]
    boxes = re.findall(r"\{1:NUMERICAL:(.*?)\}", get_question_text(element))
    pattern = re.compile(r"%(\d+)%([^:#]+):?([^#]*)#(.*)")
    return [
        [Answer(*pattern.fullmatch(answer).groups()) for answer in box.split("~")] for box in boxes
    ]


def grade_response(element, response):
    """Return whether every box is correct, and the feedback. The first match decides a box."""
    matches = [
        next(
            answer
            for answer in box
            if answer.value == "*" or abs(number - float(answer.value)) <= float(answer.tolerance)
        )
        for box, number in zip(parse_boxes(element), response, strict=True)
    ]
    feedback = html.unescape(html.unescape(" ".join(match.feedback for match in matches)))
    return all(match.percent == "100" for match in matches), re.sub(r"</?\w+>", "", feedback)


def strip_punctuation(text):
    return re.sub(r"[\W_]", "", text)


def read_bank(*bank_paths):
    categories = {}
    for path in bank_paths:
        questions = None  # Each file must declare a category before its first question.
        for element in ElementTree.parse(path).getroot():
            if element.get("type") == "category":
                questions = categories.setdefault(element.findtext("category/text"), [])
            else:
                questions.append(element)
    return categories


def run_quiz(output_path, *options):
    return main(["quiz", str(output_path), *map(str, options)])


def write_custom_template(directory, variable_name="bounds", extra_arguments=""):
    (path := directory / "custom.py").write_text(
        CUSTOM_TEMPLATE.format(name=variable_name, extra=extra_arguments), "utf-8"
    )
    return path


@pytest.mark.parametrize("template_id", TEMPLATE_IDS)
def test_grades_and_mistake_feedback_match_check(template_id):
    template, rng = TEMPLATES[template_id], np.random.RandomState(0)
    _, question = template.select_best_separated_question(f"quiz/{n}" for n in count())
    element, key = build_element(question, template), question.key
    for target in key.targets:
        for offsets in [0, *rng.uniform(-1.6, 1.6, (12, len(target.values)))]:
            response = np.array(target.values) + offsets * np.array(target.margins)
            verdict, (is_correct, feedback) = key.judge(response), grade_response(element, response)
            assert is_correct == (verdict.outcome == "right")
            assert strip_punctuation(verdict.mistake) in strip_punctuation(feedback)
    assert "Hint" in grade_response(element, [-9e9] * len(target.values))[1]
    files = {file.get("name"): b64decode(file.text) for file in element.iter("file")}
    assert files == question.to_csv_files("x_")
    assert all(f"@@PLUGINFILE@@/{name}" in get_question_text(element) for name in files)
    assert question.solution in html.unescape(element.findtext("generalfeedback/text"))
    assert not re.search(r"\$\w\$", get_question_text(element))


@pytest.mark.parametrize("template_id", TEMPLATE_IDS)
def test_multiple_boxes_have_distinct_descriptive_labels(template_id):
    for seed in SEEDS:
        question = draw_question(template_id, seed)
        labels, box_count = parse_labels(build_element(question)), np.size(question.key.right)
        assert len(set(labels)) == len(labels) == (box_count if box_count > 1 else 0)
        for label in labels:
            assert label[0].isalnum() and re.search(r"[A-Z]|[a-z] ", label), label
            assert not re.fullmatch(r"Number \d+|\w+_\w+", label)


@pytest.mark.parametrize("template_id", TEMPLATE_IDS)
def test_quiz_text_has_no_notebook_wording(template_id):
    for seed in SEEDS:
        question = draw_question(template_id, seed)
        assert not NOTEBOOK_WORDING.search(question.stem)
        assert not NOTEBOOK_WORDING.search(
            get_question_text(build_element(question)).partition("{1:")[0]
        )


def test_confusion_matrix_labels_match_values_and_feedback():
    question = draw_question("01.1", 0)
    element = build_element(question)
    assert parse_labels(element) == ["TP", "FN", "FP", "TN"]
    assert [float(box[0].value) for box in parse_boxes(element)] == [2, 1, 4, 5]
    assert "one plain number in each box" in get_question_text(element)
    assert "four whole numbers in brackets" in question.text
    _, feedback = grade_response(element, [2, 4, 1, 5])
    assert "If you answered TP = 2, FN = 4, FP = 1, TN = 5: You exchanged" in feedback


def test_rounding_warning_appears_in_quiz_and_notebook():
    def write_question(draw):
        key = Number((0.5, 2.0), {"Close.": (0.503, 2.0)})
        return Question("Which?", "x", "", "", key, notebook_instruction="Give a pair.")

    question = replace(TEMPLATES["04.1"], build_question=write_question).question(0)
    assert re.match(r"Which\? Give a pair\.\n\n.*do not round", question.text)
    assert re.match(
        r"<p>Which\?</p>\n<p>.*do not round", get_question_text(build_element(question))
    )


@pytest.mark.parametrize("text", ["| a |\n| --- |\n| 1 |", "> A claim.", "```\na\n\nb\n```"])
def test_instruction_after_a_block_starts_a_paragraph(text):
    question = Question(text, "x", "", "", Number((1, 2)), notebook_instruction="Give a pair.")
    assert question.text == f"{text}\n\nGive a pair."


def test_replace_does_not_repeat_instruction():
    question = draw_question("04.6", 0)
    assert replace(question, given="").text == question.text


def test_text_appended_after_construction_appears_in_quiz():
    question = Question("Which?", "x", "", "", Number(1))
    question.text += " Use the test rows."
    assert "Use the test rows." in get_question_text(build_element(question))


@pytest.mark.parametrize(
    ("variable_name", "expected"),
    [
        ("low, high", ["low", "high"]),
        ("(low,high)", ["low", "high"]),
        ("bounds", ["Number 1", "Number 2"]),
    ],
)
def test_positional_template_without_labels_receives_default_labels(
    variable_name, expected, tmp_path
):
    assert (
        run_quiz(tmp_path / "q.xml", "--templates", write_custom_template(tmp_path, variable_name))
        == 0
    )
    (variants,) = read_bank(tmp_path / "q.xml").values()
    assert [parse_labels(element) for element in variants] == [expected] * 2


def test_single_number_shows_its_label():
    element = build_element(Question("How far?", "x", "", "", Number(3), labels=["Distance (km)"]))
    assert parse_labels(element) == ["Distance (km)"]


@pytest.mark.parametrize(
    ("key", "labels", "message"),
    [
        (Number((1, 2)), ("a",), "labels.*length 1.*length 2"),
        (Number(1), ("a", "b"), "labels.*length 2.*length 1"),
        (Number((1, 2)), "ab", "labels.*non-empty"),
        (Number((1, 2)), ("a", " "), "labels.*non-empty"),
        (Number((1, 2)), ("a", "a"), "labels.*duplicate"),
        (Choice("a", {"No.": "b"}), ("a",), "labels.*Number"),
    ],
)
def test_invalid_labels_raise_value_error(key, labels, message):
    with pytest.raises(ValueError, match=message):
        Question("Which?", "x", "", "", key, labels=labels)


def test_label_error_reports_the_template(tmp_path, capsys):
    template_path = write_custom_template(tmp_path, extra_arguments=", labels=['Low']")
    assert run_quiz(tmp_path / "q.xml", "--templates", template_path) == 1
    assert re.search(r"custom\.1.*labels", capsys.readouterr().err)


def test_special_characters_are_escaped_and_formulas_use_mathjax():
    special_text = "a~b} {1:SA:=x} #1 <script> & \\ ]]>"
    key, labels = Number((1, 2), {special_text: (3, 4)}), [f"*{special_text}*", "b"]
    element = build_element(Question(f"$x<1$ {special_text}", "x", "", "", key, labels=labels))
    text = get_question_text(element)
    assert r"\(x&lt;1\)" in text and text.count("{") == 2
    assert parse_labels(element) == labels
    feedback = html.unescape(parse_boxes(element)[0][1].feedback)
    assert "<script" not in text + feedback
    assert html.unescape(feedback) == f"If you answered *{special_text}* = 3, b = 4: {special_text}"


def test_choice_key_becomes_multiple_choice():
    element = build_element(Question("Which?", "x", "", "", Choice("recall", {"No.": "F1"})))
    options = [
        (answer.get("fraction"), answer.findtext("text").strip())
        for answer in element.iter("answer")
    ]
    assert options == [("100", "<p>recall</p>"), ("0", "<p>F1</p>")]
    assert get_question_text(element).strip() == "<p>Which?</p>"


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.name[:2])
def test_concept_questions_are_self_contained(lesson):
    questions = read_concept_questions(lesson)
    assert len(questions) >= 2
    for question in questions:
        assert question.stem and not re.search("Check yourself|Click", question.stem)
        assert len(question.options) >= 2 and all(option.reason for option in question.options)
        xml = ElementTree.tostring(build_concept_question("", question))
        assert not re.search(rb"&amp;lt;/\w|&amp;amp;\w+;", xml)


def test_large_bank_is_split_and_preserves_all_questions(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(bank_files, "MAX_FILE_BYTES", 100_000)
    assert run_quiz(tmp_path / "q.xml", "--lessons", 4, 14, "--variants", 3) == 0
    files, output = list(tmp_path.iterdir()), capsys.readouterr().out
    assert len(files) > 1 and all(path.stat().st_size <= 100_000 for path in files)
    assert all(f"Wrote {path}" in output for path in files) and "Do not import" not in output
    categories = {
        name.removeprefix("$course$/top/q/"): questions
        for name, questions in read_bank(*files).items()
    }
    for template in get_templates("04").values():
        variants = categories.pop(f"{template.id} {template.title}")
        assert len({str(parse_boxes(element)) for element in variants}) == len(variants) == 3
    assert sorted(categories) == ["04 Concepts", "14 Concepts"]
    for element in categories["04 Concepts"]:
        (correct,) = element.findall("answer[@fraction='100']")
        assert correct.findtext("feedback/text").startswith("<p>Yes")


def test_smaller_run_reports_stale_files_and_preserves_them(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(bank_files, "MAX_FILE_BYTES", 10_000)
    output_path = tmp_path / "week[4].xml"
    for _ in range(2):  # The second run replaces the continuation files of the first.
        assert run_quiz(output_path, "--lessons", "04.1", "--variants", 8) == 0
    stale_contents = {path: path.read_bytes() for path in tmp_path.iterdir() if path != output_path}
    assert tmp_path / "week[4]-2.xml" in stale_contents
    assert run_quiz(tmp_path / "week[4]-2027.xml", "--lessons", "04.1", "--variants", 1) == 0
    capsys.readouterr()

    assert run_quiz(output_path, "--lessons", "04.1", "--variants", 1) == 0
    reported_paths = re.findall(r"Do not import (.*\.xml)", capsys.readouterr().out)
    assert sorted(reported_paths) == sorted(map(str, stale_contents))
    assert all(path.read_bytes() == content for path, content in stale_contents.items())


@pytest.mark.parametrize("is_other_bank", [True, False])
def test_unrelated_file_is_not_overwritten(is_other_bank, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(bank_files, "MAX_FILE_BYTES", 10_000)
    (unrelated_path := tmp_path / "q-2.xml").write_text("My notes")
    if is_other_bank:
        assert run_quiz(unrelated_path, "--lessons", "04.1", "--variants", 1) == 0
    content = unrelated_path.read_bytes()
    assert run_quiz(tmp_path / "q.xml", "--lessons", "04.1", "--variants", 8) == 1
    error_output = capsys.readouterr().err
    assert str(unrelated_path) in error_output and "q.xml" in error_output
    assert list(tmp_path.iterdir()) == [unrelated_path] and unrelated_path.read_bytes() == content


def test_documented_template_generates_question_bank(tmp_path):
    guide = (paths.DOCS / "assignments.md").read_text("utf-8")
    (template_path := tmp_path / "custom.py").write_text(
        re.findall("```python(.*?)```", guide, re.S)[0]
    )
    assert run_quiz(tmp_path / "q.xml", "--templates", template_path) == 0
    assert list(map(len, read_bank(tmp_path / "q.xml").values())) == [30]


def test_variants_are_distinct_when_template_has_few_draws(tmp_path):
    assert run_quiz(tmp_path / "q.xml", "--templates", write_custom_template(tmp_path)) == 0
    (variants,) = read_bank(tmp_path / "q.xml").values()
    assert sorted(float(parse_boxes(element)[0][0].value) for element in variants) == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["quiz.py"], "'quiz.py'"),
        (["q.xml", "--variants", "0"], "--variants"),
        (["q.xml", "--lessons", "99"], "99"),
        (["q.xml", "--lessons", "04.2"], "04.2"),
    ],
)
def test_invalid_arguments_report_the_cause(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run_quiz(*arguments) == 1
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())
