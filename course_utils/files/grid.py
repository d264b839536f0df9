"""A file's cells as an Arrow table of strings, with the line number of each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from course_utils.files.format_detection import check_size
from course_utils.messages import warn_user

_MAX_SLICE_COUNT = 4

type Cells = pa.ChunkedArray  # one column of strings, null where a cell is empty


@dataclass
class Grid:
    table: pa.Table  # its columns are named "0", "1" and so on
    line_numbers: np.ndarray
    row_widths: np.ndarray  # each row's cell count in the file: 0 for a blank line
    sep: str | None = None  # None for a workbook
    float_columns: frozenset[int] = frozenset()  # where a workbook stores non-integer numbers

    @property
    def is_from_spreadsheet(self) -> bool:
        """Whether 1.250,5 € and WAHR are formatted values. In other files they may be text."""
        return self.sep in (";", None)

    def __len__(self) -> int:
        return len(self.line_numbers)

    def get_rows(self, start: int, stop: int) -> list[list[str]]:
        """Return the rows from index `start` to `stop` as trimmed strings, with "" for null."""
        columns = [cells.to_pylist() for cells in self.table[start:stop].columns]
        return [
            [cell.strip() if cell else "" for cell in row] for row in zip(*columns, strict=True)
        ]

    def format_location(self, row_index: int) -> str:
        return f"{'line' if self.sep else 'row'} {self.line_numbers[row_index]}"

    def describe_rows(self, row_indices: Sequence[int]) -> str:
        """Return the location and first non-empty cell of three rows, and a count of the rest."""
        descriptions = []
        for index in row_indices[:3]:
            first_cell = next(filter(None, self.get_rows(index, index + 1)[0]))
            descriptions.append(f"{self.format_location(index)} ({first_cell[:60]!r})")
        other_count = len(row_indices) - 3
        return ", ".join(descriptions) + f" and {other_count:,} more" * (other_count > 0)

    def drop_rows(self, row_indices: Sequence[int], description: str = "", hint: str = "") -> None:
        """Drop the rows at `row_indices`, with a warning if they have a `description`."""
        if len(row_indices):
            if description:
                warn_user(f"Left out {description}: {self.describe_rows(row_indices)}.", hint)
            self._select_rows(np.delete(np.arange(len(self)), row_indices))

    def insert_rows(self, rows: dict[int, list[str]]) -> None:
        """Insert `rows`, whose keys are line numbers, in line order."""
        if rows:
            widths = list(map(len, rows.values()))
            check_size(cell_count=(len(self) + len(rows)) * max(widths))
            tables = [self.table, build_table(list(rows.values()))]
            self.table = pa.concat_tables(tables, promote_options="default")
            self.line_numbers = np.append(self.line_numbers, list(rows))
            self.row_widths = np.append(self.row_widths, widths)
            self._select_rows(self.line_numbers.argsort(kind="stable"))

    def _select_rows(self, indices: np.ndarray) -> None:
        """Keep the rows at `indices`, in that order."""
        self.line_numbers, self.row_widths = self.line_numbers[indices], self.row_widths[indices]
        # Slices copy no cells, but each adds a chunk to every column.
        run_starts = np.flatnonzero(np.diff(indices) != 1) + 1
        if len(indices) and len(run_starts) < _MAX_SLICE_COUNT:
            slices = [self.table.slice(run[0], len(run)) for run in np.split(indices, run_starts)]
            self.table = pa.concat_tables(slices)
        else:
            self.table = self.table.take(indices)


def build_table(rows: Sequence[Sequence[str]]) -> pa.Table:
    """Return `rows` as a table of strings. Empty cells and the padding of short rows are null."""
    columns = ([cell or None for cell in cells] for cells in zip_longest(*rows))
    return pa.table(
        {str(index): pa.array(cells, pa.string()) for index, cells in enumerate(columns)}
    )


def match_cells(cells: Cells, pattern: str) -> np.ndarray:
    """Return a mask of the cells that match `pattern` in full. Null does not match."""
    if not len(cells):  # Arrow compiles the pattern on every call.
        return np.zeros(0, bool)
    return convert_to_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def convert_to_mask(booleans: pa.ChunkedArray) -> np.ndarray:
    """Return `booleans` as a NumPy array, with False for null."""
    return (booleans.fill_null(False) if booleans.null_count else booleans).to_numpy()
