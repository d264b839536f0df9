"""Build the Moodle XML element of one question."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from html import escape
from typing import NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement

from course_utils.exercises import Choice, Number, Question, Template
from course_utils.tools.concept_questions import ConceptQuestion
from course_utils.tools.question_cells import LIBRARY_IMPORTS
from course_utils.tools.quiz import cloze
from course_utils.tools.quiz.markup import render_code, render_lesson_markdown, render_markdown

_INPUT_INSTRUCTION = (
    "<p><small>Type one plain number in {boxes}, with no % sign, fraction or unit. Give a whole "
    "number exactly, and any other with at least three significant digits. Write a share as a "
    "decimal, unless the question asks for per cent.</small></p>"
)


class _Option(NamedTuple):
    """One option of a multiple-choice question, in HTML."""

    text: str
    is_correct: bool
    feedback: str


def build_variant(name: str, template: Template, question: Question, file_prefix: str) -> Element:
    """Build one drawn question. `file_prefix` keeps its CSV names unique among downloads."""
    key, files = question.key, question.to_csv_files(file_prefix)
    text = render_markdown(question.stem) + _render_download_links(files)
    if code := "\n\n".join(
        filter(None, [question.build_loading_code(file_prefix), question.given])
    ):
        text += render_code(f"{LIBRARY_IMPORTS}\n\n{code}")
    solution = render_markdown(question.explanation) + render_code(question.solution)

    if isinstance(key, Choice):
        element = _build_question("multichoice", name, text, solution, files)
        options = [
            _Option(
                render_markdown(option), verdict.outcome == "right", render_markdown(verdict.detail)
            )
            for option, verdict in key.options.items()
        ]
        _add_options(element, options, shuffle=True)
        return element

    assert isinstance(key, Number)
    hint = f"{template.hint and 'Hint: '}{template.hint} {template.section_reference}"
    box_count = len(key.targets[0].values)
    text += _INPUT_INSTRUCTION.format(boxes="each box" if box_count > 1 else "the box")
    if box_count > 1 or question.labels:
        text = cloze.append_answer_boxes(
            text, cloze.get_labels(question, box_count), key.targets, hint
        )
        return _build_question("cloze", name, text, solution, files)

    element = _build_question("numerical", name, text, solution, files)
    _add_numerical_answers(element, key, correct_feedback=template.why, default_feedback=hint)
    return element


def build_concept_question(name: str, question: ConceptQuestion) -> Element:
    """Build a lesson's question, unshuffled: an option's feedback may refer to the previous one."""
    render = render_lesson_markdown
    solution = "\n".join(f"- **{option.text}:** {option.reason}" for option in question.options)
    element = _build_question("multichoice", name, render(question.stem), render(solution), {})
    options = [
        _Option(render(option.text), option.is_correct, render(option.reason))
        for option in question.options
    ]
    _add_options(element, options, shuffle=False)
    return element


def _render_download_links(file_names: Iterable[str]) -> str:
    links = ", ".join(
        f'<a href="@@PLUGINFILE@@/{quote(name)}?forcedownload=1">{escape(name)}</a>'
        for name in file_names
    )
    return f"<p>Download {links}, and start from this code.</p>" if links else ""


def _build_question(
    question_type: str, name: str, text: str, solution: str, files: Mapping[str, bytes]
) -> Element:
    element = Element("question", type=question_type)
    SubElement(SubElement(element, "name"), "text").text = name
    text_field = _add_html_field(element, "questiontext", text)
    for file_name, content in files.items():
        attachment = SubElement(text_field, "file", name=file_name, path="/", encoding="base64")
        attachment.text = b64encode(content).decode()
    _add_html_field(element, "generalfeedback", solution)
    return element


def _add_options(element: Element, options: Iterable[_Option], *, shuffle: bool) -> None:
    settings = {"single": "true", "shuffleanswers": str(int(shuffle)), "answernumbering": "ABCD"}
    for tag, value in settings.items():
        SubElement(element, tag).text = value
    for option in options:
        _add_answer(element, option.text, option.is_correct, option.feedback).set("format", "html")


def _add_numerical_answers(
    element: Element, key: Number, *, correct_feedback: str, default_feedback: str
) -> None:
    """Add the key's targets in order, then the wildcard. Moodle uses the first match."""
    for target in key.targets:
        is_correct = target.outcome == "right"
        feedback = render_markdown(correct_feedback if is_correct else target.feedback)
        answer = _add_answer(element, repr(target.values[0]), is_correct, feedback)
        SubElement(answer, "tolerance").text = repr(target.margins[0])
    wildcard = _add_answer(element, "*", False, render_markdown(default_feedback))
    SubElement(wildcard, "tolerance").text = "0"


def _add_answer(element: Element, text: str, is_correct: bool, feedback: str) -> Element:
    answer = SubElement(element, "answer", fraction="100" if is_correct else "0")
    SubElement(answer, "text").text = text
    _add_html_field(answer, "feedback", feedback)
    return answer


def _add_html_field(parent: Element, tag: str, html: str) -> Element:
    field = SubElement(parent, tag, format="html")
    SubElement(field, "text").text = html
    return field
