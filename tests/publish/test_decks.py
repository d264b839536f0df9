"""Layout, navigation and the speaker window of the small course's decks, at 1280 x 720."""

import pytest

from support.browser import TIMEOUT_SECONDS, move_each_slider
from support.slides import find_overflowing_slides, open_deck

pytestmark = pytest.mark.heavy

DECK_PATH = "slides/01_first.html"
SLIDER_SLIDE, QUESTION_SLIDE, GUESS_SLIDE, WIDE_SLIDE, ANSWER_TAG_SLIDE = range(2, 7)


def open_slide(page, base_url, slide_number):
    open_deck(page, f"{base_url}{DECK_PATH}#/{slide_number}", hide_answers=True)


def get_slide_number(page):
    return page.evaluate("Reveal.getIndices().h + 1")


def get_visible_text(page):
    return page.inner_text("section.present")


def open_speaker_window(page):
    """Return the speaker window, and its preview of the current slide."""
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    return popup.value, popup.value.frame_locator("#current-slide iframe")


@pytest.mark.parametrize(
    "injected_html",
    [
        "<p>One line too many.</p>" * 20,
        f"<pre>{'wide ' * 30}</pre>",
        "<p style='font-size: 14px'>Small print.</p>",
        f"<details><summary>Fits until opened</summary>{'<p>Why.</p>' * 20}</details>",
    ],
    ids=["tall", "wide", "small", "option"],
)
def test_overflow_check_detects_injected_content(site, page, injected_html):
    open_deck(page, site.url + DECK_PATH)
    slide = page.locator(".slide").nth(2)
    slide.evaluate("(slide, html) => slide.insertAdjacentHTML('beforeend', html)", injected_html)
    assert [slide["number"] for slide in find_overflowing_slides(page)] == [3]


def test_code_font_size_is_limited_by_longest_line(site, page):
    open_deck(page, site.url + DECK_PATH)
    get_font_sizes = "blocks => blocks.map((block) => getComputedStyle(block).fontSize)"
    assert page.locator(".highlight pre").evaluate_all(get_font_sizes) == ["28px", "24px"]


@pytest.mark.parametrize("key_or_selector", ["Space", ".present .guess", ".navigate-right"])
def test_key_or_click_reveals_answer(site, page, key_or_selector):
    open_slide(page, site.url, GUESS_SLIDE)
    assert "How many?" in get_visible_text(page) and "42" not in get_visible_text(page)
    if key_or_selector == "Space":
        page.keyboard.press(key_or_selector)
    else:
        page.click(key_or_selector)
    assert "42" in get_visible_text(page) and "forty-two" in get_visible_text(page)
    page.click(".present .guess")
    assert "One more thought" not in get_visible_text(page)
    page.keyboard.press("Space")
    assert "One more thought" in get_visible_text(page)
    page.keyboard.press("Space")
    assert get_slide_number(page) == WIDE_SLIDE


def test_answer_cell_is_hidden_without_guess_prompt(site, page):
    open_slide(page, site.url, ANSWER_TAG_SLIDE)
    assert "The second one" not in get_visible_text(page)
    page.keyboard.press("Space")
    assert "The second one" in get_visible_text(page)


def test_tab_focuses_current_slide_and_space_still_advances(site, page):
    open_slide(page, site.url, QUESTION_SLIDE)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "Only sometimes" in get_visible_text(page)
    page.keyboard.press("Space")
    assert get_slide_number(page) == GUESS_SLIDE


def test_slider_captures_only_arrow_keys(site, page):
    open_slide(page, site.url, SLIDER_SLIDE)
    for key in ["PageDown", "Space"]:
        move_each_slider(page.locator(".explorer"))
        assert get_slide_number(page) == SLIDER_SLIDE
        page.keyboard.press(key)
        assert get_slide_number(page) == SLIDER_SLIDE + 1
        page.keyboard.press("ArrowLeft")


def test_speaker_window_opens_on_current_slide(base_url, page):
    open_slide(page, base_url, GUESS_SLIDE)
    page.keyboard.press("Space")
    speaker, preview = open_speaker_window(page)
    speaker.locator(".speaker-controls-notes", has_text="Notes on the guess").wait_for()
    preview.locator(".present .fragment.visible", has_text="forty-two").wait_for()
    page.wait_for_timeout(1500)  # The speaker window reports its own state after 500 ms.
    assert get_slide_number(page) == GUESS_SLIDE and "forty-two" in get_visible_text(page)
    assert "Notes on" not in page.inner_text(".slides")
    speaker.keyboard.press("Space")
    speaker.keyboard.press("Space")
    speaker.locator(".speaker-controls-notes", has_text="Notes on the formula").wait_for()
    assert get_slide_number(page) == WIDE_SLIDE


def test_sliders_and_options_synchronize_with_speaker_window(base_url, page):
    from playwright.sync_api import expect

    def assert_threshold(window, value):
        chart = window.locator("svg.marks")
        expect(chart).to_contain_text(f"threshold of {value}", timeout=TIMEOUT_SECONDS * 1000)

    open_slide(page, base_url, SLIDER_SLIDE)
    page.get_by_role("slider").press("ArrowRight")
    _, preview = open_speaker_window(page)
    assert_threshold(preview, 0.51)
    preview.get_by_role("slider").press("ArrowRight")
    assert_threshold(page, 0.52)
    page.keyboard.press("PageDown")
    preview.get_by_text("B. Sometimes").first.click()
    page.locator("details[open]", has_text="It depends").wait_for()
    page.locator("summary", has_text="A. Always").click()
    preview.locator("details[open]", has_text="Only sometimes").wait_for()


@pytest.mark.parametrize(
    "initial_deck", [DECK_PATH, "slides/15_own.html"], ids=["reload", "next deck"]
)
def test_speaker_window_reconnects_after_reload_or_deck_change(base_url, page, initial_deck):
    open_deck(page, f"{base_url}{initial_deck}#/{GUESS_SLIDE}", hide_answers=True)
    speaker, preview = open_speaker_window(page)
    preview.locator("section.present").wait_for()
    page.wait_for_timeout(1000)
    speaker.frames[1].evaluate("document.body.classList.add('old')")
    page.reload() if initial_deck == DECK_PATH else open_slide(page, base_url, GUESS_SLIDE)
    preview.locator("body:not(.old) section.present", has_text="How many?").wait_for()
    speaker.frame_locator("#upcoming-slide iframe").locator(".present .visible").first.wait_for()
    page.wait_for_timeout(1500)
    assert get_slide_number(page) == GUESS_SLIDE and "forty-two" not in get_visible_text(page)
    speaker.keyboard.press("Space")
    page.locator(".present .visible", has_text="forty-two").wait_for()
    assert get_slide_number(page) == GUESS_SLIDE

    page.evaluate(f"Reveal.slide({SLIDER_SLIDE - 1})")
    preview.locator(".present").get_by_role("slider").press("ArrowRight")
    page.locator("svg.marks", has_text="threshold of 0.51").wait_for()


def test_notebook_without_slide_types_is_split_at_headings(site, page):
    open_deck(page, f"{site.url}slides/30_untyped.html")
    titles = page.locator(".slide > :first-child").all_text_contents()
    assert titles == ["30 · Untyped", "A photo", "In HTML", "What's F1? A mean", "Long"]
    # The photos fit with their captions, and the slide that cannot fit scrolls.
    assert [slide["number"] for slide in find_overflowing_slides(page)] == [5]
    page.mouse.move(600, 300)
    page.mouse.wheel(0, 5000)
    page.wait_for_function("document.querySelector('.present .slide').scrollTop > 0")
