"""nbgrader support: cell metadata, and the two preprocessors that docs/practice.md configures."""

from typing import Any

from nbformat import NotebookNode

SCHEMA_VERSION = 3  # The version of nbgrader's cell metadata.
_METADATA_BY_ROLE: dict[str, dict[str, Any]] = {
    "answer": {"solution": True},
    "check": {"grade": True, "locked": True, "points": 1},
    "reason": {"grade": True, "solution": True, "points": 0},
}


def build_grading_metadata(cell_role: str, exercise_id: str) -> dict[str, Any]:
    """Return the metadata of an exercise's "answer", "check" or "reason" cell."""
    identifiers = {
        "schema_version": SCHEMA_VERSION,
        "grade_id": f"{cell_role}-{exercise_id.replace('.', '-')}",
    }
    default_flags = dict.fromkeys(["grade", "locked", "solution", "task"], False)
    return identifiers | default_flags | _METADATA_BY_ROLE[cell_role]


def retitle(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
    """Change the title of a released assignment from "Solutions" to "Exercises"."""
    notebook.cells[0].source = notebook.cells[0].source.replace("# Solutions", "# Exercises", 1)
    return notebook, resources


def repair(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
    """Fix invalid cell metadata, which would make nbgrader abort for the whole class.

    Only the last copy of a duplicated cell is graded. The others become ordinary cells.
    """
    seen_ids: set[str] = set()
    for cell in reversed(notebook.cells):
        metadata = cell.metadata.pop("nbgrader", None)
        if isinstance(metadata, dict) and metadata.get("grade_id") not in {None, *seen_ids}:
            seen_ids.add(metadata["grade_id"])
            cell.metadata["nbgrader"] = {**metadata, "schema_version": SCHEMA_VERSION}
    return notebook, resources
