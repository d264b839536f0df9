"""A random table from `DataFrame.to_csv` loads unchanged, or with a warning or an error."""

import csv
import os
import warnings
from random import Random

import numpy as np
import pandas as pd
import pytest

from course_utils import load_data

TABLE_COUNT = int(os.environ.get("ROUND_TRIPS", 400))

VALUE_GENERATORS = [
    lambda rng: rng.randrange(-50, 5000),
    lambda rng: rng.randrange(4),
    lambda rng: round(rng.gauss(0, 300), rng.randrange(6)),
    lambda rng: rng.random() * 10 ** rng.randrange(-20, 20),
    lambda rng: rng.random() < 0.5,
    lambda rng: rng.choice(["yes", "no", "Genève", "New York"]),
    lambda rng: pd.Timestamp("2024-01-01") + pd.Timedelta(hours=rng.randrange(9999)),
    lambda rng: pd.Timedelta(seconds=rng.randrange(-(10**6), 10**6)),
]
VERSION_STRINGS = ["3.1", "3.10", "3.9", "1e5", "1.2.3"]
EDGE_CASE_GROUPS = [
    ["a, b", "c;d", "e\tf", "g|h", 'say "hi"', '"Big" one', "two\nlines", "x\r\ny", 'a\\"b', "\\"],
    [" a", "b ", " ", "a\u00a0b", "e\u0301", "a\0b", "# tag", "A 1", "B 22"],
    ["1,2", "2,10", "2,1", "1,234", "1.234,5"],
    VERSION_STRINGS,
    ["2-", "1", "3", "2+", "+1", "(4)", "−5", "1 000", "1'000"],
    ["5%", "12%", "$5", "6 EUR", "7 kg", "Fr. 3.-"],
    ["007", "120", "0x1F", "-01", "9007199254740993", "12345678901234567890123"],
    ["NA", "None", "none", "null", "nan", "NAN", "n.a.", "-", "?", "#N/A", "inf", "1", "2"],
    ["vero", "falso", "WAHR", "True", "false"],
    ["12.13.14", "13-4-15", "3/15/24", "1 Mar 20"],
]
FOOTER_LABELS = [
    "Total",
    "Mean",
    "A) Bern",
    "Source: town hall",
    "* guess",
    "It is a long remark",
    "(kg)",
]
COLUMN_NAMES = [
    "town",
    "sale price",
    "y",
    "id",
    "n, all",
    "# of rooms",
    "2024",
    "index",
    "Total",
    "größe",
]


def generate_column(rng, row_count):
    generate_value = rng.choice(VALUE_GENERATORS)
    edge_cases = rng.sample(rng.choice(EDGE_CASE_GROUPS), rng.randint(1, 4))
    edge_case_rate, missing_rate = rng.choice([0, 0, 0, 0.2, 1]), rng.choice([0, 0, 0.2])
    if rng.random() < 0.1:
        edge_cases = [
            "".join(rng.choices('01.,-" ae%;\n', k=rng.randint(1, 5))) for _ in edge_cases
        ]
    cells = [
        rng.choice(edge_cases) if rng.random() < edge_case_rate else generate_value(rng)
        for _ in range(row_count)
    ]
    return [None if rng.random() < missing_rate else cell for cell in cells]


def generate_table(rng):
    row_count = rng.choice([1, 2, 3, 5, 8, 25])
    columns = {
        name: generate_column(rng, row_count)
        for name in rng.sample(COLUMN_NAMES, rng.randint(1, 4))
    }
    if rng.random() < 0.25:
        for column_index, cells in enumerate(columns.values()):
            total = sum(cell for cell in cells if isinstance(cell, int | float))
            cells.append(rng.choice([None, total] if column_index else FOOTER_LABELS))
    return pd.DataFrame(columns, dtype=object)


def is_equivalent(value, written, pandas_value):
    """Return whether `value` equals the `written` string, or pandas' conversion of it."""
    if pd.isna(value):
        return pd.isna(pandas_value) or not written.strip()
    if isinstance(value, str):
        return value == written
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return value == type(value)(written)
    if isinstance(value, bool | np.bool_):
        return str(value).lower() == written.lower()
    return value == (float(written) if isinstance(value, float) else int(written))


@pytest.mark.slow
def test_random_table_round_trips_or_is_reported(tmp_path):
    path, silent_count = tmp_path / "table.csv", 0
    for seed in range(TABLE_COUNT):
        rng = Random(seed)
        table = generate_table(rng)
        # A single column has no separator to detect.
        sep = rng.choice(",,,\t") if table.shape[1] > 1 else ","
        quoting = rng.choice([csv.QUOTE_MINIMAL] * 4 + [csv.QUOTE_ALL])
        table.to_csv(path, index=False, sep=sep, quoting=quoting, lineterminator="\n")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                loaded = load_data(path)
            except ValueError as error:
                assert any(verb in str(error).lower() for verb in ("pass ", "export ")), (
                    seed,
                    error,
                )
                continue
        assert all(warning.filename == "course_utils" for warning in caught), seed
        if caught:
            continue
        silent_count += 1
        assert (list(loaded), len(loaded)) == (list(table), len(table)), seed
        pandas_table = pd.read_csv(path, sep=sep, dtype=str, skip_blank_lines=False)
        for name in table:
            written = ["" if cell is None else str(cell) for cell in table[name]]
            cells = list(zip(loaded[name], written, pandas_table[name], strict=True))
            assert all(is_equivalent(*cell) for cell in cells), (seed, cells)
            # Distinct strings such as 3.1 and 3.10 must give distinct values.
            codes = [(value, text) for value, text, _ in cells if text in VERSION_STRINGS]
            assert len({value for value, _ in codes}) == len({text for _, text in codes}), seed
    # Without this bound, a reader that warns about every table would pass.
    assert silent_count > TABLE_COUNT / 3
