"""Render Markdown and code as HTML that displays correctly in any Moodle theme."""

import re
from html import escape

from course_utils.tools.markdown_html import create_renderer, render_formula_for_mathjax

_CELL_STYLE = "border: 1px solid #ccc; padding: 0.3em 0.7em;"
_CODE_STYLE = "background: #f4f4f4; padding: 0.6em 1em; white-space: pre-wrap"
_QUOTE_STYLE = "border-left: 3px solid #999; padding-left: 1em"

_render_escaped = create_renderer(render_formula_for_mathjax)
# A lesson's cells may contain HTML, which is kept.
render_lesson_markdown = create_renderer(render_formula_for_mathjax, keep_html=True)


def render_markdown(markdown: str) -> str:
    """Render a template's text, with inline styles for tables and quotations: themes lack them."""
    html = _render_escaped(markdown.strip())
    html = html.replace("<table>", '<table style="margin-bottom: 1em">')
    html = re.sub(r'<(t[hd])(?: style="([^"]*)")?>', rf'<\1 style="{_CELL_STYLE} \2">', html)
    return html.replace("<blockquote>", f'<blockquote style="{_QUOTE_STYLE}">')


def render_code(source: str) -> str:
    """Return `source` as a preformatted block, or "" if it is empty."""
    return f'<pre style="{_CODE_STYLE}">{escape(source, quote=False)}</pre>' if source else ""
