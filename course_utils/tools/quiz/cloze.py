"""Labelled answer boxes, in the syntax of Moodle's embedded answers (Cloze) question type."""

import re
from collections.abc import Sequence
from html import escape

from course_utils.exercises import Question, Target
from course_utils.tools.quiz.markup import render_markdown


def get_labels(question: Question, box_count: int) -> Sequence[str]:
    """Return `question.labels`, else the variables in `question.name`, else numbered labels."""
    if question.labels:
        return question.labels
    variables = [variable.strip(" ()[]") for variable in question.name.split(",")]
    if len(variables) == box_count:
        return variables
    return [f"Number {number}" for number in range(1, box_count + 1)]


def append_answer_boxes(
    html: str, labels: Sequence[str], targets: Sequence[Target], hint: str
) -> str:
    """Return `html` followed by one box for each label. Moodle grades each box independently."""
    paragraphs = [_escape_braces(html)]
    for index, label in enumerate(labels):
        answers = [
            f"%{100 if target.outcome == 'right' else 0}%"
            f"{target.values[index]!r}:{target.margins[index]!r}"
            f"#{_escape_feedback(_render_feedback(target, index, targets, labels))}"
            for target in targets
        ]
        answers.append(f"%0%*#{_escape_feedback(render_markdown(hint))}")
        box = f"{{1:NUMERICAL:{'~'.join(answers)}}}"
        paragraphs.append(f"<p>{_escape_braces(escape(label))}: {box}</p>")
    return "".join(paragraphs)


def _render_feedback(
    target: Target, index: int, targets: Sequence[Target], labels: Sequence[str]
) -> str:
    """Return the feedback for a value in box `index` that matches `target`.

    One value does not identify a mistake, so list every mistake whose tolerance overlaps there.
    """
    if target.outcome == "right":
        return ""
    if target.outcome != "mistake":
        return render_markdown(target.feedback)
    return " ".join(
        f"If you answered {_render_values(other, labels)}: {render_markdown(other.feedback)}"
        for other in targets
        if other.outcome == "mistake"
        if abs(other.values[index] - target.values[index])
        <= other.margins[index] + target.margins[index]
    )


def _render_values(target: Target, labels: Sequence[str]) -> str:
    pairs = zip(labels, target.values, strict=True)
    return escape(", ".join(f"{label} = {value:.6g}" for label, value in pairs))


def _escape_braces(html: str) -> str:
    """Escape "{", which starts a box in Cloze syntax."""
    return html.replace("{", "&#123;")


def _escape_feedback(html: str) -> str:
    """Return one line with Cloze delimiters as entities, which Moodle decodes once on import."""
    inline = " ".join(re.sub("</?p>", "", html).split())
    return re.sub(r"""[&<>"{}~#\\]""", lambda match: f"&#{ord(match[0])};", inline)
