"""`course build`: published files, the output directory, warnings and errors."""

import hashlib
import json
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from course_utils import paths
from course_utils.tools import publish
from course_utils.tools.cli import main
from course_utils.tools.publish.content import SiteContent
from course_utils.tools.publish.jupyter_markdown import normalize_display_math
from course_utils.tools.publish.output_directory import BUILD_MANIFEST, update_output_directory
from support.browser import launch_chromium, run_all_cells, run_command, serve_jupyterlab
from support.interruption import Killed, kill_during_write
from support.small_course import build_code_cell, build_markdown_cell, install_course, write_files


def read_files(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_bytes().decode(errors="replace")
        for path in directory.rglob("*")
        if path.is_file() and path.name != BUILD_MANIFEST
    }


@pytest.mark.heavy
def test_build_publishes_solutions_only_with_the_option(tmp_path):
    text_output = new_output("stream", name="stdout", text="<b>plain text</b>")
    lesson = [
        new_markdown_cell("# A lesson\n\nSee [the answers](solutions/01_a.ipynb)."),
        new_markdown_cell("Or [the key](solutions/key.txt)."),
        new_code_cell("print(text)", outputs=[text_output]),
    ]
    notebooks = {
        "01_a.ipynb": lesson,
        "solutions/key.txt": "It is a zebra.",
        "exercises/01_a.ipynb": [new_markdown_cell("# Questions")],
        "solutions/01_a.ipynb": [new_markdown_cell("# Answers\n\nIt is a zebra.")],
    }
    second_lesson = [new_markdown_cell("# 02 · Taught first")]
    notebooks |= {
        "02_b.ipynb": second_lesson,
        "exercises/02_b.ipynb": second_lesson,
        "chosen_lessons.txt": "2, 1",
    }
    install_course(tmp_path, notebooks)
    write_files(tmp_path / "_build", {"CNAME": "mine", "slides/mine.txt": "mine too"})

    def run_build(*options):
        command = [sys.executable, "-m", "course_utils", "build", *options]
        process = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
        assert b"WARNING" not in process.stderr
        return read_files(tmp_path / "_build")

    files = run_build("--solutions")
    assert "zebra" in files["notebooks/solutions/01_a.html"] and "zebra" in files["searchindex.js"]
    for page in ["notebooks/01_a.html", "slides/01_a.html"]:
        assert "solutions/01_a.html" in files[page]
        assert "&lt;b&gt;plain text" in files[page]

    files = run_build()
    assert not [name for name, text in files.items() if "is a zebra" in text]
    assert "zebra" not in files["searchindex.js"]
    for page in ["notebooks/01_a.html", "slides/01_a.html"]:
        assert "See the answers." in files[page]
    for page in ["index.html", "notebooks/exercises/index.html"]:  # The lecturer's order.
        article = files[page].partition("<article")[2]
        assert article.index("02_b.html") < article.index("01_a.html")
    assert (files["CNAME"], files["slides/mine.txt"]) == ("mine", "mine too")


def test_rebuild_replaces_generated_files_and_preserves_user_files(tmp_path):
    output_directory = tmp_path / "site"
    update_output_directory(
        output_directory, write_files(tmp_path / "first", {"index.html": "1", "old/page.html": "1"})
    )
    write_files(output_directory, {"CNAME": "mine"})
    update_output_directory(output_directory, write_files(tmp_path / "second", {"index.html": "2"}))
    assert read_files(output_directory) == {"index.html": "2", "CNAME": "mine"}
    assert not (output_directory / "old").exists()


def test_rebuild_reads_the_stored_manifest_format_and_ignores_line_endings(tmp_path):
    manifest = json.dumps({"index.html": [hashlib.sha256(b"1\n").hexdigest()]})
    site = write_files(tmp_path / "site", {"index.html": "1\r\n", BUILD_MANIFEST: manifest})
    update_output_directory(site, write_files(tmp_path / "second", {"index.html": "2"}))
    assert read_files(site) == {"index.html": "2"}


@pytest.mark.parametrize("manifest", ["{oops", "[1]", '{"index.html": 1}'])
def test_corrupt_manifest_aborts_rebuild(tmp_path, manifest):
    site = write_files(tmp_path / "site", {"index.html": "1", BUILD_MANIFEST: manifest})
    with pytest.raises(ValueError, match=BUILD_MANIFEST):
        update_output_directory(site, write_files(tmp_path / "second", {"index.html": "2"}))
    assert read_files(site) == {"index.html": "1"}


@pytest.mark.parametrize("write_index", range(4))
def test_rebuild_recovers_from_interruption_during_any_write(tmp_path, write_index):
    output_directory, files = tmp_path / "site", {"index.html": "second", "slides/a.html": "second"}
    update_output_directory(
        output_directory,
        write_files(tmp_path / "first", {"index.html": "first", "old.html": "first"}),
    )
    second_build = write_files(tmp_path / "second", files)
    with pytest.raises(Killed), kill_during_write(write_index):
        update_output_directory(output_directory, second_build)
    update_output_directory(output_directory, second_build)
    assert read_files(output_directory) == files


@pytest.mark.parametrize("user_file", ["index.html", "old.html", "new.html", "slides"])
def test_rebuild_modifies_no_files_if_a_user_file_conflicts(tmp_path, user_file):
    output_directory = tmp_path / "site"
    update_output_directory(
        output_directory, write_files(tmp_path / "first", {"index.html": "1", "old.html": "1"})
    )
    files_before = read_files(write_files(output_directory, {user_file: "mine"}))
    second_build = write_files(
        tmp_path / "second", {"index.html": "2", "new.html": "2", "slides/a.html": "2"}
    )
    with pytest.raises(ValueError, match=f"edited: {user_file}"):
        update_output_directory(output_directory, second_build)
    assert read_files(output_directory) == files_before


@pytest.mark.parametrize(
    ("output_path", "cause"),
    [(".", "sources"), ("docs", "sources"), ("notebooks/site", "sources"), ("README.md", "a file")],
)
def test_build_rejects_a_file_or_source_directory_as_output(
    tmp_path, monkeypatch, output_path, cause
):
    monkeypatch.setattr(paths, "ROOT", write_files(tmp_path, {"README.md": ""}))
    with pytest.raises(ValueError, match=f"{cause}.*such as _build"):
        publish.build_course(tmp_path / output_path)


def test_missing_extra_error_reports_both_install_commands(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "myst_nb", None)
    with pytest.raises(ValueError, match=r'python start\.py build.*pip install "\.\[build\]"'):
        publish.build_course(tmp_path)


@pytest.mark.parametrize("text", ["", "<<<<<<< HEAD", "{}", "[]"])
def test_corrupt_notebook_error_reports_the_file(tmp_path, text):
    content = SiteContent(
        write_files(tmp_path, {"notebooks/01_a.ipynb": text}), include_solutions=False
    )
    with pytest.raises(ValueError, match="01_a.ipynb.*readable"):
        content.load_notebook("notebooks/01_a.ipynb")


def collect_warnings(root):
    content = SiteContent(root, include_solutions=False)
    content.load_notebook("notebooks/01_a.ipynb")
    return content.warnings


@pytest.fixture
def edited_lesson(tmp_path):
    """A lesson whose code was changed after its outputs were stored."""
    write_files(
        tmp_path,
        {
            "notebooks/01_a.ipynb": [
                build_markdown_cell("# A"),
                build_code_cell("6 * 7", {"text/plain": "42"}),
            ]
        },
    )
    assert not collect_warnings(tmp_path)
    path = tmp_path / "notebooks/01_a.ipynb"
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    notebook.cells[1].source = "7 * 6"
    nbformat.write(notebook, path)
    return path


@pytest.mark.slow
def test_edited_or_new_cell_warns_until_refresh(tmp_path, edited_lesson):
    notebook = nbformat.read(edited_lesson, as_version=4)
    notebook.cells += [new_code_cell("1 + 1"), new_code_cell("")]
    nbformat.write(notebook, edited_lesson)
    edit_warning, new_cell_warning = collect_warnings(tmp_path)
    assert "cell 2" in edit_warning and "`7 * 6`" in edit_warning
    assert "cell 3" in new_cell_warning
    assert f"{paths.COMMAND} refresh notebooks/01_a.ipynb" in edit_warning
    assert main(["refresh", str(edited_lesson)]) == 0
    assert not collect_warnings(tmp_path)


def test_edited_cell_warns(tmp_path, edited_lesson):
    (warning,) = collect_warnings(tmp_path)
    assert "cell 2" in warning


def test_outputs_without_a_code_hash_do_not_warn(tmp_path, edited_lesson):
    notebook = nbformat.read(edited_lesson, as_version=4)
    notebook.cells[1].metadata.clear()
    nbformat.write(notebook, edited_lesson)
    assert not collect_warnings(tmp_path)


@pytest.mark.heavy
def test_stale_output_warning_is_cleared_by_a_jupyterlab_run_but_not_by_a_save(
    tmp_path, edited_lesson
):
    with launch_chromium() as browser, serve_jupyterlab(edited_lesson.parent) as lab:
        page = lab.open_notebook(browser, edited_lesson.name)
        run_command(page, "docmanager:save")
        assert collect_warnings(tmp_path)
        run_all_cells(page)
        run_command(page, "docmanager:save")
    assert not collect_warnings(tmp_path)


@pytest.mark.parametrize(
    ("link", "warning"),
    [
        ("![A map](map.png)", "no file map.png"),
        ("[A map](02_mistyped.ipynb)", "no file 02_mistyped.ipynb"),
        ("[A map](../../map.pdf)", "../../map.pdf is not published"),
        ("[A map](../data/raw/map.csv)", ""),  # The originals have licences of their own.
    ],
)
def test_unpublishable_link_is_replaced_by_its_text(tmp_path, link, warning):
    root = tmp_path / "root"
    root.mkdir()
    files = {
        "notebooks/01_a.ipynb": [build_markdown_cell(link)],
        "../map.pdf": "",
        "data/raw/map.csv": "",
    }
    content = SiteContent(write_files(root, files), include_solutions=False)
    assert content.load_notebook("notebooks/01_a.ipynb").cells[0].source == "A map"
    assert not content.linked_files
    assert [warning in line for line in content.warnings] == [True] * bool(warning)


def test_lesson_that_was_never_run_warns(tmp_path):
    write_files(
        tmp_path, {"notebooks/01_a.ipynb": [build_markdown_cell("# A"), new_code_cell("1 + 1")]}
    )
    (warning,) = collect_warnings(tmp_path)
    assert "never run" in warning and "refresh notebooks/01_a.ipynb" in warning


@pytest.mark.parametrize(
    "markdown",
    [r"`\begin{align} a \end{align}`", r"$\begin{cases} a \end{cases}$", r"\begin{align} open"],
)
def test_latex_in_code_or_between_dollars_is_not_wrapped(markdown):
    environment = r"\begin{align*} a \end{align*}"
    assert normalize_display_math(f"{environment} {markdown}") == f"$${environment}$$ {markdown}"
