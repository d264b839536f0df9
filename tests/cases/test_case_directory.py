"""`course case`, the starter notebook and the worked case."""

import re

import nbformat
import pandas as pd
import pytest

from course_utils import paths
from course_utils.exercises.cases import (
    MIME_TYPE,
    case_key,
    deserialize_submission,
    explain,
    format_brief,
    format_rules,
    make_case,
)
from course_utils.tools.case_directory import add_case, build_case_notebook
from course_utils.tools.cli import main
from course_utils.tools.workspace import copy_course
from support.browser import (
    launch_chromium,
    locate_cell,
    run_all_cells,
    run_command,
    serve_jupyterlab,
    wait_until_idle,
)
from support.lessons import read_notebook, run_cells

WORKED_CASE_PATH = paths.NOTEBOOKS / "cases/worked_case.ipynb"


def get_code_sources(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def test_case_command_creates_new_case_without_overwriting(tmp_path, capsys):
    assert main(["case", str(tmp_path)]) == 0
    first_notebook = tmp_path / "cases/case_01/case.ipynb"
    assert str(first_notebook) in capsys.readouterr().out
    first_notebook.write_text("my work")
    assert main(["case", str(tmp_path)]) == 0
    assert first_notebook.read_text() == "my work"
    assert len({path.read_bytes() for path in tmp_path.glob("cases/*/table.csv")}) == 2


def test_case_command_rejects_file_as_workspace(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["case", str(tmp_path / "notes")]) == 1
    error = capsys.readouterr().err
    assert str(tmp_path / "notes") in error and "is a file" in error


def test_handout_contains_no_seed_or_reveal_cell():
    seed = 123456789123456789
    notebook = build_case_notebook(make_case(seed))
    nbformat.validate(notebook)
    assert not re.search(f"{seed}|reveal|make_case", nbformat.writes(notebook))


@pytest.mark.slow
def test_starter_notebook_and_help_snippets_run_without_revealing_outcomes(tmp_path, monkeypatch):
    path = add_case(tmp_path, 340)
    monkeypatch.chdir(path.parent)
    notebook = read_notebook(path)
    *sources, reveal_source = get_code_sources(notebook)
    sources = [source.replace("min_samples_leaf=3", "5") for source in sources]  # Only five trees.
    reveal_source = reveal_source.replace("reveal(promise", "notice = reveal(promise")
    help_snippets = re.findall(
        r"```py\n(.*?)```", "".join(cell.source for cell in notebook.cells), re.S
    )
    namespace = run_cells([*sources, reveal_source, *help_snippets])
    assert len(help_snippets) >= 5 and "Still hidden" in repr(namespace.notice)
    pd.testing.assert_frame_equal(namespace.table, make_case(340).table, check_dtype=False)


@pytest.mark.slow
def test_worked_case_text_matches_brief_and_results():
    notebook = read_notebook(WORKED_CASE_PATH)
    namespace = run_cells(get_code_sources(notebook))
    markdown = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    expected_lines = f"{format_brief(namespace.case)}\n{format_rules(namespace.case)}".splitlines()
    assert set(expected_lines) <= set(markdown.splitlines())
    assert namespace.result.flaws == ("future", "repeats")
    assert namespace.alone.idxmax() == "desk_messages"
    score = namespace.result.mark.score
    assert namespace.careless_delivered < score < namespace.halfway.low < namespace.careless.low
    assert namespace.careful.low < score < namespace.careful.high and namespace.result.mark.held
    for number in (
        namespace.careless_delivered,
        namespace.halfway.estimate,
        namespace.careful.estimate,
    ):
        assert f"{number:.2f}" in markdown
    assert f"{namespace.low} to {namespace.high}, and the new rows give {score:.2f}" in markdown
    assert f"a mark of {namespace.result.mark.points:.0f}" in markdown


@pytest.mark.heavy
def test_submission_saved_in_jupyterlab_can_be_graded(tmp_path):
    copy_course(tmp_path)
    path = add_case(tmp_path, 340)
    sources = [cell.source for cell in read_notebook(path).cells]
    submit_index, reveal_index = (
        next(index for index, source in enumerate(sources) if text in source)
        for text in ("low, high = ...", "reveal(promise")
    )

    def edit_and_run_cell(index, old, new):
        locate_cell(page, index).locator(".cm-content").click()
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.insert_text(sources[index].replace(old, new))
        page.keyboard.press("ControlOrMeta+Enter")
        wait_until_idle(page)

    with launch_chromium() as browser, serve_jupyterlab(tmp_path) as lab:
        page = lab.open_notebook(browser, path.relative_to(tmp_path).as_posix())
        run_all_cells(page)
        locate_cell(page, reveal_index).get_by_text("Still hidden").wait_for()
        edit_and_run_cell(submit_index, "..., ...", "0.97, 0.99")
        locate_cell(page, submit_index).get_by_text("Save the notebook to keep it").wait_for()
        edit_and_run_cell(reveal_index, "False", "True")
        locate_cell(page, reveal_index).get_by_text("Your promise broke").wait_for()
        locate_cell(page, reveal_index).get_by_role("link", name="Splitting by group").wait_for()
        run_command(page, "docmanager:save")

    (output,) = read_notebook(path).cells[submit_index].outputs
    feedback = explain(case_key(make_case(340)), deserialize_submission(output.data[MIME_TYPE]))
    assert str(feedback) == read_notebook(path).cells[reveal_index].outputs[0].data["text/plain"]
