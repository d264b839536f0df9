"""Select a report's metrics, by the names that its tables use. The first is the main metric."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from course_utils.evaluation.confusion import restrict_to_classes
from course_utils.evaluation.metric import Metric
from course_utils.evaluation.metric_registry import create_cost_metric, find_metric
from course_utils.evaluation.report.metric_results import BASELINE
from course_utils.evaluation.validation.metric_input import check_metric_applies
from course_utils.evaluation.validation.options import check_costs
from course_utils.evaluation.validation.predictions import Predictions
from course_utils.evaluation.validation.task_detection import Task

REGRESSION_METRICS = ["mae", "rmse", "r2"]
BINARY_METRICS = ["roc_auc", "average_precision", "log_loss", "brier_score"]
BINARY_METRICS += ["balanced_accuracy", "accuracy", "precision", "recall", "f1"]
MULTICLASS_METRICS = ["accuracy", "balanced_accuracy", "f1_macro", "roc_auc_ovr", "log_loss"]


def find_requested_metrics(metrics: Any) -> dict[str, Metric]:
    if metrics is None:
        return {}
    entries = list(metrics) if np.iterable(metrics) and not isinstance(metrics, str) else [metrics]
    requested_metrics = {}
    for entry in entries:
        metric = find_metric(entry)
        requested_metrics[entry.removeprefix("neg_") if isinstance(entry, str) else metric.name] = (
            metric
        )
    if not requested_metrics or len(requested_metrics) < len(entries):
        raise ValueError("metrics must hold one or more metrics, each with a name of its own.")
    return requested_metrics


def get_explicit_task(
    task: Any, requested_metrics: dict[str, Metric], *, has_class_options: bool
) -> Task | None:
    """Return the task that `task`, the metrics or the options imply, if any."""
    if task not in (None, "classes", "numbers"):
        raise ValueError(f"task must be 'classes' or 'numbers'; got {task!r}.")
    input_types = {metric.input_type for metric in requested_metrics.values()} - {None}
    is_regression = task == "numbers" or "numbers" in input_types
    is_classification = task == "classes" or has_class_options or input_types - {"numbers"}
    if is_regression and is_classification:
        raise ValueError(
            "The metrics and options mix classes with numbers. positive, labels, threshold, costs "
            "and metrics such as accuracy are for classes; metrics such as MAE are for numbers."
        )
    return "numbers" if is_regression else "classes" if is_classification else None


def select_metrics(
    requested_metrics: dict[str, Metric], costs: Mapping[str, float] | None, data: Predictions
) -> dict[str, Metric]:
    models = [name for name in data.models if name != BASELINE]
    selected = {}
    if costs is not None:
        if "cost" in requested_metrics:
            raise ValueError("costs= adds the metric 'cost'. Give your own function another name.")
        check_costs(costs)
        selected["cost"] = create_cost_metric(costs)
        if not np.ptp(selected["cost"].limits):
            raise ValueError(f"With costs={costs!r} every decision costs the same.")
    selected |= requested_metrics or _list_default_metrics(data, models)
    for metric in selected.values():
        check_metric_applies(metric, data, models)
    for name, metric in selected.items():
        if data.extra_labels and metric.is_class_average and metric.family == "confusion":
            # A label such as "not sure" is an error, but no class to average over.
            formula = partial(restrict_to_classes, len(data.classes), metric.definition)
            selected[name] = replace(metric, definition=formula)
    return selected


def _list_default_metrics(data: Predictions, models: list[str]) -> dict[str, Metric]:
    """Return the defaults that apply to some model. Those that apply to every model come first."""
    names = {0: REGRESSION_METRICS, 2: BINARY_METRICS}.get(len(data.classes), MULTICLASS_METRICS)
    model_counts = {
        name: sum(find_metric(name).input_type in data.models[model] for model in models)
        for name in names
    }
    names = sorted(filter(model_counts.get, names), key=lambda n: model_counts[n] < len(models))
    return {name: find_metric(name) for name in names}
