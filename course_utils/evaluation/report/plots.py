"""Diagnostic plots: confusion matrices, ROC, precision-recall and calibration curves, residuals."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn import metrics
from sklearn.calibration import calibration_curve

from course_utils.evaluation.metric import InputType
from course_utils.evaluation.report.interval_plots import create_interval_panel
from course_utils.evaluation.report.metric_results import BASELINE
from course_utils.evaluation.report.panels import (
    REFERENCE_LINE,
    Panel,
    add_legend,
    measure_legend,
    wrap_label,
)
from course_utils.evaluation.result import Interval
from course_utils.evaluation.validation.predictions import Predictions
from course_utils.figures import plot_confusion

Curves = dict[str, tuple[np.ndarray, np.ndarray]]  # by name: the positive mask, and the scores
MAX_LABEL_COUNT = 8  # classes or curves in one panel


def list_panels(data: Predictions) -> Iterator[Panel]:
    for model_name, output in data.models.items():
        if model_name != BASELINE and "numbers" in output:
            arguments = model_name, data.truth, output["numbers"]
            yield Panel(
                partial(_draw_scatter, *arguments), f"Actual against predicted: {model_name}"
            )
            yield Panel(partial(_draw_residuals, *arguments), f"Errors of {model_name}")
        elif model_name != BASELINE and "labels" in output:
            if len(data.label_names) > MAX_LABEL_COUNT:
                yield _create_recall_panel(model_name, data, output["labels"])
            else:
                draw = partial(_draw_confusion, model_name, data, output["labels"])
                yield Panel(draw, f"Confusion matrix of {model_name}")
    if not np.ptp(data.truth):  # One class has no curves.
        return
    scores, probabilities = _list_curves(data, "scores"), _list_curves(data, "probabilities")
    for draw_curves, curves, description in [
        (_draw_roc, scores, "ROC curve"),
        (_draw_precision_recall, scores, "Precision and recall"),
        (_draw_calibration, probabilities, "Calibration"),
    ]:
        if curves:
            height = 3.0 + measure_legend([*curves, "chance"])
            yield Panel(partial(draw_curves, curves), description, height)


def _draw_confusion(model_name: str, data: Predictions, predicted: np.ndarray, ax: Axes) -> None:
    order = list(range(len(data.label_names)))
    if len(data.classes) == 2:
        order[:2] = [1, 0]
    counts = metrics.confusion_matrix(data.truth, predicted, labels=order)
    labels = [wrap_label(data.label_names[code], 12) for code in order]
    plot_confusion(counts, labels, title=wrap_label(model_name), ax=ax)
    if len(order) == 2:  # One word on each line, so that the text fits a narrow cell.
        for text in ax.texts:
            text.set_text("\n".join(text.get_text().split()))


def _create_recall_panel(model_name: str, data: Predictions, predicted: np.ndarray) -> Panel:
    by_class = pd.Series(predicted == data.truth).groupby(data.truth).agg(["mean", "size"])
    weakest = by_class.sort_values(["mean", "size"], ascending=[True, False])[:MAX_LABEL_COUNT]
    labels = [f"{data.classes[code]}, n = {size:,}" for code, size in weakest["size"].items()]
    recalls = [Interval("recall", recall, np.nan, np.nan, 0, "") for recall in weakest["mean"]]
    axis_label = "Recall of the weakest classes"
    return create_interval_panel(
        labels, {model_name: recalls}, axis_label, title=wrap_label(model_name)
    )


def _list_curves(data: Predictions, input_type: InputType) -> Curves:
    """With more than two classes, return one curve for each, or one pooled curve for many."""
    curves = {}
    is_pooled = len(data.classes) * len(data.models) > MAX_LABEL_COUNT
    for model_name, output in data.models.items():
        if (scores := output.get(input_type)) is None:
            continue
        if scores.ndim == 1:
            curves[model_name] = data.truth == 1, scores
        elif is_pooled and input_type == "probabilities":
            curves[f"{model_name}: top class"] = output["labels"] == data.truth, scores.max(axis=1)
        elif is_pooled:
            is_true_class = np.equal.outer(data.truth, range(len(data.classes)))
            curves[f"{model_name}: all classes"] = is_true_class.ravel(), scores.ravel()
        else:
            for code in np.unique(data.truth):
                curves[f"{model_name}: {data.classes[code]}"] = data.truth == code, scores[:, code]
    return curves


def _draw_roc(curves: Curves, ax: Axes) -> None:
    lines = [ax.plot(*metrics.roc_curve(*curve)[:2])[0] for curve in curves.values()]
    add_legend(ax, [*lines, *ax.plot([0, 1], [0, 1], **REFERENCE_LINE)], [*curves, "chance"])
    ax.set(xlabel="False positive rate", ylabel="Recall", title="ROC curve")


def _draw_precision_recall(curves: Curves, ax: Axes) -> None:
    lines = []
    for is_positive, scores in curves.values():
        precision, recall, _ = metrics.precision_recall_curve(
            is_positive, scores, drop_intermediate=True
        )
        lines += ax.step(recall, precision, where="post")
        chance = ax.axhline(is_positive.mean(), **REFERENCE_LINE)
    add_legend(ax, [*lines, chance], [*curves, "chance"])
    ax.set(xlabel="Recall", ylabel="Precision", ylim=(0, 1.05), title="Precision and recall")


def _draw_calibration(curves: Curves, ax: Axes) -> None:
    lines = []
    for is_positive, probability in curves.values():
        bin_count = int(np.clip(len(probability) // 30, 2, 10))
        observed, predicted = calibration_curve(
            is_positive, probability, n_bins=bin_count, strategy="quantile"
        )
        lines += ax.plot(predicted, observed, marker="o")
    add_legend(ax, [*lines, *ax.plot([0, 1], [0, 1], **REFERENCE_LINE)], [*curves, "perfect"])
    ax.set(
        xlabel="Mean predicted probability", ylabel="Share that is positive", title="Calibration"
    )


def _draw_points(x: np.ndarray, y: np.ndarray, ax: Axes) -> None:
    ax.plot(x, y, ".", alpha=float(np.clip(300 / len(x), 0.15, 0.8)), rasterized=True)
    ax.locator_params(axis="x", nbins=3)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:,.10g}")


def _draw_scatter(model_name: str, truth: np.ndarray, predicted: np.ndarray, ax: Axes) -> None:
    _draw_points(predicted, truth, ax)
    ax.axline((truth.mean(), truth.mean()), slope=1, **REFERENCE_LINE)
    ax.set(xlabel="Predicted", ylabel="Actual", title=wrap_label(model_name, 26))


def _draw_residuals(model_name: str, truth: np.ndarray, predicted: np.ndarray, ax: Axes) -> None:
    _draw_points(predicted, truth - predicted, ax)
    ax.axhline(0, **REFERENCE_LINE)
    title = wrap_label(f"{model_name}: residuals", 26)
    ax.set(xlabel="Predicted", ylabel="Actual minus predicted", title=title)
