"""Select the templates and lessons of a question bank, and draw its variants."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tqdm import tqdm

from course_utils import paths
from course_utils.exercises import Question, Template, get_templates, load_templates
from course_utils.tools import question_sampling
from course_utils.tools.lesson_selection import Selection
from course_utils.tools.quiz.bank_files import Category, find_stale_files, write_files
from course_utils.tools.quiz.concepts import read_concept_questions
from course_utils.tools.quiz.moodle_xml import build_concept_question, build_variant

MAX_VARIANTS = 1000
_MAX_DRAWS_PER_VARIANT = 3


@dataclass(frozen=True)
class BankSummary:
    """What `write_bank` wrote. `stale_paths` are an earlier run's files, which it left on disk."""

    template_count: int
    variant_count: int
    concept_count: int
    written_paths: list[Path]
    stale_paths: list[Path]


def write_bank(
    output_path: Path,
    *,
    lessons: Sequence[str] = (),
    template_files: Sequence[Path] = (),
    variant_count: int = 30,
) -> BankSummary:
    """Write the bank to `output_path`, and to continuation files if it exceeds the size limit."""
    if output_path.suffix.lower() != ".xml":
        example = f"{output_path.stem or 'quiz'}.xml"
        raise ValueError(f"The file name {output_path.name!r} must end in .xml, as in {example}.")
    if not 1 <= variant_count <= MAX_VARIANTS:
        raise ValueError(f"--variants must be from 1 to {MAX_VARIANTS:,}, not {variant_count}.")
    notebook_paths = {path.name[:2]: path for path in paths.NOTEBOOKS.glob("[0-9][0-9]_*.ipynb")}
    if not (lessons or template_files):
        lessons = [Path(name).name[:2] for name in Selection(paths.NOTEBOOKS).lessons]
    selected_ids = question_sampling.normalize_ids(lessons)
    custom_templates = [
        template for path in template_files for template in load_templates(path).values()
    ]
    # A lesson without templates still contributes its concept questions.
    templates = question_sampling.select_templates(
        [id_ for id_ in selected_ids if id_ not in notebook_paths or get_templates(id_)],
        custom_templates,
    )

    concept_categories = [
        _build_concept_category(id_, notebook_paths[id_])
        for id_ in selected_ids
        if id_ in notebook_paths
    ]
    template_categories = [
        _build_template_category(template, variant_count)
        for template in tqdm(templates.values(), unit="template", disable=None, leave=False)
    ]
    written_paths = write_files([*template_categories, *concept_categories], output_path)
    return BankSummary(
        template_count=len(template_categories),
        variant_count=sum(len(category.questions) for category in template_categories),
        concept_count=sum(len(category.questions) for category in concept_categories),
        written_paths=written_paths,
        stale_paths=find_stale_files(output_path, written_paths),
    )


def _build_template_category(template: Template, variant_count: int) -> Category:
    name = f"{template.id} {template.title}"
    questions = []
    for number, question in enumerate(_draw_variants(template, variant_count), 1):
        variant_name, file_prefix = f"{name}, variant {number:02}", f"{secrets.token_hex(2)}_"
        questions.append(build_variant(variant_name, template, question, file_prefix))
    return Category(name, questions)


def _build_concept_category(lesson_id: str, notebook_path: Path) -> Category:
    questions = [
        build_concept_question(f"{lesson_id} Concept {number}", question)
        for number, question in enumerate(read_concept_questions(notebook_path), 1)
    ]
    return Category(f"{lesson_id} Concepts", questions)


def _draw_variants(template: Template, variant_count: int) -> Iterator[Question]:
    """Yield up to `variant_count` distinct questions; fewer if the template has few draws."""
    public_question, secret = question_sampling.get_public_question(template), secrets.token_hex(16)
    seeds = (f"{secret}/{index}" for index in count())
    seen_contents: set[tuple[str, str, str]] = set()
    for _ in range(_MAX_DRAWS_PER_VARIANT * variant_count if template.is_randomized else 1):
        question = question_sampling.draw_distinct_question(template, public_question, seeds)
        if (content := (question.text, question.given, repr(question.key))) not in seen_contents:
            seen_contents.add(content)
            yield question
        if len(seen_contents) == variant_count:
            return
