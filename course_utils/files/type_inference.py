"""Infer each column's type (number, date, duration, boolean or text) and build the DataFrame."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from course_utils.files.column import Column, Values, emit_warnings
from course_utils.files.date_columns import is_date, parse_dates
from course_utils.files.grid import Grid, match_cells
from course_utils.files.label_columns import clean_labels
from course_utils.files.number_columns import parse_numbers
from course_utils.files.number_formats import is_number
from course_utils.files.options import Options
from course_utils.files.total_rows import drop_total_rows

_TRUE_WORDS = ("true", "wahr", "vrai", "vero", "verdadero", "verdadeiro", "waar")
_BOOLEAN_WORDS = (*_TRUE_WORDS, "false", "falsch", "faux", "falso", "onwaar")
_DURATION = re.compile(r"-?\d+ days \+?\d\d:\d\d:\d\d(\.\d+)?")


def build_frame(grid: Grid, names: dict[int, str], options: Options) -> pd.DataFrame:
    """Convert the columns of `grid` to a DataFrame. `names` maps column indices to names."""
    text_names = _resolve_text_option(list(names.values()), options)
    columns = [Column(grid, index, name, options) for index, name in names.items()]
    numeric_columns = {column for column in columns if column.has_matching_majority(is_number)}
    file_marks = {
        mark for column in numeric_columns if grid.sep and (mark := column.sample_decimal_mark)
    }

    def convert_column(column: Column) -> Values | None:
        """Return the column's values, or None if it holds labels."""
        if column.name in text_names:
            return column.cells.to_pandas()
        if column in numeric_columns:
            return parse_numbers(column, file_marks)
        if column.has_matching_majority(is_date):
            return parse_dates(column)
        if column.has_matching_majority(_DURATION.fullmatch):
            return _parse_durations(column)
        if column.has_matching_majority(lambda text: text.lower() in _BOOLEAN_WORDS):
            return _parse_booleans(column)
        return np.full(len(grid), np.nan) if column.cells.null_count == len(grid) else None

    converted = _map_columns(convert_column, columns)
    label_columns = [column for column in columns if converted[column] is None]
    text_cells = [
        column.cells for column in columns if converted[column] is None or column.name in text_names
    ]
    number_arrays = [
        np.asarray(values, float)
        if isinstance(values, np.ndarray)
        else values.to_numpy(float, na_value=np.nan)
        for values in converted.values()
        if values is not None and values.dtype.kind in "if"
    ]
    if drop_total_rows(grid, text_cells, number_arrays):
        # The types may change, as when "Total" was in a column of years.
        return build_frame(grid, names, options)
    # Labels come last, because the other columns show which strings mean a missing value.
    na_strings = {
        text for column in columns for text in column.na_strings if options.missing is None
    }
    converted |= _map_columns(lambda column: clean_labels(column, na_strings), label_columns)
    emit_warnings(columns)
    return pd.DataFrame(
        {
            column.name: values if isinstance(values, np.ndarray) else values.array
            for column, values in converted.items()
        }
    )


def _map_columns(convert: Callable[[Column], Any], columns: list[Column]) -> dict[Column, Any]:
    """Apply `convert` to each column. Use threads only for long columns: short ones contend."""
    with ThreadPoolExecutor(2) as pool:
        apply = pool.map if columns and len(columns[0].cells) > 50_000 else map
        return dict(zip(columns, apply(convert, columns), strict=True))


def _resolve_text_option(names: list[str], options: Options) -> set[str]:
    """Return those of `names` that `options.text` selects, ignoring letter case."""
    requested = {
        name.casefold() for name in (names if options.text is True else options.text or [])
    }
    if unknown := requested - {name.casefold() for name in names}:
        raise ValueError(
            f"text contains {min(unknown)!r}, which is not a column. The columns are {names[:30]}."
        )
    return {name for name in names if name.casefold() in requested}


def _parse_durations(column: Column) -> pd.Series | None:
    cells = column.clean_cells()
    durations = pd.to_timedelta(cells.to_pandas().where(match_cells(cells, _DURATION.pattern)))
    return durations if column.check_conversion(cells, durations, "is not a duration") else None


def _parse_booleans(column: Column) -> pd.Series | None:
    cells = column.clean_cells()
    word_indices = pc.index_in(pc.utf8_lower(cells), pa.array(_BOOLEAN_WORDS))
    if word_indices.null_count > cells.null_count or match_cells(column.cells, "(?i:none)").any():
        return None
    column.record_missing_values(cells)
    dtype = "boolean" if word_indices.null_count else bool
    booleans = pc.less(word_indices, len(_TRUE_WORDS)).to_pandas().astype(dtype)
    if not column.grid.is_from_spreadsheet:
        column.warn_about_ambiguous_cell(
            ~match_cells(cells.fill_null("true"), "(?i:true|false)"), booleans
        )
    return booleans
