"""`load_data`, which loads a file, a course table or a DataFrame."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pandas as pd

from course_utils.data.tables import TABLE_NAMES, load_table
from course_utils.files.delimited_text import read_delimited_text
from course_utils.files.format_detection import read_content
from course_utils.files.options import Options
from course_utils.files.parquet import PARQUET_SIGNATURE, read_parquet
from course_utils.files.saved_index import resolve_index
from course_utils.files.table_detection import extract_table
from course_utils.files.type_inference import build_frame
from course_utils.files.workbook import WORKBOOK_SIGNATURES, read_workbook
from course_utils.messages import Diagnostic, suggest_spelling

type Source = str | os.PathLike[str] | pd.DataFrame


def load_data(
    source: Source,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool | None = None,
    earliest_year: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    header_line: int | None = None,
    skip_lines: Sequence[int] = (),
    index_column: str | bool | None = None,
    missing: Sequence[str] | None = None,
    text: Sequence[str] | bool = False,
) -> pd.DataFrame:
    """Return a file, a course table or a copy of a DataFrame as a DataFrame.

    Rows that are clearly not data, such as a title or a total, are dropped with a warning.
    Ambiguous rows and cells are kept, and a warning or an error names the option that resolves
    them. The options apply only to files: a DataFrame or a course table is returned unchanged.

    Parameters
    ----------
    source : str, path or DataFrame
        A CSV, TSV, csv.gz, xlsx, xls, ods or Parquet file of up to 2 GB, the name of a course
        table, or a DataFrame. A file at the given path takes precedence over a course table.
    sep : str, optional
        The character between the cells of a text file.
    decimal : {".", ","}, optional
        The decimal mark. It determines whether 1.234 is more than a thousand, and confirms that
        2- or $5 is a number.
    dayfirst : bool, optional
        Whether 01/02/2024 is the first of February.
    yearfirst : bool, optional
        Whether 24-01-15 is a day in 2024.
    earliest_year : int, optional
        The first of the hundred years that a two-digit year can mean. By default, 1950.
    encoding : str, optional
        A text file's encoding, if it is not Unicode. Without it, Windows-1252 is assumed.
    sheet : str or int, optional
        A workbook's sheet, by name or by index from 0.
    header_line : int, optional
        The line with the column names, counted from 1, or 0 if there is none.
    skip_lines : list of int, optional
        Lines to skip, counted from 1, as in the messages.
    index_column : str or False, optional
        The column to use as the row index. False keeps every column as a column.
    missing : list of str, optional
        Strings that mean a missing value in every column. If it is given, other strings such as
        NA are kept in text columns.
    text : list of str or True, optional
        Columns to keep as unchanged text, such as codes like 007. True selects all columns.

    Returns
    -------
    DataFrame

    Raises
    ------
    FileNotFoundError
        If there is no such file or course table.
    ValueError
        If the source is not a table, or is empty, ragged, ambiguous or too large.

    Examples
    --------
    >>> load_data("iris.csv").shape
    (150, 5)
    """
    options = Options(
        sep, decimal, dayfirst, yearfirst, earliest_year, encoding, sheet,
        header_line, skip_lines, index_column, missing, text,
    )  # fmt: skip
    if isinstance(source, pd.DataFrame):
        return _validate_frame(source.copy())
    if not isinstance(source, str | os.PathLike):
        raise ValueError(
            f"source must be a path, a table's name or a DataFrame, not a {type(source).__name__}."
        )
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's method fails on "~$a.xlsx")
    if not os.path.isfile(path):  # noqa: PTH113 (Path's method fails on a very long name)
        if str(source) in TABLE_NAMES:
            return load_table(str(source))
        raise _build_path_error(source, path)
    try:
        return resolve_index(_validate_frame(_read_file(path, options)), index_column)
    except PermissionError:
        raise ValueError(
            f"Permission to read {path.name} was denied. Close it in Excel, or copy it."
        ) from None
    except ValueError as error:
        diagnostic = Diagnostic.from_exception(error)
        raise ValueError(
            Diagnostic(f"{path.name}: {diagnostic.problem}", diagnostic.hint)
        ) from None


def _read_file(path: Path, options: Options) -> pd.DataFrame:
    content = read_content(path)
    if content.startswith(PARQUET_SIGNATURE):
        return read_parquet(content)
    read_grid = read_workbook if content.startswith(WORKBOOK_SIGNATURES) else read_delimited_text
    grid = read_grid(content, options)
    del content  # It uses as much memory as the grid.
    return build_frame(grid, extract_table(grid, options), options)


def _build_path_error(source: object, path: Path) -> Exception:
    """Return the error for a `source` that is neither a file nor a course table."""
    if "://" in str(source):
        return FileNotFoundError(f"{source} is a URL. Download the file and pass its path.")
    with suppress(OSError):
        if path.is_dir():
            return ValueError(f"{path} is a directory. Pass the path of a file in it.")
    sibling_names = []
    with suppress(OSError):
        sibling_names = [sibling.name for sibling in islice(path.parent.iterdir(), 2000)]
    suggestion = suggest_spelling(path.name, [*sibling_names, *TABLE_NAMES])
    return FileNotFoundError(
        f"{source} was not found.{suggestion} "
        f"Pass a file's path, or one of {', '.join(TABLE_NAMES)}."
    )


def _validate_frame(frame: pd.DataFrame) -> pd.DataFrame:
    if duplicates := [name for name, count in Counter(frame.columns).items() if count > 1]:
        raise ValueError(f"Duplicate column names: {duplicates}. Give each column its own name.")
    if frame.empty:
        raise ValueError("The table is empty: it needs at least one row and one column.")
    return frame
