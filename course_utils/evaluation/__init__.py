"""Confidence intervals, paired comparisons and threshold tables, which scikit-learn lacks.

An interval is computed in these steps:

1. `validation` converts the arguments to arrays, and `metric_registry` looks up the metric.
2. `grouping` and `autocorrelation` determine the resampling units.
3. `resamplers` scores the resamples, with the formulas of `confusion`, `ranking` and
   `mean_metrics`.
4. `method_selection` selects one of the `interval_formulas`, and `bounds` applies it.
5. `estimation` returns an `Interval` with its `diagnostics`, which `messages` formats.
"""

from course_utils.evaluation.intervals import bootstrap_interval, compare_models, mean_interval
from course_utils.evaluation.result import Interval, NoIntervalError
from course_utils.evaluation.thresholds import threshold_table

__all__ = [
    "Interval",
    "NoIntervalError",
    "bootstrap_interval",
    "compare_models",
    "mean_interval",
    "threshold_table",
]
