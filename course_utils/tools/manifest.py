"""Checksum manifests, which distinguish the files that a command wrote from the user's own.

A manifest is a JSON object with relative paths as keys. A workspace stores one checksum for each
path, and a built site stores a list.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from course_utils.atomic_write import write_atomically


class DamagedManifestError(ValueError):
    """The file is not a valid manifest."""


def compute_checksum(content: bytes) -> str:
    """Return the SHA-256 of `content` with LF line endings, since Git on Windows converts them."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def read_manifest(path: Path) -> dict[str, list[str]]:
    """Return the checksums by relative path, from either format. A missing file has none."""
    try:
        return {
            name: [checksums] if isinstance(checksums, str) else list(map(str, checksums))
            for name, checksums in json.loads(path.read_bytes()).items()
        }
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError) as error:
        raise DamagedManifestError(
            f"{path} is damaged, so the generated files cannot be distinguished from your own. "
            "Empty that directory, or name another."
        ) from error


def write_manifest(path: Path, checksums: Mapping[str, str | list[str]]) -> None:
    write_atomically(json.dumps(checksums, indent=1).encode(), path)
