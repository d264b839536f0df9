"""Detect rows of totals or means. "Total" may be a company's name, so the sums are verified."""

import re

import numpy as np

from course_utils.files.grid import Cells, Grid, match_cells
from course_utils.messages import warn_user

_SUM_WORD = (
    "(?:sub|sous|grand)?-?tota(?:l|ls|le|li|les|al|ux|lt)|(?:zwischen|gesamt|end)?summe|summa?|sum"
    "|somm[ae]|s[ou]ma|(?:ins)?gesamt|(?:gesamt|teil)?ergebnis|eindtotaal|razem|celkem|итого|合計"
)
_SUM_LABEL = (
    f"(?i: *(?:[^ ]+ ){{0,4}}(?:{_SUM_WORD})(?: ?[:*(].*)?|(?:{_SUM_WORD})(?: [^ ]+){{1,4}}) *"
)
_MEAN_LABEL = "(?i:(?:average|mean|mittelwert|durchschnitt|moyenne|media|promedio|gemiddelde):?)"
_TOTAL_LABEL = re.compile(f"{_SUM_LABEL}|{_MEAN_LABEL}")


def drop_total_rows(
    grid: Grid, text_columns: list[Cells], number_columns: list[np.ndarray]
) -> bool:
    """Drop the rows with both a total's label and a total's values, and return whether any exist.

    A row with only the label or only the values is kept, with a warning.
    """
    has_sum_label, has_mean_label = np.zeros((2, len(grid)), bool)
    for cells in text_columns:
        # A table with subtotals has one in its first or last 20 rows.
        sample = filter(None, {*cells[:20].to_pylist(), *cells[-20:].to_pylist()})
        if any(map(_TOTAL_LABEL.fullmatch, sample)):
            has_sum_label |= match_cells(cells, _SUM_LABEL)
            has_mean_label |= match_cells(cells, _MEAN_LABEL)
    rows = np.flatnonzero(has_sum_label | has_mean_label)
    has_decrease = (abs(values[-1]) < abs(values[-2]) for values in number_columns)
    if not rows.size and len(grid) > 3 and not any(has_decrease):  # The last row may be a total.
        rows = np.array([len(grid) - 1])
        value_counts, match_counts, sum_counts, _ = _count_aggregates(number_columns, rows)
        is_total = np.array([False])
        is_complete = value_counts == len(number_columns)
        may_be_total = (match_counts == value_counts) & (sum_counts > is_complete)
    elif 0 < len(rows) * 2 <= len(grid):  # A more frequent label is a category, as in "total loss".
        value_counts, match_counts, sum_counts, mean_counts = _count_aggregates(
            number_columns, rows
        )
        is_consistent = match_counts == value_counts
        is_verified = is_consistent & np.where(has_sum_label[rows], sum_counts > 0, mean_counts > 1)
        is_at_edge = (rows == 0) | (rows == np.arange(len(grid) - len(rows), len(grid)))
        # A single row in the middle of the table may equal a sum by chance.
        are_subtotals = len(rows) > 1 and is_consistent.all() and is_verified.any()
        is_total = value_counts > 0 if are_subtotals else is_verified & is_at_edge.all()
        is_plausible = has_sum_label[rows] | (mean_counts * 2 > value_counts)
        may_be_total = is_verified | (sum_counts > 1) | is_at_edge & is_plausible
    else:
        return False
    if kept_rows := rows[may_be_total & ~is_total].tolist():
        warn_user(
            f"Kept {grid.describe_rows(kept_rows)}, whose label or numbers suggest a total.",
            f"To leave it out, pass skip_lines={grid.line_numbers[kept_rows[:20]].tolist()}.",
        )
    grid.drop_rows(rows[is_total].tolist(), "totals")
    return bool(is_total.any())


def _count_aggregates(number_columns: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
    """Return four counts for each of `rows`.

    They count its finite values, the values that match any aggregate of the other rows, the
    non-trivial sums, and the non-trivial means.
    """
    counts = np.zeros((4, len(rows)), int)
    for column in number_columns:
        values, is_data = column[rows], np.isfinite(column)
        is_data[rows] = False
        cumulative_sums = np.where(is_data, column, 0).cumsum()
        mean = cumulative_sums[-1] / max(is_data.sum(), 1)
        # The tolerance allows for a spreadsheet that sums more digits than it exports.
        is_total, is_subtotal, is_mean = (
            np.isclose(values, aggregate, rtol=2e-3, atol=0)
            for aggregate in (cumulative_sums[-1], np.diff(cumulative_sums[rows], prepend=0), mean)
        )
        # Zero, the sum of one row and the mean of a constant column match trivially.
        is_sum = (is_total | is_subtotal & (np.diff(rows, prepend=-1) > 2)) & (values != 0)
        has_variance = (column[is_data] != mean).any()
        is_match = is_total | is_subtotal | is_mean
        counts += [np.isfinite(values), is_match, is_sum, is_mean & has_variance]
    return counts
