"""The result of `load_data` does not depend on the size of the file."""

import csv
import re
import warnings

import clevercsv
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from course_utils import load_data

REGULAR_CELLS = {"integer": ["5", "120", "43"], "decimal": ["1.5", "20.25"], "label": ["yes", "no"]}
EDGE_CASES = [
    "007",
    "9007199254740993",
    "",
    "NA",
    '"Big" one',
    ' "a, b"',
    '"a\nb"',
    "#DIV/0!",
    "0x1F",
]
CELL_STRATEGY = st.sampled_from(
    [*EDGE_CASES, "1.234", '"1,234"', "7%", " 5 ", "Yes", "é", "2024-01-31", "nan"]
)


def load_with_last_cells(path, column_type, row_count, cells):
    """Return the last rows and the messages, with lines and counts relative to `row_count`."""
    rows = "".join(f"{'a label ' * 12}x,{cell}\n" for cell in REGULAR_CELLS[column_type])
    row_count -= row_count % len(REGULAR_CELLS[column_type])
    body = rows * (row_count // len(REGULAR_CELLS[column_type])) + "".join(
        f"x,{cell}\n" for cell in cells
    )
    path.write_text("name,value\n" + body, encoding="utf-8")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            last_rows, messages = load_data(path)[row_count - 6 :].reset_index(drop=True), []
        except ValueError as error:
            last_rows, messages = pd.DataFrame(), [str(error)]
    all_messages = " ".join(messages + [str(warning.message) for warning in caught])
    # A warning about all the regular rows counts them, so its count depends on `row_count`.
    all_messages = re.sub(
        r"(?<=\(and )[\d,]+",
        lambda match: str((int(match[0].replace(",", "")) + 1) % row_count),
        all_messages,
    )
    line_number = r"(?:(?<=line )|(?<=lines=\[))\d+"
    return last_rows, re.sub(
        line_number, lambda match: str(max(int(match[0]) - row_count, 0)), all_messages
    )


@pytest.mark.slow
def test_last_cells_load_identically_in_small_and_large_files(tmp_path):
    @settings(derandomize=True, max_examples=40, deadline=None, database=None)
    @given(
        st.sampled_from(list(REGULAR_CELLS)),
        st.lists(CELL_STRATEGY | st.text('01.,-" ae%', max_size=6), min_size=1, max_size=3),
    )
    @example("integer", ["007"])
    @example("integer", ["7%"])
    @example("integer", ["9007199254740993", ""])
    @example("label", ['"Big" one', ' "a, b"'])
    def check_cells(column_type, cells):
        small, small_messages = load_with_last_cells(tmp_path / "a.csv", column_type, 30, cells)
        large, large_messages = load_with_last_cells(tmp_path / "a.csv", column_type, 30_000, cells)
        assert_frame_equal(small, large, check_exact=True)
        assert small_messages == large_messages

    check_cells()


@pytest.mark.parametrize(
    ("column_type", "cells", "expected"),
    [
        ("integer", ["007"], ["007"]),
        ("integer", ["", "9007199254740993"], [pd.NA, 9007199254740993]),
        ("label", ['"Big" one', ' "a, b"', '5" tall'], ['"Big" one', "a, b", '5" tall']),
    ],
)
def test_edge_cases_at_end_of_large_file_preserve_their_values(
    tmp_path, column_type, cells, expected
):
    last_rows, _ = load_with_last_cells(tmp_path / "a.csv", column_type, 30_000, cells)
    assert last_rows["value"][6:].tolist() == expected


def test_long_cell_in_ragged_row_leaves_field_size_limits_unchanged(tmp_path):
    limits = csv.field_size_limit(), clevercsv.field_size_limit()
    long_text = 'one, "two"\n' * 20_000 + "end"
    quoted = long_text.replace('"', '""')
    (tmp_path / "a.csv").write_text(f'text,n\na,1\nb,2\n"{quoted}",3,\nc,4\n', newline="")
    assert load_data(tmp_path / "a.csv")["text"].tolist() == ["a", "b", long_text, "c"]
    assert (csv.field_size_limit(), clevercsv.field_size_limit()) == limits


@pytest.mark.slow
def test_wide_table_round_trips(tmp_path):
    table = pd.DataFrame([[row + 0.5 * column for column in range(2308)] for row in range(20)])
    table.add_prefix("gene ").to_csv(tmp_path / "a.csv", index=False)
    assert_frame_equal(load_data(tmp_path / "a.csv"), table.add_prefix("gene "))
