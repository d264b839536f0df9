"""Display formulas inside paragraphs, block quotes and list items of a deck."""

import pytest
from bs4 import BeautifulSoup

from course_utils.tools.publish.content import SiteContent
from course_utils.tools.publish.slides import write_deck
from support.browser import launch_chromium
from support.slides import find_overflowing_slides, open_deck
from support.small_course import build_markdown_cell, write_files

MARKDOWN_BY_CASE = {
    "one line": "Before $$a + b$$ after.",
    "two lines": "Before $$a\n+ b$$ after.",
    "own lines": "Before\n$$\na % A comment.\n+ b\n$$\nafter.",
    "paragraph start": "Before\n\n$$a\n+ b$$ after.",
    "block quote": "> Before $$a\n> + b$$ after.",
    "list": "- Before $$a\n  + b$$ after.",
}


def write_guess_deck(directory, answers):
    """Write a deck with a guess and one of `answers` on each slide, and return its path."""
    cells = [
        build_markdown_cell(f"## Title\n\n> **Guess first.** Why?\n\n{answer}\n\n$$c$$", "slide")
        for answer in answers
    ]
    write_files(directory, {"notebooks/01_a.ipynb": cells})
    write_deck(SiteContent(directory, include_solutions=False), "notebooks/01_a.ipynb", directory)
    return directory / "slides" / "01_a.html"


@pytest.mark.parametrize("case_name", MARKDOWN_BY_CASE)
def test_display_formula_does_not_split_its_sentence(case_name, tmp_path):
    deck_path = write_guess_deck(tmp_path, [MARKDOWN_BY_CASE[case_name]])
    deck = BeautifulSoup(deck_path.read_bytes(), "html.parser")
    formula, last_formula = deck.select(".math")
    assert (formula.text, last_formula.text.strip()) == (r"\[a + b\]", r"\[c\]")
    assert formula.name == "span"  # A browser would close the paragraph at a <div>.
    assert formula.parent.name in ("p", "li") and formula.next_sibling.strip() == "after."


@pytest.mark.heavy
def test_answer_with_display_formula_is_hidden_until_click(tmp_path):
    from course_utils.tools.publish.assets import write_assets  # It needs the build extra.

    write_assets(tmp_path / "_static")
    deck_path = write_guess_deck(tmp_path, MARKDOWN_BY_CASE.values())
    with launch_chromium() as browser:
        page = browser.new_page()
        open_deck(page, deck_path.as_uri(), hide_answers=True)
        for case in MARKDOWN_BY_CASE:
            slide = page.locator("section.present")
            assert slide.inner_text().split() == ["Title", "Guess", "first.", "Why?"], case
            page.keyboard.press("Space")
            assert "Before" in slide.inner_text() and "after." in slide.inner_text(), case
            assert slide.locator("mjx-container[display=true]:visible").count() == 2, case
            page.keyboard.press("Space")
        assert not page.locator("[data-mjx-error]").count()
        assert not find_overflowing_slides(page)
