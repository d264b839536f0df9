"""The nbval tests detect changed outputs, and download the data if it is missing."""

import os
import re
import subprocess
import sys

import nbformat
import pytest

from course_utils import paths
from course_utils.data.originals import CORE_DATA_SETS, list_originals
from support.lessons import get_lesson_path, read_notebook
from support.server import serve_files

pytestmark = pytest.mark.slow


def run_pytest(notebook, **environment_overrides):
    """Run pytest with the project's configuration on `notebook`, which may be in any directory."""
    environment = {
        name: value for name, value in (os.environ | environment_overrides).items() if value
    }
    plugins = ["-p", "support.data_state", "-p", "support.stored_outputs", "-p", "no:cacheprovider"]
    command = [sys.executable, "-m", "pytest", "-q", "-c", paths.ROOT / "pyproject.toml", *plugins]
    command += ["--noconftest", f"--rootdir={notebook.parent}", notebook]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_one_changed_digit_fails_nbval(tmp_path):
    notebook = read_notebook(get_lesson_path("01"))
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    output = next(output for output in outputs if re.search(r"\.\d", output.get("text", "")))
    output.text = re.sub(r"(?<=\.)\d", lambda digit: str(9 - int(digit[0])), output.text, count=1)
    nbformat.write(notebook, tmp_path / "changed.ipynb")

    result = run_pytest(tmp_path / "changed.ipynb")
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout
    assert re.search(r"^1 failed, \d+ passed", result.stdout, re.M)


@pytest.mark.originals
def test_first_run_downloads_data_and_passes(tmp_path):
    files = {
        original.file: original.path.read_bytes() for original in list_originals(CORE_DATA_SETS)
    }
    with serve_files(files) as url:
        result = run_pytest(
            get_lesson_path("04"),
            COURSE_DATA_DIR=str(tmp_path),
            COURSE_MIRROR=url,
            COURSE_OFFLINE="",
        )
    assert result.returncode == 0, result.stdout
    assert "04_bank_random_forest.ipynb: " not in result.stdout, "it is listed as not compared"
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_required_originals_cannot_be_skipped(tmp_path):
    result = run_pytest(
        get_lesson_path("04"), COURSE_DATA_DIR=str(tmp_path), PYTEST_ADDOPTS="--require-originals"
    )
    assert result.returncode != 0
    assert "is not in" in result.stderr
