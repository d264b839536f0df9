"""Select templates for a class, and draw questions that the public solution does not solve."""

from collections.abc import Iterable, Iterator, Sequence

from course_utils.exercises import Function, Number, Question, Template, get_templates
from course_utils.exercises.registry import list_lesson_numbers
from course_utils.exercises.templates import wrap_template_errors

_MAX_DRAWS = 5


def normalize_ids(names: Iterable[str]) -> list[str]:
    """Return lessons and exercises in order, with 4 as 04 and 4.1 as 04.1."""
    return sorted({f"0{name}" if name[1:2] in ("", ".") else name for name in names})


def select_templates(
    names: Iterable[str], custom_templates: Sequence[Template]
) -> dict[str, Template]:
    """Return the templates of the lessons or exercises in `names`, and then `custom_templates`."""
    selected: dict[str, Template] = {}
    for name in names:
        lesson = name.partition(".")[0]
        templates = get_templates(lesson)
        if name != lesson and templates and name not in templates:
            raise ValueError(f"{name} is no template. Lesson {lesson} has {', '.join(templates)}.")
        if not templates:
            lessons = ", ".join(filter(get_templates, list_lesson_numbers()))
            raise ValueError(f"Lesson {name!r} has no templates. These have: {lessons}.")
        selected |= templates if name == lesson else {name: templates[name]}
    for template in custom_templates:
        if selected.setdefault(template.id, template) is not template:
            raise ValueError(f"Two templates have the id {template.id!r}. Give yours another.")
    return selected


def get_public_question(template: Template) -> Question:
    """Return the question without a seed, whose solution is published with the course."""
    with wrap_template_errors(template):
        question = template.question()
    if isinstance(question.key, Function):
        raise ValueError(
            f"Template {template.id} asks for a function, which cannot be graded unless it is run."
        )
    return question


def draw_distinct_question(
    template: Template, public_question: Question, seeds: Iterator[str]
) -> Question:
    """Draw from `seeds`, and redraw if the answer to `public_question` would be accepted."""
    for _ in range(_MAX_DRAWS):
        with wrap_template_errors(template):
            question = template.select_best_separated_question(seeds)[1]
        key, public_key = question.key, public_question.key
        if not (isinstance(key, Number) and isinstance(public_key, Number)):
            break
        if key.judge(public_key.right).outcome != "right":
            break
    return question
