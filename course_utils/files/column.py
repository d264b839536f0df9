"""A column during type inference: its cells, a sample of them, and its pending warnings."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import filterfalse

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from course_utils.files.grid import Cells, Grid, match_cells
from course_utils.files.number_formats import MISSING_VALUE, NA_STRINGS, infer_decimal_mark
from course_utils.files.options import Options
from course_utils.messages import warn_user

type Values = np.ndarray | pd.Series  # NumPy where possible, because a Series is slow to create


class Column:
    """One column of a grid. `sample` suggests a type, which every cell must then match."""

    def __init__(self, grid: Grid, index: int, name: str, options: Options) -> None:
        self.grid, self.index, self.name, self.options = grid, index, name, options
        self.cells = grid.table[index]
        self.warnings: dict[str, str] = {}  # by category
        self.na_strings: set[str] = set()  # those of NA_STRINGS that were read as missing
        if options.missing:
            is_missing = pc.is_in(pc.utf8_trim_whitespace(self.cells), pa.array(options.missing))
            self.cells = pc.if_else(is_missing, None, self.cells)
        self.sample = _sample_cells(self.cells) or _sample_cells(self.clean_cells())

    @cached_property
    def sample_decimal_mark(self) -> str | None:
        return infer_decimal_mark(self.sample)

    def has_matching_majority(self, predicate: Callable[[str], object]) -> bool:
        """Return whether half of the sample, or most of its distinct values, pass `predicate`."""
        distinct = set(self.sample)
        matches = set(filter(predicate, distinct))
        match_count = sum(map(matches.__contains__, self.sample))
        return match_count * 2 >= len(self.sample) > 0 or len(matches) * 2 > len(distinct)

    def clean_cells(self) -> Cells:
        """Return the trimmed cells, with null for each that matches `MISSING_VALUE`."""
        cells = pc.utf8_trim_whitespace(self.cells)
        return pc.if_else(match_cells(cells, MISSING_VALUE.pattern), None, cells)

    def record_missing_values(self, cleaned_cells: Cells) -> None:
        """Record the `NA_STRINGS` that are null in `cleaned_cells`, and warn about any others."""
        if cleaned_cells.null_count > self.cells.null_count:
            strings = self.cells.filter(cleaned_cells.is_null()).drop_null().unique().to_pylist()
            self.na_strings = NA_STRINGS.intersection(map(str.strip, strings))
            if unusual := [text for text in strings if text.strip() not in NA_STRINGS]:
                self.warn_about_missing_cells(pc.is_in(self.cells, pa.array(unusual)).to_numpy())

    def check_conversion(
        self, cleaned_cells: Cells, values: pd.Series, cause: str, hint: str = ""
    ) -> bool:
        """Return whether all non-null `cleaned_cells` have a value. If not, add a warning."""
        is_invalid = values.isna().to_numpy() & cleaned_cells.is_valid().to_numpy()
        if self.reject_cells(is_invalid, cause, hint):
            return False
        self.record_missing_values(cleaned_cells)
        return True

    def reject_cells(self, is_invalid: np.ndarray, cause: str, hint: str = "") -> bool:
        """Return whether any cell is invalid. If so, warn that the column stays text."""
        if is_invalid.any():
            row_index = int(is_invalid.argmax())
            cell = self.cells[row_index].as_py().strip()[:60]
            line_number = self.grid.line_numbers[row_index]
            header_hint = f", header_line={line_number} if it is the header" * (row_index == 0)
            hint = hint or (
                f"pass missing={[cell]} if it is a missing value, skip_lines=[{line_number}] if "
                f"the row is not data{header_hint}"
            )
            self.add_warning(
                "stays text",
                f"stays text, because {self.describe_cells(is_invalid)} {cause}. To keep it as "
                f"text, pass text={[self.name]}. Otherwise {hint}.",
            )
        return bool(is_invalid.any())

    def warn_about_ambiguous_cell(
        self, is_ambiguous: np.ndarray, values: Values, hint: str = ""
    ) -> None:
        """Show the value of the first cell that may be meant as text, such as the grade 2-."""
        if is_ambiguous.any():
            self.add_warning(
                "ambiguous",
                f"has {self.describe_cells(is_ambiguous, include_count=False)}, read as "
                f"{values[is_ambiguous.argmax()]}. If the column is text, pass "
                f"text={[self.name]}{hint}.",
            )

    def warn_about_missing_cells(self, mask: np.ndarray) -> None:
        self.add_warning("read as missing", f"has {self.describe_cells(mask)}, read as missing.")

    def add_warning(self, category: str, message: str) -> None:
        """Store a warning for `emit_warnings`. `message` follows the column's name."""
        self.warnings[category] = f"Column {self.name!r} {message}"

    def describe_cells(self, mask: np.ndarray, include_count: bool = True) -> str:
        """Describe the cells that `mask` selects, as in "'abc' in line 3 (and 2 more)"."""
        row_index, other_count = int(mask.argmax()), int(mask.sum()) - 1
        suffix = f" (and {other_count:,} more)" if include_count and other_count else ""
        cell = self.cells[row_index].as_py()[:60]
        return f"{cell!r} in {self.grid.format_location(row_index)}{suffix}"


def emit_warnings(columns: list[Column]) -> None:
    """Emit each category's warnings for three columns, and only the names of any others."""
    columns_by_category = defaultdict(list)
    for column in columns:
        for category in column.warnings:
            columns_by_category[category].append(column)
    for category, affected in columns_by_category.items():
        for column in affected[:3]:
            warn_user(column.warnings[category])
        if names := [column.name for column in affected[3:]]:
            warn_user(f"The same applies to {len(names):,} more of the columns: {names[:20]}.")


def _sample_cells(cells: Cells) -> list[str]:
    """Return the first and last 8 non-null cells, trimmed and without missing values."""
    cells = cells.drop_null() if cells.null_count else cells
    texts = cells.slice(0, 8).to_pylist() + cells.slice(max(len(cells) - 8, 8)).to_pylist()
    return list(filterfalse(MISSING_VALUE.fullmatch, map(str.strip, texts)))
