"""Split a bank into files within the upload limit: week4.xml, week4-2.xml and so on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, iterparse, tostring

from course_utils.atomic_write import write_atomically

MAX_FILE_BYTES = 20_000_000
_HEADER, _FOOTER = b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n', b"</quiz>\n"


@dataclass(frozen=True)
class Category:
    """A Moodle question category, and the XML elements of its questions."""

    name: str
    questions: list[Element]


def write_files(categories: Iterable[Category], output_path: Path) -> list[Path]:
    """Write `output_path` and any continuation files, and return their paths.

    Raise ValueError, before any write, if an unrelated file has a continuation file's name.
    """
    contents = list(_split_into_files(categories, output_path.stem))
    continuation_paths = [
        output_path.with_stem(f"{output_path.stem}-{number}")
        for number in range(2, len(contents) + 1)
    ]
    for path in continuation_paths:
        if path.exists() and not _is_bank_file(path, output_path.stem):
            raise ValueError(
                f"The bank needs {len(contents)} files, but {path} exists and is not part of "
                f"{output_path.name}. Move that file, or give the bank another name."
            )
    paths = [output_path, *continuation_paths]
    for path, content in zip(paths, contents, strict=True):
        write_atomically(content, path)
    return paths


def find_stale_files(output_path: Path, written_paths: Sequence[Path]) -> list[Path]:
    """Return the continuation files of an earlier, larger run that this run did not replace."""
    pattern = re.compile(rf"{re.escape(output_path.stem)}-\d+{re.escape(output_path.suffix)}")
    return sorted(
        path
        for path in output_path.parent.iterdir()
        if pattern.fullmatch(path.name) and path not in written_paths
        if _is_bank_file(path, output_path.stem)
    )


def _is_bank_file(path: Path, bank_name: str) -> bool:
    """Return whether the file's first entry is a category of the bank `bank_name`."""
    try:
        with path.open("rb") as file:
            _, first_element = next(iterparse(file))
    except (OSError, ParseError):
        return False
    return (first_element.text or "").startswith(_format_category_path(bank_name, ""))


def _split_into_files(categories: Iterable[Category], bank_name: str) -> Iterator[bytes]:
    """Yield each file's content. A category that spans files is declared in each of them."""
    content = bytearray(_HEADER)
    for category in categories:
        declaration = _serialize_element(_build_category(bank_name, category.name))
        is_declared = False
        for question in map(_serialize_element, category.questions):
            required_bytes = len(declaration) + len(question) + len(_FOOTER)
            if len(_HEADER) + required_bytes > MAX_FILE_BYTES:
                raise ValueError(
                    f"A question of {category.name!r} exceeds the file limit of "
                    f"{MAX_FILE_BYTES / 1e6:g} MB. Give its tables fewer rows."
                )
            if len(content) + required_bytes > MAX_FILE_BYTES:
                yield bytes(content + _FOOTER)
                content, is_declared = bytearray(_HEADER), False
            content += question if is_declared else declaration + question
            is_declared = True
    yield bytes(content + _FOOTER)


def _build_category(bank_name: str, category_name: str) -> Element:
    """Build the entry that assigns the questions after it to a category."""
    element = Element("question", type="category")
    path = _format_category_path(bank_name, category_name)
    SubElement(SubElement(element, "category"), "text").text = path
    return element


def _format_category_path(*names: str) -> str:
    """Join `names` under `$course$`: the course in Moodle 4, the open question bank in Moodle 5."""
    return "/".join(name.replace("/", "//") for name in ("$course$", "top", *names))


def _serialize_element(element: Element) -> bytes:
    return tostring(element, encoding="unicode").encode() + b"\n"
