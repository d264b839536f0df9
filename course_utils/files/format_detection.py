"""Read a file's bytes, and reject unsupported formats and tables above the size limit."""

import gzip
import re
import zlib
from pathlib import Path

from course_utils.messages import Diagnostic

MAX_BYTES = 2_000_000_000
MAX_CELLS = 250_000_000

# The leading bytes of unsupported formats. File extensions are often wrong, so they are ignored.
_UNSUPPORTED_SIGNATURES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd": "an archive (extract it first)",
    rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*([{\["\]]|[-\d.]+\s*,))': "JSON",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!|\?xml|html|head|body|table|div|svg|meta)": "HTML or XML",
    rb"\{\\rtf": "a text document",
}


def read_content(path: Path) -> bytes:
    """Return the bytes of the file at `path`, decompressed if it is a gzip file."""
    check_size(byte_count=path.stat().st_size)
    content = path.read_bytes()
    if content.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as file:
                content = file.read(MAX_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise build_format_error(f"a damaged gzip file ({error})") from None
        check_size(byte_count=len(content))
    for signature, description in _UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, content[:512], re.DOTALL):
            raise build_format_error(description)
    return content


def build_format_error(description: str, hint: str = "") -> ValueError:
    problem = f"This is {description}, not a table that can be read."
    return ValueError(Diagnostic(f"{problem} Save the table as CSV, xlsx or Parquet.", hint))


def check_size(byte_count: int = 0, cell_count: int = 0) -> None:
    """Raise ValueError if `byte_count` exceeds `MAX_BYTES` or `cell_count` exceeds `MAX_CELLS`."""
    if byte_count > MAX_BYTES or cell_count > MAX_CELLS:
        size = (
            f"{cell_count:,} cells" if cell_count > MAX_CELLS else f"{byte_count:,} bytes or more"
        )
        problem = (
            f"The table is too large: {size}. The limit is {MAX_BYTES / 1e9:g} GB uncompressed, "
            f"or {MAX_CELLS:,} cells. Save fewer rows or columns."
        )
        raise ValueError(Diagnostic(problem, "Or pass a DataFrame."))
