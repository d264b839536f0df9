"""Exercise and practice notebooks, used through JupyterLab in a browser."""

import pytest

from course_utils.exercises import get_templates
from course_utils.tools.practice import write_practice
from course_utils.tools.workspace import copy_course
from support.browser import (
    launch_chromium,
    locate_cell,
    run_all_cells,
    serve_jupyterlab,
    wait_until_idle,
)
from support.lessons import read_notebook

pytestmark = pytest.mark.heavy


def test_feedback_updates_from_incorrect_to_correct_answer(tmp_path):
    copy_course(tmp_path)
    notebook_path = "exercises/04_bank_random_forest.ipynb"
    sources = [cell.source for cell in read_notebook(tmp_path / notebook_path).cells]
    answer_index = next(
        index for index, source in enumerate(sources) if source.startswith("precision = ...")
    )

    with launch_chromium() as browser, serve_jupyterlab(tmp_path) as lab:
        page = lab.open_notebook(browser, notebook_path)
        run_all_cells(page)
        locate_cell(page, answer_index + 1).get_by_text("No answer yet.").wait_for()
        for expression, expected_text in [("72 / 96", "That is recall"), ("72 / 180", "Right.")]:
            locate_cell(page, answer_index).locator(".cm-content").click()
            page.keyboard.press("ControlOrMeta+A")
            page.keyboard.type(f"precision = {expression}")
            for _ in ("answer", "check"):
                page.keyboard.press("Shift+Enter")
                wait_until_idle(page)
            feedback = locate_cell(page, answer_index + 1).locator(".jp-OutputArea")
            feedback.get_by_text(expected_text).wait_for()
            assert "No answer yet" not in feedback.inner_text()


def test_practice_set_expands_solution_and_counts_correct_answer(tmp_path):
    path = write_practice("04", tmp_path, seed=1)
    sources = [cell.source for cell in read_notebook(path).cells]
    answer_index = next(
        index for index, source in enumerate(sources) if source.startswith("precision = ...")
    )
    solution = get_templates("04")["04.1"].question(1).solution

    with launch_chromium() as browser, serve_jupyterlab(tmp_path) as lab:
        page = lab.open_notebook(browser, path.relative_to(tmp_path).as_posix())
        solution_text = locate_cell(page, answer_index + 2).locator("details p")
        assert solution_text.is_hidden()
        locate_cell(page, answer_index + 2).locator("summary").click()
        solution_text.wait_for()
        locate_cell(page, answer_index).locator(".cm-content").click()
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.insert_text(solution)
        run_all_cells(page)
        page.get_by_text("1 of 4 right so far.").wait_for()


def test_double_click_opens_project_brief_as_rendered_markdown(tmp_path):
    copy_course(tmp_path)
    with launch_chromium() as browser, serve_jupyterlab(tmp_path) as lab:
        page = lab.open_notebook(browser, "project/starter.ipynb")
        page.locator(".jp-DirListing-item", has_text="brief.md").dblclick()
        page.locator(".jp-MarkdownViewer h1", has_text="Final project").wait_for()
