"""The course's Markdown parser, and the renderers of its formulas."""

import io
import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

# MyST has the same options, with the prefix `myst_dmath_`.
MATH_OPTIONS: dict[str, Any] = {
    # No space inside a dollar sign and no digit outside it, so "$80 and $5" is not a formula.
    "allow_space": False,
    "allow_digits": False,
    # As in JupyterLab, "(euros)" after "$$x$$" is text, and "$$x$$" can be inside a paragraph.
    "allow_labels": False,
    "double_inline": True,
}
# A search that starts with this pattern skips code and formulas. It needs re.DOTALL.
CODE_OR_FORMULA_PATTERN = (
    r"(?P<backticks>`+).*?(?P=backticks)|\\\$|(?P<display>\$\$.*?\$\$)"
    r"|\$(?!\s)[^$\n]+(?<!\s)\$(?!\d)"
)


def create_parser(*, keep_html: bool) -> MarkdownIt:
    """Return a CommonMark parser with tables and formulas. It escapes HTML unless `keep_html`."""
    parser = (
        MarkdownIt("commonmark", {"html": keep_html})
        .enable(["table", "strikethrough"])
        .use(dollarmath_plugin, **MATH_OPTIONS, renderer=_add_mathjax_delimiters)
    )
    parser.add_render_rule("math_inline_double", _render_display_span)
    return parser


def create_renderer(
    render_formula: Callable[[str], str], *, keep_html: bool = False
) -> Callable[[str], str]:
    """Return a function from Markdown to HTML. `render_formula` converts TeX to inline HTML."""

    def render_math_token(
        _renderer: object, tokens: Sequence[Token], index: int, *_: object
    ) -> str:
        html = render_formula(tokens[index].content.strip())
        return f"<p>{html}</p>\n" if tokens[index].block else html

    parser = create_parser(keep_html=keep_html)
    for token_type in ["math_inline", "math_inline_double", "math_block"]:
        parser.add_render_rule(token_type, render_math_token)
    return lru_cache(4096)(lambda markdown: parser.render(join_formula_lines(markdown)))


def join_formula_lines(markdown: str) -> str:
    """Put each `$$` formula on one line, so that a line such as "+ b" does not start a list.

    JupyterLab extracts formulas before it parses Markdown, but markdown-it parses blocks first.
    """

    def join_lines(match: re.Match[str]) -> str:
        # With a blank line between them, the delimiters may belong to different paragraphs.
        if not match["display"] or re.search(r"\n\s*\n", match[0]):
            return match[0]
        line = markdown[markdown.rfind("\n", 0, match.start()) + 1 : match.start()]
        quote_depth = re.split(r"[^\s>]", line, maxsplit=1)[0].count(">")
        # A TeX comment ends at the line break, so it is removed with it.
        line_break = rf" *(?:(?<!\\)%.*)?\n(?:[ \t]*>){{0,{quote_depth}}}[ \t]*"
        return re.sub(line_break, " ", match[0])

    return re.sub(CODE_OR_FORMULA_PATTERN, join_lines, markdown, flags=re.DOTALL)


def render_formula_for_mathjax(tex: str) -> str:
    """Return `tex`, escaped, between MathJax's inline delimiters."""
    return rf"\({escape(tex)}\)"


@cache
def render_formula_image(tex: str) -> str:
    """Return `tex` as an image, which needs no script, or as code if matplotlib cannot parse it."""
    from matplotlib import rc_context
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import math_to_image

    svg, font = io.BytesIO(), FontProperties(size=13, math_fontfamily="stix")
    try:
        with rc_context({"savefig.transparent": True}):
            depth = math_to_image(f"${' '.join(tex.split())}$", svg, font, format="svg")
    except ValueError:
        return f"<code>{escape(tex)}</code>"
    data_url = f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
    return f'<img alt="{escape(tex)}" style="vertical-align: {-depth:.1f}pt" src="{data_url}">'


def _render_display_span(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Render `$$` inside a paragraph as a <span>. The plugin's <div> would close the paragraph."""
    return rf'<span class="math block">\[{escape(tokens[index].content.strip())}\]</span>'


def _add_mathjax_delimiters(tex: str, options: dict[str, Any]) -> str:
    return rf"\[{escape(tex)}\]" if options["display_mode"] else render_formula_for_mathjax(tex)
