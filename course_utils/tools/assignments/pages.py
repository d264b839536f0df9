"""Write an assignment's HTML pages. The templates escape all text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from course_utils import palette
from course_utils.atomic_write import write_atomically
from course_utils.exercises import Choice
from course_utils.exercises.number_parsing import round_to_significant_digits
from course_utils.tools import markdown_html
from course_utils.tools.assignments.grading_messages import describe_cell_problems
from course_utils.tools.assignments.scoring import deserialize_key
from course_utils.tools.assignments.store import Assignment, Student
from course_utils.tools.assignments.submission_selection import Result
from course_utils.tools.assignments.upload import Action, Decision


def _format_answer(value: Any) -> str:
    """Return a key's option, or its numbers to four digits."""
    if isinstance(value, str):
        return value
    return ", ".join(f"{number:.10g}" for number in round_to_significant_digits(value, 4))


def _format_accepted_answers(entry: dict[str, Any]) -> str:
    """Return the answers that earn the point, each with its tolerance."""
    key = deserialize_key(entry)
    if isinstance(key, Choice):
        return key.right
    return " or ".join(
        ", ".join(
            f"{_format_answer(value)} ± {_format_answer(round_to_significant_digits(tolerance, 2))}"
            if tolerance > 1e-9
            else f"{value:.12g}"
            for value, tolerance in zip(target.values, target.margins, strict=True)
        )
        for target in key.targets
        if target.outcome == "right"
    )


_render_markdown = markdown_html.create_renderer(markdown_html.render_formula_image)
_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("html")),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_ENVIRONMENT.globals["palette"] = palette
_ENVIRONMENT.filters |= {
    "markdown": lambda text: Markup(_render_markdown(text)),
    "format_answer": _format_answer,
    "format_accepted_answers": _format_accepted_answers,
    "describe_cell_problems": describe_cell_problems,
}


def write_exam(assignment: Assignment, students: list[Student], output_path: Path) -> None:
    papers = {student: assignment.load_key(student)["questions"] for student in students}
    write_page("exam.html", output_path, title=assignment.title, papers=papers)


def write_answer_key(assignment: Assignment, output_path: Path) -> None:
    papers = {student: assignment.load_key(student)["questions"] for student in assignment.students}
    write_page("answer_key.html", output_path, title=assignment.title, papers=papers)


def write_feedback(
    assignment: Assignment, results: Sequence[Result], decisions: Mapping[str, Decision]
) -> None:
    kept_ids = {key for key, decision in decisions.items() if decision.action is Action.KEEP}
    for result in results:
        write_page(
            "feedback.html",
            assignment.get_feedback_path(result.student),
            title=assignment.title,
            result=result,
            has_platform_grade=result.student.id in kept_ids,
        )


def write_summary(assignment: Assignment, results: Sequence[Result]) -> Path:
    """Write the class's summary, which names no student, and return its path."""
    graded = [result for result in results if result.selected]
    questions = [
        {
            "entry": answers[0].entry,
            "outcomes": Counter(answer.verdict.outcome for answer in answers),
        }
        for answers in zip(*(result.score.questions for result in graded), strict=True)
    ]
    mistakes = Counter(
        (number, question.verdict.mistake)
        for result in graded
        for number, question in enumerate(result.score.questions, 1)
        if question.verdict.mistake
    )
    cases = [result.score.case for result in graded if result.score.case]
    write_page(
        "summary.html",
        output_path := assignment.directory / "summary.html",
        title=assignment.title,
        student_count=len(results),
        graded=graded,
        median=median(result.total for result in graded) if graded else 0,
        questions=questions,
        mistakes=mistakes.most_common(15),
        cases=_group_by_flaw(cases) if cases else {},
    )
    return output_path


def write_page(template_name: str, output_path: Path, **values: Any) -> None:
    page = _ENVIRONMENT.get_template(template_name).render(values)
    write_atomically(page.encode(errors="replace"), output_path)


def _group_by_flaw(cases: list[Any]) -> dict[str, list[Any]]:
    """Group the cases' scores by flaw, with the most scores outside their range first."""
    from course_utils.exercises.cases.flaws import FLAWS

    names = {
        key: flaw.name.replace("{scenario.unit}", "person or thing") for key, flaw in FLAWS.items()
    }
    groups: dict[str, list[Any]] = {}
    for case in cases:
        for flaw in case.flaws or ["No flaw"]:
            groups.setdefault(names.get(flaw, flaw), []).append(case.mark)
    return dict(
        sorted(groups.items(), key=lambda group: -sum(not score.held for score in group[1]))
    )
