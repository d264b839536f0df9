"""Collect a report's notes: how it was computed, and the cautions about its results."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from course_utils.evaluation.confusion import CELLS
from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.grouping import Grouping
from course_utils.evaluation.metric import Metric
from course_utils.evaluation.report.metric_results import BASELINE, MetricResults
from course_utils.evaluation.validation.predictions import Predictions


class Note(NamedTuple):
    """A diagnostic about the whole report, or about these metrics, models and subgroups."""

    diagnostic: Diagnostic
    metrics: tuple[Metric, ...] = ()
    models: tuple[tuple[str, ...], ...] = ()  # each a model, or the two of a difference
    subgroups: tuple[Any, ...] = ()


def diagnose_default_threshold(costs: Mapping[str, float] | None) -> Diagnostic:
    tp, fp, fn, tn = ((costs or {}).get(cell, 0) for cell in CELLS)
    if fp > tn and fn > tp:  # Elkan (2001)
        return Diagnostic(Kind.SUBOPTIMAL_THRESHOLD, threshold=(fp - tn) / (fp - tn + fn - tp))
    return Diagnostic(Kind.DEFAULT_THRESHOLD)


def describe_input(
    data: Predictions, metrics: list[Metric], threshold: float | None
) -> Iterator[Diagnostic]:
    """Yield how the predictions were converted."""
    if not data.classes:
        return
    positive = data.classes[1]
    if data.merged_classes:
        yield Diagnostic(Kind.MERGED_CLASSES, label=positive, others=data.merged_classes)
    if data.extra_labels:
        yield Diagnostic(Kind.EXTRA_LABELS, label=positive, labels=data.extra_labels)
    if data.is_thresholded and any(metric.input_type == "labels" for metric in metrics):
        if threshold is None:
            yield Diagnostic(Kind.LABELS_FROM_PROBABILITIES, label=positive)
        else:
            yield Diagnostic(Kind.LABELS_FROM_THRESHOLD, label=positive, threshold=threshold)
    for model, output in data.models.items():
        if "probabilities" in output:
            if output["probabilities"] is not output["scores"]:
                yield Diagnostic(Kind.CLIPPED_PROBABILITIES, model=model)
        elif model != BASELINE:
            kind = Kind.SCORES_ONLY if "scores" in output else Kind.LABELS_ONLY
            yield Diagnostic(kind, model=model)


def describe_scoring(
    data: Predictions, results: list[MetricResults], grouping: Grouping
) -> Iterator[Diagnostic]:
    """Yield how the intervals, the baseline and the subgroups were handled."""
    if grouping.times is not None:
        yield Diagnostic(Kind.TIME_BLOCKS)
    if functions := [result.metric for result in results if result.metric.input_type is None]:
        yield Diagnostic(Kind.UNKNOWN_DIRECTION, metrics=functions)
        if len(data.classes) == 2:
            yield Diagnostic(Kind.BINARY_ENCODING, metrics=functions)
    if BASELINE not in data.models:
        yield Diagnostic(Kind.DEFAULT_BASELINE)
    elif missing := [result.metric for result in results if not result.has_user_baseline]:
        yield Diagnostic(Kind.SUBSTITUTED_BASELINE, metrics=missing)
    if results[0].ranked_subgroups:
        if BASELINE not in data.models:
            yield Diagnostic(Kind.SUBGROUP_BASELINE)
        yield Diagnostic(Kind.UNADJUSTED_SUBGROUPS)


def collect_result_notes(results: list[MetricResults]) -> Iterator[Note]:
    """Yield each diagnostic of the models' intervals once, with the results that have it."""
    occurrences = defaultdict(list)
    for index, result in enumerate(results):
        for key, interval in result.intervals.items():
            score = result.get_score(key.model, key.subgroup)
            for diagnostic in interval.diagnostics if key.model != BASELINE else ():
                is_about_score = diagnostic in score.diagnostics
                names = (key.model,) if is_about_score else (key.model, key.reference)
                occurrences[diagnostic].append((index, names, key.subgroup))
    for diagnostic, rows in occurrences.items():
        indexes, models, subgroups = (tuple(dict.fromkeys(c)) for c in zip(*rows, strict=True))
        yield Note(diagnostic, tuple(results[i].metric for i in indexes), models, subgroups)
