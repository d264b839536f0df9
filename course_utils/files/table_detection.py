"""Find the header and the data rows among titles, empty rows, units and footnotes."""

import re
from collections import Counter
from collections.abc import Callable
from io import StringIO
from itertools import pairwise
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from course_utils.files.date_columns import is_date
from course_utils.files.format_detection import build_format_error
from course_utils.files.grid import Cells, Grid
from course_utils.files.number_formats import MISSING_VALUE, UNIT, is_number
from course_utils.files.options import Options
from course_utils.messages import Diagnostic, warn_user

_YEAR = r"(19|20)\d\d"
_FOOTNOTE_START = re.compile(
    r"(?i)[*†©¹²³]|```|# |\(?\w\) |(source|quelle|fuente|fonte|bron|note|nota|hinweis|stand)s? ?:"
    r"|\(\d+ rows"
)
_UNIT_CELL = re.compile(rf"[(\[][^\d(\[][^()]*[)\]]|{UNIT}|-|")
type Row = list[str]
# Maps the index of each column of numbers or dates to `is_number` or `is_date`.
type Validators = dict[int, Callable[[str], object]]


def extract_table(grid: Grid, options: Options) -> dict[int, str]:
    """Reduce `grid` to the data rows, and return the column names by column index."""
    is_skipped = np.isin(grid.line_numbers, options.skip_lines)
    if unknown := set(options.skip_lines) - set(grid.line_numbers[is_skipped]):
        raise ValueError(f"skip_lines contains {min(unknown)}, but no row starts on that line.")
    is_above_header = grid.line_numbers < (options.header_line or 0)
    grid.drop_rows(np.flatnonzero(is_skipped | is_above_header).tolist())
    empty_rows = _find_equal_rows(grid, [""] * grid.table.num_columns)
    empty_row_widths = dict(
        zip(grid.line_numbers[empty_rows].tolist(), grid.row_widths[empty_rows], strict=True)
    )
    grid.drop_rows(empty_rows)
    if not len(grid):
        raise ValueError("The table is empty. Export it again.")
    head = grid.get_rows(0, min(max(8_000 // grid.table.num_columns, 8), 100))
    validators = _infer_validators(head[1:][-9:])
    header_index = _find_header(grid, head, validators) if options.header_line is None else 0
    header, width = head[header_index], int(grid.row_widths[header_index])
    header_line = 0 if options.header_line == 0 else grid.line_numbers[header_index]
    if not header_line:
        header = [str(index) if index < width else "" for index in range(len(header))]
    else:
        hint = "If the header is on another line, pass header_line=."
        grid.drop_rows(range(header_index), "the rows above the header", hint)
        grid.drop_rows([0])
    if len(_find_non_empty_columns(header)) > 1 and not all(map(is_number, filter(None, header))):
        grid.drop_rows(_find_equal_rows(grid, header), "the header where it is repeated")
    if not len(grid):
        raise ValueError("There is a header but no rows. Export the table again, with its rows.")
    first_row = grid.get_rows(0, 1)[0]
    if _find_non_empty_columns(first_row) & set(validators) and all(
        map(_UNIT_CELL.fullmatch, first_row)
    ):
        grid.drop_rows([0], "the units below the header")
    _drop_footnotes(grid, width, validators)
    used_columns = [
        index
        for index, name in enumerate(header)
        if name or not _find_blank_cells(grid.table[index]).all()
    ]
    _check_row_widths(grid, header[:width], max(index for index in used_columns if index < width))
    _handle_empty_rows(
        grid, {line: count for line, count in empty_row_widths.items() if line > header_line}
    )
    return _build_column_names(header, used_columns)


def _find_equal_rows(grid: Grid, row: Row) -> list[int]:
    """Return the indices of the rows whose trimmed cells equal `row`."""
    indices = np.arange(len(grid))
    for cells, expected in zip(grid.table.columns, row, strict=True):
        if indices.size:
            # `take` concatenates a column's chunks, so slice it first.
            candidates = cells[indices[0] : indices[-1] + 1].take(indices - indices[0])
            trimmed = pc.utf8_trim_whitespace(candidates).fill_null("")
            indices = indices[pc.equal(trimmed, expected).to_numpy()]
    return indices.tolist()


def _handle_empty_rows(grid: Grid, widths_by_line: dict[int, int]) -> None:
    """Warn about dropped rows of empty cells, but restore them in a single-column table.

    There, an empty cell is a missing value. A blank line may be one too, so it gets the warning.
    """
    lines = [line for line, width in widths_by_line.items() if width]
    if grid.table.num_columns == 1:
        grid.insert_rows({line: [""] for line in lines})
        last_line = grid.line_numbers[-1]
        lines = [line for line, width in widths_by_line.items() if not width and line < last_line]
    if lines:
        warn_user(f"Left out empty rows: {len(lines):,} in total, starting at line {lines[0]}.")


def _find_blank_cells(cells: Cells) -> np.ndarray:
    """Return a mask of the cells that are null or whitespace."""
    return pc.utf8_is_space(cells).fill_null(True).to_numpy()


def _find_non_empty_columns(row: Row) -> set[int]:
    return {index for index, cell in enumerate(row) if cell}


def _infer_validators(rows: list[Row]) -> Validators:
    """Return a validator for each column in which at least half the values are numbers or dates."""
    validators: Validators = {}
    for index, cells in enumerate(zip(*rows, strict=True)):
        texts = [cell for cell in cells if not MISSING_VALUE.fullmatch(cell)]
        for is_valid in (is_number, is_date):
            if texts and len(list(filter(is_valid, texts))) * 2 >= len(texts):
                validators[index] = is_valid
                break
    return validators


def _is_data_row(row: Row, validators: Validators) -> bool:
    """Return whether `row` has values in the number and date columns, and all are valid."""
    results = [
        is_valid(row[index])
        for index, is_valid in validators.items()
        if not MISSING_VALUE.fullmatch(row[index])
    ]
    return bool(results) and all(results)


def _is_text_row(row: Row, validators: Validators) -> bool:
    """Return whether `row` has text in every number and date column."""
    return bool(validators) and not any(
        is_valid(row[index]) or MISSING_VALUE.fullmatch(row[index])
        for index, is_valid in validators.items()
    )


def _is_numeric_header(row: Row, body: list[Row], validators: Validators) -> bool:
    """Return whether the numbers in `row` are column names.

    Such names are years, 0, 1, 2, numbers above a column of row names, or evenly spaced numbers
    (such as wavelengths) in a row that also has a text name.
    """
    names = [row[index] for index in validators if row[index]]
    if all(re.fullmatch(_YEAR, name) for name in names):
        return not all(re.fullmatch(_YEAR, body[-1][index]) for index in validators)
    steps = np.diff([float(name) for name in names if re.fullmatch(r"\d+(\.\d+)?", name)])
    is_evenly_spaced = (
        len(steps) == len(names) - 1 > 1 and steps[0] > 0 and np.allclose(steps, steps[0])
    )
    has_row_names = not row[0] and all(cells[0] for cells in body)
    is_range = len(names) > 1 and names == [str(index) for index in range(len(names))]
    return has_row_names or is_range or is_evenly_spaced and bool(set(row).difference(names, *body))


def _find_header(grid: Grid, head: list[Row], validators: Validators) -> int:
    """Return the index of the first row of `head` that fills the columns that most rows fill."""
    filled_by_row = [_find_non_empty_columns(row) for row in head]
    for index, (row, next_row) in enumerate(pairwise(head)):
        if row[0].startswith("# ") and validators and not _is_data_row(next_row, validators):
            filled_by_row[index] = {0}  # A comment counts as one cell.
    multi_cell_rows = [filled for filled in filled_by_row if len(filled) > 1]
    # Ignore the first column: a title fills it, and the header of a saved index does not.
    first_column = min(map(min, multi_cell_rows), default=-1)
    fill_counts = Counter(
        column for filled in multi_cell_rows for column in filled if column != first_column
    )
    required = {column for column, count in fill_counts.items() if count * 2 > len(multi_cell_rows)}
    full_rows = [
        index
        for index, filled in enumerate(filled_by_row)
        if filled >= required and max(filled) > first_column
    ]
    header_index = next(iter(full_rows), 0)
    # Metadata such as "Author,Ann" can fill a narrow table too. An empty line ends the metadata.
    for index in full_rows[1:8]:
        starts_block = _is_after_empty_line(grid, index) and head[index] != head[header_index]
        if starts_block and _is_text_row(head[index], validators):
            data_row_count = sum(_is_data_row(row, validators) for row in head[:index])
            return index if data_row_count < 2 else header_index
    # A header with an unnamed column is not full, so the first full row may be data.
    while header_index and not _is_after_empty_line(grid, header_index):
        count_above, count = map(len, filled_by_row[header_index - 1 : header_index + 1])
        is_data = (
            _is_data_row(head[header_index], validators) if validators else count_above * 2 > count
        )
        if count_above <= 1 or not is_data:
            break
        header_index -= 1
    _check_header(grid, head, header_index, validators)
    return header_index


def _check_header(grid: Grid, head: list[Row], header_index: int, validators: Validators) -> None:
    """Raise ValueError if the header holds data, the separator is wrong, or the file is prose."""
    header, *body = rows = head[header_index:]
    header_line = grid.line_numbers[header_index]
    if (
        body
        and _is_data_row(header, validators)
        and not _is_numeric_header(header, body, validators)
    ):
        problem = f"The table has no header: {grid.describe_rows([header_index])} holds values."
        hint = (
            f"Pass header_line=0 to read it as data, or header_line={header_line} if these are "
            "the column names. If the separator is wrong, pass sep=."
        )
        raise ValueError(Diagnostic(problem, hint))
    for other_sep in ";\t".replace(grid.sep, "") if grid.sep else "":
        if all(other_sep in "".join(row) for row in rows[:4]):
            problem = f"The rows were split at {grid.sep!r}, but they also contain {other_sep!r}."
            raise ValueError(Diagnostic(problem, f"Pass sep={other_sep!r}."))
    sentence_count = sum(bool(re.search(r" \w+[.!]$", "".join(row))) for row in rows)
    is_ragged = np.ptp(grid.row_widths[header_index : header_index + 20]) > 0
    if not validators and sentence_count * 2 > len(rows) and is_ragged:
        raise build_format_error("prose", f"If it is a table, pass header_line={header_line}.")


def _is_after_empty_line(grid: Grid, row_index: int) -> bool:
    """Return whether more lines precede this row than the file's minimum line spacing."""
    line_numbers = grid.line_numbers
    return line_numbers[row_index] - line_numbers[row_index - 1] > np.diff(line_numbers[:40]).min()


def _drop_footnotes(grid: Grid, width: int, validators: Validators) -> None:
    """Drop the footnotes below the table, and warn about rows that may be footnotes.

    A footnote meets two of three criteria: it has a footnote's wording, it follows an empty
    line, or it has fewer than `width` cells.
    """
    start = max(len(grid) - 20, 1)
    first_footnote, ambiguous_rows = len(grid), list[int]()
    for index, row in reversed(list(enumerate(grid.get_rows(start, len(grid)), start))):
        texts, is_short = list(filter(None, row)), grid.row_widths[index] < width
        is_single_text = len(texts) == 1 < width and not any(
            is_valid(row[column]) for column, is_valid in validators.items()
        )
        if not is_short and not is_single_text:
            break
        is_sentence = is_single_text and len(texts[0].split()) > 2
        has_wording = bool(_FOOTNOTE_START.match(texts[0])) or is_sentence
        is_separated = is_single_text and _is_after_empty_line(grid, index)
        if sum([has_wording, is_separated, is_short]) > 1:
            first_footnote, ambiguous_rows = index, []
        elif has_wording or is_separated:
            ambiguous_rows.insert(0, index)
    if ambiguous_rows:
        warn_user(
            f"Kept {grid.describe_rows(ambiguous_rows)}, with one filled cell.",
            f"If that is a note, pass skip_lines={grid.line_numbers[ambiguous_rows].tolist()}.",
        )
    grid.drop_rows(range(first_footnote, len(grid)), "the notes below the table")


def _check_row_widths(grid: Grid, header: Row, last_used_column: int) -> None:
    """Raise ValueError for a row with too few or too many cells. Allow trailing separators."""
    is_last_column_named = header[last_used_column] and len(header) > 1
    widths = grid.row_widths
    is_ragged = widths <= last_used_column if is_last_column_named else widths != len(header)
    for cells in grid.table.columns[len(header) :]:
        is_ragged |= ~_find_blank_cells(cells)
    if is_ragged.any():
        index = int(is_ragged.argmax())
        problem = (
            f"The header has {len(header)} cells, but {grid.describe_rows([index])} has "
            f"{widths[index]}. Correct that row, and put text that contains {grid.sep!r} in "
            "quotation marks."
        )
        line_number = grid.line_numbers[index]
        hint = f"Or pass skip_lines=[{line_number}]. If the separator is wrong, pass sep=."
        raise ValueError(Diagnostic(problem, hint))


def _build_column_names(header: Row, used_columns: list[int]) -> dict[int, str]:
    """Return unique names by column index, as pandas makes them: "Unnamed: 0", "score.1"."""
    names = [" ".join(normalize("NFC", name).split()) for name in header]
    if "" not in names and len(set(names)) == len(names):
        return dict(enumerate(names))
    line = ",".join('"' + name.replace('"', '""') + '"' for name in names[used_columns[0] :])
    unique_names = dict(enumerate(pd.read_csv(StringIO(line)).columns, used_columns[0]))
    renamed = [
        unique_names[index]
        for index in used_columns
        if names[index] not in ("", unique_names[index])
    ]
    if renamed:
        warn_user(f"Some columns share a name, so the later ones are called {renamed[:10]}.")
    return {index: unique_names[index] for index in used_columns}
