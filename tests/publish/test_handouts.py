"""Print the small course's decks and lesson pages to PDF."""

from io import BytesIO

import pytest

from support.slides import open_deck

pytestmark = pytest.mark.heavy

PAPER_WIDTHS = {"A4": (595, 842), "Letter": (612, 792)}  # Portrait and landscape, in points.


def print_to_pdf(page, paper_size):
    """Return each PDF page's width, and its text without whitespace."""
    from pypdf import PdfReader

    return [
        (pdf_page.mediabox.width, "".join(pdf_page.extract_text().split()))
        for pdf_page in PdfReader(BytesIO(page.pdf(format=paper_size))).pages
    ]


@pytest.mark.parametrize("paper_size", PAPER_WIDTHS)
@pytest.mark.parametrize("use_handout_link", [True, False], ids=["handout", "deck"])
def test_deck_prints_one_slide_per_page(site, page, paper_size, use_handout_link):
    open_deck(page, f"{site.url}slides/01_first.html", hide_answers=True)
    if use_handout_link:
        page.get_by_role("link", name="Handout").click()
        page.get_by_role("button", name="Print").wait_for()
        page.wait_for_load_state()
        page.evaluate("deckReady")
    widths, texts = zip(*print_to_pdf(page, paper_size), strict=True)
    assert widths == pytest.approx([PAPER_WIDTHS[paper_size][1]] * 7, abs=2)
    assert "Athresholdof0.50" in texts[1]
    assert "forty-two" in texts[3] and "Onemorethought" in texts[3]
    assert "finis)" in texts[4]
    assert "Noteson" not in "".join(texts) and "saveasPDF" not in "".join(texts)


@pytest.mark.parametrize("paper_size", PAPER_WIDTHS)
def test_lesson_prints_all_content_in_light_theme(site, page, paper_size):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{site.url}notebooks/01_first.html")
    page.evaluate("explorersReady")
    color_script = "getComputedStyle(document.querySelector('article p:not([class])')).color"
    screen_color = page.evaluate(color_script)
    page.evaluate(f"addEventListener('beforeprint', () => (window.printColor = {color_script}))")
    widths, texts = zip(*print_to_pdf(page, paper_size), strict=True)
    assert widths[0] == pytest.approx(PAPER_WIDTHS[paper_size][0], abs=2)
    for expected_text in ["01·First", "Athresholdof0.50", "finis)", "column_13", "Onlysometimes"]:
        assert expected_text in "".join(texts)
    assert "Downloadthenotebook" not in "".join(texts)
    assert (
        page.evaluate("printColor")
        == "rgb(28, 37, 48)"
        != screen_color
        == page.evaluate(color_script)
    )

    page.evaluate("() => { print = () => (window.wasPrintCalled = true) }")
    page.get_by_role("link", name="Print this page").click()
    assert page.evaluate("wasPrintCalled")
