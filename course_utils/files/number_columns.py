"""Parse columns of numbers: choose the decimal mark, and tell numbers from codes such as 007."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from course_utils.files.column import Column, Values
from course_utils.files.grid import Cells, match_cells
from course_utils.files.number_formats import (
    AMBIGUOUS_NUMBER,
    NUMBER_BY_MARK,
    PLAIN_NUMBER,
    SYMBOL,
    is_number,
    parse_formatted_numbers,
    parse_plain_numbers,
)

_LEADING_ZERO = "0[0-9xX].*"
_DATE_COLUMN_NAME = re.compile(
    r"(?i)(\b|_)(dat(e|um)|fecha|born)(\b|_)|(date|datum|day|[ _]on|[ _]at)$"
)
_SERIAL_DATE = re.compile(r"[345]\d{4}([.,]\d+)?")  # a spreadsheet's count of days since 1899
_YYYYMMDD_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")


def parse_numbers(column: Column, file_decimal_marks: set[str]) -> Values | None:
    """Return the numbers, or None if the column must stay text.

    `file_decimal_marks` holds the decimal marks that were inferred for the file's columns.
    """
    is_integer = not re.search(r"[^-+\d]", "".join(column.sample))
    cells, decimal_mark = column.cells, _choose_decimal_mark(column, file_decimal_marks, is_integer)
    numbers = parse_plain_numbers(cells, decimal_mark, is_integer)
    if numbers is None or np.isnan(numbers.to_numpy()).sum() > numbers.null_count:
        cells = column.clean_cells()
        numbers = parse_plain_numbers(cells, decimal_mark, is_integer)
    if _has_leading_zeros(column, cells):
        return None
    if numbers is None and not _check_formatted_numbers(column, cells, decimal_mark):
        return None
    is_plain = numbers is not None and (decimal_mark == "." or column.grid.is_from_spreadsheet)
    numbers = parse_formatted_numbers(cells, decimal_mark) if numbers is None else numbers
    column.record_missing_values(cells)
    _warn_about_numeric_dates(column)
    values = numbers.to_numpy()
    if numbers.null_count and numbers.type == pa.int64() and np.nanmax(abs(values)) >= 2**53:
        values = numbers.to_pandas(types_mapper=lambda _: pd.Int64Dtype())  # float64 would round
    if not column.options.decimal:
        is_ambiguous = _find_possible_identifiers(column, cells, is_plain)
        column.warn_about_ambiguous_cell(
            is_ambiguous, values, f", and otherwise decimal={decimal_mark!r}"
        )
    return values


def _choose_decimal_mark(column: Column, file_decimal_marks: set[str], is_integer: bool) -> str:
    """Infer the mark from `column`, or else from `file_decimal_marks`. Raise if ambiguous."""
    grid = column.grid
    if column.options.decimal or column.index in grid.float_columns:
        return column.options.decimal or "."
    if decimal_mark := column.sample_decimal_mark:
        return decimal_mark
    default_mark = min(file_decimal_marks or {"."})
    is_default_safe = (
        is_integer or len(file_decimal_marks) == 1 or not file_decimal_marks and grid.sep == ","
    )
    if is_default_safe and parse_plain_numbers(column.cells, default_mark, is_integer) is not None:
        return default_mark
    cells = pc.utf8_trim_whitespace(column.cells)
    fits_point, fits_comma = (
        match_cells(cells, NUMBER_BY_MARK[decimal_mark].pattern) for decimal_mark in ".,"
    )
    is_ambiguous = fits_point & match_cells(cells, AMBIGUOUS_NUMBER)
    if (fits_point != fits_comma).any() or not is_ambiguous.any():
        return "." if fits_point.sum() >= fits_comma.sum() else ","
    example = cells[is_ambiguous.argmax()].as_py()
    if grid.sep == "," and ("." in example or not file_decimal_marks) or re.search("[$£]", example):
        file_decimal_marks = file_decimal_marks | {"."}
    if len(file_decimal_marks) == 1:
        return min(file_decimal_marks)
    raise ValueError(
        f"In column {column.name!r}, {column.describe_cells(is_ambiguous, include_count=False)} "
        "could have a decimal mark or a thousands separator. "
        'Pass the decimal mark: decimal="." or decimal=",".'
    )


def _has_leading_zeros(column: Column, cells: Cells) -> bool:
    """Return whether a cell is a code such as 007, which conversion would change."""
    if not match_cells(cells.filter(pc.starts_with(cells, "0")), _LEADING_ZERO).any():
        return False
    if len(pc.utf8_length(cells).drop_null().unique()) == 1:
        return True  # Fixed-width codes, such as postcodes, need no warning.
    is_code = match_cells(cells, _LEADING_ZERO)
    return column.reject_cells(is_code, "has a leading zero", "correct the file")


def _find_possible_identifiers(column: Column, cells: Cells, is_plain: bool) -> np.ndarray:
    """Return a mask of the numbers that may be codes.

    These are 2,10 in a column with 2,1, the grade 2-, and any formatted number in a file that
    does not come from a spreadsheet.
    """
    padded = cells.filter(pc.ends_with(cells, "0"))
    if (is_padded := match_cells(padded, ".*[.,][0-9]*[1-9]0+")).any():
        padded = padded.filter(is_padded)
        collisions = padded.filter(pc.is_in(pc.utf8_rtrim(padded, "0"), cells))
        if len(collisions):
            return pc.is_in(cells, collisions).to_numpy()
    if is_plain:
        return np.zeros(len(cells), bool)
    if column.grid.is_from_spreadsheet:
        return match_cells(cells, "[0-9]+-|[(][0-9]+[)]")
    return ~match_cells(cells.fill_null("0"), PLAIN_NUMBER)


def _check_formatted_numbers(column: Column, cells: Cells, decimal_mark: str) -> bool:
    """Return whether all cells are numbers with `decimal_mark`, in a single unit."""
    is_invalid = ~match_cells(cells.fill_null("0"), NUMBER_BY_MARK[decimal_mark].pattern)
    has_other_mark = is_invalid.any() and is_number(cells[is_invalid.argmax()].as_py())
    if column.reject_cells(
        is_invalid, "is not a number", "pass decimal=" if has_other_mark else ""
    ):
        return False
    units = pc.struct_field(pc.extract_regex(cells, f"(?P<unit>{SYMBOL})"), "unit")
    if first_unit := next(iter(units.drop_null().unique().to_pylist()), None):
        # An amount may omit its currency, but 7 in a column with 7% is ambiguous.
        has_other_unit = pc.not_equal(units, first_unit).fill_null(first_unit == "%").to_numpy()
        has_other_unit = has_other_unit & ~match_cells(cells.fill_null("0"), "0")
        if column.reject_cells(has_other_unit, "is in another unit", "correct the file"):
            return False
    return not match_cells(cells, "[0-9]{19,}").any()  # Such long integers are identifiers.


def _warn_about_numeric_dates(column: Column) -> None:
    example = column.sample[0]
    if _SERIAL_DATE.fullmatch(example) and _DATE_COLUMN_NAME.search(column.name):
        date_format, arguments = "a spreadsheet's day numbers", 'unit="D", origin="1899-12-30"'
    elif all(map(_YYYYMMDD_DATE.fullmatch, column.sample)):
        date_format, arguments = "digits", 'format="%Y%m%d"'
    else:
        return
    column.add_warning(
        "numeric date",
        f"may hold dates as {date_format}, such as {example}. If so, use "
        f"pd.to_datetime(..., {arguments}).",
    )
