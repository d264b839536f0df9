"""Build the code that lets a handout run without `course_utils` installed.

It is the source of the package's own modules, so a handout and `course grade` cannot disagree.
Those modules may use only the standard library, NumPy, pandas, IPython and each other's names.
"""

import ast
import io
import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from inspect import getsource
from textwrap import indent
from types import ModuleType
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

from course_utils import notice, palette
from course_utils.exercises import answer_sheet, number_parsing, saved_answers
from course_utils.exercises.cases import submission

_TOOLS_CODE = '''
def _load_tools():
    """Define the tools in a local scope, apart from your names. They hold no right answer."""
{body}

    return {names}


{names} = _load_tools()
'''
_TABLES_CODE = '''

def open_table(name):
    """Open one of the CSV files in the zip file below."""
    import base64, io, zipfile

    return zipfile.ZipFile(io.BytesIO(base64.b64decode(_TABLES))).open(name)


_TABLES = "{zip_content}"
'''


@cache
def build_tools_code(*, include_case: bool) -> str:
    """Return code that defines `AnswerSheet` and, for a case, `hand_in`."""
    colors = ", ".join(f"{name}={getattr(palette, name)!r}" for name in ("GREEN", "ORANGE", "BLUE"))
    parts = [f"from types import SimpleNamespace\n\npalette = SimpleNamespace({colors})"]
    parts += map(_strip_source, [notice, number_parsing, saved_answers, answer_sheet])
    if include_case:
        parts += [f"NEW_ROW_COUNT = {submission.NEW_ROW_COUNT}", _strip_source(submission)]
    names = "AnswerSheet, hand_in" if include_case else "AnswerSheet"
    return _TOOLS_CODE.format(body=indent("\n\n".join(parts), "    "), names=names)


def build_tables_code(files: Mapping[str, bytes]) -> str:
    """Return code that defines `open_table`. Files on disk could clash with another week's."""
    zip_content = io.BytesIO()
    with ZipFile(zip_content, "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content, ZIP_BZIP2)
    return (
        _TABLES_CODE.format(zip_content=b64encode(zip_content.getvalue()).decode()) if files else ""
    )


def _strip_source(module: ModuleType) -> str:
    """Return a module's code without its docstrings and its imports from the course."""
    source, removed_lines = getsource(module), set[int]()
    for node in ast.walk(ast.parse(source)):
        is_course_import = isinstance(node, ast.ImportFrom) and str(node.module).startswith(
            "course_utils"
        )
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node, ast.stmt) and (is_course_import or is_docstring):
            removed_lines.update(range(node.lineno, (node.end_lineno or 0) + 1))
    lines = [
        line for number, line in enumerate(source.split("\n"), 1) if number not in removed_lines
    ]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
