"""Find the notebooks in a directory or zip file of submissions, in any layout."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, is_zipfile

from course_utils.exercises.saved_answers import (
    MAX_NOTEBOOK_BYTES,
    SavedNotebook,
    parse_notebook,
)
from course_utils.tools.assignments.platforms import PLATFORMS

MAX_ZIP_BYTES = 5 * MAX_NOTEBOOK_BYTES
Opener = Callable[[], IO[Any]]


class SubmittedFile(NamedTuple):
    """A file's path among the submissions, and either what it holds or why it cannot be read."""

    path: PurePosixPath
    notebook: SavedNotebook | None
    error: str = ""


def read_submissions(source: Path) -> Iterator[SubmittedFile]:
    if source.is_dir():
        for file in sorted(source.rglob("*")):
            path = PurePosixPath(file.relative_to(source).as_posix())
            if _is_ignored(path):
                continue
            if file.is_symlink():
                yield SubmittedFile(path, None, "It is a link. Put the file itself there.")
            elif file.is_file():
                yield from _read_file(path, partial(file.open, "rb"), may_unzip=True)
    elif source.is_file() and source.suffix.lower() == ".ipynb":
        yield from _read_file(
            PurePosixPath(source.name), partial(source.open, "rb"), may_unzip=False
        )
    elif is_zipfile(source):
        with ZipFile(source) as archive:
            for path, opener in _list_members(archive):
                yield from _read_file(path, opener, may_unzip=True)
    else:
        raise FileNotFoundError(
            f"{source} is not a directory or zip file. Name the one that holds the submissions."
        )


def _read_file(path: PurePosixPath, opener: Opener, *, may_unzip: bool) -> list[SubmittedFile]:
    try:
        is_zip = path.suffix.lower() == ".zip"
        if is_zip and not may_unzip:
            raise ValueError("It is a zip file inside another. Unpack it.")
        with opener() as file:
            content = file.read((MAX_ZIP_BYTES if is_zip else MAX_NOTEBOOK_BYTES) + 1)
        if is_zip:
            return _read_zip(path, content)
        return [SubmittedFile(path, parse_notebook(content))]
    except ValueError as error:
        return [SubmittedFile(path, None, str(error))]
    except Exception as error:  # Each compression method raises its own error type.
        return [SubmittedFile(path, None, f"It cannot be opened: {error}.")]


def _read_zip(path: PurePosixPath, content: bytes) -> list[SubmittedFile]:
    size_error = ValueError(f"It holds more than {MAX_ZIP_BYTES // 10**6} MB. Unpack it.")
    if len(content) > MAX_ZIP_BYTES:
        raise size_error
    with ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_ZIP_BYTES:
            raise size_error
        # zipfile can stop at a size limit only with these two methods.
        if {member.compress_type for member in archive.infolist()} - {ZIP_STORED, ZIP_DEFLATED}:
            raise ValueError("Its compression method is not supported. Unpack it.")
        return [
            file
            for name, opener in _list_members(archive)
            for file in _read_file(path / name, opener, may_unzip=False)
        ] or [SubmittedFile(path, None, "It holds no notebook.")]


def _list_members(archive: ZipFile) -> Iterator[tuple[PurePosixPath, Opener]]:
    """Yield each member's path and opener. Nothing is extracted, so any name is harmless."""
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        path = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
        if path.name and not member.is_dir() and not _is_ignored(path):
            yield path, partial(archive.open, member)


def _is_ignored(path: PurePosixPath) -> bool:
    """Ignore Jupyter's checkpoints, macOS metadata, CSV files and a platform's receipts."""
    is_hidden = any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
    is_receipt = any(platform.is_receipt(path) for platform in PLATFORMS)
    return is_hidden or is_receipt or path.suffix.lower() == ".csv"
