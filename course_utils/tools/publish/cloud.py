"""Write the notebooks that Colab and Binder open, and the files that their setup cell fetches.

Colab opens a single notebook, so its links point to the site and its files come from there.
Learners keep copies of these notebooks, so the URLs in the setup cell must never change.
"""

import json
import posixpath
import re
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

import nbformat
from nbformat import NotebookNode

from course_utils.atomic_write import write_atomically
from course_utils.tools.kernels import KERNELSPEC
from course_utils.tools.learner_notebook import build_learner_notebook
from course_utils.tools.links import find_link_urls, resolve_link_target, rewrite_links
from course_utils.tools.publish.content import SiteContent
from course_utils.tools.publish.site_url import CLOUD_DIRECTORY, SiteRepository
from course_utils.tools.publish.wheel import build_wheel

_REQUIREMENTS_PATH = f"{CLOUD_DIRECTORY}/requirements.txt"
_SETUP_CODE = """\
# Run this cell first, and again whenever you come back. It fetches the course.
# To keep your work, choose File, then "Save a copy in Drive" (Colab) or "Download" (Binder).
# Colab has older libraries, so some scores differ a little from those in the text.
%pip install --quiet --requirement {requirements_url}
from course_utils.cloud import connect

connect({arguments})"""


def write_cloud_files(
    content: SiteContent, repository: SiteRepository, site_directory: Path
) -> None:
    """Write the notebooks, the files that they use, the wheel and Binder's configuration."""
    site_url = repository.site_url
    linked_files = {page: _find_linked_files(content, page) for page in content.pages}
    published_files = set().union(*linked_files.values())
    files: dict[str, bytes] = {}
    for page in (page for page in content.pages if page.endswith(".ipynb")):
        learner_notebook = build_learner_notebook(content.build_download(page), page)
        notebook = nbformat.reads(learner_notebook.decode(), as_version=4)
        required_files = linked_files[page] | _find_files_in_code(
            content, page, notebook, published_files
        )
        for path in required_files:
            files[f"{CLOUD_DIRECTORY}/{path}"] = (content.root / path).read_bytes()
        _convert_to_standalone(notebook, page, content, site_url)
        notebook.cells.insert(0, _build_setup_cell(page, required_files, site_url))
        files[f"{CLOUD_DIRECTORY}/{page}"] = f"{nbformat.writes(notebook)}\n".encode()
    wheel_name, wheel_content = build_wheel(content.selection)
    wheel_path = f"{CLOUD_DIRECTORY}/{wheel_name}"
    files[wheel_path] = wheel_content
    files[_REQUIREMENTS_PATH] = f"{site_url}{quote(wheel_path)}\n".encode()
    files[".binder/requirements.txt"] = f"./{wheel_path}\n".encode()
    files[".binder/runtime.txt"] = b"python-3.14\n"
    for path, file_content in files.items():
        write_atomically(file_content, site_directory / path)


def _find_linked_files(content: SiteContent, page: str) -> set[str]:
    """Return the publishable files, other than pages, that `page` links to."""
    urls = find_link_urls(content.read_markdown_source(page))
    targets = {resolve_link_target(url, page) for url in urls}
    return {path for path in content.publishable_files if path in targets} - {*content.pages}


def _find_files_in_code(
    content: SiteContent, page: str, notebook: NotebookNode, published_files: set[str]
) -> set[str]:
    """Return the `published_files` that the code refers to, and warn about unpublished ones."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    referenced_files = {
        path
        for path in content.publishable_files
        if path.startswith("notebooks/")
        and path not in content.pages
        and _is_referenced(PurePosixPath(path), code)
    }
    for path in sorted(referenced_files - published_files):
        content.add_warning(
            page,
            f"its code uses {path}, which will be missing in Colab and Binder. "
            "To put that file on the site, link to it from a Markdown cell.",
        )
    return referenced_files & published_files


def _is_referenced(path: PurePosixPath, code: str) -> bool:
    """Return whether `code` has the file name of `path` in a string, or imports it."""
    pattern = rf"""["'/]{re.escape(path.name)}["']"""
    if path.suffix == ".py":
        pattern += rf"|^\s*(?:from|import) {re.escape(path.stem)}\b"
    return bool(re.search(pattern, code, re.MULTILINE))


def _convert_to_standalone(
    notebook: NotebookNode, page: str, content: SiteContent, site_url: str
) -> None:
    """Make the links of `notebook` absolute, and inline the attachments, which Colab ignores."""

    def convert_url(url: str) -> str | None:
        if bundle := attachments.get(unquote(url).removeprefix("attachment:")):
            mime_type, data = next(iter(bundle.items()))
            if data.startswith("<"):
                return f"data:{mime_type},{quote(data)}"
            return f"data:{mime_type};base64,{''.join(data.split())}"
        target = page if url.startswith("#") else resolve_link_target(url, page)
        if target is None:
            return url
        anchor = content.resolve_anchor(url, target)
        if target in content.pages:
            return f"{site_url}{quote(posixpath.splitext(target)[0])}.html{anchor}"
        if target in content.publishable_files:
            return f"{site_url}{CLOUD_DIRECTORY}/{quote(target)}{anchor}"
        return None

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            attachments = cell.pop("attachments", {})
            cell.source = rewrite_links(cell.source, convert_url)
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNELSPEC})
    nbformat.v4.upgrade(notebook)  # The setup cell has an id, which older formats do not allow.


def _build_setup_cell(page: str, required_files: set[str], site_url: str) -> NotebookNode:
    directory = posixpath.dirname(page)
    arguments = [json.dumps(site_url)]
    if relative_paths := sorted(posixpath.relpath(path, directory) for path in required_files):
        arguments += [f"folder={f'{CLOUD_DIRECTORY}/{directory}/'!r}", f"files={relative_paths!r}"]
    code = _SETUP_CODE.format(
        requirements_url=site_url + _REQUIREMENTS_PATH, arguments=", ".join(arguments)
    )
    return nbformat.v4.new_code_cell(code, id="fetch-the-course")
