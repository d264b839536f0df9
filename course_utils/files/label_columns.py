"""Clean columns of labels or free text, and warn about probable input errors in them."""

import re
from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from course_utils.files.column import Column
from course_utils.files.grid import Cells, convert_to_mask, match_cells
from course_utils.files.number_formats import ERROR_CELL, UNIT

_MAX_LABEL_COUNT = 50  # A column with more distinct values is free text.
_NUMBER_WITH_UNIT = re.compile(rf" *-?[0-9][0-9.,']*( ?(?:{UNIT})| [^0-9 ]{{1,9}}) *")


def clean_labels(column: Column, na_strings: set[str]) -> pd.Series:
    """Normalise whitespace and accents, and read error cells and `na_strings` as missing."""
    cells = pc.utf8_trim_whitespace(pc.replace_substring(column.cells, "\u00a0", " "))
    if pc.any(pc.match_substring_regex(cells, "[\u0300-\u036f]")).as_py():  # combining accents
        cells = pa.chunked_array([[text and normalize("NFC", text) for text in cells.to_pylist()]])
    if (is_changed := convert_to_mask(pc.not_equal(cells, column.cells))).any():
        # The label 'yes ' is an input error for 'yes', but free text is kept unchanged.
        is_free_text = is_changed.mean() <= 0.5 and len(cells.unique()) > _MAX_LABEL_COUNT
        cells = column.cells if is_free_text else pc.if_else(pc.equal(cells, ""), None, cells)
        action = "kept" if is_free_text else f"normalised. To keep them, pass text={[column.name]}"
        column.add_warning(
            "whitespace",
            f"has {column.describe_cells(is_changed)}, whose irregular spaces or accents were "
            f"{action}.",
        )
    if (is_error := match_cells(cells, ERROR_CELL)).any():
        column.warn_about_missing_cells(is_error)
        cells = pc.if_else(is_error, None, cells)
    if na_strings and (is_missing := pc.is_in(cells, pa.array(na_strings)).to_numpy()).any():
        column.add_warning(
            "NA string",
            f"has {column.describe_cells(is_missing)}, read as missing, as in this file's numeric "
            "columns. To keep it as a label, pass missing=[].",
        )
        cells = pc.if_else(is_missing, None, cells)
    _warn_about_units(column, cells)
    _warn_about_letter_case(column, cells)
    return cells.to_pandas()


def _warn_about_units(column: Column, cells: Cells) -> None:
    """Warn if most cells are numbers with one of at most two units, such as 12 m²."""
    units = {match[1] for match in map(_NUMBER_WITH_UNIT.fullmatch, column.sample) if match}
    is_rejected = "stays text" in column.warnings
    if (
        0 < len(units) < 3
        and not is_rejected
        and column.has_matching_majority(_NUMBER_WITH_UNIT.fullmatch)
    ):
        has_unit = match_cells(cells, _NUMBER_WITH_UNIT.pattern)
        column.reject_cells(has_unit, "has a unit", "move the unit to the header")


def _warn_about_letter_case(column: Column, cells: Cells) -> None:
    """Warn about labels such as 'Yes' and 'yes', but keep both: 'Aa' and 'aa' are two genotypes."""
    if len(cells[:500].unique()) > _MAX_LABEL_COUNT:
        return
    labels = [label for label in cells.unique().to_pylist() if label is not None]
    first_spellings = {label.lower(): label for label in reversed(labels)}
    if len(first_spellings) < len(labels) <= _MAX_LABEL_COUNT:
        variant = next(label for label in labels if first_spellings[label.lower()] != label)
        column.add_warning(
            "letter case",
            f"has {first_spellings[variant.lower()]!r} and {variant!r}, which differ only in "
            "letter case and count as different labels. If they are one label, correct the file.",
        )
