"""Read and write class lists and gradebooks as tables of strings."""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_utils.data.loading import load_data
from course_utils.messages import Diagnostic

type Row = dict[str, str]

EMAIL_PATTERN = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
# In some locales, a spreadsheet starts a new cell at a semicolon.
_FORMULA_START = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[=+@-])""")
_SAVE_HINT = "save it as “CSV UTF-8”, with one row of headings."


@dataclass
class Sheet:
    """A table's cells as text. `modified_time` is the file's, in seconds since the epoch."""

    name: str
    rows: list[Row]
    modified_time: float = 0.0

    @property
    def headers(self) -> list[str]:
        return list(self.rows[0])

    def find_header(self, *names: str) -> str:
        """Return the first of `names` that is a header, in the sheet's spelling, or ""."""
        headers = {normalize_name(header): header for header in reversed(self.headers)}
        return next(filter(None, (headers.get(normalize_name(name)) for name in names)), "")

    def get_column(self, header: str) -> list[str]:
        return [row[header].strip() for row in self.rows]


def read_sheet(path: Path) -> tuple[Sheet, list[str]]:
    """Return a table without its empty rows, and the reader's warnings."""
    path = path.expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}. Name a CSV or Excel file.")
    with warnings.catch_warnings(record=True) as caught_warnings:
        warnings.simplefilter("always", UserWarning)
        try:
            table = load_data(path, text=True, index_column=False)
        except ValueError as error:
            raise ValueError(_replace_hint(error, f"Correct the file, and {_SAVE_HINT}")) from None
    headers = list(map(str, table.columns))
    records = (
        table.astype(object).fillna("").map(lambda cell: str(cell).strip()).to_numpy().tolist()
    )
    if any(map(EMAIL_PATTERN.fullmatch, headers)):  # The file has no header: this is a student.
        records.insert(0, [re.sub(r"^Unnamed: \d+$", "", cell) for cell in headers])
        headers = [f"column {number}" for number in range(1, len(headers) + 1)]
    rows = [dict(zip(headers, cells, strict=True)) for cells in records if any(cells)]
    if not rows:
        raise ValueError(f"{path.name} has no rows below its headings.")
    hint = f"If that is wrong, correct the file, and {_SAVE_HINT}"
    messages = [
        f"Check {path.name}. {_replace_hint(warning.message, hint)}"
        for warning in caught_warnings
        if isinstance(warning.message, Warning)
    ]
    return Sheet(path.name, rows, path.stat().st_mtime), messages


def encode_csv(rows: Iterable[Iterable[str]], encoding: str = "utf-8-sig", **dialect: Any) -> bytes:
    """Return a CSV file. Excel needs the byte order mark to read UTF-8."""
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def escape_formula(cell: str) -> str:
    """Return a cell that no spreadsheet evaluates."""
    return _FORMULA_START.sub("'", cell)


def normalize_name(name: str) -> str:
    """Return the letters and digits of `name`, in lower case."""
    return re.sub(r"[\W_]", "", name.casefold())


def _replace_hint(exception: Exception, hint: str) -> Diagnostic:
    diagnostic = Diagnostic.from_exception(exception)
    return Diagnostic(diagnostic.problem, hint) if diagnostic.hint else diagnostic
