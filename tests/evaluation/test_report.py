"""Tests of `evaluate` and its report: scores, baselines, subgroups, notes, plots and HTML."""

import re
from base64 import b64decode
from functools import partial
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.dummy import DummyClassifier

from course_utils import bootstrap_interval, compare_models, evaluate, threshold_table
from support.seeds import list_seeds

ROW_COUNT = 600
rng = np.random.default_rng(0)
IS_POSITIVE = rng.random(ROW_COUNT) < 0.3
TEXT_LABELS = np.where(IS_POSITIVE, "ja", "nein")
GOOD_SCORE, WEAK_SCORE = (
    expit(separation * (IS_POSITIVE - 0.5) - 0.8 + rng.normal(size=ROW_COUNT))
    for separation in (2, 0.7)
)
CODES = rng.integers(3, size=ROW_COUNT)
CLASS_NAMES = np.array(["cat", "dog", "emu"])[CODES]
PROBABILITIES = softmax(2 * np.eye(3)[CODES] + rng.normal(size=(ROW_COUNT, 3)), axis=1)
PRICE = rng.lognormal(5, 0.5, ROW_COUNT)
PREDICTED_PRICE = PRICE + rng.normal(0, 30, ROW_COUNT)
REGION = rng.choice(["north", "south", "west"], ROW_COUNT)


evaluate_quickly = partial(evaluate, n_resamples=200)


def get_estimates(report, model="model"):
    return report.scores.query("model == @model").set_index("metric")["estimate"].to_dict()


def join_notes(report):
    return " ".join(report.notes)


def test_binary_scores_match_scikit_learn():
    predicted = GOOD_SCORE > 0.5
    assert get_estimates(evaluate_quickly(TEXT_LABELS, GOOD_SCORE, positive="ja")) == pytest.approx(
        {
            "roc_auc": metrics.roc_auc_score(IS_POSITIVE, GOOD_SCORE),
            "average_precision": metrics.average_precision_score(IS_POSITIVE, GOOD_SCORE),
            "log_loss": metrics.log_loss(IS_POSITIVE, GOOD_SCORE),
            "brier_score": metrics.brier_score_loss(IS_POSITIVE, GOOD_SCORE),
            "accuracy": metrics.accuracy_score(IS_POSITIVE, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(IS_POSITIVE, predicted),
            "precision": metrics.precision_score(IS_POSITIVE, predicted),
            "recall": metrics.recall_score(IS_POSITIVE, predicted),
            "f1": metrics.f1_score(IS_POSITIVE, predicted),
        }
    )


def test_probability_columns_are_matched_to_classes():
    expected = {
        "accuracy": np.mean(PROBABILITIES.argmax(axis=1) == CODES),
        "balanced_accuracy": metrics.balanced_accuracy_score(CODES, PROBABILITIES.argmax(axis=1)),
        "f1_macro": metrics.f1_score(CODES, PROBABILITIES.argmax(axis=1), average="macro"),
        "roc_auc_ovr": metrics.roc_auc_score(CODES, PROBABILITIES, multi_class="ovr"),
        "log_loss": metrics.log_loss(CODES, PROBABILITIES),
    }
    reversed_classes = ["emu", "dog", "cat"]
    for report in [
        evaluate_quickly(CLASS_NAMES, PROBABILITIES),
        evaluate_quickly(CLASS_NAMES, PROBABILITIES[:, ::-1], labels=reversed_classes),
        evaluate_quickly(
            CLASS_NAMES, pd.DataFrame(PROBABILITIES[:, ::-1], columns=reversed_classes)
        ),
    ]:
        assert get_estimates(report) == pytest.approx(expected)
    assert "wrong way round" in join_notes(evaluate_quickly(CLASS_NAMES, PROBABILITIES[:, ::-1]))
    one_class = evaluate_quickly(
        CLASS_NAMES, PROBABILITIES[:, 1], positive="dog", metrics="roc_auc"
    )
    assert get_estimates(one_class)["roc_auc"] == metrics.roc_auc_score(
        CODES == 1, PROBABILITIES[:, 1]
    )


def test_report_intervals_match_interval_functions():
    patient = np.arange(ROW_COUNT) // 6
    report = evaluate_quickly(
        IS_POSITIVE, {"good": GOOD_SCORE, "weak": WEAK_SCORE}, metrics=["auc"], groups=patient
    )
    options = {"groups": patient, "n_resamples": 200}
    score = bootstrap_interval(IS_POSITIVE, GOOD_SCORE, "auc", **options)
    difference = compare_models(IS_POSITIVE, GOOD_SCORE, WEAK_SCORE, "auc", **options)
    assert report.scores.loc[0, ["low", "high"]].tolist() == [score.low, score.high]
    pairs = report.differences.set_index(["model", "against"])
    assert list(pairs.index) == [("good", "baseline"), ("weak", "baseline"), ("good", "weak")]
    assert pairs.loc[("good", "weak"), ["low", "high"]].tolist() == [
        difference.low,
        difference.high,
    ]
    assert set(pairs["verdict"]) == {"better"}


@pytest.mark.parametrize("metric", ["mae", "rmse", "mape", "msle"])
def test_regression_baseline_is_best_constant(metric):
    function = {
        "mae": metrics.mean_absolute_error,
        "rmse": metrics.root_mean_squared_error,
        "mape": metrics.mean_absolute_percentage_error,
        "msle": metrics.mean_squared_log_error,
    }[metric]
    best_score = min(function(PRICE, np.full(ROW_COUNT, value)) for value in PRICE[:150])
    assert (
        get_estimates(evaluate_quickly(PRICE, PREDICTED_PRICE.clip(0), metrics=metric), "baseline")[
            metric
        ]
        <= best_score + 1e-9
    )


def test_classification_baseline_is_best_constant():
    prevalence, prior = IS_POSITIVE.mean(), DummyClassifier().fit(CODES, CODES).predict_proba(CODES)
    baseline_scores = get_estimates(evaluate_quickly(IS_POSITIVE, GOOD_SCORE), "baseline")
    expected = {"roc_auc": 0.5, "accuracy": 1 - prevalence, "f1": 2 * prevalence / (1 + prevalence)}
    expected |= {"average_precision": prevalence, "brier_score": prevalence * (1 - prevalence)}
    assert {name: baseline_scores[name] for name in expected} == pytest.approx(expected)
    assert get_estimates(evaluate_quickly(CLASS_NAMES, PROBABILITIES), "baseline")[
        "log_loss"
    ] == pytest.approx(metrics.log_loss(CODES, prior))


def test_reversed_scores_are_reported_and_not_corrected():
    report = evaluate_quickly(IS_POSITIVE, 1 - GOOD_SCORE)
    assert get_estimates(report)["roc_auc"] < 0.15
    assert report.differences.loc[0, "verdict"] == "worse"
    assert "another class's column" in join_notes(report)
    assert f"AUC is {metrics.roc_auc_score(IS_POSITIVE, 1 - GOOD_SCORE):.3f}" in join_notes(report)
    assert "wrong way round" not in join_notes(
        evaluate_quickly(IS_POSITIVE, np.random.default_rng(1).random(ROW_COUNT))
    )


def test_baseline_option_replaces_best_constant():
    weekly = pd.Series(np.random.default_rng(2).normal(size=301).cumsum())
    truth, last_week, stale = weekly[5:], weekly.shift(1)[5:], weekly.shift(5)[5:]
    for baseline, verdict in [(None, "better"), (last_week, "worse")]:
        report = evaluate_quickly(truth, stale, baseline=baseline, groups=False, metrics="mae")
        assert report.differences["verdict"].tolist() == [verdict]
    assert (
        get_estimates(evaluate_quickly(truth, stale, baseline=0), "baseline")["mae"]
        == truth.abs().mean()
    )


def test_subgroups_report_row_counts_and_undefined_scores():
    region = np.where(~IS_POSITIVE & (np.arange(ROW_COUNT) < 40), "island", REGION).astype(object)
    region[-5:] = None
    report = evaluate_quickly(
        IS_POSITIVE, GOOD_SCORE, by=pd.Series(region), metrics=["roc_auc", "recall"]
    )
    recall = report.scores.query("model == 'model' and metric == 'recall'").set_index("group")
    sizes = pd.Series(region).fillna("(missing)").value_counts().to_dict()
    assert recall["rows"].to_dict() == sizes | {"(all rows)": ROW_COUNT}
    is_north = region == "north"
    assert recall.loc["north", "estimate"] == metrics.recall_score(
        IS_POSITIVE[is_north], GOOD_SCORE[is_north] > 0.5
    )
    assert np.isnan(recall.loc["island", "estimate"]) and recall.loc["island", "note"]
    assert "group" in report.differences and "undefined" in repr(report)
    assert join_notes(report).count("On AUC and recall of 'model' in 'island'") == 1


def test_single_class_subgroup_uses_baseline_of_all_rows():
    scores = evaluate_quickly(IS_POSITIVE, GOOD_SCORE, by=IS_POSITIVE, metrics="brier").scores
    baseline_scores = scores.query("model == 'baseline'")["estimate"].tolist()
    assert baseline_scores[1:] == pytest.approx(
        [IS_POSITIVE.mean() ** 2, (1 - IS_POSITIVE.mean()) ** 2]
    )


def test_label_baseline_falls_back_to_constant_for_score_metrics():
    report = evaluate_quickly(
        IS_POSITIVE, GOOD_SCORE, baseline=WEAK_SCORE > 0.5, metrics=["auc", "accuracy"]
    )
    expected = {"auc": 0.5, "accuracy": metrics.accuracy_score(IS_POSITIVE, WEAK_SCORE > 0.5)}
    assert get_estimates(report, "baseline") == pytest.approx(expected)
    assert "Your baseline has no AUC" in join_notes(report)


@pytest.mark.parametrize(
    ("truth", "positive"), [(IS_POSITIVE + 1, 2), (2 - IS_POSITIVE, 1), (CODES, 2)]
)
def test_boolean_true_predicts_positive_class(truth, positive):
    report = evaluate_quickly(truth, GOOD_SCORE > 0.5, positive=positive, metrics="recall")
    assert get_estimates(report)["recall"] == metrics.recall_score(
        truth == positive, GOOD_SCORE > 0.5
    )


def test_custom_metric_receives_binary_labels_as_integers():
    def cost(y_true, y_pred):
        return np.mean(500 * y_true * (1 - y_pred))

    report = evaluate_quickly(
        TEXT_LABELS, np.where(GOOD_SCORE > 0.5, "ja", "nein"), positive="ja", metrics=cost
    )
    assert get_estimates(report)["cost"] == cost(IS_POSITIVE, GOOD_SCORE > 0.5)
    assert "sees the positive class as 1" in join_notes(report)


@pytest.mark.parametrize(
    ("truth", "predicted", "expected_note"),
    [
        (IS_POSITIVE, GOOD_SCORE > 0.5, "holds labels, not scores"),
        (IS_POSITIVE, 100 * GOOD_SCORE, "not probabilities"),
        (IS_POSITIVE, (100 * GOOD_SCORE).round(), "not probabilities"),
        (IS_POSITIVE, GOOD_SCORE / 3, "calls every row 0"),
        (IS_POSITIVE, np.zeros(ROW_COUNT), "the same for every row"),
        (IS_POSITIVE, IS_POSITIVE, "equals the truth"),
        (PRICE, PRICE, "equals the truth"),
        (CODES, PROBABILITIES.argmax(axis=1), "read as class codes"),
        (PRICE.round(), PREDICTED_PRICE.round(), "read as quantities"),
        (CODES, PROBABILITIES[:, 1], "read as quantities"),
        (CLASS_NAMES, np.eye(3)[PROBABILITIES.argmax(axis=1)], "holds labels, not scores"),
        (CLASS_NAMES, np.where(IS_POSITIVE, "Cat", CLASS_NAMES), "predicts 'Cat' in "),
    ],
)
def test_notes_describe_inferred_and_suspicious_predictions(truth, predicted, expected_note):
    assert expected_note in join_notes(evaluate_quickly(truth, predicted))


def test_threshold_task_and_custom_metric_options_are_applied():
    scores = get_estimates(evaluate_quickly(IS_POSITIVE, 100 * GOOD_SCORE, threshold=20))
    assert (
        scores["recall"] == metrics.recall_score(IS_POSITIVE, GOOD_SCORE >= 0.2)
        and "log_loss" not in scores
    )
    assert "mae" in get_estimates(
        evaluate_quickly(CODES, PROBABILITIES.argmax(axis=1), task="numbers")
    )

    def emu_recall(y_true, y_pred):
        return np.mean(y_pred[y_true == "emu"] == "emu")

    predicted = np.array(["cat", "dog", "emu"])[PROBABILITIES.argmax(axis=1)]
    report = evaluate_quickly(CLASS_NAMES, predicted, metrics=[emu_recall])
    assert get_estimates(report) == {"emu_recall": emu_recall(CLASS_NAMES, predicted)}
    assert report.differences["verdict"].tolist() == [""]


@pytest.mark.parametrize(
    ("truth", "predicted", "options", "pattern"),
    [
        (TEXT_LABELS, GOOD_SCORE, {}, "'ja', 'nein'"),
        (TEXT_LABELS, GOOD_SCORE, {"positive": "Ja"}, "'Ja'.*'ja', 'nein'"),
        (TEXT_LABELS, IS_POSITIVE * 1, {"positive": "ja", "metrics": "auc"}, "balanced accuracy"),
        (GOOD_SCORE, IS_POSITIVE, {}, "truth comes first"),
        (IS_POSITIVE, np.c_[1 - GOOD_SCORE, GOOD_SCORE], {}, r"\[:, 1\]"),
        (IS_POSITIVE + 1, (GOOD_SCORE > 0.5) * 1, {"positive": 2}, "same labels"),
        (2 * IS_POSITIVE - 1, (GOOD_SCORE > 0.5) * 1, {}, "same labels"),
        (IS_POSITIVE, 2 * (GOOD_SCORE > 0.5) - 1, {}, "same labels"),
        (CODES + 1, PROBABILITIES.argmax(axis=1), {}, "1, 2, 3 .*predictions .*0, 1, 2"),
        (CLASS_NAMES, PROBABILITIES, {"threshold": 0.3}, "needs positive"),
        (PRICE, pd.DataFrame({"a": PREDICTED_PRICE, "b": PREDICTED_PRICE}), {}, "several models"),
        (
            pd.Series(PRICE),
            {"a": pd.Series(PREDICTED_PRICE)[::-1]},
            {},
            r"predictions\['a'\]\.to_numpy",
        ),
        (IS_POSITIVE, GOOD_SCORE[1:], {}, "rows differ"),
        (IS_POSITIVE, {}, {}, "one or more models"),
        (IS_POSITIVE, {"baseline": GOOD_SCORE}, {}, "baseline="),
        (IS_POSITIVE, DummyClassifier(), {}, "not the model"),
        (IS_POSITIVE, GOOD_SCORE, {"metrics": ["auc", "mae"]}, "mix classes with numbers"),
        (IS_POSITIVE, GOOD_SCORE, {"by": PRICE}, "pd.cut"),
        (IS_POSITIVE, GOOD_SCORE, {"by": "region"}, "each row's subgroup"),
        (IS_POSITIVE, GOOD_SCORE, {"costs": {"FP": 1}}, "costs must map"),
        (IS_POSITIVE, GOOD_SCORE, {"costs": {}}, "every decision costs the same"),
        (IS_POSITIVE, 100 * GOOD_SCORE, {"costs": {"fp": 1}}, "threshold="),
        (CLASS_NAMES, PROBABILITIES, {"costs": {"fp": 1}}, "positive="),
        (
            PRICE,
            PREDICTED_PRICE,
            {"costs": {"fp": 1}, "metrics": "mae"},
            "mix classes with numbers",
        ),
        (IS_POSITIVE, GOOD_SCORE, {"level": 95}, "level"),
        (CLASS_NAMES, PROBABILITIES, {"metrics": "f1"}, "'cat', 'dog', 'emu'"),
        (CLASS_NAMES, GOOD_SCORE, {}, "a column for each"),
        (np.arange(ROW_COUNT) % 50, np.arange(ROW_COUNT) % 49, {}, "task='classes'"),
        (pd.Series(PRICE), PREDICTED_PRICE, {"baseline": pd.Series(PRICE).shift()}, "missing"),
        (pd.Series(PRICE), PREDICTED_PRICE, {"by": pd.Series(REGION)[::-1]}, "indexes differ"),
    ],
)
def test_invalid_input_error_reports_cause(truth, predicted, options, pattern):
    with pytest.raises(ValueError, match=pattern):
        evaluate_quickly(truth, predicted, **options)


@pytest.mark.slow
def test_names_are_escaped_in_html_and_plots():
    matplotlib.use("agg")
    name = "_<b>$\\no$</b>"
    truth, group = np.where(IS_POSITIVE, name, "b"), np.where(REGION == "west", name, "c")
    report = evaluate_quickly(truth, {name: 1 - GOOD_SCORE}, positive=name, by=group, metrics="auc")
    assert "<b>" not in report._repr_html_() and "&lt;b&gt;" in report._repr_html_()
    axes = report.plot()
    axes[0].figure.canvas.draw()
    titles = [name, "ROC curve", "Precision and recall", "Calibration", "By subgroup"]
    assert [ax.get_title() for ax in axes] == titles
    assert axes[1].get_legend().get_texts()[0].get_text() == name
    plt.close("all")


def test_residuals_are_actual_minus_predicted():
    matplotlib.use("agg")
    x, y = evaluate_quickly(PRICE, PREDICTED_PRICE).plot()[1].lines[0].get_data()
    assert (
        x.tolist() == PREDICTED_PRICE.tolist() and y.tolist() == (PRICE - PREDICTED_PRICE).tolist()
    )
    plt.close("all")


@pytest.mark.parametrize("order", [["old", "new"], ["new", "old"]])
@pytest.mark.parametrize("metric", ["auc", "log_loss"])
def test_summary_reports_best_model_first_in_any_input_order(order, metric):
    models = {"old": WEAK_SCORE, "new": np.where(REGION == "west", WEAK_SCORE, GOOD_SCORE)}
    report = evaluate_quickly(
        IS_POSITIVE, {name: models[name] for name in order}, by=REGION, metrics=metric
    )
    difference = report.differences.query("against != 'baseline'").iloc[0]
    assert "'new' is better than 'old'" in report.summary.splitlines()[0]
    assert f"The difference is {abs(difference['estimate']):.3f}" in report.summary
    assert "'new' is weakest in 'west'" in report.summary
    assert "new minus old" in repr(report) and "old minus new" not in repr(report)
    visible_html = report._repr_html_().partition("<details>")[0]
    assert "<img" in visible_html and "<table" not in visible_html


def test_summary_reports_subgroups_and_metrics_where_best_model_is_worse():
    uneven_score = np.where(
        REGION == "west", 0.5 - GOOD_SCORE / 9, IS_POSITIVE * 0.5 + GOOD_SCORE / 2
    )
    report = evaluate_quickly(
        IS_POSITIVE, {"old": WEAK_SCORE, "new": uneven_score}, by=REGION, metrics="auc"
    )
    assert "It is worse than 'old' in 'west'." in report.summary
    report = evaluate_quickly(
        IS_POSITIVE, {"ranks": GOOD_SCORE / 100, "fits": WEAK_SCORE}, metrics=["auc", "log_loss"]
    )
    assert "But on log loss, 'ranks' is worse than 'fits'." in report.summary


def test_main_metric_is_available_for_every_model():
    report = evaluate_quickly(IS_POSITIVE, {"labels": GOOD_SCORE > 0.5, "scores": WEAK_SCORE})
    assert report.summary.startswith(
        "On balanced accuracy at a threshold of 0.5, 'labels' is better"
    )
    assert (
        "another threshold can change the answer" in report._repr_html_().partition("<details>")[0]
    )
    assert (
        "There is no AUC for 'labels'"
        in evaluate_quickly(IS_POSITIVE, {"labels": GOOD_SCORE > 0.5, "b": 9 * WEAK_SCORE}).summary
    )


@pytest.mark.parametrize("seed", range(5))
def test_cost_metric_matches_threshold_table(seed):
    rng = np.random.default_rng(seed)
    costs = dict(zip(["tp", "fp", "fn", "tn"], rng.uniform(-20, 50, 4), strict=True))
    table, row_index = (
        threshold_table(IS_POSITIVE, GOOD_SCORE, costs=costs),
        rng.integers(1, ROW_COUNT),
    )
    report = evaluate_quickly(
        IS_POSITIVE, GOOD_SCORE, costs=costs, threshold=table["threshold"][row_index]
    )
    assert get_estimates(report)["cost"] * ROW_COUNT == pytest.approx(table["cost"][row_index])
    cheapest_constant = table["cost"].iloc[[0, -1]].min()
    assert get_estimates(report, "baseline")["cost"] * ROW_COUNT == pytest.approx(cheapest_constant)
    assert report.summary.startswith("On cost per row")


def test_costs_without_threshold_report_minimum_cost_threshold():
    report = evaluate_quickly(IS_POSITIVE, GOOD_SCORE, costs={"fp": 1, "fn": 9})
    assert "the cheapest is 0.1." in report._repr_html_().partition("<details>")[0]


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_saved_page_is_self_contained_and_shows_full_names(tmp_path):
    names = [f"Sales office {k} of the greater <i>$area$</i> around 東京" for k in range(25)]
    report = evaluate_quickly(
        IS_POSITIVE,
        {"<script>": GOOD_SCORE, "b": WEAK_SCORE},
        by=np.resize(names, ROW_COUNT),
        metrics="auc",
    )
    page = report.save(tmp_path / "new" / "report.html").read_text("utf-8")
    assert "<script" not in page and "<i>" not in page and not re.search("https?:", page)
    scores, differences, *details = (
        " ".join(" ".join(ElementTree.fromstring(b64decode(svg)).itertext()).split())
        for svg in re.findall(r'base64,([^"]+)', page)
    )
    assert all(name in scores and name in differences for name in names)
    assert "ROC curve" in " ".join(details)


def test_save_rejects_non_html_path(tmp_path):
    (tmp_path / "data.csv").write_text("mine")
    with pytest.raises(ValueError, match="report.html"):
        evaluate_quickly(PRICE, PREDICTED_PRICE).save(tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "mine"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", list_seeds(30))
def test_small_input_gives_summary_without_nan(seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice(ROW_COUNT, rng.choice([2, 5, 40]))
    truth, predicted = [
        (IS_POSITIVE, GOOD_SCORE),
        (IS_POSITIVE, GOOD_SCORE > 0.5),
        (PRICE, PREDICTED_PRICE),
    ][seed % 3]
    options = {"by": REGION[rows], "groups": rng.integers(8, size=len(rows)) if seed % 2 else None}
    metric = "median_absolute_error" if seed % 6 == 2 else None
    report = evaluate_quickly(truth[rows], predicted[rows], metrics=metric, **options)
    assert report.summary.endswith(".") and not re.search(r"\bnan\b", repr(report))
