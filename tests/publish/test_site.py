"""The small course's site, as files and in Chromium."""

import re

import nbformat
import pytest

from support.browser import move_each_slider
from support.sites import find_broken_links, parse_pages
from support.small_course import build_image

pytestmark = pytest.mark.heavy


def test_site_has_only_selected_pages_and_no_broken_links(site):
    pages = parse_pages(site)
    assert "WARNING" not in site.build_process.stderr
    assert not find_broken_links(site, pages)
    links = {tag["href"] for tag in pages["index.html"].select("article a[href]")}
    assert links >= {
        *("notebooks/15_own.html", "slides/15_own.html", "docs/new.html"),
        *("notebooks/cases/worked.html", "notebooks/project/README.html"),
    }
    assert "Third part" in pages["index.html"].text and "slides/cases-worked.html" in pages
    for path in site.directory.rglob("*.*"):
        assert b"left_out" not in path.read_bytes() and path.name != "marks.csv", path


@pytest.mark.parametrize("page_path", ["notebooks/15_own.html", "slides/15_own.html"])
def test_page_shows_images_formulas_and_linked_files(site, page, page_path):
    page.goto(site.url + page_path)
    body = page.locator("article, .slides")
    widths = body.locator("img:not(.explorer *)").evaluate_all(
        "images => images.map((image) => image.naturalWidth)"
    )
    assert widths == [300, 300, 90, 300, 90]
    body.locator("mjx-container svg").first.wait_for(state="attached")
    assert "IPython object" not in body.inner_text()
    file_url = body.get_by_text("my list").evaluate("element => element.closest('a').href")
    assert page.request.get(file_url).body()[:200] == build_image("PDF")[:200]


@pytest.mark.parametrize("notebook_name", ["01_first", "15_own"])
def test_explorer_and_its_slider_do_not_overflow_mobile_viewport(site, page, notebook_name):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"{site.url}notebooks/{notebook_name}.html")
    explorer, headline = page.locator(".explorer"), page.locator(".stacked p")
    initial_headline = headline.inner_text()
    move_each_slider(explorer)
    assert headline.inner_text() != initial_headline
    assert explorer.bounding_box()["height"] < 640
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    scales = explorer.locator(".stacked > svg").evaluate_all(
        "panels => panels.map((panel) => panel.getScreenCTM().a)"
    )
    assert len(scales) == 2 and min(scales) * 15 > 9  # Labels of 15 px stay readable.


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_site_uses_the_device_color_scheme(site, page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto(f"{site.url}index.html")
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.findall(r"\d+", background)[0]) < 128) == (scheme == "dark")


def test_download_link_saves_the_adapted_notebook(base_url, page):
    page.goto(f"{base_url}notebooks/01_first.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the notebook").click()
    assert download.value.suggested_filename == "01_first.ipynb"
    notebook = nbformat.read(download.value.path(), as_version=4)
    assert notebook.cells[0].source.startswith("# 01 · First")
    assert notebook.cells[-1].source.endswith("[lesson 15](15_own.ipynb).")


@pytest.mark.parametrize(("query", "meaning"), [("recall", "positives found"), ("AP", "A mean")])
def test_first_search_result_for_a_term_is_its_glossary_row(base_url, page, query, meaning):
    page.goto(f"{base_url}index.html")
    page.locator(".search-button-field:visible").click()
    page.keyboard.type(f"{query}\n")
    page.locator("#search-results li a").first.click()
    assert meaning in page.inner_text("tr:target")


def test_search_excerpt_excludes_navigation_links(site, page):
    page.goto(f"{site.url}search.html?q=matters")
    excerpt = page.inner_text("#search-results .context")
    assert " ".join(excerpt.split()).startswith("01 · First Recall matters.")


@pytest.mark.parametrize("directory", ["notebooks", "slides"])
def test_latex_environments_and_heading_links_work_as_in_jupyterlab(site, page, directory):
    page.goto(f"{site.url}{directory}/30_untyped.html")
    page.locator("mjx-container svg").nth(1).wait_for(state="attached")
    assert page.locator("[data-mjx-error]").count() == 0
    assert "begin{" not in page.locator("article, .slides").text_content()
    page.get_by_role("link", name="below").click()
    page.locator(":is(section.present, section:target, section:has(> :target)) h3").wait_for()
    page.goto("about:blank")
    page.goto(f"{site.url}{directory}/30_untyped.html")
    page.get_by_role("link", name="before").click()
    page.wait_for_load_state()
    assert page.inner_text("section:target h2").startswith("Recall")
