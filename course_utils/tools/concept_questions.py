"""Parse a lesson's concept questions, whose options are <details> elements in a Markdown cell."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from nbformat import NotebookNode

_OPTION = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*?)</details>", re.DOTALL)
# "Yes" as a whole word, with or without emphasis.
_CORRECT_REASON = re.compile(r"[*_]*Yes_*\b")
_NOTEBOOK_ONLY_LINE = re.compile(r"^(#+ |Click the answer).*", re.MULTILINE)


class ConceptOption(NamedTuple):
    """One option, in Markdown. `span` is the range of its <details> element in the cell."""

    text: str
    reason: str
    is_correct: bool
    span: tuple[int, int]


class ConceptQuestion(NamedTuple):
    """A multiple-choice question, in Markdown. `stem` has no heading or instruction to click."""

    stem: str
    options: list[ConceptOption]


def parse_options(markdown: str) -> list[ConceptOption]:
    """Return the options in `markdown`. An option is correct if its reason begins with "Yes"."""
    options = []
    for match in _OPTION.finditer(markdown):
        text, reason = match[1].strip(), match[2].strip()
        is_correct = bool(_CORRECT_REASON.match(reason))
        options.append(ConceptOption(text, reason, is_correct, match.span()))
    return options


def parse_concept_questions(
    cells: Iterable[NotebookNode], lesson_name: str
) -> list[ConceptQuestion]:
    """Parse the cells tagged `question`. Raise ValueError unless each has one correct option."""
    questions = []
    for cell in cells:
        if "question" not in cell.metadata.get("tags", []):
            continue
        stem = _NOTEBOOK_ONLY_LINE.sub("", cell.source.partition("<details")[0]).strip()
        options = parse_options(cell.source)
        if (correct_count := sum(option.is_correct for option in options)) != 1:
            raise ValueError(
                f"In {lesson_name}, the question {stem[:60]!r} has {correct_count} correct "
                "options. Begin exactly one option's reason with “Yes”, or remove the cell's tag "
                "“question”."
            )
        questions.append(ConceptQuestion(stem, options))
    return questions
