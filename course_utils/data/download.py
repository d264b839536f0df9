"""Atomic file downloads, with checksum verification and fallback sources."""

import hashlib
import io
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from course_utils.atomic_write import write_atomically

_UNTRUSTED_CERTIFICATE = "its certificate is not trusted"
_CERTIFICATE_HINT = (
    ". Campus and company networks that inspect traffic cause this. Use another network, or ask "
    "for this one's certificate file and set REQUESTS_CA_BUNDLE to its path"
)


class DownloadError(Exception):
    """Every source failed, or the file could not be written."""


@dataclass(frozen=True)
class Source:
    """A URL, its content's checksum, and the member to extract from each nested zip archive."""

    url: str
    sha256: str | None = None
    members: Sequence[str] = ()


def download_file(
    sources: Sequence[Source], target_path: Path, checksums: Sequence[str], timeout: float
) -> None:
    """Write to `target_path` the content of the first source whose SHA-256 is in `checksums`."""
    content = _fetch_from_first_working_source(sources, target_path.name, checksums, timeout)
    try:
        write_atomically(content, target_path)
    except OSError as error:
        # Windows refuses to replace the copy that another kernel has just saved and opened.
        if not target_path.is_file():
            raise DownloadError(f"that directory is not writable ({error.strerror})") from None


def _fetch_from_first_working_source(
    sources: Sequence[Source], file_name: str, checksums: Sequence[str], timeout: float
) -> bytes:
    failures, hint = [], ""
    for source in sources:
        try:
            content = _fetch_source(source, file_name, timeout)
            if hashlib.sha256(content).hexdigest() not in checksums:
                raise ValueError
            return content
        except (OSError, ValueError) as error:
            failures.append(
                f"{urlsplit(source.url).netloc or source.url}: {_describe_error(error)}"
            )
            hint = _CERTIFICATE_HINT if _describe_error(error) == _UNTRUSTED_CERTIFICATE else hint
    raise DownloadError(f"the download failed ({'; '.join(failures)}){hint}")


def _fetch_source(source: Source, file_name: str, timeout: float) -> bytes:
    # Importing pooch warns if ipywidgets is missing, although its progress widget is not used.
    warnings.filterwarnings("ignore", "IProgress not found")
    import pooch  # Slow to import, and needed only once per machine.
    from tqdm import tqdm

    buffer = io.BytesIO()
    with tqdm(
        desc=file_name, total=1, unit="B", unit_scale=True, leave=False, delay=0.5
    ) as progress:
        downloader = pooch.HTTPDownloader(progressbar=progress, chunk_size=2**16, timeout=timeout)
        downloader(source.url, buffer, None)
    content = buffer.getvalue()
    if source.sha256 not in (None, hashlib.sha256(content).hexdigest()):
        raise ValueError
    for member in source.members:
        content = zipfile.ZipFile(io.BytesIO(content)).read(member)
    return content


def _describe_error(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP {response.status_code}"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return _UNTRUSTED_CERTIFICATE
    return "no answer, or the connection broke" if isinstance(error, OSError) else "wrong checksum"
