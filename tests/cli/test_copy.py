"""`course copy` and `course lab` update a workspace without losing the learner's work."""

import hashlib
import json
import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from course_utils import paths
from course_utils.tools.cli import main
from support.lessons import LESSONS, read_notebook
from support.released import RELEASES, run_release, unpack_release

LESSON, NEW_VERSION = "00_a.ipynb", "00_a (new version).ipynb"


def write_lesson(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    code = new_code_cell(
        "6 * 7", id="b", execution_count=1, outputs=[new_output("stream", text="42")]
    )
    answer = new_markdown_cell("It is 42.", id="c", metadata={"tags": ["answer"]})
    nbformat.write(new_notebook(cells=[new_markdown_cell(text, id="a"), code, answer]), path)


def read_first_cell(path):
    return read_notebook(path).cells[0].source


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A small course in a clone, which is the working directory."""
    for name in [LESSON, "exercises/01_b.ipynb", "solutions/01_b.ipynb"]:
        write_lesson(tmp_path / "course" / name, "first edition")
    (tmp_path / "course" / "glossary.md").write_text("first edition")
    monkeypatch.setattr(paths, "ROOT", tmp_path)
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "course")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "course"


@pytest.fixture
def workspace(course, tmp_path):
    assert main(["copy"]) == 0
    return tmp_path / "my-course"


def list_files(directory):
    return {path.relative_to(directory).as_posix() for path in directory.rglob("[!.]*.*")}


def test_solutions_are_copied_only_with_the_option(course, workspace):
    assert list_files(workspace) == {LESSON, "glossary.md", "exercises/01_b.ipynb"}
    main(["copy", "--solutions"])
    assert list_files(workspace) == list_files(course)


def test_copied_notebook_has_no_outputs_and_collapsed_answers(workspace):
    notebook = read_notebook(workspace / LESSON)
    nbformat.validate(notebook)
    text, code, answer = notebook.cells
    assert (text.source, code.outputs, code.execution_count) == ("first edition", [], None)
    assert answer.source.startswith("<details>") and "\n\nIt is 42.\n\n" in answer.source


def test_copy_includes_lecturer_files_but_not_assignment_directories(course, workspace):
    for name in [
        "rents.csv",
        "pictures/map.png",
        "week1/.course-assignment",
        "week1/private/key.txt",
    ]:
        (course / name).parent.mkdir(exist_ok=True)
        (course / name).write_bytes(b"\xff1")
    files_before = list_files(workspace)
    main(["copy"])
    assert list_files(workspace) - files_before == {"rents.csv", "pictures/map.png"}
    assert (workspace / "rents.csv").read_bytes() == b"\xff1"


def test_opened_but_unmodified_notebook_is_updated(course, workspace):
    opened = read_notebook(workspace / LESSON)
    opened.metadata["language_info"] = {"name": "python", "version": "3.99"}
    nbformat.write(opened, workspace / LESSON)
    write_lesson(course / LESSON, "second edition")
    (course / "glossary.md").write_text("second edition")
    files_before = list_files(workspace)
    main(["copy"])
    assert read_first_cell(workspace / LESSON) == "second edition"
    assert (workspace / "glossary.md").read_text() == "second edition"
    assert list_files(workspace) == files_before


@pytest.mark.parametrize("learner_text", ["my notes", "first edition"], ids=["edited", "only run"])
def test_update_of_a_modified_file_is_written_once_under_another_name(
    course, workspace, capsys, learner_text
):
    write_lesson(workspace / LESSON, learner_text)
    saved_bytes = (workspace / LESSON).read_bytes()
    main(["copy"])
    assert NEW_VERSION not in list_files(workspace)

    write_lesson(course / LESSON, "second edition")
    main(["copy"])
    assert NEW_VERSION in capsys.readouterr().out
    assert read_first_cell(workspace / NEW_VERSION) == "second edition"

    (workspace / NEW_VERSION).unlink()
    main(["copy"])
    assert NEW_VERSION not in list_files(workspace)
    assert (workspace / LESSON).read_bytes() == saved_bytes


def test_modified_new_version_is_not_overwritten(course, workspace):
    write_lesson(workspace / LESSON, "my notes")
    for edition in ["second edition", "third edition"]:
        write_lesson(course / LESSON, edition)
        main(["copy"])
        assert read_first_cell(workspace / NEW_VERSION) == edition
    write_lesson(workspace / NEW_VERSION, "more notes")
    write_lesson(course / LESSON, "fourth edition")
    main(["copy"])
    texts = {path.name: read_first_cell(path) for path in workspace.glob("*.ipynb")}
    assert texts == {
        LESSON: "my notes",
        NEW_VERSION: "more notes",
        "00_a (new version 2).ipynb": "fourth edition",
    }


def test_file_with_converted_line_endings_is_updated(course, workspace):
    (course / "glossary.md").write_bytes(b"second\nedition")
    main(["copy"])
    (workspace / "glossary.md").write_bytes(b"second\r\nedition")
    (course / "glossary.md").write_bytes(b"third edition")
    main(["copy"])
    assert (workspace / "glossary.md").read_bytes() == b"third edition"


def test_manifest_with_checksums_of_raw_bytes_is_accepted(course, workspace):
    image = b"\x89PNG\r\n"
    (workspace / "map.png").write_bytes(image)
    manifest = {"map.png": hashlib.sha256(image).hexdigest()}
    (workspace / paths.WORKSPACE_MANIFEST).write_text(json.dumps(manifest))
    (course / "map.png").write_bytes(image + b"new")
    main(["copy"])
    assert (workspace / "map.png").read_bytes() == image + b"new"


@pytest.mark.parametrize("manifest", ["{oops", "[1]", '{"00_a.ipynb": []}'])
def test_corrupt_manifest_preserves_edits(workspace, manifest):
    (workspace / LESSON).write_text("my notes")
    (workspace / ".course-versions.json").write_text(manifest)
    assert main(["copy"]) == 0
    assert (workspace / LESSON).read_text() == "my notes"


@pytest.mark.parametrize(
    "working_directory", ["my-course", "my-course/exercises", "course", "elsewhere"]
)
def test_copy_finds_the_existing_workspace_from_any_directory(
    workspace, tmp_path, monkeypatch, working_directory
):
    (tmp_path / working_directory).mkdir(exist_ok=True)
    monkeypatch.chdir(tmp_path / working_directory)
    main(["copy"])
    assert [manifest.parent for manifest in tmp_path.rglob(".course-versions.json")] == [workspace]


@pytest.mark.heavy
@pytest.mark.parametrize("commit", RELEASES)
def test_workspace_of_an_earlier_release_is_updated(commit, tmp_path):
    release, workspace = unpack_release(commit, tmp_path / "release"), tmp_path / "workspace"
    run_release(release, "-m", "course_utils", "copy", workspace)
    name = f"exercises/{LESSONS[4].name}"
    imported_from = run_release(release, "-c", "import course_utils as c; print(c.__file__)")
    assert str(release) in imported_from
    edited, released = workspace / name, (workspace / name).read_bytes()
    write_lesson(edited, "my notes")
    saved_bytes = edited.read_bytes()

    main(["copy", str(workspace)])
    main(["copy", str(tmp_path / "fresh")])
    assert edited.read_bytes() == saved_bytes
    if released == (tmp_path / "fresh" / name).read_bytes():  # No new version is expected.
        edited.write_bytes(released)
    else:
        edited.with_stem(f"{edited.stem} (new version)").replace(edited)
    assert list_files(workspace) == list_files(tmp_path / "fresh")
    for name in list_files(workspace):
        updated, fresh = (
            (directory / name).read_bytes() for directory in (workspace, tmp_path / "fresh")
        )
        assert updated == fresh, name


def test_copy_rejects_a_file_as_the_workspace(course, tmp_path, capsys):
    (tmp_path / "workspace").write_text("keep")
    assert main(["copy", "workspace"]) == 1
    assert "workspace is a file" in capsys.readouterr().err
    assert (tmp_path / "workspace").read_text() == "keep"


@pytest.mark.slow  # It imports JupyterLab.
@pytest.mark.parametrize(
    ("arguments", "directory"),
    [
        (["--port", "9000"], "my-course"),
        (["workspace", "--port", "9000", "--solutions"], "workspace"),
    ],
)
def test_lab_forwards_unknown_arguments_to_jupyterlab(
    course, tmp_path, monkeypatch, arguments, directory
):
    lab_calls = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", lab_calls.append)
    monkeypatch.setenv("PATH", os.environ["PATH"])
    monkeypatch.setenv("COURSE_DATA_DIR", "stick")
    main(["lab", *arguments])
    url_option = "--LabApp.default_url=/lab/tree/00_a.ipynb"
    encryption_option = "--MappingKernelManager.transport_encryption=auto"
    kernel_option = (
        "--ServerApp.kernel_spec_manager_class=course_utils.tools.kernels.LibrariesFirst"
    )
    assert lab_calls == [[url_option, encryption_option, kernel_option, "--port", "9000"]]
    assert (tmp_path / directory).samefile(".")
    assert os.environ["COURSE_DATA_DIR"] == str(tmp_path / "stick")
