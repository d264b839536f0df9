"""The site's answer boxes give the same feedback as `check`, in every number format."""

import random
from collections import Counter

import pytest

from course_utils import check, paths
from course_utils.exercises import Choice, Function, checking, get_exercises, progress_log
from course_utils.exercises.registry import find_question_files, get_key

pytestmark = pytest.mark.heavy

SUBMIT_ANSWERS_SCRIPT = """(form, answers) => answers.map((text) => {
  form.elements.answer.value = text;
  form.requestSubmit();
  const reply = form.querySelector(".reply");
  return [reply.dataset.outcome, reply.firstChild.textContent, reply.lastChild.textContent];
})"""


@pytest.fixture(scope="module")
def site(whole_site):
    return whole_site


def generate_answers(key, rng):
    """Return each known answer, and others that are at its tolerance, rounded or far from it."""
    if isinstance(key, Choice):
        return rng.choices(list(key.options), k=12)
    answers = []
    for target in key.targets:
        pairs = list(zip(target.values, target.margins, strict=True))
        for factor in [0, -1, 1, -1.001, 1.001, rng.uniform(-3, 3)]:
            answers.append([value + factor * tolerance for value, tolerance in pairs])
        answers += [[float(f"{value:.{n}g}") for value in target.values] for n in (2, 3)]
        answers.append([rng.choice([x, x + 1, -x, x * rng.random()]) for x in target.values])
    rng.shuffle(answers)
    return [tuple(answer) for answer in answers]


def format_as_typed(answer, rng):
    """Return `answer` as text, with random separators, decimal marks and brackets."""
    if isinstance(answer, str):
        return answer
    # A trailing 0 keeps the decimal comma of 1,234 from being read as a thousands separator.
    numbers = [f"{x!r}0" if "e" not in repr(x) else repr(x) for x in answer]
    numbers = [x + "0" * (len(x.partition(".")[2]) == 3 and "e" not in x) for x in numbers]
    text = rng.choice([", ", "; ", " "]).join(numbers)
    text = text.replace(".", rng.choice(".,")).replace("-", rng.choice("-−"))
    return rng.choice(["{}", " {} ", "({})"]).format(text)


def assert_form_matches_check(form, template, seed, rng):
    key = get_key(template, seed)
    answers = generate_answers(key, rng)
    replies = form.evaluate(
        SUBMIT_ANSWERS_SCRIPT, [format_as_typed(answer, rng) for answer in answers]
    )
    for answer, (outcome, message, remark) in zip(answers, replies, strict=True):
        feedback, verdict = check(template.id, answer, seed=seed), key.judge(answer)
        expected = repr(feedback).removesuffix(template.section_reference)
        if verdict.outcome in {"mistake", "wrong"}:
            # The page labels each number as right or not, whereas `check` does so in sentences.
            per_number_feedback = verdict.detail.removeprefix(verdict.mistake).strip()
            expected = expected.replace(per_number_feedback, "")
            assert remark.count("(right)") == per_number_feedback.count("is right")
        assert outcome == verdict.outcome, (template.id, seed, answer)
        assert message.split() == expected.replace("`", "").split()


@pytest.mark.originals
@pytest.mark.parametrize(
    "question_file", find_question_files().values(), ids=lambda path: path.name[:2]
)
def test_answer_box_feedback_matches_check(site, page, question_file, monkeypatch):
    from course_utils.tools.publish.answer_box import draw_variants

    monkeypatch.setattr(checking, "_wrong_attempt_counts", Counter())
    monkeypatch.setattr(progress_log, "_unsaved_results", {})
    templates = list(get_exercises(question_file.name[:2]).values())
    if (paths.NOTEBOOKS / "exercises" / f"{question_file.stem}.ipynb").exists():
        page.goto(f"{site.url}notebooks/exercises/{question_file.stem}.html")
    else:  # The lesson answers its first exercise itself.
        page.goto(f"{site.url}notebooks/{question_file.stem}.html")
        templates = templates[1:]
    templates = [template for template in templates if not isinstance(get_key(template), Function)]
    assert page.locator(".exercise").count() == len(templates)
    rng = random.Random(question_file.name)
    for template in templates:
        box = page.locator(f"#exercise-{template.id.replace('.', '-')}")
        assert_form_matches_check(box.locator("> form"), template, None, rng)
        variants = draw_variants(template)
        assert len(variants) >= 5 if template.by_hand and template.is_randomized else not variants
        for seed in list(variants)[:3]:
            box.locator(".another").dispatch_event("click")
            assert_form_matches_check(box.locator(".variant form"), template, seed, rng)


def test_number_parser_accepts_common_formats_and_explains_rejections(site, page):
    page.goto(f"{site.url}notebooks/exercises/01_confusion_matrix.html")

    def parse_numbers(text, count=1, is_percentage=False):
        script = "(args) => { try { return parseNumbers(...args) } catch (e) { return e.message } }"
        return page.evaluate(script, [text, count, is_percentage])

    for text in ["0.54", "0,54", ",54", ".54", " 0,540 ", "54%", "54\u202f%", "27 / 50", "+0.54"]:
        assert parse_numbers(text) == [0.54], text
    for text in ["−1234.5", "– 1 234,5", "-1,234.5", "-1.234,5", "-1’234.5", "-1.2345E3"]:
        assert parse_numbers(text) == [-1234.5], text
    for text in ["(0.5, 0.25)", "0,5; 0,25", "0,5 0,25", "0.5,0.25", "50 % 25 %", "1/2 and 1/4"]:
        assert parse_numbers(text, 2) == [0.5, 0.25], text
    assert parse_numbers("2,3,1,6", 4) == [2, 3, 1, 6]
    assert parse_numbers("12.5%", is_percentage=True) == [12.5]
    assert parse_numbers("1,234,567") == [1234567] and parse_numbers("1 500, 20", 2) == [1500, 20]
    assert "Write 1500 or 1.5." in parse_numbers("1,500")
    for text in ["half", "1/0", "0.5 0.2", "1..2", "5 euros", "1+2", "1e999", "0x10", "-", "%"]:
        assert "Type one number" in parse_numbers(text), text
    for text in ["0.5", "1, 2, 3", "0,5,0,25", "0,54"]:
        assert "Type 2 numbers" in parse_numbers(text, 2), text


def test_downloaded_table_matches_the_notebooks_table(base_url, page):
    page.goto(f"{base_url}notebooks/exercises/04_bank_random_forest.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="loans_test.csv").click()
    assert download.value.suggested_filename == "loans_test.csv"
    files = get_exercises("04")["04.6"].question().to_csv_files()
    assert download.value.path().read_bytes() == files["loans_test.csv"]
    with page.expect_download() as download:
        page.get_by_role("link", name="the notebook", exact=True).first.click()
    assert download.value.suggested_filename == "04_bank_random_forest.ipynb"
