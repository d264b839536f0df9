"""Convert a notebook to a reveal.js deck."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from posixpath import splitext
from urllib.parse import quote, unquote

from markupsafe import Markup
from nbformat import NotebookNode

from course_utils.tools.concept_questions import parse_concept_questions
from course_utils.tools.publish.content import SiteContent
from course_utils.tools.publish.jupyter_markdown import slugify_heading
from course_utils.tools.publish.markup import (
    EXPLORER_MIME_TYPE,
    IMAGE_MIME_TYPES,
    TEMPLATES,
    render_code,
    render_explorer,
    render_image,
    render_latex_output,
    render_markdown,
    render_options,
    split_at_headings,
)

_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)
_GUESS = re.compile(r"<blockquote>(?=\s*<p>\s*<strong>Guess first)(.*?</blockquote>)", re.DOTALL)
_IMAGE_LINE = re.compile(r"^((?:<a [^>]*>)?<img [^>]*>(?:</a>)?)(?:<br ?/?>)?$", re.MULTILINE)
_PARAGRAPH = re.compile(r"^<p>(.*?)</p>$", re.MULTILINE | re.DOTALL)
_CLOSED_DETAILS = re.compile(r"<details(?![^>]*\bopen\b)(?:(?!<details).)*?</details>", re.DOTALL)
_PAGE_LINK = '<p class="see-page">Its folded parts are on <a href="#">the lesson’s page</a>.</p>'
_SLIDE_START_TYPES = {"slide", "subslide"}
# slides.js hides the elements after this marker until the next click.
_PAUSE = '<hr class="pause">'


@dataclass
class Slide:
    """The HTML of one slide: the preceding section heading, the body and the speaker notes."""

    section_heading: str
    body: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def heading_level(self) -> int | None:
        """The level of the heading that `body` starts with, or None."""
        heading = _HEADING.match(self.body)
        return int(heading[1]) if heading else None


def write_deck(content: SiteContent, page: str, site_directory: Path) -> None:
    """Write the deck of the notebook `page` under `site_directory`."""
    cells = content.load_notebook(page, for_deck=True).cells
    try:
        parse_concept_questions(cells, "this lesson")
    except ValueError as error:  # The question is still shown, but its answer is not graded.
        content.add_warning(page, str(error))
    slides = split_into_slides(cells, page)
    heading = _HEADING.search(slides[0].body)
    _resolve_heading_links(slides, f"../{quote(splitext(page)[0])}.html")
    deck = TEMPLATES.get_template("deck.html").render(
        slides=slides, title=heading[2] if heading else Path(page).stem, page=splitext(page)[0]
    )
    (site_directory / "slides").mkdir(exist_ok=True)
    (site_directory / content.deck_paths[page]).write_text(deck, encoding="utf-8")


def split_into_slides(cells: list[NotebookNode], page: str) -> list[Slide]:
    """Group `cells` into slides by their slide types and headings."""
    slides = [Slide(section_heading="")]
    section_heading = ""
    next_slide_notes: list[str] = []
    for slide_type, cell in _assign_slide_types(cells):
        if slide_type == "skip":
            continue
        html, tags = _render_cell(cell, page), cell.metadata.get("tags", [])
        if slide_type == "notes":
            # A note tagged `next-slide` introduces the cells below it.
            (next_slide_notes if "next-slide" in tags else slides[-1].notes).append(html)
        else:
            if slide_type in _SLIDE_START_TYPES and slides[-1].body:
                slides.append(Slide(section_heading, notes=next_slide_notes))
                next_slide_notes = []
            body = slides[-1].body
            is_unhidden_answer = "answer" in tags and _PAUSE not in body
            if body and (slide_type == "fragment" or is_unhidden_answer):
                slides[-1].body += _PAUSE
            slides[-1].body += _GUESS.sub(rf'<blockquote class="guess">\1{_PAUSE}', html)
        if cell.cell_type == "markdown" and (headings := _HEADING.findall(html)):
            section_heading = headings[-1][1]
    slides[-1].notes += next_slide_notes
    return slides


def _assign_slide_types(cells: list[NotebookNode]) -> Iterator[tuple[str, NotebookNode]]:
    """Yield each cell with its slide type. In a cell without one, a heading starts a slide.

    If the author has set slide types, only `#` and `##` do: a lower heading may be part of a slide.
    """
    slide_types = [cell.metadata.get("slideshow", {}).get("slide_type") or "-" for cell in cells]
    max_level = 2 if {*slide_types[1:]} & _SLIDE_START_TYPES else 6
    for slide_type, cell in zip(slide_types, cells, strict=True):
        if slide_type != "-" or cell.cell_type != "markdown":
            yield slide_type, cell
            continue
        for level, text in split_at_headings(cell.source):
            yield "slide" if 0 < level <= max_level else slide_type, NotebookNode(cell, source=text)


def _resolve_heading_links(slides: list[Slide], page_url: str) -> None:
    """Point each anchor link at the slide with that heading, or at `page_url` if there is none."""
    slide_numbers: dict[str, int] = {}
    for number, slide in enumerate(slides, 1):
        for _, heading_html in _HEADING.findall(slide.body):
            slide_numbers.setdefault(slugify_heading(Markup(heading_html).striptags()), number)

    def resolve_link(link: re.Match[str]) -> str:
        number = slide_numbers.get(unquote(link[1]))
        return f'<a href="#/{number}"' if number else f'<a href="{page_url}#{link[1]}"'

    for slide in slides:
        slide.body = re.sub(r'<a href="#([^"/]*)"', resolve_link, slide.body)


def _extract_images(paragraph: re.Match[str]) -> str:
    """Move each image that is alone on its line out of `paragraph`, so that CSS can scale it."""
    parts = _IMAGE_LINE.split(paragraph[1])
    if len(parts) == 1:
        return paragraph[0]
    return "".join(
        f'<div class="figure from-markdown">{part}</div>' if index % 2 else f"<p>{part.strip()}</p>"
        for index, part in enumerate(parts)
        if part.strip()
    )


def _render_cell(cell: NotebookNode, page: str) -> str:
    if cell.cell_type == "markdown":
        return _PARAGRAPH.sub(_extract_images, render_markdown(render_options(cell.source, page)))
    if cell.cell_type != "code" or not cell.source.strip():
        return ""
    alt_text = cell.metadata.get("alt", "")
    outputs_html = "".join(_render_output(output, alt_text) for output in cell.outputs)
    has_figure = any(
        {*IMAGE_MIME_TYPES, EXPLORER_MIME_TYPE} & output.get("data", {}).keys()
        for output in cell.outputs
    )
    if has_figure or "hide-input" in cell.metadata.get("tags", []):
        return outputs_html
    return render_code(cell.source) + outputs_html


def _render_output(output: NotebookNode, alt_text: str) -> str:
    mime_bundle = output.get("data", {})
    if EXPLORER_MIME_TYPE in mime_bundle:
        return render_explorer(mime_bundle, alt_text)
    if image := render_image(mime_bundle, alt_text):
        return f'<div class="figure">{image}</div>'
    # scikit-learn's estimator diagram overflows the slide when expanded, so its text is used.
    if "text/html" in mime_bundle and "sk-top-container" not in mime_bundle["text/html"]:
        # A report's collapsed sections would overflow the slide too.
        html, removed_count = _CLOSED_DETAILS.subn("", mime_bundle["text/html"])
        return f'<div class="output">{html}{_PAGE_LINK if removed_count else ""}</div>'
    if "text/markdown" in mime_bundle:
        return render_markdown(mime_bundle["text/markdown"])
    if "text/latex" in mime_bundle:
        return render_latex_output(mime_bundle["text/latex"])
    text = output.get("text") or mime_bundle.get("text/plain", "")
    return f'<pre class="output">{escape(text.rstrip())}</pre>' if text else ""
