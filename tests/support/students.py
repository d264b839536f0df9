"""Simulated students, who fill in a handout and run its cells without starting a kernel."""

import json
import re
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from course_utils.exercises import answer_sheet
from course_utils.exercises.saved_answers import RECORD_LABEL


def fill_in_answers(handout_directory: Path, answers: Mapping[int | str, str]) -> dict[str, Any]:
    """Return a handout's notebook with code typed in above the last line of each answer's cell."""
    notebook = json.loads((handout_directory / "assignment.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    for question, code in answers.items():
        (cell,) = (cell for cell in notebook["cells"] if cell["id"] == f"answer-{question}")
        last_line = cell["source"].rpartition("\n")[2]
        name = re.findall(r", \(?([\w, ]+)\)", last_line)[0]
        cell["source"] = f"{code.replace('ANSWER', name)}\n\n{last_line}"
    return notebook


class FakeKernel:
    """Runs cells in `directory`, and stores what they display as Jupyter would."""

    def __init__(self, directory: Path, **variables: Any) -> None:
        self.directory, self.variables = directory, variables
        self.history_manager = SimpleNamespace(input_hist_raw=[""])

    def display(self, value: Any, raw: bool = False) -> None:
        data = value if raw else {"text/plain": repr(value)}
        self.outputs.append({"output_type": "display_data", "data": data, "metadata": {}})

    def execute_cells(self, *cells: dict[str, Any]) -> None:
        patches: dict[str, Any] = {"display": self.display, "get_ipython": lambda: self}
        with (
            chdir(self.directory),
            patch("IPython.display.display", self.display),
            patch("IPython.get_ipython", patches["get_ipython"]),
            patch.multiple(answer_sheet, **patches),  # Handouts of format 2 import it.
        ):
            for cell in cells:
                if cell["cell_type"] == "code":
                    self.outputs = cell["outputs"] = []
                    self.history_manager.input_hist_raw.append(cell["source"])
                    exec(cell["source"], self.variables)


def run_cells(notebook: dict[str, Any], directory: Path, **variables: Any) -> dict[str, Any]:
    FakeKernel(directory, **variables).execute_cells(*notebook["cells"])
    return notebook


def read_tables(handout_directory: Path) -> dict[str, bytes]:
    """Return the tables that a handout's own code reads, by file name."""
    cells, kernel = fill_in_answers(handout_directory, {})["cells"], FakeKernel(handout_directory)
    kernel.execute_cells(cells[1])
    names = re.findall(r'open_table\("(.+?)"\)', "".join(cell["source"] for cell in cells))
    return {name: kernel.variables["open_table"](name).read() for name in names}


def read_record(cell: dict[str, Any]) -> dict[str, Any]:
    """Return the answer record in a cell's output."""
    return json.loads(cell["outputs"][0]["data"]["text/plain"].partition(RECORD_LABEL)[2])


def update_record(cell: dict[str, Any], **changes: Any) -> None:
    """Overwrite fields of the answer record in a cell's output."""
    data = cell["outputs"][0]["data"]
    message = data["text/plain"].partition(RECORD_LABEL)[0]
    data["text/plain"] = message + RECORD_LABEL + json.dumps(read_record(cell) | changes)


def save_notebook(notebook: object, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook))
