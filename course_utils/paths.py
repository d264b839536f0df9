"""Paths of the course's own files, in a checkout or an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

IN_CHECKOUT = not (_PACKAGE / "content").is_dir()
ROOT = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE / "content"
NOTEBOOKS = ROOT / "notebooks"
QUESTIONS = ROOT / "questions"
DOCS = ROOT / "docs"
DATA = ROOT / "data"

# The checksums of a learner's copy of the course. Its presence identifies that directory.
WORKSPACE_MANIFEST = ".course-versions.json"
# The command that messages recommend. The README's install does not put `course` on PATH.
COMMAND = "python start.py" if IN_CHECKOUT else "course"
