"""Each documented way to install, from a fresh clone of the last commit."""

import os
import shutil
import sys
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from support.browser import (
    LAB_SETTINGS,
    Lab,
    launch_chromium,
    run_all_cells,
    run_command,
    wait_until_idle,
    wait_until_listening,
)
from support.lessons import LESSONS, read_notebook
from support.processes import run_process, start_server

pytestmark = [pytest.mark.heavy, pytest.mark.originals]

UV = [sys.executable, "-m", "uv", "--quiet"]
# The stored outputs hold on this one too. CleverCSV has no wheel for it, and is compiled.
NEWEST_PYTHON = "3.15"


@contextmanager
def start_lab(command, directory, state_directory):
    """Yield JupyterLab's URL and token, after asserting that it requires the token."""
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    options += ["--expose-app-in-browser", *LAB_SETTINGS]
    url_pattern = r"(http://127\.0\.0\.1:\d+/)(lab\S*?)\?token=(\w+)\s"
    jupyter_directories = {
        "JUPYTER_CONFIG_DIR": str(state_directory / "config"),
        "JUPYTER_DATA_DIR": str(state_directory),
    }
    with start_server([*command, *options], directory, url_pattern, **jupyter_directories) as match:
        assert match[2] == "lab/tree/00_start_here.ipynb"
        wait_until_listening(match[1])
        with pytest.raises(HTTPError, match="403"):
            urlopen(f"{match[1]}api/contents", timeout=120)
        yield Lab(match[1], match[3])


def hide_pth_files(clone):
    """Simulate iCloud. Linux has no hidden flag, but Python skips a name with a leading dot too."""
    for path in list(clone.glob(".venv/lib/*/site-packages/*.pth")):
        path.rename(path.with_name(f".{path.name}"))
    with pytest.raises(AssertionError, match="No module named 'course_utils'"):
        run_process([clone / ".venv/bin/python", "-c", "import course_utils"], clone.parent)


def test_readme_command_runs_lesson_04_despite_pip_options_and_hidden_pth_files(clone, tmp_path):
    assert "\npython start.py " in (clone / "README.md").read_text()
    lesson = "04_bank_random_forest.ipynb"
    system_python = os.path.realpath(sys.executable)
    pip_config = tmp_path / "pip.conf"
    pip_config.write_text("[global]\nrequire-virtualenv = true\n[install]\nuser = true\n")
    run_process([system_python, "start.py", "copy"], clone, PIP_CONFIG_FILE=str(pip_config))
    hide_pth_files(clone)
    with (
        start_lab([system_python, "start.py"], clone, tmp_path) as lab,
        launch_chromium() as browser,
    ):
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.goto(f"{lab.url}?token={lab.token}")
        wait_until_idle(page)
        assert page.locator(".jp-Notebook h1").inner_text().startswith("00 · ")
        page = lab.open_notebook(browser, lesson)
        run_command(page, "notebook:clear-all-cell-outputs")
        run_all_cells(page)
        run_command(page, "docmanager:save")

    def read_cell_outputs(directory):
        cells = read_notebook(clone / directory / lesson).cells
        return ["".join(o.get("text", "") for o in cell.get("outputs", [])) for cell in cells]

    assert read_cell_outputs("my-course") == read_cell_outputs("notebooks")
    assert run_process(["git", "status", "--porcelain"], clone) == ""


def test_starting_from_another_python_replaces_its_environment_and_preserves_edits(clone):
    run_process([*UV, "venv", "--seed", "--python", NEWEST_PYTHON, ".venv"], clone)
    python, notes = clone / ".venv/bin/python", clone / "my-course/notes.txt"
    notes.parent.mkdir()
    notes.write_text("mine")
    assert run_process([python, "--version"], clone).startswith(f"Python {NEWEST_PYTHON}.")

    assert "Installing" in run_process([python, "start.py", "copy"], clone)
    expected_version = (clone / ".python-version").read_text().strip()
    assert run_process([python, "--version"], clone).startswith(f"Python {expected_version}.")
    assert notes.read_text() == "mine" and (notes.parent / LESSONS[0].name).is_file()
    (clone / "json.py").write_text("raise SystemExit('This file shadows the standard library.')")
    assert "Installing" not in run_process([python, "start.py", "copy"], clone)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_package_runs_without_the_checkout(route, clone, tmp_path):
    if route == "wheel":
        run_process([*UV, "build", "--wheel"], clone)
        source, python, lessons = next(clone.glob("dist/*.whl")).as_uri(), NEWEST_PYTHON, LESSONS
    else:
        source, python, lessons = f"git+{clone.as_uri()}", sys.executable, LESSONS[4:5]
    user_directory = tmp_path / "home"
    user_directory.mkdir()
    run_process([*UV, "venv", "--python", python, "env"], user_directory)
    requirement = f"model-evaluation-course[build] @ {source}"
    run_process(
        [*UV, "pip", "install", "--compile-bytecode", "--python", "env", requirement, "nbval"],
        user_directory,
    )
    clone.rename(tmp_path / "out-of-reach")
    bin_directory = user_directory / "env" / "bin"

    with start_lab([bin_directory / "course", "lab"], user_directory, tmp_path):
        assert len(list(user_directory.glob("my-course/*.ipynb"))) == len(LESSONS)
    # A learner's copies have no outputs, so nbval gets those that came in the package.
    (stored,) = user_directory.glob("env/lib/*/site-packages/course_utils/content/notebooks")
    copies = [shutil.copy(stored / lesson.name, user_directory) for lesson in lessons]
    run_process(
        [bin_directory / "pytest", "-q", "--nbval", "--nbval-current-env", *copies], user_directory
    )
    run_process(
        [bin_directory / "course", "practice", "04"], user_directory
    )  # The questions are in the package.
    assert (
        user_directory / "env/etc/jupyter/labconfig/default_setting_overrides.d/course.json"
    ).is_file()
    run_process([bin_directory / "course", "build"], user_directory)
    assert (user_directory / "_build" / "index.html").is_file()
    assert all(
        (user_directory / "_build" / "slides" / f"{path.stem}.html").is_file() for path in LESSONS
    )
