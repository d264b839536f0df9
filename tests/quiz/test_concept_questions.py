"""The site, the decks and the quiz read concept questions by the same rules."""

import re

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from course_utils.tools.publish.content import SiteContent
from course_utils.tools.publish.markup import render_options
from course_utils.tools.publish.slides import write_deck
from course_utils.tools.quiz.concepts import read_concept_questions

LESSON = "notebooks/01_a.ipynb"


def build_question(reasons, stem="Which?"):
    options = [f"<details><summary>A. One</summary>{reason}</details>" for reason in reasons]
    return "\n".join([f"## Check yourself\n\n{stem}\n", *options])


def write_lesson(directory, markdown, tags=("question",)):
    (path := directory / LESSON).parent.mkdir()
    cell = new_markdown_cell(markdown, metadata={"tags": list(tags)})
    nbformat.write(new_notebook(cells=[cell]), path)
    return path


@pytest.mark.parametrize(
    "reasons",
    [
        ["No.", "Yes. It is."],
        ["**No.**", "**Yes.** It is."],
        ["No.", "\n\n_Yes_, it is.\n\n"],
        ["Yesterday's rows differ.", "Yes."],
    ],
)
def test_site_and_quiz_agree_on_correct_option(reasons, tmp_path):
    markdown = build_question(reasons)
    (question,) = read_concept_questions(write_lesson(tmp_path, markdown))
    assert question.stem == "Which?"
    assert [option.text for option in question.options] == ["One", "One"]
    assert [option.is_correct for option in question.options] == [False, True]
    assert re.findall(r'data-right="(\w+)"', render_options(markdown, LESSON)) == ["false", "true"]


@pytest.mark.parametrize(("reasons", "count"), [(["No.", "No."], 0), (["Yes.", "*Yes*"], 2)])
def test_incorrect_count_of_correct_options_reports_lesson(reasons, count, tmp_path):
    path = write_lesson(tmp_path, build_question(reasons))
    expected = rf"01_a\.ipynb.*Which\?.* {count} correct"
    with pytest.raises(ValueError, match=expected):
        read_concept_questions(path)
    content = SiteContent(tmp_path, include_solutions=False)
    write_deck(content, LESSON, tmp_path)
    assert re.search(expected, "".join(content.warnings))


def test_untagged_details_require_no_correct_option(tmp_path):
    path = write_lesson(tmp_path, build_question(["A hint."]), tags=[])
    assert read_concept_questions(path) == []
    write_deck(SiteContent(tmp_path, include_solutions=False), LESSON, tmp_path)
    deck = (tmp_path / "slides" / "01_a.html").read_text("utf-8")
    assert "A hint." in deck and "data-right" not in deck


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("See [lesson 02](02_b.ipynb#Recall) or [above](#Top).", "See lesson 02 or above."),
        ("See [the notes](notes(1).md).", "See the notes."),
        ('See <a href="02_b.ipynb">lesson 02</a>.', "See lesson 02."),
        ("See ![the curve](attachment:curve.png).", "See the curve."),
        ("What is `scorers[0](y)`?", "What is `scorers[0](y)`?"),
        ("See [the paper](https://example.org/a).", "See [the paper](https://example.org/a)."),
    ],
)
def test_quiz_removes_only_local_links(stem, expected, tmp_path):
    (question,) = read_concept_questions(write_lesson(tmp_path, build_question(["Yes."], stem)))
    assert question.stem == expected
