"""A student's workflow in a real JupyterLab, from the handout to the grade."""

import shutil

import pytest

from support.browser import (
    NOTEBOOK,
    launch_chromium,
    locate_cell,
    run_all_cells,
    serve_jupyterlab,
    wait_until_idle,
)
from support.lessons import read_notebook

pytestmark = pytest.mark.heavy


def test_handout_solved_in_jupyterlab_is_graded(course, tmp_path_factory):
    assert (
        course.create_assignment(
            "id,name\nann,Ann Lee\n", "--lessons", "04.1", "04.4", "04.6", "--case"
        )
        == 0
    )
    working_directory = shutil.copytree(
        course.get_handout_directory("ann"), tmp_path_factory.mktemp("home") / "ann"
    )
    cells = read_notebook(working_directory / "assignment.ipynb").cells
    cell_indexes = {cell.id: index for index, cell in enumerate(cells)}
    first, second, third = course.load_key("ann")["questions"]
    recall = next(iter(first["key"]["mistakes"].values()))
    environment = {"COURSE_DATA_DIR": str(working_directory / "no data")}

    with launch_chromium() as browser, serve_jupyterlab(working_directory, env=environment) as lab:
        page = lab.open_notebook(browser, "assignment.ipynb")

        def replace_first_line(cell_id, code):
            locate_cell(page, cell_indexes[cell_id]).locator(".cm-content").click()
            for key in ("ControlOrMeta+Home", "Shift+End"):
                page.keyboard.press(key)
            page.keyboard.insert_text(code)

        def run_cell(cell_id, expected_text):
            locate_cell(page, cell_indexes[cell_id]).locator(".cm-content").click()
            page.keyboard.press("Control+Enter")
            locate_cell(page, cell_indexes[cell_id]).locator(".jp-OutputArea").get_by_text(
                expected_text
            ).wait_for()
            wait_until_idle(page)

        def save_notebook():
            page.keyboard.press("ControlOrMeta+S")
            page.wait_for_function(f"!{NOTEBOOK}.context.model.dirty")

        locate_cell(page, 0).get_by_text("for the id ann.").wait_for()
        assert not locate_cell(page, 1).locator(".cm-content").is_visible(), "the tools are folded"
        run_all_cells(page)
        locate_cell(page, cell_indexes["review"]).get_by_text("0 of 4 answers are saved").wait_for()
        for cell_id, code in {
            "answer-1": f"precision = {recall:.4f}",
            "answer-2": second["solution"],
            "answer-3": third["solution"],
            "answer-case": "low, high = 0.6, 0.7",
        }.items():
            replace_first_line(cell_id, code)
            run_cell(cell_id, "Recorded, not marked.")
        run_cell("review", "Your latest work is NOT SAVED")
        save_notebook()
        run_cell("review", "4 of 4 answers are saved in assignment.ipynb. Hand in that file")
        save_notebook()
        with page.expect_download() as download:
            page.evaluate("void window.jupyterapp.commands.execute('docmanager:download')")
        download.value.save_as(course.submission_directory / "ann" / "assignment.ipynb")

    assert course.grade_submissions()["ann"] >= 2
    assert [course.read_rows()[0][column] for column in ("q1", "q2", "q3")] == ["0", "1", "1"]
    assert course.read_report() == ""
    assert "That is recall" in course.read_feedback("ann")
    assert "You promised 0.600 to 0.700" in course.read_feedback("ann")
