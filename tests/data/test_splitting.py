"""The train-test split of `prep_data`, and its argument validation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal, assert_series_equal
from sklearn.model_selection import train_test_split

from course_utils import prep_data


def build_pet_table(n_rows=12):
    columns = {"size": np.arange(n_rows) * 1.5, "Kind": np.resize(["cat", "dog", "dog"], n_rows)}
    return pd.DataFrame(columns, index=np.arange(n_rows)[::-1] * 10)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    st.integers(12, 300), st.sampled_from([2 / 3, 0.7, 0.29, 5]), st.integers(0, 99), st.booleans()
)
def test_split_matches_train_test_split(n_rows, train_size, seed, stratify):
    table = build_pet_table(n_rows)
    X, y = table[["size"]], table["Kind"]
    actual = prep_data(table, "Kind", train_size=train_size, seed=seed, stratify=stratify)
    expected = train_test_split(
        X, y, train_size=train_size, random_state=seed, stratify=y if stratify else None
    )
    for index, assert_equal in enumerate([assert_frame_equal] * 2 + [assert_series_equal] * 2):
        assert_equal(actual[index], expected[index])
    assert_frame_equal(table, build_pet_table(n_rows))


def test_default_split_with_case_insensitive_target():
    expected, _ = train_test_split(build_pet_table()["Kind"], train_size=2 / 3, random_state=1234)
    assert_series_equal(prep_data(build_pet_table(), " kind")[2], expected)


def test_options_are_passed_to_load_data(tmp_path):
    (tmp_path / "a.csv").write_text("x;y\n1.234;a\n1.234;b\n")
    assert prep_data(tmp_path / "a.csv", "y", decimal=",")[0]["x"].tolist() == [1234]


def test_rows_with_missing_target_are_dropped_with_warning():
    table = build_pet_table()
    table.loc[30, "Kind"] = None
    with pytest.warns(UserWarning, match="Left out 1 of 12 rows"):
        X_train, X_test, _, _ = prep_data(table, "Kind")
    assert sorted([*X_train.index, *X_test.index]) == sorted(table.index.drop(30))


def test_train_rows_are_positional_indices():
    X_train, X_test, y_train, _ = prep_data(build_pet_table(4), "Kind", train_rows=[2, 0])
    assert X_train.index.tolist() == y_train.index.tolist() == [10, 30]
    assert X_test.index.tolist() == [20, 0]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (build_pet_table(), {"target": "knid"}, "'knid'.*mean 'Kind'"),
        (build_pet_table(), {"target": ["Kind"]}, "target.*list"),
        (build_pet_table().assign(KIND=1), {"target": "kind"}, "'kind'.*'Kind', 'KIND'"),
        (build_pet_table()[["Kind"]], {}, "no features.*'Kind'"),
        (build_pet_table(1), {}, "1 with a value for 'Kind'"),
        (build_pet_table(), {"train_size": 1.5}, "train_size.*between 0 and 1.*1.5"),
        (build_pet_table(), {"train_size": 80}, "train_size=80.*no test rows"),
        (build_pet_table(), {"train_size": 0.01}, "train_size=0.01.*no training rows"),
        (
            build_pet_table(3).replace("cat", "emu"),
            {"stratify": True},
            "'emu'.*merge.*stratify=False",
        ),
        (
            build_pet_table(),
            {"stratify": True, "train_size": 11},
            "stratify=True.*smaller part has 1",
        ),
        (build_pet_table(), {"stratify": build_pet_table()["Kind"]}, "stratify.*Series"),
        (build_pet_table(), {"stratify": True, "train_rows": [0]}, "stratify=True.*train_rows"),
        (build_pet_table(), {"train_rows": [1, 12]}, "train_rows.* 12,.*0 to 11.*subtract 1"),
        (build_pet_table(), {"train_rows": [1, 1]}, "train_rows.* 1 more than once"),
        (build_pet_table(), {"train_rows": [True] * 12}, "train_rows.*booleans"),
        (build_pet_table(), {"train_rows": []}, "train_rows.*whole numbers"),
        (build_pet_table(), {"train_rows": range(12)}, "train_rows.*no test rows"),
    ],
)
def test_invalid_argument_raises_value_error(table, options, message):
    with pytest.raises(ValueError, match=message):
        prep_data(table, **{"target": "Kind", **options})
