"""Atomic file writes."""

from pathlib import Path
from uuid import uuid4

_PARTIAL_FILE_PATTERN = f".*.{'[0-9a-f]' * 32}.part"


def write_atomically(content: bytes, target_path: Path) -> None:
    """Write through a temporary file, so that `target_path` never holds part of `content`."""
    target_path.parent.mkdir(parents=True, exist_ok=True)
    partial_file = target_path.with_name(f".{target_path.name}.{uuid4().hex}.part")
    try:
        partial_file.write_bytes(content)
        partial_file.replace(target_path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target_path)) from error
    finally:
        partial_file.unlink(missing_ok=True)


def remove_partial_files(directory: Path) -> None:
    """Delete the temporary files that a killed `write_atomically` left under `directory`."""
    for path in directory.rglob(_PARTIAL_FILE_PATTERN):
        path.unlink(missing_ok=True)
