"""Loading workbooks, Parquet and gzip files; unsupported formats; and the size limit."""

import datetime as dt
import gzip
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import xlwt
from openpyxl import Workbook, load_workbook
from pandas.testing import assert_frame_equal

from course_utils import load_data
from course_utils.files import format_detection

pytestmark = pytest.mark.filterwarnings("error")

TABLE = pd.DataFrame(
    {
        "region": ["NA", "None", "EU"],
        "code": ["007", "120", "045"],
        "count": [3, 1, 20],
        "ratio": [1.234, 2.345, -3.456],
        "day": pd.to_datetime(["2024-01-02 00:00", "2024-02-01 10:30", None]),
        "sold": [True, False, True],
    }
)


@pytest.fixture
def workbook_factory(tmp_path):
    def write_workbook(merged_range=None, **sheets):
        book = Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            if merged_range:
                sheet.merge_cells(merged_range)
        book.save(tmp_path / "book.XLSX")
        return tmp_path / "book.XLSX"

    return write_workbook


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_workbook_preserves_dtypes(tmp_path, options):
    TABLE.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    assert_frame_equal(load_data(tmp_path / "a.xlsx", **options), TABLE)


def test_workbook_warnings_use_sheet_row_numbers(workbook_factory):
    path = workbook_factory(
        a=[[], ["Sales"], ["k", "n"], ["a", 1], ["b", "#DIV/0!"], ["c", 4], ["Total", 5]]
    )
    with pytest.warns(UserWarning) as caught:
        np.testing.assert_array_equal(load_data(path)["n"], [1, np.nan, 4])
    title_warning, total_warning, cell_warning = (str(warning.message) for warning in caught)
    assert "row 2" in title_warning
    assert "row 7" in total_warning
    assert "'#DIV/0!' in row 5" in cell_warning


def test_ambiguous_number_in_text_cell_requires_decimal(workbook_factory):
    path = workbook_factory(a=[["x", "n"], [0.5, "1.234"], [1.5, "2.345"]])
    with pytest.raises(ValueError, match="'1.234' in row 2 .* decimal="):
        load_data(path)
    assert load_data(path, decimal=",").to_dict("list") == {"x": [0.5, 1.5], "n": [1234, 2345]}


def test_merged_cell_value_is_copied_to_each_row(workbook_factory):
    path = workbook_factory(
        merged_range="A2:A3", a=[["k", "day"], ["a", dt.date(2024, 1, 2)], [None, None], ["b"]]
    )
    assert load_data(path)["k"].tolist() == ["a", "a", "b"]


def test_workbook_reads_durations_and_mixed_text_column(workbook_factory):
    durations = [dt.timedelta(days=1, seconds=8100), dt.timedelta(seconds=90), None]
    path = workbook_factory(
        a=[["took", "code"], *zip(durations, [1.234, "abc", "de"], strict=True)]
    )
    expected = pd.DataFrame({"took": durations, "code": ["1.234", "abc", "de"]})
    assert_frame_equal(load_data(path), expected)


def test_uncached_formulas_and_hidden_rows_warn(workbook_factory):
    path = workbook_factory(a=[["a", "b"], [1, "=A2*2"], [2, 4]])
    with pytest.warns(UserWarning, match="formulas without a saved value"):
        load_data(path)
    book = load_workbook(workbook_factory(a=[["a", "b"], [1, 2], [2, 4]]))
    book["a"].row_dimensions[2].hidden = True
    book.save(path)
    with pytest.warns(UserWarning, match="hidden rows"):
        assert len(load_data(path)) == 2


def test_single_column_workbook_preserves_missing_value(workbook_factory):
    path = workbook_factory(a=[["prediction"], [0.1], [], [0.3]])
    np.testing.assert_array_equal(load_data(path)["prediction"], [0.1, np.nan, 0.3])


def test_gzip_file_round_trips(tmp_path):
    TABLE.to_csv(tmp_path / "a.csv.gz", index=False)
    assert_frame_equal(load_data(tmp_path / "a.csv.gz"), TABLE)


def test_ods_file_round_trips(tmp_path):
    TABLE.to_excel(tmp_path / "a.ods", index=False)
    assert_frame_equal(load_data(tmp_path / "a.ods"), TABLE)


def test_xls_file_loads(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    for row_index, row in enumerate([("town", "ratio"), ("Köln", 1.234)]):
        sheet.write(row_index, 0, row[0])
        sheet.write(row_index, 1, row[1])
    book.save(tmp_path / "a.xls")
    assert load_data(tmp_path / "a.xls").to_dict("list") == {"town": ["Köln"], "ratio": [1.234]}


def test_sheet_option_selects_by_name_or_index(workbook_factory):
    path = workbook_factory(old=[["a", "b"], [1, 2]], new=[["a", "b"], [3, 4]])
    with pytest.raises(ValueError, match=r"\['old', 'new'\].*sheet="):
        load_data(path)
    assert load_data(path, sheet="new")["a"][0] == load_data(path, sheet=2)["a"][0] == 3
    with pytest.raises(ValueError, match="'newer'.*'new'"):
        load_data(path, sheet="newer")
    with pytest.raises(ValueError, match="empty"):
        load_data(path, sheet=0)
    with pytest.raises(ValueError, match="empty"):
        load_data(workbook_factory())


def test_parquet_preserves_dtypes_and_index(tmp_path):
    path = tmp_path / "a.parquet"
    indexed_by_year = TABLE.set_axis(range(2019, 2022))
    indexed_by_year.to_parquet(path)
    assert_frame_equal(load_data(path), indexed_by_year)
    for table in (TABLE, TABLE.set_index("region")):
        table.to_parquet(path)
        assert_frame_equal(load_data(path), TABLE)
    pd.DataFrame({"price": [Decimal("1.10")]}).to_parquet(path)
    assert load_data(path)["price"].tolist() == [1.1]


@pytest.mark.parametrize(
    ("content", "description"),
    [
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "image"),
        (b"\xff\xd8\xff\xe0", "image"),
        (b'[{"a": 1}, {"a": 2}]', "JSON"),
        (b'{\n "a": [1, 2]\n}', "JSON"),
        (b"<!DOCTYPE html><table></table>", "HTML"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "password"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "damaged gzip"),
        (b"\xfd7zXZ\0", "archive"),
        (b"PK\x03\x04cut off", "damaged workbook"),
        (b"PAR1\x15cut off", "damaged Parquet"),
        (bytes(range(256)) * 4, "binary"),
        (bytes(range(128)) * 4, "binary"),
    ],
    ids=range(13),
)
def test_unsupported_format_raises(tmp_path, content, description):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(ValueError, match=f"{description}.* not a table"):
        load_data(tmp_path / "a.csv")


def test_zip_archive_raises(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "a,b\n1,2\n")
    with pytest.raises(ValueError, match="zip archive"):
        load_data(tmp_path / "a.zip")


@pytest.mark.parametrize("writer", ["to_csv", "to_excel", "to_parquet"])
def test_byte_limit_applies_to_uncompressed_size(tmp_path, monkeypatch, writer):
    path = tmp_path / "a.xlsx"
    getattr(pd.DataFrame({"text": ["word" * 25] * 1000, "n": 1}), writer)(path, index=False)
    monkeypatch.setattr(format_detection, "MAX_BYTES", 50_000)
    assert writer == "to_csv" or path.stat().st_size < 50_000
    with pytest.raises(ValueError, match="too large.* limit"):
        load_data(path)


def test_cell_limit_is_checked_before_parsing(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("a,b,c\n" + "1,2,3\n" * 99)
    monkeypatch.setattr(format_detection, "MAX_CELLS", 299)
    monkeypatch.delattr("pyarrow.csv.read_csv")
    with pytest.raises(ValueError, match="too large: 300 cells"):
        load_data(tmp_path / "a.csv")


def test_distant_empty_cell_is_ignored(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["A2"] = "a", 1
    book.active["IV1048576"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    assert load_data(tmp_path / "a.xlsx").shape == (1, 1)


def test_distant_filled_cell_exceeds_cell_limit(tmp_path):
    book = Workbook()
    book.active["A1"] = book.active["XFD20000"] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="too large: 327,680,000 cells"):
        load_data(tmp_path / "a.xlsx")
