"""Browser tests that operate each explorer by keyboard in JupyterLab."""

import re

import nbformat
import pytest
from sklearn.metrics import confusion_matrix

from course_utils import explorers
from course_utils.explorers.costs import simulate_scores
from course_utils.tools.workspace import copy_course
from support.browser import (
    launch_chromium,
    locate_cell,
    move_each_slider,
    run_all_cells,
    run_command,
    serve_jupyterlab,
    write_notebook,
)

pytestmark = pytest.mark.heavy

EXPLORER_NAMES = [name for name in explorers.__all__ if name.startswith("explore_")]


@pytest.fixture(scope="module")
def lab_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def open_notebook(lab_directory):
    sources = [f"from course_utils.explorers import {name}\n{name}()" for name in EXPLORER_NAMES]
    write_notebook(lab_directory / "fresh.ipynb", *sources)
    stored = nbformat.read(lab_directory / "fresh.ipynb", as_version=4)
    for cell, name in zip(stored.cells, EXPLORER_NAMES, strict=True):
        data, metadata = getattr(explorers, name)()._repr_mimebundle_()
        cell.outputs = [nbformat.v4.new_output("execute_result", data, metadata=metadata)]
    explorers.add_static_images(stored)
    nbformat.write(stored, lab_directory / "stored.ipynb")
    copy_course(lab_directory)
    with serve_jupyterlab(lab_directory) as lab, launch_chromium() as browser:
        yield lambda name, **window_options: lab.open_notebook(browser, name, **window_options)


@pytest.fixture(scope="module")
def page(open_notebook):
    page = open_notebook("fresh.ipynb", width=1024)
    run_all_cells(page)
    return page


@pytest.mark.parametrize("explorer_name", EXPLORER_NAMES)
def test_arrow_key_updates_explorer(page, explorer_name):
    move_each_slider(locate_cell(page, EXPLORER_NAMES.index(explorer_name)))


@pytest.mark.parametrize("explorer_name", EXPLORER_NAMES)
def test_explorer_does_not_overflow_narrow_viewport(page, explorer_name):
    explorer = locate_cell(page, EXPLORER_NAMES.index(explorer_name))
    explorer.locator("svg.marks").wait_for()
    output_box = explorer.locator(".jp-OutputArea-output").bounding_box()
    assert output_box["width"] < 820
    for element in explorer.locator("svg.marks, svg.marks text, input").all():
        if box := element.bounding_box():
            assert box["x"] + box["width"] <= output_box["x"] + output_box["width"] + 1


@pytest.mark.parametrize("theme", ["JupyterLab Dark", "JupyterLab Light"])
def test_explorer_remains_interactive_after_save_and_reload(open_notebook, lab_directory, theme):
    path = lab_directory / f"{theme[11:]}.ipynb"
    path.write_bytes((lab_directory / "01_confusion_matrix.ipynb").read_bytes())
    sources = [cell.source for cell in nbformat.read(path, 4).cells]
    setup_index, explorer_index = (
        next(i for i, source in enumerate(sources) if re.search(call, source, re.M))
        for call in [r"^setup\(", r"^explore_base_rate\("]
    )
    page = open_notebook(path.name)
    run_command(page, "apputils:change-theme", theme=theme)
    page.locator(f"body[data-jp-theme-name='{theme}']").wait_for(state="attached")
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    for index in (setup_index, explorer_index):
        locate_cell(page, index).locator(".cm-content").click()
        run_command(page, "notebook:run-cell")
    move_each_slider(locate_cell(page, explorer_index))

    def is_save_response(response):
        return response.request.method == "PUT" and f"contents/{path.name}" in response.url

    with page.expect_response(is_save_response):
        page.keyboard.press("ControlOrMeta+s")  # The slider has the focus.
    page.close()

    page = open_notebook(path.name)
    move_each_slider(locate_cell(page, explorer_index))
    text_element = locate_cell(page, explorer_index).locator("svg.marks text").first
    red, *_ = re.findall(r"\d+", text_element.evaluate("text => getComputedStyle(text).fill"))
    assert (int(red) > 200) == (theme == "JupyterLab Dark")
    page.close()


def test_stored_notebook_shows_static_images_until_run(open_notebook):
    page = open_notebook("stored.ipynb")
    for index in range(len(EXPLORER_NAMES)):
        image = locate_cell(page, index).locator(".jp-RenderedImage img")
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 800
    run_all_cells(page)
    move_each_slider(locate_cell(page, 0))


def test_each_slider_value_selects_its_table_row(page):
    explorer = locate_cell(page, EXPLORER_NAMES.index("explore_threshold"))
    explorer.get_by_role("slider").press("Home")
    for step in explorers.explore_threshold().tables["steps"].itertuples():
        headline = (
            f"{step.threshold:.2f} flags {step.tp + step.fp} of 100 cases and finds {step.tp} "
        )
        explorer.get_by_text(headline).wait_for()
        page.keyboard.press("ArrowRight")


def test_costs_computed_in_browser_match_scikit_learn(page):
    explorer = locate_cell(page, EXPLORER_NAMES.index("explore_costs"))
    explorer.get_by_label("Cost of a false positive").and_(page.locator("input")).fill("3")
    explorer.get_by_label("Cost of a false negative").and_(page.locator("input")).fill("20")
    actual, score = simulate_scores()
    costs = {
        step / 100: confusion_matrix(actual, score >= step / 100).ravel() @ [0, 3, 20, 0]
        for step in range(101)
    }
    best_threshold = min(costs, key=costs.get)
    explorer.get_by_text(
        f"false negative 20, the best threshold is {best_threshold:.2f}"
    ).wait_for()
    labels = explorer.locator("svg.marks text").all_text_contents()
    assert f"Cost at the best threshold: {costs[best_threshold]:,}" in labels
    assert f"Cost at 0.5: {costs[0.5]:,}" in labels
    assert f"Cost of flagging nobody: {costs[1]:,}" in labels
