"""Estimate the interval of a score or a paired difference, allowing for dependent rows."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from course_utils.evaluation.autocorrelation import RowSequence
from course_utils.evaluation.bounds import Bounds, compute_bounds, subtract_chance_level
from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.method_selection import Method, select_method
from course_utils.evaluation.metric import Metric
from course_utils.evaluation.ranking import ROC_AUC
from course_utils.evaluation.resamplers import Resampler, Statistic, create_resampler
from course_utils.evaluation.result import Interval, NoIntervalError
from course_utils.evaluation.sample_checks import check_sample_size, find_cautions
from course_utils.evaluation.sample_properties import measure_properties
from course_utils.evaluation.validation.options import IntervalOptions


class IntervalEstimator:
    """`columns` holds the truth, then each model's predictions. All models share the resamples."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        metric: Metric,
        columns: list[np.ndarray],
        sequence: RowSequence,
        options: IntervalOptions,
    ) -> None:
        self.metric, self.columns, self.sequence, self.options = metric, columns, sequence, options
        self.resamplers = [
            create_resampler(metric, columns, units, options)
            for units in sequence.grouping.list_units()
        ]

    @np.errstate(all="ignore")  # 0 / 0 gives NaN, which stands for an undefined score.
    def estimate_interval(self, *models: int) -> Interval:
        """Return the interval for the model with this index, or for the difference of two.

        With several kinds of resampling unit, return the widest interval.
        """
        statistics = [resampler.get_statistic(*models) for resampler in self.resamplers]
        interval = max(map(_create_interval, statistics), key=_get_interval_width)
        if self.options.method == "percentile":
            return interval
        statistic = statistics[0]
        diagnostics = list(find_cautions(statistic))
        autocorrelation = self.sequence.test_autocorrelation(
            statistic.resampler.truth, statistic.predictions
        )
        if autocorrelation.is_significant and self.sequence.times is None:
            with suppress(NoIntervalError):  # If the blocks give no interval, keep the usual one.
                by_block = _create_interval(self._block_resampler.get_statistic(*models))
                if _get_interval_width(by_block) > _get_interval_width(interval):
                    is_by_row = statistic.resampler.groups is None
                    kind = Kind.AUTOCORRELATION if is_by_row else Kind.GROUP_AUTOCORRELATION
                    diagnostics.insert(0, Diagnostic(kind))
                    interval = by_block
        if autocorrelation.exceeds_block_length:
            diagnostics.append(Diagnostic(Kind.LONG_AUTOCORRELATION))
        return replace(interval, diagnostics=(*interval.diagnostics, *diagnostics))

    @cached_property
    def _block_resampler(self) -> Resampler:
        return create_resampler(self.metric, self.columns, self.sequence.blocks, self.options)


def _get_interval_width(interval: Interval) -> float:
    return interval.high - interval.low


def _create_interval(statistic: Statistic) -> Interval:
    resampler = statistic.resampler
    try:
        check_sample_size(statistic)
        bounds = _check_interval_width(statistic, _select_and_compute_bounds(statistic))
    except NoIntervalError as error:
        error.estimate = statistic.estimate
        raise
    is_grouped = resampler.groups is not None
    units = f" on {resampler.unit_count:,} {resampler.units.name}" if is_grouped else ""
    return Interval(
        statistic.metric.name,
        statistic.estimate,
        float(bounds.low),
        float(bounds.high),
        resampler.options.level,
        bounds.method_name + units,
        bounds.n_resamples,
        bounds.n_undefined,
        bounds.diagnostics,
        statistic.metric.higher_is_better,
        float(bounds.degrees_of_freedom),
    )


def _select_and_compute_bounds(statistic: Statistic) -> Bounds:
    if statistic.resampler.options.method == "percentile":
        return compute_bounds(statistic, Method.PERCENTILE)
    if statistic.is_difference and statistic.metric.definition is ROC_AUC:
        is_first_constant, is_second_constant = ((p == p[0]).all() for p in statistic.predictions)
        if is_first_constant != is_second_constant:
            # A constant's AUC is exactly 0.5, so only the other model has sampling error.
            model, sign = statistic.models[int(is_first_constant)], -1 if is_first_constant else 1
            bounds = _select_and_compute_bounds(statistic.resampler.get_statistic(model))
            low, high = subtract_chance_level(bounds, statistic.metric.chance_level, sign)
            return bounds._replace(low=low, high=high)
    return compute_bounds(statistic, select_method(measure_properties(statistic)))


def _check_interval_width(statistic: Statistic, bounds: Bounds) -> Bounds:
    """Reject an interval of zero width, unless identical predictions or tied ranks explain it."""
    scores = np.abs(statistic.resampler.scores[statistic.models])
    rounding_error = 1e-13 * scores[np.isfinite(scores)].max(initial=0)
    is_identical = Diagnostic(Kind.IDENTICAL_PREDICTIONS) in bounds.diagnostics
    if bounds.high - bounds.low > rounding_error or is_identical:
        return bounds
    if statistic.metric.family != "ranking" or statistic.resampler.options.method != "auto":
        raise NoIntervalError(Diagnostic(Kind.ZERO_WIDTH))
    if statistic.is_difference:
        return bounds._replace(diagnostics=(Diagnostic(Kind.CONSTANT_DIFFERENCE),))
    return bounds
