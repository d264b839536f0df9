"""Check that a metric applies to the predictions, and select the columns that it takes."""

from numbers import Real
from typing import Any

import numpy as np

from course_utils.evaluation import confusion
from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.metric import InputType, Metric
from course_utils.evaluation.result import NoIntervalError
from course_utils.evaluation.validation.arrays import (
    Columns,
    format_values,
    is_zero_or_one,
    read_columns,
    read_single_column,
)
from course_utils.evaluation.validation.classes import (
    find_positive_index,
    read_labels,
    sort_class_columns,
)
from course_utils.evaluation.validation.predictions import Predictions, read_predictions
from course_utils.evaluation.validation.task_detection import check_sentinel

_REQUIREMENTS: dict[InputType | None, str] = {
    "labels": "needs labels, and the predictions are scores. Pass threshold=...",
    "scores": "needs scores, and the predictions are labels, whose AUC is only balanced accuracy. "
    "Pass model.predict_proba(X)[:, 1], or ask for 'balanced_accuracy'.",
    "probabilities": "needs probabilities: between 0 and 1, and adding up to 1 over the classes. "
    "Take them from model.predict_proba(X).",
}


def read_metric_columns(
    metric: Metric, arguments: dict[str, Any], positive: Any, labels: Any
) -> list[np.ndarray]:
    """Return the truth and each model's predictions, which must have the metric's input type."""
    if metric.input_type is None and positive is None:  # A user's function gets the raw values.
        columns = read_columns(**arguments)
        read_single_column("y_true", columns["y_true"])
        columns, _ = sort_class_columns(arguments, columns, read_labels(labels), strict=False)
        return list(columns.values())
    data = read_predictions(
        arguments,
        task=None if metric.input_type else "classes",
        input_type=metric.input_type,
        needs_positive=metric.has_positive_class,
        positive=positive,
        labels=labels,
    )
    for name in data.models:
        check_metric_applies(metric, data, [name])
    columns = select_columns(metric, data)
    check_domain(metric, {"y_true": data.truth} | columns)
    if metric.input_type == "scores":
        _check_ranking_input(metric, data)
    if metric.is_class_average and metric.input_type == "labels" and labels is not None:
        _check_classes_are_present(metric, data)
    return decode_columns(metric, data, [data.truth, *columns.values()])


def check_metric_applies(metric: Metric, data: Predictions, models: list[str]) -> None:
    """Raise unless the classes suit `metric`, and one of `models` has its input type."""
    if metric.has_positive_class and len(data.classes) > 2:
        find_positive_index(np.array(data.classes), None)  # Raises, and lists the classes.
    if metric.top_k and len(data.classes) <= max(metric.top_k, 2):
        raise ValueError(
            f"{metric.name} needs a column of scores for each of more than "
            f"{max(metric.top_k, 2)} classes, and no positive class; got {len(data.classes)}."
        )
    if metric.input_type and not any(metric.input_type in data.models[name] for name in models):
        raise ValueError(f"{metric.name} {_REQUIREMENTS[metric.input_type]}")


def select_columns(metric: Metric, data: Predictions) -> Columns:
    """Return the predictions of each model that has the metric's input type."""
    if metric.input_type is None:
        columns = data.raw_outputs
    else:
        outputs = data.models.items()
        columns = {n: out[metric.input_type] for n, out in outputs if metric.input_type in out}
    if data.extra_labels and (metric.has_positive_class or metric.input_type is None):
        return {n: c if c.dtype.kind == "f" else (c == 1).view(np.int8) for n, c in columns.items()}
    return columns


def decode_columns(
    metric: Metric, data: Predictions, columns: list[np.ndarray]
) -> list[np.ndarray]:
    """For a user's function, convert class codes to 0 and 1 or, with more classes, to names."""
    if metric.input_type or not data.classes:
        return columns
    names = np.array(data.classes if len(data.classes) > 2 else [0, 1])
    return [column if column.dtype.kind == "f" else names[column] for column in columns]


def check_domain(metric: Metric, columns: Columns) -> None:
    if metric.takes_logarithm:
        for name, values in columns.items():
            if values.min() <= -1:
                raise ValueError(
                    f"{metric.name} takes the logarithm of 1 + value, but {name} is "
                    f"{values.min():g} at position {values.argmin()}. Clip negative predictions "
                    "to 0, or use 'mae'."
                )
    if metric.divides_by_truth and (zero_count := int(np.sum(columns["y_true"] == 0))):
        counts = {"zero_count": zero_count, "row_count": len(columns["y_true"])}
        raise NoIntervalError(Diagnostic(Kind.ZERO_DENOMINATOR, metric=metric, **counts))


def _check_ranking_input(metric: Metric, data: Predictions) -> None:
    if metric.top_k:
        return
    if data.truth.min() == data.truth.max():
        raise NoIntervalError(Diagnostic(Kind.SINGLE_CLASS, label=data.classes[data.truth[0]]))
    class_codes: list[Any] = [
        x for x in (*data.classes, *data.merged_classes) if isinstance(x, Real)
    ]
    for name, scores in data.raw_outputs.items():
        check_sentinel(name, scores, data.truth, data.classes)
        is_class_code = (
            np.isin(scores[:9], class_codes).all() and np.isin(scores, class_codes).all()
        )
        # A constant is a valid score, which ranks no case above another.
        if scores.ndim == 1 and (is_class_code or is_zero_or_one(scores)) and np.ptp(scores):
            raise ValueError(f"{metric.name} {_REQUIREMENTS['scores']}")


def _check_classes_are_present(metric: Metric, data: Predictions) -> None:
    absent = np.delete(data.classes, np.concatenate([data.truth, *data.raw_outputs.values()]))
    if len(absent) and metric.definition is not confusion.compute_balanced_accuracy:
        raise ValueError(
            f"{metric.name} is undefined for {format_values(absent)}, which labels= names but no "
            "row holds. Leave labels= out to average over the classes that occur."
        )
