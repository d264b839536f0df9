"""Parsing of the lesson selection, and its effect on links and workspaces."""

import json
import os
import re
import shutil
from random import Random

import pytest

from course_utils import paths
from course_utils.tools.cli import main
from course_utils.tools.generated_notebooks import GENERATED_KEY, NEXT_CELL_ID, hash_cell_sources
from course_utils.tools.lesson_selection import SELECTION_FILE, Selection
from course_utils.tools.links import find_link_urls
from support.lessons import LESSONS, read_notebook
from support.small_course import build_markdown_cell, write_files

LESSON_NUMBERS = ["00", "01", "02", "04", "05"]


def build_selection(directory, selection_text):
    lessons = {f"{number}_a.ipynb": [build_markdown_cell("# A")] for number in LESSON_NUMBERS}
    return Selection(write_files(directory, {**lessons, SELECTION_FILE: selection_text}))


@pytest.mark.parametrize(
    "selection_text",
    [
        "01 02 04",
        "1;2,4,2,",
        "# 05 is too long\r\n01-04  # the core\r\n",
        "\ufeff1 – 2\n04_a.ipynb",
        "01 to 04, Cases",
    ],
)
def test_selection_file_accepts_lists_ranges_and_comments(tmp_path, selection_text):
    lessons = build_selection(tmp_path, selection_text).lessons
    assert [lesson[10:12] for lesson in lessons] == ["01", "02", "04"]


def test_empty_selection_includes_everything(tmp_path):
    selection = build_selection(tmp_path, "# 01, 02\n")
    assert len(selection.lessons) == len(LESSON_NUMBERS)
    assert selection.is_included("notebooks/cases/a.ipynb")


@pytest.mark.parametrize("token", ["03", "4o", "05-01", "01-09", "roc"])
def test_invalid_token_error_reports_the_token_and_the_lessons(tmp_path, token):
    with pytest.raises(ValueError, match=f"{SELECTION_FILE}.*'{token}'.*00, 01, 02, 04, 05"):
        build_selection(tmp_path, f"01 {token}")


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("See [lesson 02](02_a.ipynb#Recall).", "See lesson 02 (not in this course)."),
        ('<a href="exercises/02_a.ipynb">These</a>', "These (not in this course)"),
        ("[The brief](project/README.md)", "The brief (not in this course)"),
        ("`[02](02_a.ipynb)` [05](05_a.ipynb) [x](https://example.org/02_a.ipynb)", None),
        ("**Next:** [lesson 05](05_a.ipynb) is short.", None),
        ("**Next:** [lesson 02](02_a.ipynb) is short.", "**Next:** [lesson 05](05_a.ipynb)."),
        (
            "**Next:** try [these](exercises/01_a.ipynb). So far so good. [02](02_a.ipynb) asks.",
            "**Next:** try [these](exercises/01_a.ipynb). Then go on to [lesson 05](05_a.ipynb).",
        ),
    ],
)
def test_links_are_adapted_to_the_selection(tmp_path, markdown, expected):
    selection = build_selection(tmp_path, "00 01 05")
    assert selection.adapt_markdown(markdown, "notebooks/01_a.ipynb") == (expected or markdown)


def test_next_lesson_line_of_the_last_lesson_has_no_link(tmp_path):
    line = build_selection(tmp_path, "01").adapt_markdown(
        "**Next:** [2](02_a.ipynb)", "notebooks/01_a.ipynb"
    )
    assert line == "**Next:** there is no later lesson in this course."


def build_generated_notebook(next_line):
    cells = [build_markdown_cell(next_line, id=NEXT_CELL_ID)]
    return {"cells": cells, "metadata": {GENERATED_KEY: hash_cell_sources(cells)}}


@pytest.mark.parametrize(
    ("selection_text", "number", "expected_links"),
    [
        ("01 05", "01", ["../05_a.ipynb"]),
        ("05 01 project", "05", ["../01_a.ipynb"]),
        ("01 05 project", "05", ["../project/brief.md"]),
        ("01 05", "05", []),
        ("01 project", "01", []),
    ],
)
def test_generated_next_lesson_line_is_regenerated(
    tmp_path, selection_text, number, expected_links
):
    notebook = build_generated_notebook("Any earlier wording.")
    selection = build_selection(tmp_path, selection_text)
    selection.adapt_notebook(notebook, f"notebooks/exercises/{number}_a.ipynb")
    next_line = notebook["cells"][0].source
    assert next_line.startswith("**Next:**") and find_link_urls(next_line) == expected_links


def test_manual_edit_of_a_generated_next_lesson_line_is_preserved(tmp_path):
    notebook = build_generated_notebook("**Next:** [lesson 02](../02_a.ipynb).")
    notebook["cells"][0].source = "**Next:** read [this](a.pdf). Then [02](../02_a.ipynb)."
    build_selection(tmp_path, "01 05").adapt_notebook(notebook, "notebooks/exercises/01_a.ipynb")
    assert find_link_urls(notebook["cells"][0].source) == ["a.pdf", "../05_a.ipynb"]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))]
)
def test_next_lesson_line_of_each_real_notebook_matches_shuffled_order(tmp_path, seed):
    names = [path.name for path in LESSONS]
    order = Random(seed).sample(names, Random(seed).randint(4, len(names)))
    files = {name: [] for name in names} | {SELECTION_FILE: " ".join(name[:2] for name in order)}
    selection = Selection(write_files(tmp_path, files))
    assert selection.lessons == [f"notebooks/{name}" for name in order]
    for index, name in enumerate(order):
        for path in paths.NOTEBOOKS.glob(f"**/{name}"):
            page = path.relative_to(paths.NOTEBOOKS).as_posix()
            notebook = json.loads(path.read_bytes())
            selection.adapt_notebook(notebook, f"notebooks/{page}")
            text = "\n".join("".join(cell["source"]) for cell in notebook["cells"])
            line, _, remainder = text.partition("**Next:**")[2].partition("\n")
            assert re.findall(r"\((?:\.\./)?(\d\d_\w+\.ipynb)", line) == order[index + 1 :][:1]
            assert ("in this order" in remainder) == (page == order[0])


@pytest.mark.slow
def test_lab_copies_and_opens_a_selection_without_broken_links(tmp_path, monkeypatch):
    course = shutil.copytree(paths.NOTEBOOKS, tmp_path / "notebooks")
    workspace = tmp_path / "workspace"
    write_files(course, {SELECTION_FILE: "01, 04, 05, 08, 10-11"})
    lab_arguments = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", lab_arguments.extend)
    monkeypatch.setattr(paths, "NOTEBOOKS", course)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.chdir(tmp_path)
    main(["lab", str(workspace), "--solutions"])

    assert lab_arguments[0].endswith("/01_confusion_matrix.ipynb")
    copied_numbers = {path.name[:2] for path in workspace.rglob("*.ipynb")}
    assert copied_numbers == {"01", "04", "05", "08", "10", "11"}
    texts = {path: path.read_text("utf-8") for path in workspace.rglob("*.md")}
    for path in workspace.rglob("*.ipynb"):
        texts[path] = "\n".join(cell.source for cell in read_notebook(path).cells)
    targets = {
        (path.parent / target).resolve()
        for path, text in texts.items()
        for target in re.findall(r"\]\(([^\s():#]+\.(?:ipynb|md))", text)
    }
    local_targets = [target for target in targets if target.is_relative_to(workspace.resolve())]
    assert len(local_targets) > 12
    assert [target for target in local_targets if not target.exists()] == []


def test_changed_selection_deletes_no_files_and_restores_links(tmp_path, monkeypatch):
    course, workspace = tmp_path / "notebooks", tmp_path / "workspace"
    monkeypatch.setattr(paths, "NOTEBOOKS", course)
    write_files(
        course,
        {
            "01_a.ipynb": [build_markdown_cell("[2](02_a.ipynb)")],
            "02_a.ipynb": [],
            "03_a.ipynb": [],
        },
    )
    for selection_text in ["01 03", "01 02"]:
        write_files(course, {SELECTION_FILE: selection_text})
        main(["copy", str(workspace)])
    assert sorted(path.name[:4] for path in workspace.glob("[!.]*")) == ["01_a", "02_a", "03_a"]
    assert read_notebook(workspace / "01_a.ipynb").cells[0].source == "[2](02_a.ipynb)"
