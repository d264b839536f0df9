"""`evaluate`: validate the predictions, score them in each subgroup, and collect the findings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from tqdm import tqdm

from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.grouping import Grouping
from course_utils.evaluation.metric import Metric
from course_utils.evaluation.metric_registry import find_metric
from course_utils.evaluation.report import notes
from course_utils.evaluation.report.class_results import (
    ClassDeficit,
    find_class_deficits,
    tabulate_classes,
)
from course_utils.evaluation.report.conclusions import Findings, list_main_comparisons
from course_utils.evaluation.report.metric_results import BASELINE, MetricResults
from course_utils.evaluation.report.metric_selection import (
    find_requested_metrics,
    get_explicit_task,
    select_metrics,
)
from course_utils.evaluation.report.prediction_checks import check_predictions
from course_utils.evaluation.report.result import Report
from course_utils.evaluation.report.scoring import SubgroupScorer
from course_utils.evaluation.report.tables import tabulate_results
from course_utils.evaluation.validation.options import (
    IntervalOptions,
    check_threshold,
    read_interval_options,
)
from course_utils.evaluation.validation.predictions import Predictions, read_predictions
from course_utils.evaluation.validation.row_labels import Groups, read_grouping, read_subgroups

MetricChoice = str | Callable[..., float]


def evaluate(
    y_true: ArrayLike,
    predictions: ArrayLike | Mapping[Any, ArrayLike],
    *,
    metrics: MetricChoice | Sequence[MetricChoice] | None = None,
    baseline: ArrayLike | None = None,
    positive: Any = None,
    groups: Groups = None,
    by: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    task: Literal["classes", "numbers"] | None = None,
    threshold: float | None = None,
    costs: Mapping[str, float] | None = None,
    n_resamples: int = 2000,
    level: float = 0.95,
    seed: int | None = 1234,
) -> Report:
    """Judge predictions from any model: each score with its interval, beside a baseline.

    Parameters
    ----------
    y_true : array-like
        The true classes or numbers, of rows that the models were not trained or tuned on.
    predictions : array-like, or mapping from names to array-likes
        Each model's labels, scores, probabilities or numbers.
    metrics : list of str or function, optional
        As in `bootstrap_interval`. The first is the main one. By default, the usual ones that
        the predictions allow.
    baseline : array-like or one value, optional
        The predictions to beat, such as last week's values. By default, chance or the best
        constant.
    positive, groups, labels, n_resamples, level, seed
        As in `bootstrap_interval`.
    by : array-like, optional
        Each row's subgroup, for scores in each of up to 100.
    task : {"classes", "numbers"}, optional
        Says whether whole numbers are class codes or quantities.
    threshold : float, optional
        A score at or above it predicts the positive class. By default a probability above 0.5
        does, and other scores get no metric of labels.
    costs : mapping, optional
        As in `threshold_table`. The mean cost of a row becomes the main metric.

    Returns
    -------
    Report
        With ``summary``, ``scores``, ``differences``, ``class_scores``, ``confusions``, ``notes``,
        ``plot()`` and ``save(path)``.

    Examples
    --------
    >>> report = evaluate([0, 1] * 25, [0, 1] * 24 + [1, 1], metrics="accuracy")
    >>> report.scores[["model", "metric", "estimate", "low", "high"]].round(2)
          model    metric  estimate   low  high
    0     model  accuracy      0.98  0.89  1.00
    1  baseline  accuracy      0.50  0.36  0.64
    """
    models = _collect_models(y_true, predictions, baseline)
    arguments = {"y_true": y_true} | {_get_argument_name(name): p for name, p in models.items()}
    check_threshold(threshold)
    options = read_interval_options(n_resamples, level, seed)
    requested = find_requested_metrics(metrics)
    has_class_options = any(x is not None for x in (positive, labels, threshold, costs))
    task = get_explicit_task(task, requested, has_class_options=has_class_options)
    data = read_predictions(
        arguments, task=task, positive=positive, labels=labels, threshold=threshold
    )
    data = replace(data, models=dict(zip(models, data.models.values(), strict=True)))
    selected = select_metrics(requested, costs, data)
    grouping, subgroups = read_grouping(groups, arguments), read_subgroups(by, arguments)

    options = options._replace(total_row_count=len(data.truth))
    scorers = [SubgroupScorer(*subgroup, data, grouping, options) for subgroup in subgroups.items()]
    jobs = [(name, metric, data) for name, metric in selected.items()]
    alerts = list(check_predictions(data))
    if task is None and data.has_ambiguous_task:
        kind = Kind.INFERRED_CLASSES if data.classes else Kind.INFERRED_QUANTITIES
        alerts.append(Diagnostic(kind))
        if data.classes and not requested:  # Ratings from 1 to 5 are both.
            jobs.append(("mae", find_metric("mae"), data.convert_to_quantities()))
    results = [
        _score_metric(name, metric, job_data, scorers, threshold)
        for name, metric, job_data in tqdm(jobs, "Scoring", leave=False, delay=2)
    ]
    if threshold is None and results[0].threshold is not None:
        alerts.append(notes.diagnose_default_threshold(costs))

    target_name = _get_target_name(y_true)
    findings = _collect_findings(data, target_name, results, alerts, grouping, options, threshold)
    scores, differences = tabulate_results(results)
    return Report(scores, differences, findings.class_scores, findings.confusions, level, findings)


def _collect_findings(
    data: Predictions,
    target_name: str | None,
    results: list[MetricResults],
    alerts: list[Diagnostic],
    grouping: Grouping,
    options: IntervalOptions,
    threshold: float | None,
) -> Findings:
    main_results, *secondary_results = results
    if threshold is None and BASELINE not in data.models:
        # A result at a threshold that the user did not choose must not contradict the main one.
        secondary_results = [result for result in secondary_results if result.threshold is None]
    diagnostics = [
        *notes.describe_input(data, [result.metric for result in results], threshold),
        *notes.describe_scoring(data, results, grouping),
    ]
    class_scores, confusions = tabulate_classes(data)
    class_deficits: list[ClassDeficit] = []
    for _, model, reference, _ in list_main_comparisons(main_results):
        class_deficits += find_class_deficits(data, (model, reference), grouping, options)
    # In ranked order, each model has the same colour in every plot.
    ranked = {name: data.models[name] for name in main_results.ranked_models if name in data.models}
    return Findings(
        data=replace(data, models=ranked | data.models),
        target_name=target_name,
        results=results,
        secondary_results=secondary_results,
        class_scores=class_scores,
        confusions=confusions,
        class_deficits=class_deficits,
        alerts=alerts,
        notes=[*map(notes.Note, diagnostics), *notes.collect_result_notes(results)],
    )


def _score_metric(
    name: str,
    metric: Metric,
    data: Predictions,
    scorers: list[SubgroupScorer],
    threshold: float | None,
) -> MetricResults:
    uses_threshold = data.is_thresholded and metric.input_type == "labels"
    return MetricResults(
        name,
        metric,
        intervals=dict(item for scorer in scorers for item in scorer.score_metric(metric, data)),
        row_counts={scorer.subgroup: scorer.row_count for scorer in scorers},
        has_user_baseline=(
            BASELINE in data.models and metric.input_type in (None, *data.models[BASELINE])
        ),
        threshold=(0.5 if threshold is None else threshold) if uses_threshold else None,
    )


def _collect_models(y_true: Any, predictions: Any, baseline: Any) -> dict[str, Any]:
    predictions_by_name = (
        predictions if isinstance(predictions, Mapping) else {"model": predictions}
    )
    models = {str(name): values for name, values in predictions_by_name.items()}
    if not models or len(models) < len(predictions_by_name) or {BASELINE, ""} & set(models):
        raise ValueError(
            "predictions must hold one or more models with different names. "
            "Pass a baseline's predictions as baseline=..."
        )
    if any(hasattr(values, "predict") for values in [*models.values(), baseline]):
        raise ValueError("Pass predictions, such as model.predict(X_test), and not the model.")
    if baseline is not None:
        models[BASELINE] = (
            np.full(np.shape(y_true)[:1], baseline) if np.isscalar(baseline) else baseline
        )
    return models


def _get_argument_name(model: str) -> str:
    return {"model": "predictions", BASELINE: "baseline"}.get(model, f"predictions[{model!r}]")


def _get_target_name(y_true: Any) -> str | None:
    names = list(y_true) if isinstance(y_true, pd.DataFrame) else [getattr(y_true, "name", None)]
    return names[0] if len(names) == 1 and isinstance(names[0], str) else None
