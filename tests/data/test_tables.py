import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from course_utils import load_data, prep_data
from course_utils.data import tables
from course_utils.data.originals import DATA_SETS
from course_utils.data.tables import TABLE_BUILDERS

SLOW_TABLES = {"covid_19_data.csv", "dbpedia_judgments.csv"}
SIMULATED_TABLES = [
    pytest.param(name, marks=pytest.mark.slow if name in SLOW_TABLES else ())
    for name in TABLE_BUILDERS
]


@pytest.mark.originals
@pytest.mark.parametrize(
    ("table_name", "shape"),
    [
        ("covid_19_data.csv", (4247, 8)),
        ("bank_data.csv", (41188, 21)),
        ("bank_data_prep.csv", (9860, 63)),
        ("melb_data.csv", (18396, 21)),
        ("melb_data_prep.csv", (18393, 29)),
    ],
)
def test_tables_load_from_any_working_directory(table_name, shape, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_data(table_name).shape == shape


def test_iris_matches_scikit_learn():
    iris, bundled = load_data("iris.csv"), load_iris()
    assert (iris.drop(columns="species").to_numpy() == bundled.data).all()
    assert list(iris["species"]) == list(bundled.target_names[bundled.target])


@pytest.mark.originals
@pytest.mark.parametrize("table_name", SIMULATED_TABLES)
def test_simulated_table_has_original_dtypes(table_name, monkeypatch):
    original = load_data(table_name)
    monkeypatch.setattr(tables, "simulated_data_sets", set(DATA_SETS))
    pd.testing.assert_series_equal(load_data(table_name).dtypes, original.dtypes)


@pytest.mark.parametrize("table_name", SIMULATED_TABLES)
def test_simulated_table_is_deterministic_and_prints_notice(table_name, practice, capsys):
    pd.testing.assert_frame_equal(load_data(table_name), load_data(table_name))
    assert capsys.readouterr().out.count(f"{table_name} is simulated") == 2


def test_tables_have_imbalance_drift_leakage_and_skew(data_variant):
    calls = load_data("bank_data.csv")
    is_positive, split_index = calls["y"] == "yes", len(calls) * 2 // 3
    assert is_positive.mean() < 0.15
    assert is_positive[split_index:].mean() > 3 * is_positive[:split_index].mean()
    assert roc_auc_score(is_positive, calls["duration"]) > 0.8
    assert load_data("melb_data.csv")["Price"].skew() > 1
    covid = load_data("covid_19_data.csv")
    hubei = covid[covid["Province/State"] == "Hubei"]
    assert hubei["Deaths"].is_monotonic_increasing
    assert hubei["Deaths"].sum() > covid["Deaths"].sum() / 2


@pytest.mark.slow
def test_bank_model_degrades_after_launch_and_improves_with_retraining(data_variant):
    calls = load_data("bank_data.csv").drop(columns="duration")
    calls = pd.get_dummies(calls.assign(y=calls["y"] == "yes"))
    split_index = len(calls) * 2 // 3

    def fit_predictor(rows):
        model = HistGradientBoostingClassifier(early_stopping=True, random_state=1234)
        model.fit(rows.drop(columns="y"), rows["y"])
        return lambda new: model.predict_proba(new.drop(columns="y"))[:, 1]

    X_train, X_test, _, y_test = prep_data(calls[:split_index], "y")
    launch_model = fit_predictor(calls.loc[X_train.index])
    windows = []
    for start in range(split_index, len(calls), 2000):
        new, retrained = calls[start : start + 2000], fit_predictor(calls[start - 6000 : start])
        aucs = [roc_auc_score(new["y"], model(new)) for model in (launch_model, retrained)]
        windows.append([new["y"].mean(), launch_model(new).mean(), *aucs])
    base_rate, forecast, old_auc, new_auc = np.transpose(windows)

    assert base_rate.min() < 0.1 and base_rate.max() > 0.4 and forecast.max() < 0.25
    assert old_auc.mean() < roc_auc_score(y_test, launch_model(calls.loc[X_test.index]))
    assert old_auc.mean() + 0.02 < new_auc.mean() < 0.7


def test_missing_original_raises_instead_of_simulating(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_DATA_DIR", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="start.py data"):
        load_data("bank_data.csv")
