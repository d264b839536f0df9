"""Read a lesson's concept questions, adapted for use outside its notebook."""

import re
from pathlib import Path

import nbformat

from course_utils.tools.concept_questions import ConceptQuestion, parse_concept_questions
from course_utils.tools.links import rewrite_links

_OPTION_LETTER = re.compile(r"^[A-Z]\. ")
_PORTABLE_URL_SCHEMES = ("http:", "https:", "data:", "mailto:")


def read_concept_questions(notebook_path: Path) -> list[ConceptQuestion]:
    """Return the questions without local links, and without option letters, which Moodle adds."""
    cells = nbformat.read(notebook_path, as_version=4).cells
    for cell in cells:
        cell.source = rewrite_links(
            cell.source, lambda url: url if url.startswith(_PORTABLE_URL_SCHEMES) else None
        )
    return [
        ConceptQuestion(
            stem, [option._replace(text=_OPTION_LETTER.sub("", option.text)) for option in options]
        )
        for stem, options in parse_concept_questions(cells, notebook_path.name)
    ]
