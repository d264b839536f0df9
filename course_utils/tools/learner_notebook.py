"""Convert a stored notebook for a learner. This uses `json`, since nbformat is slow to import."""

import json

COLLAPSED_TEMPLATE = "<details><summary><b>{}</b></summary>\n\n{}\n\n</details>"


def build_learner_notebook(content: bytes, name: str) -> bytes:
    """Remove the outputs, and collapse each Markdown cell with the tag "answer".

    JupyterLab trusts only outputs that it produced, and shows sliders only in a trusted notebook.
    """
    try:
        notebook = json.loads(content)
        label = "Show the answer"
        for cell in notebook["cells"]:
            is_answer = "answer" in cell["metadata"].get("tags", [])
            if cell["cell_type"] == "code":
                cell["outputs"], cell["execution_count"] = [], None
                cell["metadata"].pop("execution", None)
            elif is_answer:
                collapsed = COLLAPSED_TEMPLATE.format(label, "".join(cell["source"]))
                cell["source"] = collapsed.splitlines(keepends=True)
            label = "Show more" if is_answer else "Show the answer"
    except (ValueError, LookupError, TypeError):
        raise ValueError(
            f"The course's {name} is damaged: it is not a notebook. Restore or remove it."
        ) from None
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()


def serialize_cells(content: bytes) -> bytes:
    """Return a notebook's cells as canonical JSON, or `content` if it is not a notebook."""
    try:
        cells = [
            cell | {"source": "".join(cell["source"])} for cell in json.loads(content)["cells"]
        ]
    except (ValueError, LookupError, TypeError):
        return content
    return json.dumps(cells, sort_keys=True).encode()
