"""Recognize a generated exercise or solution notebook, and format its "Next:" line.

`course copy` uses this module, so it must not import nbformat or the exercises.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

# This key of the notebook's metadata holds the checksum of the cells as they were generated.
GENERATED_KEY = "generated_cells"
NEXT_CELL_ID = "next"


def hash_cell_sources(cells: Sequence[Mapping[str, Any]]) -> str:
    """Return a checksum that ignores outputs and empty cells, which Shift+Enter appends."""
    sources = [source for cell in cells if (source := "".join(cell["source"]).strip())]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def is_unmodified(notebook: Mapping[str, Any]) -> bool:
    """Return whether `notebook` is generated, and its text and code were not edited since."""
    checksum = notebook.get("metadata", {}).get(GENERATED_KEY)
    return checksum is not None and checksum == hash_cell_sources(notebook["cells"])


def format_next_line(next_lesson: str | None, *, suggest_project: bool) -> str:
    """Link to the file name `next_lesson`. If it is None, link to the project or to nothing."""
    if next_lesson:
        return f"**Next:** [lesson {next_lesson[:2]}](../{quote(next_lesson)})."
    if suggest_project:
        return "**Next:** this was the last lesson. Try the [final project](../project/brief.md)."
    return "**Next:** there is no later lesson in this course."
