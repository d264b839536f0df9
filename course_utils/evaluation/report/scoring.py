"""Compute one metric's intervals for every model and pair of models, in every subgroup."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from course_utils.evaluation.autocorrelation import RowSequence
from course_utils.evaluation.bounds import subtract_chance_level
from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.estimation import IntervalEstimator
from course_utils.evaluation.grouping import Grouping, RowSelection
from course_utils.evaluation.metric import Metric
from course_utils.evaluation.report.baselines import (
    GUESSING_BASELINES,
    compute_chance_level,
    predict_best_constant,
)
from course_utils.evaluation.report.metric_results import BASELINE, ResultKey
from course_utils.evaluation.result import Interval, NoIntervalError
from course_utils.evaluation.validation.arrays import Columns
from course_utils.evaluation.validation.metric_input import (
    check_domain,
    decode_columns,
    select_columns,
)
from course_utils.evaluation.validation.options import IntervalOptions
from course_utils.evaluation.validation.predictions import Predictions
from course_utils.evaluation.validation.row_labels import ALL_ROWS


class SubgroupScorer:
    """Scores the `rows` of one subgroup, which may be `ALL_ROWS`."""

    def __init__(
        self,
        subgroup: Any,
        rows: RowSelection,
        data: Predictions,
        grouping: Grouping,
        options: IntervalOptions,
    ) -> None:
        self.subgroup, self.rows, self.options = subgroup, rows, options
        raw_outputs = [values[rows] for values in data.raw_outputs.values()]
        self.sequence = RowSequence(grouping.select_rows(rows), data.truth[rows], raw_outputs)
        self.row_count = len(self.sequence.truth)

    def score_metric(
        self, metric: Metric, data: Predictions
    ) -> Iterator[tuple[ResultKey, Interval]]:
        """Yield each score, each difference from the baseline, and then the other differences."""
        truth = data.truth[self.rows]
        columns = {name: values[self.rows] for name, values in select_columns(metric, data).items()}
        models = [name for name in columns if name != BASELINE]
        has_default_baseline = BASELINE not in columns
        uses_chance_level = has_default_baseline and metric.baseline in GUESSING_BASELINES
        if has_default_baseline and not uses_chance_level:
            input_type = metric.input_type or next(iter(data.models[models[0]]))
            columns[BASELINE] = predict_best_constant(metric, input_type, data, truth)
        intervals = self.estimate_intervals(metric, data, columns)

        if uses_chance_level:
            chance = compute_chance_level(metric, truth)
            intervals[BASELINE,] = self._create_interval(metric, chance, chance, "chance level")
            for model in models:
                score = intervals[model,]
                low, high = subtract_chance_level(score, chance)
                intervals[model, BASELINE] = replace(
                    score, estimate=score.estimate - chance, low=low, high=high
                )
        baseline_pairs = [(model, BASELINE) for model in models]
        if has_default_baseline and metric.baseline_problem:
            for pair in baseline_pairs:
                diagnostics = (*intervals[pair].diagnostics, Diagnostic(metric.baseline_problem))
                intervals[pair] = replace(intervals[pair], diagnostics=diagnostics)
        singles = combinations([*models, BASELINE], 1)
        for names in (*singles, *baseline_pairs, *combinations(models, 2)):
            yield ResultKey(self.subgroup, *names), intervals[names]

    def estimate_intervals(
        self, metric: Metric, data: Predictions, columns: Columns
    ) -> dict[tuple[str, ...], Interval]:
        """Return the interval of each of `columns`, and of each pair's difference."""
        truth, names = data.truth[self.rows], list(columns)
        decoded = decode_columns(metric, data, [truth, *columns.values()])
        estimator = IntervalEstimator(metric, decoded, self.sequence, self.options)
        intervals = {}
        for models in (*combinations(names, 1), *combinations(names, 2)):
            try:
                check_domain(metric, {"y_true": truth} | {name: columns[name] for name in models})
                intervals[models] = estimator.estimate_interval(*map(names.index, models))
            except NoIntervalError as error:
                missing = self._create_interval(metric, error.estimate)
                intervals[models] = replace(missing, diagnostics=(error.diagnostic,))
            except ValueError:
                # The metric accepted all rows, so in a subgroup an error means "undefined".
                if self.subgroup == ALL_ROWS:
                    raise
                missing = self._create_interval(metric, np.nan)
                intervals[models] = replace(
                    missing, diagnostics=(Diagnostic(Kind.UNDEFINED_SCORE),)
                )
        return intervals

    def _create_interval(
        self, metric: Metric, estimate: float, bound: float = np.nan, method: str = ""
    ) -> Interval:
        interval = Interval(metric.name, estimate, bound, bound, self.options.level, method)
        return replace(interval, higher_is_better=metric.higher_is_better)
