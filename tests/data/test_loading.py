"""The sources and arguments of `load_data`: paths, course tables and DataFrames."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from course_utils import load_data
from course_utils.data import tables
from course_utils.data.originals import DATA_SETS, ORIGINALS


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_file_takes_precedence_over_course_table(tmp_path):
    assert load_data("iris.csv").shape == (150, 5)
    (tmp_path / "iris.csv").write_text("a,b\n1,2\n")
    assert load_data("iris.csv").shape == (1, 2)


@pytest.mark.parametrize(
    ("table_name", "suggestion"), [("irsi.csv", "iris.csv"), ("rent.csv", "rents.csv")]
)
def test_unknown_name_suggests_close_matches(tmp_path, table_name, suggestion):
    (tmp_path / "rents.csv").touch()
    with pytest.raises(FileNotFoundError, match=f"Did you mean '{suggestion}'"):
        load_data(table_name)


@pytest.mark.parametrize(
    "source", ["no/such/directory/iris.csv", "a,b\n" * 500, "~$book.xlsx"], ids=range(3)
)
def test_nonexistent_path_raises(source):
    with pytest.raises(FileNotFoundError, match="not found"):
        load_data(source)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (".", {}, "directory"),
        ([1, 2], {}, "not a list"),
        (pd.DataFrame(), {}, "empty"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "Duplicate"),
        ("iris.csv", {"sep": ";;"}, "one character"),
        ("iris.csv", {"decimal": "'"}, "decimal must"),
        ("iris.csv", {"dayfirst": "no"}, "dayfirst must"),
        ("iris.csv", {"text": "id"}, "text must .* 'id'"),
        ("iris.csv", {"skip_lines": 3}, "skip_lines must .* 3"),
        ("iris.csv", {"earliest_year": 19}, "earliest_year must"),
    ],
)
def test_invalid_argument_raises(source, options, message):
    with pytest.raises(ValueError, match=message):
        load_data(source, **options)


def test_dataframe_is_copied_unchanged():
    frame = pd.DataFrame(
        {"index": [0, 1], "Unnamed: 0": [1, 2], "a": ["1,5", "NA"], 7: [1, 2]}, index=[9, 4]
    )
    loaded = load_data(frame)
    assert_frame_equal(loaded, frame)
    loaded.loc[9, 7] = 0
    assert frame.loc[9, 7] == 1


@pytest.mark.filterwarnings("ignore:Column")
@pytest.mark.parametrize(
    "table_name",
    [
        pytest.param(name, marks=() if name == "iris.csv" else pytest.mark.slow)
        for name in tables.TABLE_NAMES
    ],
)
@pytest.mark.parametrize("is_simulated", [True, pytest.param(False, marks=pytest.mark.originals)])
def test_exported_course_table_round_trips(monkeypatch, table_name, is_simulated):
    monkeypatch.setattr(tables, "simulated_data_sets", set(DATA_SETS) if is_simulated else set())
    table = load_data(table_name)
    if is_simulated and table_name.startswith("covid"):  # Only the original mixes date formats.
        table = table.drop(columns="Last Update")
    table.to_csv("export.csv", index=False)
    # GSM8K's answers are numbers stored as text, and its questions have no-break spaces.
    text_columns = list(table.select_dtypes("str")) if table_name.startswith("gsm8k") else []
    assert_frame_equal(load_data("export.csv", text=text_columns), table, rtol=1e-14)


@pytest.mark.slow
@pytest.mark.originals
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("original_name", "table_name"), [("bank", "bank_data.csv"), ("melbourne", "melb_data.csv")]
)
def test_original_file_loads_like_course_table(original_name, table_name):
    from_file = load_data(ORIGINALS[original_name].fetch_file())
    assert_frame_equal(from_file.reset_index(drop=True), load_data(table_name))
