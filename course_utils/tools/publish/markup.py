"""Render Markdown, code and cell outputs as HTML for the decks and the site."""

import hashlib
import json
import re
from base64 import b64encode
from html import escape
from itertools import pairwise
from typing import Any

from jinja2 import Environment, PackageLoader, select_autoescape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from course_utils.explorers import MIME_TYPE as EXPLORER_MIME_TYPE
from course_utils.tools.concept_questions import parse_options
from course_utils.tools.markdown_html import create_parser, join_formula_lines

CODE_STYLE = "a11y-high-contrast-light"
IMAGE_MIME_TYPES = ["image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp"]
TEMPLATES = Environment(
    loader=PackageLoader("course_utils.tools.publish"),
    autoescape=select_autoescape(),
    trim_blocks=True,
)


def render_code(code: str) -> str:
    """Return Python code as HTML with syntax highlighting."""
    return highlight(code, PythonLexer(), HtmlFormatter())


def render_image(mime_bundle: dict[str, Any], alt_text: str) -> str:
    """Return the image in an output's `mime_bundle` as an <img>, or "" if it has none."""
    for mime_type in IMAGE_MIME_TYPES:
        if mime_type in mime_bundle:
            # A notebook stores SVG as text, and the other types as Base64.
            image = mime_bundle[mime_type]
            encoded = b64encode(image.encode()).decode() if "svg" in mime_type else image
            data_url = f"data:{mime_type};base64,{''.join(encoded.split())}"
            return f'<img src="{data_url}" alt="{escape(alt_text)}">'
    return ""


def render_latex_output(latex: str) -> str:
    """Return a cell's LaTeX output, such as that of ``Math``, with MathJax's delimiters."""
    delimited = re.sub(r"(?<![$\\])\$([^$]+)\$(?!\$)", r"\\(\1\\)", latex)
    return f'<div class="math">{escape(delimited)}</div>'


def render_explorer(mime_bundle: dict[str, Any], alt_text: str) -> str:
    """Return an explorer's static image and its Vega specification, which explorers.js renders."""
    spec = json.dumps(mime_bundle[EXPLORER_MIME_TYPE]).replace("<", r"\u003c")
    image = render_image(mime_bundle, alt_text or mime_bundle["text/plain"])
    return f'<div class="explorer">{image}<script type="application/json">{spec}</script></div>'


def render_markdown(markdown: str) -> str:
    """Return `markdown` as HTML, with MathJax's delimiters around its formulas."""
    return _PARSER.render(join_formula_lines(markdown))


def render_inline_markdown(markdown: str) -> str:
    """Return one line of Markdown as HTML, with no enclosing paragraph."""
    return _PARSER.renderInline(markdown)


def render_options(markdown: str, page: str) -> str:
    """Replace a concept question's options with HTML in which only one can be open at a time.

    If exactly one option is correct, each option gets a `data-right` attribute.
    """
    question_id = build_step_id("question", page + markdown)
    options = parse_options(markdown)
    is_gradable = sum(option.is_correct for option in options) == 1
    parts, previous_end = [], 0
    for index, option in enumerate(options):
        attributes = f'name="{question_id}"'
        if is_gradable:
            attributes += f' data-right="{json.dumps(option.is_correct)}"'
            if index == 0:
                attributes += f' id="{question_id}" data-step="lesson"'
        # Markdown parsers skip the content of an HTML block, but Jupyter typesets its formulas.
        summary, reason = (
            render_inline_markdown(option.text),
            render_markdown(option.reason).strip(),
        )
        start, end = option.span
        parts.append(markdown[previous_end:start])
        parts.append(f"<details {attributes}><summary>{summary}</summary>{reason}</details>")
        previous_end = end
    return "".join(parts) + markdown[previous_end:]


def build_step_id(prefix: str, text: str) -> str:
    """Return a guess's or question's storage key. It hashes `text`, so it survives reordering."""
    return f"{prefix}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def split_at_headings(markdown: str) -> list[tuple[int, str]]:
    """Split `markdown` before each heading. Return each section's heading level (or 0) and text."""
    level_by_line = {0: 0} | {
        token.map[0]: int(token.tag[1])
        for token in (_PARSER.parse(markdown) if re.search("#|[-=]{3}", markdown) else [])
        if token.type == "heading_open" and token.level == 0 and token.map
    }
    lines = markdown.split("\n")
    return [
        (level_by_line[start], "\n".join(lines[start:end]))
        for start, end in pairwise([*level_by_line, len(lines)])
    ]


def _highlight_fenced_code(code: str, language: str, _attributes: str) -> str:
    if language != "python":
        return ""
    return highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))


_PARSER = create_parser(keep_html=True)
_PARSER.options["highlight"] = _highlight_fenced_code
