"""Detect likely input errors in the predictions. Nothing is corrected."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import bdtr
from scipy.stats import mannwhitneyu

from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.ranking import ROC_AUC, Ranking, split_one_vs_rest
from course_utils.evaluation.report.metric_results import BASELINE
from course_utils.evaluation.validation.predictions import Predictions

SIGNIFICANCE_LEVEL = 0.001  # Strict, so that a model without skill is rarely called misaligned.
MIN_RECALL_GAIN = 0.2  # from another column order, averaged over the classes that it moves


def check_predictions(data: Predictions) -> Iterator[Diagnostic]:
    for model, raw_output in data.raw_outputs.items():
        if np.array_equal(raw_output, data.truth):
            yield Diagnostic(Kind.EQUALS_TRUTH, model=model)
        elif (raw_output == raw_output[0]).all():
            if model != BASELINE:
                yield Diagnostic(Kind.CONSTANT_PREDICTION, model=model)
        elif data.classes:
            yield from _check_classifier(model, raw_output, data)


def _check_classifier(
    model: str, raw_output: np.ndarray, data: Predictions
) -> Iterator[Diagnostic]:
    labels = data.models[model].get("labels")
    if raw_output.ndim > 1:
        yield from _check_column_order(model, data)
        yield from _check_ranking_direction(model, raw_output, data)
    elif len(data.classes) == 2:
        scores = raw_output if raw_output.dtype.kind == "f" else (raw_output == 1).view(np.int8)
        yield from _check_ranking_direction(model, scores, data)
    if model == BASELINE or labels is None:
        return
    if len(unknown := np.setdiff1d(pd.unique(labels), pd.unique(data.truth))):
        names = [data.label_names[code] for code in unknown]
        row_count = int(np.isin(labels, unknown).sum())
        yield Diagnostic(Kind.UNKNOWN_LABELS, model=model, labels=names, row_count=row_count)
    if len(data.classes) == 2 and not np.ptp(labels):
        yield Diagnostic(Kind.CONSTANT_AT_THRESHOLD, model=model, label=data.classes[labels[0]])


def _check_ranking_direction(
    model: str, scores: np.ndarray, data: Predictions
) -> Iterator[Diagnostic]:
    """Report the class with the lowest AUC, if a Mann-Whitney test puts that below 0.5."""
    columns = split_one_vs_rest(data.truth, scores)
    reversed_classes = []
    for code, (is_positive, column) in enumerate(columns, start=int(scores.ndim == 1)):
        positives, negatives = column[is_positive], column[~is_positive]
        # Comparing the medians saves the test's sort for a column that points the right way.
        if len(positives) and len(negatives) and np.median(positives) <= np.median(negatives):
            test = mannwhitneyu(positives, negatives, alternative="less", method="asymptotic")
            if test.pvalue < SIGNIFICANCE_LEVEL / len(columns):
                auc = Ranking(ROC_AUC, is_positive, column).score_all_rows()
                reversed_classes.append((auc, code))
    if reversed_classes:
        auc, code = min(reversed_classes)
        yield Diagnostic(Kind.REVERSED_RANKING, model=model, label=data.classes[code], auc=auc)


def _check_column_order(model: str, data: Predictions) -> Iterator[Diagnostic]:
    """Match columns to classes on half of the rows, and test that matching on the other half."""
    class_count, labels = len(data.classes), data.models[model]["labels"]
    is_held_out = pd.Series(data.truth).groupby(data.truth).cumcount().to_numpy() % 2 == 1
    recalls = np.eye(class_count) * 1e-9  # A tie keeps the given order.
    truth, predicted = data.truth[~is_held_out], labels[~is_held_out]
    np.add.at(recalls, (predicted, truth), 1 / np.bincount(truth)[truth])
    _, fitted_classes = linear_sum_assignment(recalls, maximize=True)

    truth, predicted = data.truth[is_held_out], labels[is_held_out]
    is_correct, is_correct_reordered = predicted == truth, fitted_classes[predicted] == truth
    changes = is_correct_reordered.astype(int) - is_correct
    if bdtr(np.sum(changes < 0), np.count_nonzero(changes), 0.5) >= SIGNIFICANCE_LEVEL:
        return
    recall_gains = pd.Series(changes).groupby(truth).mean()
    recall_gains = recall_gains[fitted_classes[recall_gains.index] != recall_gains.index]
    if recall_gains.mean() >= MIN_RECALL_GAIN:
        column = np.bincount(predicted[changes > 0]).argmax()
        yield Diagnostic(
            Kind.COLUMN_ORDER,
            model=model,
            accuracy=np.mean(labels == data.truth),
            reordered_accuracy=is_correct_reordered.mean(),
            assumed=data.classes[column],
            fitted=data.classes[fitted_classes[column]],
        )
