"""The decks, the site, the quiz and assignment pages parse Markdown by the same rules."""

import re
from html import escape

import pytest

from course_utils.tools import markdown_html
from course_utils.tools.publish import markup as publish_markup
from course_utils.tools.quiz import markup as quiz_markup

render_assignment_markdown = markdown_html.create_renderer(
    lambda tex: f"<math>{escape(tex)}</math>"
)

FORMULAS_BY_MARKDOWN = {
    "It costs $80 and $5.": [],
    "From $5-$10, or 5 $ and 10 $.": [],
    "Pay $5 if $p$ is low.": ["p"],
    r"About \$170 or \$400, in `$x$`.": [],
    "A chance of $0.9^n$, or $a_1 * b_1 * c$.": ["0.9^n", "a_1 * b_1 * c"],
    "So $$x$$ holds.": ["x"],
    "$$x$$ (euros)": ["x"],
    "$$a\n- b$$ holds.\n\n$$c$$": ["a - b", "c"],
    "> So $$a\n> > b$$ holds.": ["a &gt; b"],
    "`$$`\n- $x$\n- `$$`": ["x"],
}


def find_mathjax_formulas(html):
    return re.findall(r"\\[(\[](.*?)\\[)\]]", html)


@pytest.mark.parametrize(("markdown", "expected"), FORMULAS_BY_MARKDOWN.items())
def test_quiz_and_assignment_pages_distinguish_formulas_from_prices(markdown, expected):
    assert find_mathjax_formulas(quiz_markup.render_markdown(markdown)) == expected
    assert find_mathjax_formulas(quiz_markup.render_lesson_markdown(markdown)) == expected
    assert re.findall("<math>(.*?)</math>", render_assignment_markdown(markdown)) == expected


@pytest.mark.parametrize(("markdown", "expected"), FORMULAS_BY_MARKDOWN.items())
def test_decks_distinguish_formulas_from_prices(markdown, expected):
    assert find_mathjax_formulas(publish_markup.render_markdown(markdown)) == expected


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "Text <img src=x onerror=alert(1)>",
        "[link](javascript:alert(1))",
        "<javascript:alert(1)>",
        "![image](data:text/html,x)",
        '$$x$$ ("><script>)',
        "$<script>$ and $$<script>$$",
        '```"><script>\n<script>\n```',
    ],
)
def test_html_and_script_urls_are_escaped(markdown):
    assert not re.search("<(script|img|a)", quiz_markup.render_markdown(markdown))


def test_lone_surrogate_in_link_is_rendered():
    assert "text" in render_assignment_markdown("[text](a\ud800b) \ud800")
