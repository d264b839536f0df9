"""Validate the truth and the predictions, and convert them to the types that metrics take."""

from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from course_utils.evaluation.metric import InputType
from course_utils.evaluation.validation.arrays import (
    MAX_CLASS_CODE_COUNT,
    Columns,
    format_values,
    is_integer_valued,
    is_zero_or_one,
    read_columns,
    require_numbers,
)
from course_utils.evaluation.validation.classes import (
    check_label_coding,
    decode_one_hot,
    encode_classes,
    find_positive_index,
    read_labels,
    sort_class_columns,
)
from course_utils.evaluation.validation.task_detection import (
    Task,
    check_sentinel,
    infer_task,
    is_label_array,
    is_probability_array,
)

# One model's predictions, in each type that they convert to. The first is the type given.
ModelOutput = dict[InputType, np.ndarray]


@dataclass(frozen=True)
class Predictions:
    """Labels are indexes into `label_names`. With two classes, the positive one has index 1."""

    truth: np.ndarray
    models: dict[str, ModelOutput]
    classes: list[Any] = field(default_factory=list)  # empty for regression
    # With two classes: predicted labels that are neither, such as "not sure".
    extra_labels: list[Any] = field(default_factory=list)
    # With one class against the rest: the true classes that the rest consists of.
    merged_classes: list[Any] = field(default_factory=list)

    @property
    def label_names(self) -> list[Any]:
        return [*self.classes, *self.extra_labels]

    @property
    def raw_outputs(self) -> dict[str, np.ndarray]:
        return {name: next(iter(output.values())) for name, output in self.models.items()}

    @property
    def is_thresholded(self) -> bool:
        """Whether a threshold converts some model's scores to labels."""
        has_both = any({"scores", "labels"} <= set(output) for output in self.models.values())
        return len(self.classes) == 2 and has_both

    @property
    def has_ambiguous_task(self) -> bool:
        if self.classes:
            are_numbers = len(self.classes) > 2 and isinstance(self.classes[0], Real)
            return are_numbers and all(list(out) == ["labels"] for out in self.models.values())
        if not is_integer_valued(self.truth):
            return False
        has_few_values = len(pd.unique(self.truth)) <= MAX_CLASS_CODE_COUNT
        return has_few_values or all(map(is_integer_valued, self.raw_outputs.values()))

    def convert_to_quantities(self) -> "Predictions":
        values = np.array(self.classes, dtype=float)
        models: dict[str, ModelOutput] = {
            name: {"numbers": values[output["labels"]]} for name, output in self.models.items()
        }
        return Predictions(values[self.truth], models)


def read_predictions(
    arguments: dict[str, Any],
    *,
    task: Task | None = None,
    input_type: InputType | None = None,
    needs_positive: bool = False,
    positive: Any = None,
    labels: Any = None,
    threshold: float | None = None,
) -> Predictions:
    """Validate `arguments`, which holds y_true and then each model's predictions by name.

    `input_type` is the type that all predictions must have. If it is None, each model's type is
    inferred, and so is `task`. `needs_positive` requires a positive class even among many.
    """
    if input_type:
        task = "numbers" if input_type == "numbers" else "classes"
    columns = read_columns(**arguments)
    if columns["y_true"].ndim > 1:
        header = getattr(arguments["y_true"], "columns", None)
        columns["y_true"], labels = decode_one_hot(columns["y_true"], header, labels)
    if (task or infer_task(columns)) == "numbers":
        if positive is not None:
            find_positive_index(np.unique(columns["y_true"]), positive)
        return _read_regression_columns(columns)

    columns, labels = sort_class_columns(arguments, columns, read_labels(labels))
    truth = columns.pop("y_true")
    label_columns = {
        name: values
        for name, values in columns.items()
        if _is_label_column(values, truth, input_type, positive, labels)
    }
    classes, (true_codes, *codes) = encode_classes({"y_true": truth, **label_columns}, labels)
    if len(classes) < 2 and input_type is None:
        raise ValueError(f"y_true holds only the class {format_values(classes)}. Use rows of each.")
    if len(classes) > 2 and labels is None:
        for name, values in label_columns.items():
            check_label_coding(name, truth, values)
    models: dict[str, ModelOutput] = {
        name: {"labels": values} for name, values in zip(label_columns, codes, strict=True)
    }
    data = Predictions(true_codes, models, classes.tolist())

    # A stated metric of labels that has no positive class, such as accuracy, uses all classes.
    uses_all_classes = input_type == "labels" and not needs_positive and len(models) == len(columns)
    index = None
    if positive is not None or needs_positive or (len(classes) <= 2 and not uses_all_classes):
        index = find_positive_index(classes, positive)
    if index is not None and not uses_all_classes:
        data = _convert_to_binary(data, index)
    elif threshold is not None:
        raise ValueError("With more than two classes, a threshold needs positive=... as well.")

    outputs = dict(data.models)
    for name in (name for name in columns if name not in models):
        scores = _select_scores(name, columns[name], classes, index, has_labels=labels is not None)
        # A threshold declares that whole numbers are scores.
        if input_type != "scores" and (threshold is None or not is_integer_valued(scores)):
            check_sentinel(name, scores, data.truth, classes.tolist())
        outputs[name] = _convert_scores(scores, input_type, threshold)
    return replace(data, models={name: outputs[name] for name in columns})


def _read_regression_columns(columns: Columns) -> Predictions:
    numbers = {}
    for name, values in columns.items():
        if values.ndim > 1:
            raise ValueError(
                f"{name} has several columns. Pass one number per row or, to evaluate several "
                "models, a mapping such as dict(table)."
            )
        numbers[name] = require_numbers(name, values, "For classes, use a metric such as 'f1'.")
    truth = numbers.pop("y_true")
    return Predictions(truth, {name: {"numbers": values} for name, values in numbers.items()})


def _is_label_column(
    values: np.ndarray, truth: np.ndarray, input_type: InputType | None, positive: Any, labels: Any
) -> bool:
    if input_type in ("scores", "probabilities"):
        return False
    # With positive=, predictions of 0 and 1 may instead be indicators of the positive class.
    if input_type == "labels" and (positive is None or not is_zero_or_one(values)):
        return True
    return is_label_array(values, truth, positive, labels)


def _convert_to_binary(data: Predictions, positive_index: int) -> Predictions:
    """Recode the positive class as 1 and the other true classes as 0.

    If the truth has one other class, a third predicted label keeps a code of its own, because it
    is wrong for both classes.
    """
    names = data.classes
    others = [index for index in range(len(names)) if index != positive_index]
    negatives = others
    if len(others) > 1:
        is_true_class = np.bincount(data.truth, minlength=len(names)) > 0
        negatives = [index for index in others if is_true_class[index]]
    extras = [index for index in others if index not in negatives] if len(negatives) == 1 else []
    new_codes = np.zeros(len(names), np.min_scalar_type(-len(extras) - 2))
    new_codes[[positive_index, *extras]] = np.arange(1, len(extras) + 2)

    def map_codes(codes: np.ndarray) -> np.ndarray:
        return new_codes[codes] if extras else (codes == positive_index).view(np.int8)

    positive = names[positive_index]
    return Predictions(
        map_codes(data.truth),
        {name: {"labels": map_codes(output["labels"])} for name, output in data.models.items()},
        classes=[names[negatives[0]] if len(negatives) == 1 else f"not {positive}", positive],
        extra_labels=[names[index] for index in extras],
        merged_classes=[names[index] for index in negatives] if len(negatives) > 1 else [],
    )


def _select_scores(
    name: str, values: np.ndarray, classes: np.ndarray, index: int | None, *, has_labels: bool
) -> np.ndarray:
    """Return the scores of the class with this `index` or, if it is None, of every class."""
    scores = require_numbers(name, values, "Take scores from model.predict_proba(X).")
    if scores.ndim == 1 and index is not None:
        return scores
    if scores.shape[1:] != (len(classes),):
        raise ValueError(
            f"{name} has {scores[0].size:,} column(s) of scores, but y_true has the "
            f"{len(classes):,} classes {format_values(classes)}. Pass a column for each, and name "
            "their classes with labels=model.classes_. Or pass one class's column with positive=..."
        )
    if index is None:
        return scores
    if not has_labels:
        raise ValueError(
            f"{name} has {len(classes)} columns. Pass the positive class's column alone, "
            f"model.predict_proba(X)[:, {index}], or pass labels=model.classes_."
        )
    return scores[:, index]


def _convert_scores(
    scores: np.ndarray, input_type: InputType | None, threshold: float | None
) -> ModelOutput:
    output: ModelOutput = {"scores": scores}
    if input_type != "scores" and is_probability_array(scores):
        is_in_range = scores.min() >= 0 and scores.max() <= 1
        output["probabilities"] = scores if is_in_range else scores.clip(0, 1)
    if input_type in ("scores", "probabilities"):
        return output
    if "probabilities" in output and is_zero_or_one(scores):
        return {"labels": scores.astype(np.int8) if scores.ndim == 1 else scores.argmax(axis=1)}
    if scores.ndim > 1:
        output["labels"] = scores.argmax(axis=1)
    elif threshold is not None:
        output["labels"] = (scores >= threshold).view(np.int8)
    elif "probabilities" in output:
        output["labels"] = (scores > 0.5).view(np.int8)  # A tie is negative, as in `predict`.
    return output
