"""Run notebooks on the original data and store their outputs reproducibly."""

import os
from collections.abc import Sequence
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from tqdm import tqdm

from course_utils import paths
from course_utils.atomic_write import write_atomically
from course_utils.exercises.registry import find_question_files
from course_utils.explorers import add_static_images
from course_utils.lesson_setup import PRACTICE_HEADING
from course_utils.tools.authoring import exercise_notebooks
from course_utils.tools.authoring.exercise_notebooks import GENERATED_DIRECTORIES
from course_utils.tools.authoring.stored_keys import store_keys
from course_utils.tools.generated_notebooks import GENERATED_KEY
from course_utils.tools.kernels import KERNELSPEC, get_transport_encryption
from course_utils.tools.lesson_selection import iter_course_files
from course_utils.tools.stale_outputs import record_code_hashes

_NOTEBOOK_METADATA = {
    "kernelspec": KERNELSPEC,
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
_PRESERVED_CELL_METADATA = ("alt", "nbgrader", "slideshow", "tags")


def refresh_files(files: Sequence[Path]) -> None:
    """Store new outputs in each notebook, and regenerate each question file's notebooks and keys.

    An empty `files` means the whole course.
    """
    if not files:
        if not paths.IN_CHECKOUT:
            raise ValueError(
                "Name the notebooks to refresh, or run this in a checkout of the course."
            )
        notebooks = [path for path in iter_course_files(paths.NOTEBOOKS) if path.suffix == ".ipynb"]
        files = [*notebooks, *find_question_files().values()]
    source_files = dict.fromkeys(map(_find_source_file, files))
    for source_file in tqdm(source_files, unit="file", disable=None):
        if source_file.suffix == ".py":
            _regenerate_notebooks(source_file)
            store_keys(source_file)
        else:
            notebook = nbformat.read(source_file, as_version=4)
            _update_outputs(notebook, source_file)
            _write_notebook(notebook, source_file)


def execute_notebook(notebook: NotebookNode, path: Path) -> None:
    """Run `notebook` in the directory of `path` with this interpreter, not a registered kernel."""
    manager = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        transport_encryption=get_transport_encryption(),
    )
    client = NotebookClient(notebook, km=manager, record_timing=False, coalesce_streams=True)
    try:
        client.execute(
            cwd=str(path.parent), cleanup_kc=True, env={**os.environ, "TQDM_DISABLE": "1"}
        )
    except CellExecutionError as error:
        raise ValueError(f"{path} was not changed, because a cell failed.\n{error}") from None


def _find_source_file(path: Path) -> Path:
    """Return the question file that `path` names or is generated from, or else `path`."""
    question_file = paths.QUESTIONS / f"{path.stem}.py"
    directories = [paths.QUESTIONS, *(paths.NOTEBOOKS / name for name in GENERATED_DIRECTORIES)]
    if path.resolve().parent in directories and question_file in find_question_files().values():
        return question_file
    if path.suffix != ".ipynb":
        raise ValueError(f"{path} is neither a notebook nor a question file in {paths.QUESTIONS}.")
    return path


def _regenerate_notebooks(question_file: Path) -> None:
    if not exercise_notebooks.has_notebooks(question_file):
        return
    notebooks = exercise_notebooks.build_notebooks(question_file)
    targets = {name: paths.NOTEBOOKS / name / f"{question_file.stem}.ipynb" for name in notebooks}
    for name, path in targets.items():
        if path.exists():
            stored = nbformat.read(path, as_version=4)
            exercise_notebooks.require_unmodified_notebook(
                stored, notebooks[name], path, question_file
            )
            exercise_notebooks.copy_cell_metadata(stored, notebooks[name])
    targets["solutions"].parent.mkdir(exist_ok=True)
    _update_outputs(notebooks["solutions"], targets["solutions"])
    _normalize_metadata(notebooks["exercises"])
    for name, path in targets.items():
        _write_notebook(notebooks[name], path)


def _update_outputs(notebook: NotebookNode, path: Path) -> None:
    execute_notebook(notebook, path)
    _validate_outputs(notebook, path)
    _normalize_metadata(notebook)
    add_static_images(notebook)
    record_code_hashes(notebook)


def _validate_outputs(notebook: NotebookNode, path: Path) -> None:
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if output.get("name") == "stderr":  # A stored warning would also contain a local path.
            raise ValueError(f"{path} was not changed, because a cell warns:\n{output.text}")
        if PRACTICE_HEADING in output.get("data", {}).get("text/plain", ""):
            raise ValueError(
                f"{path} was not changed, because it ran on practice data. "
                f"Get the originals with `{paths.COMMAND} data`."
            )


def _normalize_metadata(notebook: NotebookNode) -> None:
    """Remove the metadata that depends on the machine or the editor."""
    preserved = {key: value for key, value in notebook.metadata.items() if key == GENERATED_KEY}
    notebook.metadata = nbformat.from_dict(_NOTEBOOK_METADATA | preserved)
    for cell in notebook.cells:
        cell.metadata = nbformat.from_dict(
            {key: cell.metadata[key] for key in _PRESERVED_CELL_METADATA if cell.metadata.get(key)}
        )


def _write_notebook(notebook: NotebookNode, path: Path) -> None:
    write_atomically(f"{nbformat.writes(notebook)}\n".encode(), path)
