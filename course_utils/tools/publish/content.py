"""Select the course files to publish, load them, and convert their links for the site."""

import hashlib
import mimetypes
import posixpath
import re
from base64 import b64decode
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import nbformat
from nbformat import NotebookNode

from course_utils import paths
from course_utils.tools.generated_notebooks import GENERATED_KEY, is_unmodified
from course_utils.tools.lesson_selection import Selection, iter_course_files
from course_utils.tools.links import resolve_link_target, rewrite_links
from course_utils.tools.publish.jupyter_markdown import (
    list_heading_ids,
    normalize_display_math,
    slugify_heading,
)
from course_utils.tools.publish.site_url import SiteRepository
from course_utils.tools.stale_outputs import find_edited_cells, is_unexecuted

SOURCE_DIRECTORIES = ["notebooks", "docs", "data"]
LINKED_FILES_DIRECTORY = "_files"

_PAGE_SUFFIXES = (".ipynb", ".md")
_EMBEDDING_TAG = re.compile(r"\s*<(img|iframe|video)\s")


class SiteContent:
    """The files to publish, each identified by its POSIX path relative to `root`.

    Attributes
    ----------
    publishable_files : list of str
        The files that are published if they are pages or if a page links to them.
    pages, lessons : list of str
        The notebooks and Markdown files, and the lessons among them in teaching order.
    deck_paths : dict
        The path of the deck in the site, for each lesson and each other notebook with slides.
    linked_files : dict
        The images and other files that the pages loaded so far link to, by path in the site.
    warnings : list of str
        The problems found in those pages.
    """

    def __init__(
        self, root: Path, *, include_solutions: bool, repository: SiteRepository | None = None
    ) -> None:
        self.root, self.repository = root, repository
        self.selection = Selection(root / "notebooks")
        self.lessons = self.selection.lessons
        source_files = [
            path.relative_to(root).as_posix()
            for directory in [root / "notebooks", root / "docs"]
            if directory.is_dir()
            for path in iter_course_files(directory)
        ]
        source_files += [f"data/{path.name}" for path in root.glob("data/[!.]*") if path.is_file()]
        self.publishable_files = [
            path
            for path in source_files
            if self.selection.is_included(path)
            and (include_solutions or "solutions" not in Path(path).parts)
        ]
        self.pages = [path for path in self.publishable_files if path.endswith(_PAGE_SUFFIXES)]
        self.deck_paths = {
            page: f"slides/{'-'.join(Path(page).with_suffix('').parts[1:])}.html"
            for page in self.pages
            if page in self.lessons or self._has_slides(page)
        }
        self.linked_files: dict[str, bytes] = {}
        self.warnings: list[str] = []
        self._heading_ids: dict[str, list[str]] = {}

    def build_download(self, page: str) -> bytes:
        """Return the stored notebook `page`, without links to lessons that are not selected."""
        return self.selection.adapt_file((self.root / page).read_bytes(), page)

    def load_notebook(self, page: str, *, for_deck: bool = False) -> NotebookNode:
        """Load the notebook `page`, with its links converted for the site or for its deck."""
        notebook = self._read_notebook(page)
        self._warn_about_stale_outputs(notebook, page)
        if GENERATED_KEY in notebook.metadata and not is_unmodified(notebook):
            self.add_warning(
                page,
                "it is generated, but was edited by hand, so the site may omit the edit. Make it "
                f"in questions/{Path(page).stem}.py, delete the notebook, and refresh that file.",
            )
        self.selection.adapt_notebook(notebook, page)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                attachments = cell.pop("attachments", {})
                markdown = normalize_display_math(cell.source)
                cell.source = self._convert_links(markdown, page, for_deck, attachments)
            for data in (output.get("data", {}) for output in cell.get("outputs", [])):
                if _EMBEDDING_TAG.match(data.get("text/html", "")):
                    html = self.selection.adapt_markdown(data["text/html"], page)
                    data["text/html"] = self._convert_links(html, page, for_deck, {})
        return notebook

    def load_markdown(self, page: str) -> str:
        """Load the Markdown file `page`, with its links converted for the site."""
        return self.convert_markdown(self.read_markdown_source(page), page)

    def convert_markdown(self, markdown: str, page: str) -> str:
        """Return `markdown`, which is shown on `page`, with its links converted for the site."""
        markdown = normalize_display_math(self.selection.adapt_markdown(markdown, page))
        return self._convert_links(markdown, page, for_deck=False, attachments={})

    def read_markdown_source(self, page: str) -> str:
        """Return the stored text of a Markdown file, or of a notebook's Markdown cells."""
        if page.endswith(".md"):
            return (self.root / page).read_text("utf-8-sig", errors="replace")
        cells = self._read_notebook(page).cells
        return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")

    def resolve_anchor(self, url: str, page: str) -> str:
        """Return the "#fragment" of `url`, or "". A heading of `page` gets its id on the site."""
        fragment = urlsplit(url).fragment
        if fragment and page in self.pages:
            if page not in self._heading_ids:
                self._heading_ids[page] = list_heading_ids(self.read_markdown_source(page))
            if (heading_id := slugify_heading(unquote(fragment))) in self._heading_ids[page]:
                fragment = heading_id
        return fragment and f"#{fragment}"

    def add_linked_file(self, name: str, content: bytes) -> str:
        """Add a file to the site, and return its URL relative to the site's root."""
        safe_name = re.sub(r"[^\w.-]+", "_", Path(name).name, flags=re.ASCII)
        url = f"{LINKED_FILES_DIRECTORY}/{hashlib.sha256(content).hexdigest()[:8]}/{safe_name}"
        self.linked_files[url] = content
        return url

    def add_warning(self, path: str, problem: str) -> None:
        """Record a warning about `path` for the end of the build, unless it is a duplicate."""
        if (warning := f"WARNING: {path}: {problem}") not in self.warnings:
            self.warnings.append(warning)

    def _read_notebook(self, page: str) -> NotebookNode:
        try:
            return nbformat.read(self.root / page, as_version=4)
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise ValueError(
                f"{self.root / page} is not a readable notebook. Restore or remove it."
            ) from error

    def _convert_links(
        self, text: str, page: str, for_deck: bool, attachments: dict[str, dict]
    ) -> str:
        """Point the links in `text` at the site's files, and unlink the unpublished targets."""
        root_url = "../" if for_deck else "../" * page.count("/")

        def convert_url(url: str) -> str | None:
            if bundle := attachments.get(unquote(url).removeprefix("attachment:")):
                mime_type, data = next(iter(bundle.items()))
                image = data.encode() if data.startswith("<") else b64decode(data)
                name = f"pasted{mimetypes.guess_extension(mime_type)}"
                return root_url + self.add_linked_file(name, image)
            target = resolve_link_target(url, page)
            if target is None:
                return self.resolve_anchor(url, page) or "#" if url[0] == "#" else url
            anchor = self.resolve_anchor(url, target)
            if target in self.pages:
                html_url = root_url + quote(f"{posixpath.splitext(target)[0]}.html")
                return (html_url if for_deck else url.partition("#")[0]) + anchor
            if target in self.publishable_files:
                file_url = self.add_linked_file(target, (self.root / target).read_bytes())
                return root_url + file_url + anchor
            self._warn_about_removed_link(page, url, target)
            return None

        return rewrite_links(text, convert_url)

    def _warn_about_stale_outputs(self, notebook: NotebookNode, page: str) -> None:
        hint = f"Run `{paths.COMMAND} refresh {page}`."
        if page in self.deck_paths and is_unexecuted(notebook):
            self.add_warning(page, f"it was never run, so it shows no outputs. {hint}")
        for cell in find_edited_cells(notebook):
            first_line = cell.source.strip().partition("\n")[0]
            self.add_warning(
                page,
                f"cell {notebook.cells.index(cell) + 1}, which begins `{first_line}`, has changed "
                f"since it last ran, so the outputs may be wrong. {hint}",
            )

    def _warn_about_removed_link(self, page: str, url: str, target: str) -> None:
        """Warn about the link to `target`, unless that file is excluded deliberately."""
        if target.split("/")[0] in SOURCE_DIRECTORIES:
            # File names are case-insensitive on Windows and macOS, but not on a web server.
            has_wrong_case = target.lower() in map(str.lower, self.publishable_files)
            if has_wrong_case or not (self.root / target).exists():
                self.add_warning(page, f"there is no file {url}. Add it, or correct the link.")
        elif page.startswith("notebooks/") and not target.endswith(_PAGE_SUFFIXES):
            self.add_warning(page, f"{url} is not published. Move it into the directory notebooks.")

    def _has_slides(self, page: str) -> bool:
        return page.endswith(".ipynb") and b'_type": "slide"' in (self.root / page).read_bytes()
