"""Reproduce JupyterLab's handling of heading anchors and display formulas."""

import re

from course_utils.tools.links import rewrite_links
from course_utils.tools.markdown_html import CODE_OR_FORMULA_PATTERN, join_formula_lines

_HEADING = re.compile(r"^#{1,6} +(.+?)[ #]*$", re.MULTILINE)
_ENVIRONMENT = re.compile(
    CODE_OR_FORMULA_PATTERN + r"|\\begin\{(?P<name>[A-Za-z]+\*?)\}.*?\\end\{(?P=name)\}",
    re.DOTALL,
)


def slugify_heading(heading: str) -> str:
    """Return the site's anchor for `heading`, which is its text or its JupyterLab anchor."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def list_heading_ids(markdown: str) -> list[str]:
    """Return the anchor of each heading in `markdown`."""
    return [
        slugify_heading(rewrite_links(heading, lambda _: None))
        for heading in _HEADING.findall(markdown)
    ]


def normalize_display_math(markdown: str) -> str:
    r"""Put `$$` around each bare environment, such as `\begin{align}`: JupyterLab typesets them.

    Every display formula is then put on one line, because MyST parses blocks first.
    """

    def wrap_environment(match: re.Match[str]) -> str:
        return "$${}$$".format(re.sub(r"\n\s*\n", "\n", match[0])) if match["name"] else match[0]

    return join_formula_lines(_ENVIRONMENT.sub(wrap_environment, markdown))
