"""Detect code cells whose stored outputs are missing or come from other code."""

import hashlib

from nbformat import NotebookNode

# Jupyter deletes this key of a cell's metadata whenever it runs the cell, so a checksum stored
# under it lasts exactly as long as the outputs that it describes.
_EXECUTION_KEY = "execution"


def record_code_hashes(notebook: NotebookNode) -> None:
    """Store the checksum of each executed cell's code in its metadata."""
    for cell in notebook.cells:
        if cell.get("execution_count"):
            cell.metadata[_EXECUTION_KEY] = {"code": _hash_code(cell.source)}


def is_unexecuted(notebook: NotebookNode) -> bool:
    """Return whether `notebook` has code, but no execution count and no output."""
    cells = _list_code_cells(notebook)
    return bool(cells) and not any(cell.execution_count or cell.outputs for cell in cells)


def find_edited_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the code cells that were added or changed after `notebook` last ran."""
    if not any(cell.get("execution_count") for cell in notebook.cells):
        return []
    return [cell for cell in _list_code_cells(notebook) if not _has_current_outputs(cell)]


def _list_code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def _has_current_outputs(cell: NotebookNode) -> bool:
    recorded_hash = cell.metadata.get(_EXECUTION_KEY, {}).get("code")
    return bool(cell.get("execution_count")) and recorded_hash in (None, _hash_code(cell.source))


def _hash_code(code: str) -> str:
    lines = [line.rstrip() for line in code.splitlines() if line.strip()]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:8]
