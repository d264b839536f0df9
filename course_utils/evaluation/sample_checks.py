"""Check whether a sample supports an interval, and whether that interval may undercover."""

from collections.abc import Iterator

import numpy as np

from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.grouping import GROUPS, MIN_UNIT_COUNT, Units
from course_utils.evaluation.interval_formulas import compute_effective_sample_size
from course_utils.evaluation.resamplers import Statistic, create_resampler
from course_utils.evaluation.result import NoIntervalError

MIN_ROW_COUNT = 10  # for a metric of numbers or probabilities
MIN_CLASS_SIZE = 5
MAX_HEAVY_TAIL_COUNT = 300  # With this effective count, no single row dominates.


def check_sample_size(statistic: Statistic) -> None:
    """Raise `NoIntervalError` if the score is undefined, or there are too few units."""
    resampler, metric = statistic.resampler, statistic.metric
    if np.isnan(statistic.estimate):
        raise NoIntervalError(Diagnostic(Kind.UNDEFINED_SCORE))
    if resampler.groups is not None:
        if resampler.unit_count < MIN_UNIT_COUNT:
            is_groups = resampler.units.name == GROUPS
            kind = Kind.TOO_FEW_GROUPS if is_groups else Kind.TOO_FEW_TIME_BLOCKS
            counts = {"count": resampler.unit_count, "minimum": MIN_UNIT_COUNT}
            raise NoIntervalError(Diagnostic(kind, **counts))
        if compute_effective_sample_size(np.bincount(resampler.groups)) < 2:
            raise NoIntervalError(Diagnostic(Kind.DOMINANT_UNIT, units=resampler.units.name))
    is_continuous = metric.input_type in ("numbers", "probabilities")
    minimum = MIN_ROW_COUNT if is_continuous and resampler.options.method == "auto" else 2
    if len(resampler.truth) < minimum and metric.family != "confusion":
        counts = {"count": len(resampler.truth), "minimum": minimum}
        raise NoIntervalError(Diagnostic(Kind.TOO_FEW_ROWS, **counts))


def find_cautions(statistic: Statistic) -> Iterator[Diagnostic]:
    metric = statistic.metric
    if metric.input_type in ("numbers", None) and _has_heavy_tails(statistic):
        yield Diagnostic(Kind.HEAVY_TAILS)
    # The bias of a class average largely cancels in a difference.
    if metric.is_class_average and not statistic.is_difference:
        sizes = np.bincount(statistic.resampler.truth)
        sizes = sizes[sizes > 0]
        rare_count = int(np.count_nonzero(sizes < MIN_CLASS_SIZE))
        if len(sizes) > 2 and rare_count > len(sizes) / 10:
            yield Diagnostic(Kind.RARE_CLASSES, count=rare_count, minimum=MIN_CLASS_SIZE)


def _has_heavy_tails(statistic: Statistic) -> bool:
    """Test whether a few rows hold much of the total absolute influence."""
    resampler, metric = statistic.resampler, statistic.metric
    if metric.is_maximum:
        return False
    if resampler.groups is not None:  # Use rows, so that a large group is no extreme case.
        columns = [resampler.truth, *statistic.predictions]
        row_resampler = create_resampler(metric, columns, Units(), resampler.options)
        statistic = row_resampler.get_statistic(*range(len(statistic.models)))
    influence = statistic.jackknife.influence
    if compute_effective_sample_size(np.abs(influence)) >= MAX_HEAVY_TAIL_COUNT:
        return False
    # Exclude tied influence values, so that sparse differences do not count as heavy tails.
    influence = influence[~np.isclose(influence, np.median(influence), rtol=1e-6, atol=0)]
    min_proportion = 0.1 if metric.is_plain_mean else 0.25
    return compute_effective_sample_size(np.abs(influence)) < min_proportion * len(influence)
