"""Measure the properties of a sample that `select_method` takes."""

import numpy as np

from course_utils.evaluation.method_selection import SampleProperties
from course_utils.evaluation.resamplers import ConfusionResampler, Statistic

MAX_ROUNDING_VARIANCE = 1e-24


def measure_properties(statistic: Statistic) -> SampleProperties:
    resampler, metric, jackknife = statistic.resampler, statistic.metric, statistic.jackknife
    first, last = statistic.predictions[0], statistic.predictions[-1]
    properties = SampleProperties(
        metric.family,
        size=max(len(resampler.truth), resampler.options.total_row_count),
        effective_count=jackknife.effective_count,
        is_grouped=resampler.groups is not None,
        is_maximum=metric.is_maximum,
        has_identical_predictions=statistic.is_difference and np.array_equal(first, last),
        has_variance=jackknife.variance > MAX_ROUNDING_VARIANCE,
        has_defined_jackknife=np.isfinite(jackknife.variance),
    )
    if isinstance(resampler, ConfusionResampler):
        return properties._replace(
            smallest_count=min(_list_cell_counts(resampler)),
            is_proportion=bool(metric.count_outcomes) and not statistic.is_difference,
            is_multiclass=resampler.table.class_count > 2,
        )
    if metric.family != "ranking":
        return properties
    if first.ndim > 1:
        properties = properties._replace(
            size=properties.size * first.shape[1],
            smallest_count=int(np.bincount(resampler.truth).min()),
            is_multiclass=True,
        )
    is_perfect = not statistic.is_difference and statistic.estimate in metric.limits
    return properties._replace(is_perfect_ranking=is_perfect)


def _list_cell_counts(resampler: ConfusionResampler) -> list[float]:
    """Return the counts that the score depends on. For two models, add the discordant rows."""
    metric, class_counts = resampler.metric, resampler.class_counts
    cell_counts = [float(np.min(counts)) for counts in class_counts]
    if len(class_counts) == 1:
        return list(metric.count_outcomes(*class_counts)) if metric.count_outcomes else cell_counts
    counts, (truth, a, b), _ = resampler.table
    discordant = [(a == truth) & (b != truth), (b == truth) & (a != truth)]
    if metric.is_plain_mean:
        return [counts[cells].sum() for cells in discordant]
    return cell_counts + [np.bincount(truth, counts * cells).min() for cells in discordant]
