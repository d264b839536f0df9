"""Build the searchable site with Sphinx."""

import io
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util.console import strip_escape_sequences
from sphinx.util.docutils import docutils_namespace, patch_docutils

from course_utils.tools.authoring.exercise_notebooks import GENERATED_DIRECTORIES
from course_utils.tools.generated_notebooks import GENERATED_KEY
from course_utils.tools.markdown_html import MATH_OPTIONS
from course_utils.tools.publish.collapsed_answers import collapse_answers
from course_utils.tools.publish.content import LINKED_FILES_DIRECTORY, SiteContent
from course_utils.tools.publish.exercise_page import add_answer_boxes
from course_utils.tools.publish.front_page import render_front_page
from course_utils.tools.publish.glossary import index_terms
from course_utils.tools.publish.jupyter_markdown import slugify_heading
from course_utils.tools.publish.markup import (
    CODE_STYLE,
    EXPLORER_MIME_TYPE,
    TEMPLATES,
    render_explorer,
    render_options,
)

_TITLE = re.compile(r"^# .*", re.MULTILINE)
# A page loads these scripts if its HTML contains the attribute.
_SCRIPTS_BY_ATTRIBUTE = {
    'class="exercise"': ["number-parsing.js", "exercises.js"],
    'data-step="lesson"': ["lesson.js"],
    'id="forget"': ["front.js"],
    'class="explorer"': ["vega.js", "explorers.js", "responsive-explorers.js"],
}
_SPHINX_CONFIG = {
    "project": "Evaluating machine-learning models",
    "language": "en",
    "extensions": ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"],
    "nb_execution_mode": "off",
    "nb_merge_streams": True,
    "myst_enable_extensions": ["dollarmath"],
    **{f"myst_dmath_{name}": value for name, value in MATH_OPTIONS.items()},
    "myst_heading_anchors": 4,
    "myst_update_mathjax": False,
    "mathjax_path": "mathjax/tex-svg-full.js",
    "autodoc_typehints": "none",
    "autodoc_preserve_defaults": True,
    "add_module_names": False,
    "napoleon_use_rtype": False,
    "html_theme": "sphinx_book_theme",
    "html_title": "Evaluating machine-learning models",
    "html_favicon": str(Path(__file__).parent / "static" / "icon.svg"),
    "html_css_files": ["course.css", "site.css", "learning.css", "site-print.css"],
    "html_js_files": ["mathjax-options.js", "site.js", "progress-store.js"],
    "html_domain_indices": False,
    "html_use_index": False,
    "html_context": {"default_mode": "auto"},
    "html_copy_source": False,
    "exclude_patterns": [LINKED_FILES_DIRECTORY],
    "html_theme_options": {
        "back_to_top_button": False,  # On a phone it covers the sliders.
        "footer_content_items": [],
        "navbar_persistent": [],
        "use_download_button": False,
        "use_fullscreen_button": False,
        "pygments_light_style": CODE_STYLE,
    },
}


def write_site(
    content: SiteContent,
    site_directory: Path,
    temporary_directory: Path,
    report_progress: Callable[[], object],
) -> list[str]:
    """Write the site to `site_directory`, and return Sphinx's warnings.

    `report_progress` is called twice for each page: when it is read and when it is written.
    """
    # Sphinx gets a source directory of its own, so that it cannot publish any other file.
    source_directory = temporary_directory / "source"
    _write_files(source_directory, _build_sources(content))
    # Sphinx copies the files that Markdown links to, but not those that HTML or a deck does.
    _write_files(source_directory, content.linked_files)
    _write_files(site_directory, content.linked_files | _build_downloads(content))
    document_names = {page.rpartition(".")[0] for page in content.pages}

    def count_page(app: Sphinx, document_name: str, *_: object) -> None:
        if document_name in document_names:
            report_progress()

    log = io.StringIO()
    with patch_docutils(), docutils_namespace():
        app = Sphinx(
            srcdir=source_directory,
            confdir=source_directory,
            outdir=site_directory,
            doctreedir=temporary_directory / "cache",
            buildername="html",
            status=None,
            warning=log,
        )
        app.connect("source-read", count_page)
        app.connect("doctree-read", index_terms, priority=100)
        app.connect("doctree-read", _add_heading_anchors)
        app.connect("doctree-read", _unwrap_latex_environments)
        app.connect("html-page-context", _add_page_assets, priority=100)
        app.connect("html-page-context", count_page)
        app.build()
    warnings = strip_escape_sequences(log.getvalue())
    return warnings.replace(f"{source_directory.resolve()}{os.sep}", "").splitlines()


def _write_files(directory: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def _build_sources(content: SiteContent) -> dict[str, bytes]:
    """Return Sphinx's input files by path: the pages, the index pages and conf.py."""
    notebooks = {
        page: _convert_notebook(content, page) for page in content.pages if page.endswith(".ipynb")
    }
    sources = {
        page: nbformat.writes(notebooks[page]) if page in notebooks else content.load_markdown(page)
        for page in content.pages
    }
    lesson_indices = {Path(lesson).name: index for index, lesson in enumerate(content.lessons)}
    for directory_name in GENERATED_DIRECTORIES:
        prefix = f"notebooks/{directory_name}/"
        if names := [
            page.removeprefix(prefix) for page in content.pages if page.startswith(prefix)
        ]:
            names.sort(key=lambda name: lesson_indices.get(name, len(lesson_indices)))
            sources[f"{prefix}index.md"] = TEMPLATES.get_template("directory-index.md").render(
                directory_name=directory_name, file_names=names
            )
    sources["index.md"] = render_front_page(content, list(sources), notebooks)
    sources["conf.py"] = "\n".join(f"{key} = {value!r}" for key, value in _SPHINX_CONFIG.items())
    return {path: source.encode() for path, source in sources.items()}


def _build_downloads(content: SiteContent) -> dict[str, bytes]:
    """Return each notebook by path, and a script that passes the same notebook to site.js."""
    files = {}
    for page in content.pages:
        if page.endswith(".ipynb"):
            files[f"_sources/{page}"] = download = content.build_download(page)
            arguments = f"{json.dumps(Path(page).name)}, {json.dumps(download.decode())}"
            files[f"_sources/{page}.js"] = f"saveNotebook({arguments});".encode()
    return files


def _convert_notebook(content: SiteContent, page: str) -> NotebookNode:
    """Load the notebook `page`, and add the site's answer boxes, explorers and links."""
    notebook = content.load_notebook(page)
    notebook.metadata.setdefault("language_info", {"name": "python"})  # Absent until it is run.
    add_answer_boxes(content, page, notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = render_options(cell.source, page)
    notebook.cells = collapse_answers(page, notebook.cells)
    notebook.nbformat_minor = 5  # The new cells have ids, which older formats do not allow.
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
        # Tags hide code on slides; the site shows all of it.
        cell.metadata.pop("tags", None)
        alt_text = cell.metadata.get("alt", "")
        cell.metadata["mystnb"] = {"image": {"alt": alt_text}}
        for output in cell.get("outputs", []):
            if EXPLORER_MIME_TYPE in output.get("data", {}):
                output.data = {"text/html": render_explorer(output.data, alt_text)}
            elif "text/html" in output.get("data", {}):  # Sphinx warns about unknown MIME types.
                output.data = {"text/html": output.data["text/html"]}
    links = TEMPLATES.get_template("notebook-links.html").render(
        page=page,
        stem=Path(page).stem,
        content=content,
        is_generated=GENERATED_KEY in notebook.metadata,
    )
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and _TITLE.search(cell.source):
            cell.source = _TITLE.sub(lambda title: f"{title[0]}\n\n{links}\n", cell.source, count=1)
            break
    return notebook


def _add_page_assets(
    app: Sphinx, document_name: str, template_name: str, context: dict[str, Any], doctree: Any
) -> None:
    """Add the scripts and style sheets that the page's HTML needs."""
    body = context.get("body", "")
    # Sphinx does not detect the formulas in a question's options or in an exercise's variants.
    if 'class="math' in body or r"class=\"math" in body:
        context["has_maths_elements"] = True
    for attribute, scripts in _SCRIPTS_BY_ATTRIBUTE.items():
        for script in scripts if attribute in body else []:
            app.add_js_file(script, loading_method="defer")
    if document_name == "index":
        app.add_css_file("front.css", priority=900)


def _add_heading_anchors(app: Sphinx, doctree: nodes.document) -> None:
    """Give each section the id that `SiteContent.resolve_anchor` writes into links."""
    for section in doctree.findall(nodes.section):
        anchor = slugify_heading(section[0].astext())
        if anchor and anchor not in doctree.ids:
            section["ids"].append(anchor)
            doctree.ids[anchor] = section


def _unwrap_latex_environments(app: Sphinx, doctree: nodes.document) -> None:
    """Stop Sphinx from wrapping an environment in `split`, inside which `align` fails."""
    for formula in doctree.findall(nodes.math_block):
        if r"\begin{" in formula.astext():
            formula["no-wrap"] = formula["nowrap"] = True
            formula[:] = [nodes.Text(rf"\[{formula.astext()}\]")]
