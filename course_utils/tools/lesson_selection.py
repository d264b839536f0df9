"""Apply the lecturer's selection of lessons to the learners' workspaces and to the site.

A path is relative to the course's root, such as ``notebooks/04_bank.ipynb``. A unit is what can
be selected: a lesson number, which covers its exercises and solutions, or an optional directory.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from course_utils.messages import join_words
from course_utils.tools.generated_notebooks import NEXT_CELL_ID, format_next_line, is_unmodified
from course_utils.tools.links import find_link_urls, resolve_link_target, rewrite_links

SELECTION_FILE = "chosen_lessons.txt"

_OPTIONAL_DIRECTORIES = ["cases", "project"]
_UNIT_PATH = re.compile(
    r"notebooks/(?:(?:exercises/|solutions/)?(?P<number>\d\d)_[^/]*\.ipynb"
    rf"|(?P<directory>{'|'.join(_OPTIONAL_DIRECTORIES)})(?:/.*)?)"
)
# These patterns parse what an author wrote. A generated "Next:" line is generated again instead.
_AUTHORED_NEXT_LINE = re.compile(r"^\*\*Next:\*\* (.*)", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.?!]) +(?=[A-Z\[])")


class Selection:
    """The lessons that ``chosen_lessons.txt`` lists, in its order, or all if it lists none."""

    def __init__(self, notebooks_directory: Path) -> None:
        lesson_paths = sorted(notebooks_directory.glob("[0-9][0-9]_*.ipynb"))
        all_lessons = [f"notebooks/{path.name}" for path in lesson_paths]
        self._highest_number = max(map(_get_selection_unit, all_lessons), default="")
        self._units = _read_selected_units(
            notebooks_directory / SELECTION_FILE,
            [_get_selection_unit(lesson) for lesson in all_lessons],
        )
        index_by_unit = {unit: index for index, unit in enumerate(self._units)}
        self.lessons = sorted(
            filter(self.is_included, all_lessons),
            key=lambda lesson: index_by_unit.get(_get_selection_unit(lesson), 0),
        )
        self.has_custom_order = self.lessons != sorted(self.lessons)

    def is_included(self, path: str) -> bool:
        """Return whether `path` is selected. A file that belongs to no unit always is."""
        return not self._units or _get_selection_unit(path) in {"", *self._units}

    def adapt_file(self, content: bytes, path: str) -> bytes:
        """Adapt a Markdown file or a valid notebook. Return any other `content` unchanged."""
        if self._units and path.endswith(".md"):
            markdown = content.decode(errors="surrogateescape")
            return self.adapt_markdown(markdown, path).encode(errors="surrogateescape")
        if self._units and path.endswith(".ipynb"):
            notebook = json.loads(content)
            self.adapt_notebook(notebook, path)
            for cell in notebook["cells"]:
                if cell["cell_type"] == "markdown":
                    cell["source"] = "".join(cell["source"]).splitlines(keepends=True)
            return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()
        return content

    def adapt_notebook(self, notebook: dict[str, Any], page: str) -> None:
        """Regenerate a generated "Next:" cell, and adapt the other Markdown cells, in place."""
        if not self._units:
            return
        is_generated = is_unmodified(notebook) and self._belongs_to_lesson(page)
        for cell in notebook["cells"]:
            if is_generated and cell.get("id") == NEXT_CELL_ID:
                cell["source"] = self._generate_next_line(page)
            elif cell["cell_type"] == "markdown":
                cell["source"] = self.adapt_markdown("".join(cell["source"]), page)

    def adapt_markdown(self, markdown: str, page: str) -> str:
        """Point an author's "Next:" line at the next selected lesson, and unlink excluded files."""

        def filter_url(url: str) -> str | None:
            return url if self.is_included(resolve_link_target(url, page) or "") else None

        def replace_next_line(match: re.Match[str]) -> str:
            text = self._adapt_next_line_text(match[1], page)
            return f"**Next:** {text}{self._format_lesson_order(page)}"

        markdown = _AUTHORED_NEXT_LINE.sub(replace_next_line, markdown)
        return rewrite_links(markdown, filter_url, removed_link_suffix=" (not in this course)")

    def _belongs_to_lesson(self, page: str) -> bool:
        return _get_selection_unit(page) in map(_get_selection_unit, self.lessons)

    def _list_later_lessons(self, page: str) -> list[str]:
        """Return the selected lessons after the one that `page` belongs to."""
        numbers = [_get_selection_unit(lesson) for lesson in self.lessons]
        return self.lessons[numbers.index(_get_selection_unit(page)) + 1 :]

    def _generate_next_line(self, page: str) -> str:
        next_lesson = next(map(posixpath.basename, self._list_later_lessons(page)), None)
        suggest_project = (
            _get_selection_unit(page) == self._highest_number and "project" in self._units
        )
        return format_next_line(next_lesson, suggest_project=suggest_project)

    def _adapt_next_line_text(self, text: str, page: str) -> str:
        """Drop the sentences of `text` that link to a wrong lesson, and link to the next one."""
        targets = _find_link_targets(text, page)
        wrong_targets = [target for target in targets if not self.is_included(target)]
        is_lesson_page = self._belongs_to_lesson(page)
        if not wrong_targets and not (self.has_custom_order and is_lesson_page):
            return text
        if is_lesson_page:
            later_lessons = self._list_later_lessons(page)
            if self.has_custom_order:
                wrong_targets += ({*targets} & {*self.lessons}) - {*later_lessons[:1]}
        else:
            excluded_unit = _get_selection_unit(wrong_targets[0])
            later_lessons = [
                lesson for lesson in self.lessons if _get_selection_unit(lesson) > excluded_unit
            ]
        sentences = [
            sentence
            for sentence in _SENTENCE_END.split(text)
            if (linked := {*_find_link_targets(sentence, page)}) and not linked & {*wrong_targets}
        ]
        if not later_lessons:
            sentences.append(
                f"{'There' if sentences else 'there'} is no later lesson in this course."
            )
        elif not {*later_lessons} & {*_find_link_targets(" ".join(sentences), page)}:
            link = _format_lesson_link(later_lessons[0], page, prefix="lesson ")
            sentences.append(f"Then go on to {link}." if sentences else f"{link}.")
        return " ".join(sentences)

    def _format_lesson_order(self, page: str) -> str:
        """List a custom order in the first lesson, since a file browser sorts by number."""
        if not self.has_custom_order or page != self.lessons[0]:
            return ""
        links = ", ".join(_format_lesson_link(lesson, page) for lesson in self.lessons)
        return f"\n\nYour course takes the lessons in this order: {links}."


def iter_course_files(directory: Path) -> Iterator[Path]:
    """Yield the files under `directory`, except hidden ones and the output of other commands."""
    for path in sorted(directory.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_file():
            yield path
        # A `.course-*` file marks a workspace, a site or an assignment.
        elif path.is_dir() and not any(path.glob(".course-*")):
            yield from iter_course_files(path)


def _find_link_targets(markdown: str, page: str) -> list[str]:
    return [resolve_link_target(url, page) or "" for url in find_link_urls(markdown)]


def _format_lesson_link(lesson: str, page: str, prefix: str = "") -> str:
    url = quote(posixpath.relpath(lesson, posixpath.dirname(page)))
    return f"[{prefix}{_get_selection_unit(lesson)}]({url})"


def _get_selection_unit(path: str) -> str:
    """Return the lesson number or the optional directory that `path` belongs to, or ""."""
    match = _UNIT_PATH.fullmatch(path)
    return match["number"] or match["directory"] if match else ""


def _read_selected_units(path: Path, lesson_numbers: list[str]) -> list[str]:
    """Parse the selection file. A repeated lesson keeps its first position, as in "10, 00-21"."""
    if not path.is_file():
        return []
    text = re.sub("#.*", "", path.read_text("utf-8-sig", errors="replace")).lower()
    units: list[str] = []
    for token in re.findall(r"[^\s,;]+", re.sub(r"(?<=\d) *(?:-|–|to) *(?=\d)", "-", text)):
        match = re.fullmatch(r"(\d+)(?:-(\d+)|_.*)?", token)
        first, last = (match[1].zfill(2), (match[2] or match[1]).zfill(2)) if match else ("", "")
        if token in _OPTIONAL_DIRECTORIES:
            units.append(token)
        elif first in lesson_numbers and last in lesson_numbers and first <= last:
            units.extend(number for number in lesson_numbers if first <= number <= last)
        else:
            raise ValueError(
                f"{path} names {token!r}, which is not a lesson. Write numbers such as 04, ranges "
                f"such as 00-07, or the words {join_words(_OPTIONAL_DIRECTORIES)}. "
                f"The lessons are {', '.join(lesson_numbers)}."
            )
    return list(dict.fromkeys(units))
