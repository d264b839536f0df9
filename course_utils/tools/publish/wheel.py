"""Build the wheel that Colab and Binder install: the package and its questions, without notebooks.

No build backend is used, because an installed course has no pyproject.toml and may be offline.
"""

import csv
import hashlib
import io
import re
from base64 import urlsafe_b64encode
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from course_utils import paths
from course_utils.tools.lesson_selection import Selection, iter_course_files

_DISTRIBUTION_NAME = "model_evaluation_course"
_PACKAGE_DIRECTORY = Path(__file__).parents[2]
# These patterns exclude the originals, and any file that a lecturer adds to `data/`.
_DATA_PATTERNS = ["sources.toml", "iris.csv", "assistant/*.*"]
# Colab and Binder provide their own notebook server, and need no extra.
_EXCLUDED_REQUIREMENT = re.compile(r"jupyterlab\b|jupyter-server\b|.*\bextra ==")


def build_wheel(selection: Selection) -> tuple[str, bytes]:
    """Return the wheel's file name and content. The same course gives the same bytes."""
    package = distribution(_DISTRIBUTION_NAME)
    dist_info = f"{_DISTRIBUTION_NAME}-{package.version}.dist-info"
    metadata_files = {
        "METADATA": [
            "Metadata-Version: 2.1",
            *(f"{key}: {package.metadata[key]}" for key in ["Name", "Version", "Requires-Python"]),
            *(
                f"Requires-Dist: {requirement}"
                for requirement in package.requires or []
                if not _EXCLUDED_REQUIREMENT.match(requirement)
            ),
        ],
        "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": [
            "[console_scripts]",
            *(f"{script.name} = {script.value}" for script in package.entry_points),
        ],
        "LICENSE": (package.read_text("licenses/LICENSE") or "").splitlines(),
    }
    files = {name: path.read_bytes() for name, path in _find_source_files(selection).items()}
    for name, lines in metadata_files.items():
        files[f"{dist_info}/{name}"] = "\n".join([*lines, ""]).encode()
    files[f"{dist_info}/RECORD"] = _build_record_file(files, f"{dist_info}/RECORD")
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as wheel:
        for name, content in files.items():
            wheel.writestr(ZipInfo(name), content, ZIP_DEFLATED)  # ZipInfo has a fixed date.
    return f"{_DISTRIBUTION_NAME}-{package.version}-py3-none-any.whl", buffer.getvalue()


def _find_source_files(selection: Selection) -> dict[str, Path]:
    """Return the package's files, the selected question files and the data, by archive name."""
    files = {
        path.relative_to(_PACKAGE_DIRECTORY): path
        for path in iter_course_files(_PACKAGE_DIRECTORY)
        if not path.is_relative_to(_PACKAGE_DIRECTORY / "content")
    }
    question_files = [
        path
        for path in sorted(paths.QUESTIONS.glob("[0-9][0-9]_*.py"))
        if selection.is_included(f"notebooks/{path.stem}.ipynb")
    ]
    data_files = [path for pattern in _DATA_PATTERNS for path in sorted(paths.DATA.glob(pattern))]
    for path in question_files + data_files:
        files["content" / path.relative_to(paths.ROOT)] = path
    return {f"course_utils/{name.as_posix()}": path for name, path in files.items()}


def _build_record_file(files: dict[str, bytes], record_name: str) -> bytes:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    for name, content in files.items():
        checksum = urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        writer.writerow([name, f"sha256={checksum}", len(content)])
    writer.writerow([record_name, "", ""])
    return buffer.getvalue().encode()
