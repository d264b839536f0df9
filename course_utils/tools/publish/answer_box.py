"""Render an exercise's answer box. It embeds all tolerances and feedback for the page's script."""

from itertools import count
from typing import Any

from course_utils.exercises import Choice, Number, Question, Template
from course_utils.exercises.answer_keys import Verdict
from course_utils.exercises.checking import build_feedback
from course_utils.exercises.number_parsing import round_to_significant_digits
from course_utils.exercises.templates import wrap_template_errors
from course_utils.exercises.writing import listed
from course_utils.tools.publish.jupyter_markdown import slugify_heading
from course_utils.tools.publish.markup import TEMPLATES, render_code, render_markdown

MAX_VARIANTS = 10


def render_answer_box(template: Template, key: Number | Choice, lesson_url: str) -> str:
    """Return the HTML of the box for the released question, with its variants."""
    variants = [
        {
            "text": _render_question(question),
            "solution": _render_solution(question),
            "key": _serialize_key(template, question.key),
        }
        for question in draw_variants(template).values()
        if isinstance(question.key, Number | Choice)
    ]
    return TEMPLATES.get_template("answer-box.html").render(
        template=template,
        data={"key": _serialize_key(template, key), "variants": variants},
        section_url=f"{lesson_url}#{slugify_heading(template.section)}",
    )


def draw_variants(template: Template) -> dict[str, Question]:
    """Return questions that differ from the released one and from each other, by seed.

    Only a randomized template with `by_hand` has variants.
    """
    if not (template.by_hand and template.is_randomized):
        return {}
    variants = {}
    with wrap_template_errors(template):
        seen_html = {_render_question(template.question())}
        for index in range(MAX_VARIANTS):
            seeds = (f"site {index}/{attempt}" for attempt in count())
            seed, question = template.select_best_separated_question(seeds)
            if (html := _render_question(question)) not in seen_html:
                seen_html.add(html)
                variants[seed] = question
    return variants


def _serialize_key(template: Template, key: Number | Choice) -> dict[str, Any]:
    """Return the JSON from which exercises.js grades an answer."""
    if isinstance(key, Choice):
        names = sorted(key.options, key=str.casefold)  # The key lists the right option first.
        return {
            "options": [
                {"name": name, **_serialize_verdict(template, key.options[name])} for name in names
            ]
        }
    targets = []
    for outcome, values, tolerances, feedback in key.targets:
        verdict = Verdict(outcome, feedback, feedback if outcome == "mistake" else "")
        targets.append(
            {"values": values, "margins": tolerances, **_serialize_verdict(template, verdict)}
        )
    default_verdict = _serialize_verdict(template, Verdict("wrong"))
    return {"targets": targets, "otherwise": default_verdict, "perCent": key.per_cent}


def _serialize_verdict(template: Template, verdict: Verdict) -> dict[str, Any]:
    """Return the feedback of `check` for the first attempt, and for later ones if it differs."""
    messages = [
        build_feedback(template, verdict, attempt, include_section=False).html for attempt in (1, 2)
    ]
    return {"outcome": verdict.outcome, "messages": list(dict.fromkeys(messages))}


def _render_question(question: Question) -> str:
    tables = [table.to_html(index=False, border=0) for table in question.tables.values()]
    given_code = render_code(question.given) if question.given else ""
    return render_markdown(question.text) + "".join(tables) + given_code


def _render_solution(question: Question) -> str:
    answer = ""
    if isinstance(question.key, Number):
        numbers = listed(round_to_significant_digits(question.key.right, 4))
        answer = f"The answer is **{numbers}**{' per cent' * question.key.per_cent}."
    return render_markdown(f"{question.explanation}\n\n{answer}") + render_code(question.solution)
