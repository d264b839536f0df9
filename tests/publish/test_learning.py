"""Progress storage and phone layout of the full course's site."""

import shutil
from contextlib import contextmanager

import pytest

from support.browser import CHROMIUM_ARGUMENTS, TIMEOUT_SECONDS, move_each_slider

pytestmark = pytest.mark.heavy

PHONE_VIEWPORT = {"width": 375, "height": 700}
LESSON_PATH = "notebooks/01_confusion_matrix.html"
EXERCISES_PATH = "notebooks/exercises/01_confusion_matrix.html"


@pytest.fixture(scope="module")
def site(whole_site):
    return whole_site


@contextmanager
def open_browser_session(browser, profile_directory):
    """Yield a page of a new Chromium process whose storage persists in `profile_directory`."""
    with browser.browser_type.launch_persistent_context(
        profile_directory,
        executable_path=shutil.which("chromium"),
        args=CHROMIUM_ARGUMENTS,
        viewport=PHONE_VIEWPORT,
    ) as context:
        yield context.pages[0]


def submit_answer(box, answer_text):
    """Submit `answer_text` in an exercise's `box`, and return the feedback."""
    box.get_by_label("Your").fill(answer_text)
    box.get_by_label("Your").press("Enter")
    return box.get_by_role("status").inner_text()


def test_answers_persist_across_sessions_until_cleared(base_url, browser, tmp_path):
    from playwright.sync_api import expect

    with open_browser_session(browser, tmp_path) as page:
        page.goto(base_url + LESSON_PATH)
        answer_details = page.locator("details.answer").first
        assert not answer_details.locator(".cell_output").first.is_visible()
        answer_details.get_by_text("Show the answer").first.press("Enter")
        assert answer_details.locator(".cell_output").first.is_visible()
        for is_correct, verdict in [("false", "Not right"), ("true", "Right")]:
            option = page.locator(f"[data-right={is_correct}] > summary").first
            option.click()
            assert option.inner_text().startswith(verdict)
        page.goto(base_url + EXERCISES_PATH)
        exercise_form = page.locator("#exercise-01-2 > form")
        assert "That is precision" in submit_answer(exercise_form, "0,36")
        assert "Right." in submit_answer(exercise_form, "67,5 %")
        assert "Take one day at a time" in submit_answer(
            page.locator("#exercise-01-1 > form"), "3 3 3 3"
        )
        page.locator("#exercise-01-2 .another").click()
        variant_text = page.inner_text("#exercise-01-2 .variant")
        assert (
            "500 bottles, of which 40" not in variant_text and "The answer is" not in variant_text
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_VIEWPORT["width"]

    with open_browser_session(browser, tmp_path) as page:
        page.goto(f"{base_url}index.html")
        progress = page.locator(".lessons .done").nth(1)
        assert progress.inner_text().startswith("2 of") and "1 of 6 exer" in progress.inner_text()
        page.get_by_role("link", name="Go on with lesson 01").click()
        page.wait_for_load_state()
        assert page.locator("details.answer[open], [data-right=true][open]").count() == 2
        expect(page.locator("details:target:not([open])")).to_be_in_viewport(
            timeout=TIMEOUT_SECONDS * 1000
        )
        page.goto(base_url + EXERCISES_PATH)
        assert "Right." in page.inner_text("#exercise-01-2 > form")
        assert page.inner_text("#exercise-01-2 .variant") == variant_text
        assert "is a TP or an FP" in submit_answer(page.locator("#exercise-01-1 > form"), "4 4 2 2")

        page.goto(f"{base_url}index.html")
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Clear my answers").click()
        assert page.get_by_role("link", name="Start learning").is_visible()
        page.goto(base_url + EXERCISES_PATH)
        assert page.locator(".reply[data-outcome], .variant:visible").count() == 0


def test_resume_link_points_to_exercises_then_next_lesson(site, page):
    page.goto(site.url + LESSON_PATH)
    summaries = page.locator("details.answer > summary, [data-right=true] > summary")
    summaries.evaluate_all("elements => elements.forEach((summary) => summary.click())")
    page.goto(f"{site.url}index.html")
    page.get_by_role("link", name="Go on with exercises 01").click()
    page.wait_for_load_state()
    submit_answer(page.locator("#exercise-01-1 > form"), "2, 3, 1, 6")
    submit_answer(page.locator("#exercise-01-2 > form"), "27/40")
    for number, option in [(5, "C"), (6, "precision")]:
        page.locator(f"#exercise-01-{number}").get_by_label(option, exact=True).check()
        page.locator(f"#exercise-01-{number}").get_by_role("button").click()
    page.goto(f"{site.url}index.html")
    assert "02_" in page.get_by_role("link", name="Go on to lesson 02").get_attribute("href")


def test_answer_boxes_work_without_local_storage(site, page):
    block_storage = "Object.defineProperty(window, 'localStorage', {get() { throw new Error() }})"
    page.goto(site.url + EXERCISES_PATH)
    page.evaluate(f"() => {{ {block_storage} }}")
    assert "Right." in submit_answer(page.locator("#exercise-01-2 > form"), "0.675")


def test_start_links_and_explorer_do_not_overflow_mobile_viewport(base_url, page):
    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto(f"{base_url}index.html")
    page.locator(".stacked").wait_for()
    for element in page.locator(".way-in, .explorer input, .stacked > svg:first-of-type").all():
        bounds = element.bounding_box()
        assert bounds["y"] + bounds["height"] <= PHONE_VIEWPORT["height"]
    move_each_slider(page.locator(".explorer"))
