"""Lesson 14, run on its examples and on user-supplied tables and predictions."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from course_utils import paths
from course_utils.settings import SettingsError
from support.lessons import get_lesson_path, read_notebook, run_cells, run_lesson

CELLS = [
    cell.source for cell in read_notebook(get_lesson_path("14")).cells if cell.cell_type == "code"
]
TABLE_SECTION_INDEX = next(i for i, source in enumerate(CELLS) if source.startswith("SOURCE = "))
SETUP_CELLS = CELLS[:2]
EMPTY_SETTINGS = dict.fromkeys(["POSITIVE", "TIME", "GROUP", "SUBGROUP"])


def run_with_settings(cells, settings):
    """Replace the assignment of each name in `settings`, then run `cells`."""
    for name, value in settings.items():
        (index,) = [i for i, source in enumerate(cells) if re.search(f"^{name} = ", source, re.M)]
        cells[index] = re.sub(f"(?m)^{name} = .*", lambda _: f"{name} = {value!r}", cells[index])  # noqa: B023
    return run_cells(cells)


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The lesson saves a report.


@pytest.fixture
def table_runner(tmp_path):
    def run_on_table(table, target, task="numbers", **settings):
        table.to_csv(tmp_path / "mine.csv", index=False)
        file_settings = {
            "SOURCE": str(tmp_path / "mine.csv"),
            "TARGET": target,
            "TASK": task,
            "LEAVE_OUT": [],
        }
        return run_with_settings(
            [*SETUP_CELLS, *CELLS[TABLE_SECTION_INDEX:]], EMPTY_SETTINGS | file_settings | settings
        )

    return run_on_table


@pytest.fixture
def predictions_runner(tmp_path):
    def run_on_predictions(table, **settings):
        table.to_csv(tmp_path / "mine.csv", index=False)
        file_settings = {
            "PREDICTIONS": str(tmp_path / "mine.csv"),
            "TRUTH": "y",
            "PREDICTED": ["p"],
        }
        return run_with_settings(
            CELLS[:TABLE_SECTION_INDEX], EMPTY_SETTINGS | file_settings | settings
        ).review

    return run_on_predictions


def get_verdict(report, metric, against="baseline", model="forest"):
    """Return the verdict on all rows, which precedes the subgroups' verdicts."""
    pairs = report.differences.groupby(["model", "against", "metric"])["verdict"].first()
    return pairs[model, against, metric]


def get_score(report, metric, model):
    return report.scores.groupby(["model", "metric"])["estimate"].first()[model, metric]


def build_house_table(n_rows):
    rng = np.random.default_rng(0)
    sqft = rng.choice(np.arange(500, 4000), n_rows, replace=False)
    price = 150 * sqft + rng.normal(0, 20_000, n_rows).round()
    return pd.DataFrame({"sqft": sqft, "age": rng.integers(60, size=n_rows), "price": price})


def test_example_results_match_text(data_variant):
    lesson = run_lesson("14", data_variant)
    review, report = lesson.review, lesson.report
    assert roc_auc_score(lesson.sent["diagnosis"] == "malignant", 1 - lesson.sent["risk"]) < 0.1
    estimates = [get_score(review, "roc_auc", "risk"), get_score(review, "recall", "risk")]
    estimates.append(estimates[0] - get_score(review, "roc_auc", "old risk"))
    assert np.round(estimates, 2).tolist() == [0.95, 0.81, 0.01]
    assert "weakest in 'smaller', with AUC 0.7" in review.summary
    cost_difference = lesson.priced.differences.iloc[0]
    assert cost_difference["estimate"] < 0 and cost_difference["verdict"] == "unclear"
    assert (
        get_score(lesson.priced, "cost", "baseline")
        == (lesson.sent["diagnosis"] == "benign").mean()
    )
    assert "weakest in 'h'" in report.summary
    assert lesson.rows.groupby("Type")["Price"].mean().idxmax() == "h"
    assert lesson.skill.max() < 0.6 and lesson.skill[lesson.LEAVE_OUT].max() < 0.05
    assert lesson.X_train["Date"].max() < lesson.X_test["Date"].min()
    assert get_verdict(report, "mae") == get_verdict(report, "mae", "last time") == "better"
    assert get_score(report, "mae", "forest") < 0.7 * get_score(report, "mae", "baseline")
    predicted = lesson.predictions["forest"]
    errors, is_expensive = (lesson.y_test - predicted).abs(), predicted > np.median(predicted)
    assert errors[is_expensive].mean() > 1.5 * errors[~is_expensive].mean()


def test_inverted_probabilities_are_reported(predictions_runner):
    rng = np.random.default_rng(0)
    y_true = rng.integers(2, size=500)
    review = predictions_runner(
        pd.DataFrame({"y": y_true, "p": expit(1 - 2.3 * y_true + rng.normal(size=500))})
    )
    assert get_score(review, "roc_auc", "p") == pytest.approx(0.052, abs=0.02)
    assert get_verdict(review, "roc_auc", model="p") == "worse"
    assert "column of predict_proba" in review.notes[0]


def test_autocorrelated_forecasts_are_compared_by_region(predictions_runner):
    rng = np.random.default_rng(0)
    sales = pd.DataFrame({"day": pd.date_range("2026", periods=300).repeat(2)})
    sales["region"], sales["y"] = ["north", "south"] * 300, rng.normal(100, 20, 600)
    block_noise = np.repeat(rng.normal(size=60), 10) * np.where(sales["region"] == "south", 3, 2)
    sales["old"], sales["new"] = sales["y"] + 3 * block_noise, sales["y"] + block_noise
    settings = {"PREDICTED": ["old", "new"], "SUBGROUP": "region"}
    assert "the interval was widened" in predictions_runner(sales, **settings).summary
    for extra_settings in ({}, {"TIME": "day"}, {"GROUP": False}):
        summary = predictions_runner(sales, **settings | extra_settings).summary
        assert "'new' is better than 'old'" in summary and "weakest in 'south'" in summary


def test_multiclass_probabilities_with_missing_label_and_custom_baseline(predictions_runner):
    rng = np.random.default_rng(0)
    y_true, names = rng.integers(3, size=300), ["p0", "p1", "p2"]
    table = pd.DataFrame(
        softmax(2 * np.eye(3)[y_true] + rng.normal(size=(300, 3)), 1), columns=names
    )
    table = table.assign(y=pd.Series(y_true).mask(table.index == 7), baseline=0)
    with pytest.raises(SettingsError, match=r"\[\['p0', 'p1', 'p2'\]\]"):
        predictions_runner(table, PREDICTED=names)
    review = predictions_runner(table, PREDICTED=[names, "baseline"])
    assert "On accuracy" in review.summary and "better than your baseline" in review.summary
    assert set(review.scores["rows"]) == {299}


def test_imbalanced_classes_are_summarized_by_auc_without_lag_baseline(table_runner):
    rng = np.random.default_rng(0)
    calls = rng.normal(size=4000)
    churned = (rng.random(4000) < expit(0.7 * calls - 2.2)).astype(int)
    joined = pd.date_range("2024", periods=4000, freq="4h")
    table = pd.DataFrame({"joined": joined, "calls": calls, "churned": churned})
    report = table_runner(table, "churned", "classes", TIME="joined", LEAVE_OUT=["joined"]).report
    assert report.summary.startswith("On AUC, 'forest' is better than guessing: 0.6")
    assert set(report.scores["model"]) == {"forest", "baseline"}
    assert "But on F1" not in report.summary


def test_time_series_is_compared_with_lag_baseline(table_runner):
    weeks = np.arange(900)
    noise = np.random.default_rng(0).normal(0, 0.3, 900)
    co2 = pd.Series(315 + weeks / 40 + 3 * np.sin(weeks / 8.3) + noise).round(1)
    dates = pd.date_range("1960-01-02", periods=900, freq="W")
    table = pd.DataFrame({"date": dates, "last_week": co2.shift(), "co2": co2})
    lesson = table_runner(table.sample(frac=1, random_state=0), "co2", TIME="date")
    expected = root_mean_squared_error(co2[600:], co2.shift()[600:])
    assert get_score(lesson.report, "rmse", "last time") == pytest.approx(expected)
    assert get_verdict(lesson.report, "rmse", "last time") == "worse"
    assert lesson.report.scores["method"].str.endswith("time blocks").all()


def test_strong_feature_without_leakage_is_preserved(table_runner):
    lesson = table_runner(build_house_table(600), "price")
    assert lesson.skill["sqft"] > 0.9 and get_verdict(lesson.report, "mae") == "better"

    rng = np.random.default_rng(0)
    balance = rng.normal(900, 450, 3000).round(2)
    default = np.where(rng.random(3000) < expit(balance / 150 - 11), "Yes", "No")
    loans = pd.DataFrame(
        {"balance": balance, "student": rng.random(3000) < 0.3, "default": default}
    )
    lesson = table_runner(loans, "default", "classes", POSITIVE="Yes")
    assert lesson.skill.idxmax() == "balance" and get_verdict(lesson.report, "roc_auc") == "better"


@pytest.mark.filterwarnings("ignore:.*sqft")
@pytest.mark.parametrize("n_unknown", [0, 7])
def test_sorted_or_incomplete_numeric_column_stays_numeric(table_runner, n_unknown):
    table = build_house_table(80).sort_values("sqft").astype({"sqft": object})
    table.loc[range(n_unknown), "sqft"] = "unknown"
    lesson = table_runner(table, "price")
    assert lesson.X_train["sqft"].dtype.kind in "if" and lesson.skill.idxmax() == "sqft"
    assert get_verdict(lesson.report, "mae") == "better"


def test_groups_are_split_and_resampled_as_units(table_runner):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(60), 8)
    marker, ill = rng.normal(size=60)[patient], rng.choice(["a", "b", "c"], 60)[patient]
    table = pd.DataFrame({"patient": patient, "marker": marker, "ill": ill})
    lesson = table_runner(table, "ill", "classes", GROUP="patient")
    assert set(lesson.X_train["patient"]).isdisjoint(lesson.X_test["patient"])
    assert "better" not in set(lesson.report.differences["verdict"])
    assert lesson.report.differences["method"].str.endswith("on 20 groups").all()


def test_report_is_saved_with_the_target_in_its_title(predictions_runner, tmp_path):
    predictions_runner(pd.DataFrame({"y": [0, 1] * 10, "p": np.linspace(0, 1, 20)}))
    assert "<h1>Predictions of y</h1>" in (tmp_path / "reports/review.html").read_text("utf-8")


def test_region_named_na_is_preserved_and_na_among_numbers_is_missing(table_runner):
    table = build_house_table(300).assign(region=["NA", "EU", "APAC"] * 100).astype({"age": object})
    table.loc[:4, "age"] = "NA"
    lesson = table_runner(table, "price", SUBGROUP="region")
    assert set(lesson.report.scores["group"]) == {"(all rows)", "NA", "EU", "APAC"}
    assert lesson.table["age"].dtype.kind == "f" and lesson.table["age"].isna().sum() == 5


def test_panel_with_few_groups_is_resampled_by_time(table_runner, capsys):
    table = build_house_table(300).assign(shop=np.arange(300) % 3, week=np.arange(300) // 3)
    lesson = table_runner(table, "price", TIME="week", GROUP="shop")
    assert "these 3 groups only" in capsys.readouterr().out
    assert lesson.report.scores["method"].str.endswith("time blocks").all()
    assert get_verdict(lesson.report, "mae") == "better"


@pytest.mark.filterwarnings("ignore:Column 'rent'")
@pytest.mark.parametrize(
    ("target", "task", "settings", "message"),
    [
        ("Price", "numbers", {}, "TARGET names 'Price'.*Did you mean 'price'"),
        ("price", "numbers", {"TIME": "Date", "GROUP": "Suburb"}, "(?s)TIME names.*GROUP names"),
        ("price", "numbers", {"LEAVE_OUT": ["Address"]}, "LEAVE_OUT names 'Address'"),
        ("price", "numbers", {"LEAVE_OUT": "age"}, r"LEAVE_OUT must be a list.*\['age'\]"),
        (
            "price",
            "numbers",
            {"LEAVE_OUT": ["price"]},
            "LEAVE_OUT names 'price', which is the TARGET",
        ),
        ("price", "numbers", {"SUBGROUP": "Type"}, "SUBGROUP names 'Type'"),
        ("price", "numbers", {"TIME": "kind"}, "TIME must hold dates or numbers"),
        ("price", "numbers", {"TIME": "age", "GROUP": "age"}, "both name 'age'"),
        ("rent", "numbers", {}, "'tbd' among its numbers.*MISSING"),
        ("price", "regression", {}, "TASK must be"),
        ("price", "classes", {}, "set TASK to 'numbers'"),
        ("price", "numbers", {"POSITIVE": "yes"}, "POSITIVE is 'yes'.*None"),
        ("sold", "numbers", {}, "TASK is 'numbers', but 'sold' holds 0, 1"),
        ("kind", "numbers", {}, "Set TASK to 'classes'"),
        ("kind", "classes", {}, "fewer than 5 rows of 'castle'"),
        ("lift", "classes", {}, "POSITIVE must name.*'no', 'yes'"),
    ],
)
def test_invalid_table_setting_raises_settings_error(table_runner, target, task, settings, message):
    table = build_house_table(60).assign(kind=["flat", "house"] * 29 + ["castle"] * 2)
    table = table.assign(
        sold=[0, 0, 1] * 20, lift=["no", "no", "yes"] * 20, rent=[*range(59), "tbd"]
    )
    with pytest.raises(SettingsError, match=message):
        table_runner(table, target, task, **settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"PREDICTED": ["p", "q"]}, "PREDICTED names 'q'"),
        ({"TRUTH": "diagnosis"}, "TRUTH names 'diagnosis'"),
        ({"POSITIVE": "malignant"}, "POSITIVE is 'malignant'"),
    ],
)
def test_invalid_prediction_setting_raises_settings_error(predictions_runner, settings, message):
    with pytest.raises(SettingsError, match=message):
        predictions_runner(pd.DataFrame({"y": [0, 1] * 10, "p": np.linspace(0, 1, 20)}), **settings)


def test_worked_report_text_matches_results():
    cells = read_notebook(paths.NOTEBOOKS / "project/worked_report.ipynb").cells
    variables = run_cells([cell.source for cell in cells if cell.cell_type == "code"])
    gain = variables.report.differences.iloc[0]
    assert variables.fold_errors.idxmin() == "linear"
    assert f"an interval of {-gain['high']:.1f} to {-gain['low']:.1f}" in cells[-2].source
    assert -gain["high"] < 5 < -gain["estimate"]
    assert variables.report.differences["verdict"].tolist() == ["better", "unclear", "better"]
