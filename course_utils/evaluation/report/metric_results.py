"""One metric's intervals for all models and subgroups, and the verdict on a difference."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from course_utils.evaluation.diagnostics import Kind
from course_utils.evaluation.interval_formulas import compute_bonferroni_factor
from course_utils.evaluation.metric import Metric
from course_utils.evaluation.result import Interval
from course_utils.evaluation.validation.row_labels import ALL_ROWS

BASELINE = "baseline"
Verdict = Literal["better", "worse", "unclear", ""]
_PREVENT_VERDICT = {Kind.CONSTANT_DIFFERENCE, Kind.PERFECT_BASELINE, Kind.WEAK_BASELINE}


def get_verdict(difference: Interval, comparison_count: int = 1) -> Verdict:
    """Return the verdict, with Bonferroni's correction for `comparison_count` comparisons."""
    is_prevented = any(diagnostic.kind in _PREVENT_VERDICT for diagnostic in difference.diagnostics)
    if is_prevented or np.isnan(difference.low) or difference.higher_is_better is None:
        return ""
    low, high, estimate = difference.low, difference.high, difference.estimate
    if comparison_count > 1 and np.isfinite(estimate):
        tail = (1 - difference.level) / 2
        factor = compute_bonferroni_factor(comparison_count, difference.degrees_of_freedom, tail)
        low, high = estimate + factor * (low - estimate), estimate + factor * (high - estimate)
    if low <= 0 <= high:
        return "unclear"
    return "better" if (low > 0) == difference.higher_is_better else "worse"


class ResultKey(NamedTuple):
    subgroup: Any
    model: str
    reference: str = ""  # the model that is subtracted, in a difference


@dataclass(frozen=True)
class MetricResults:
    """An interval that is missing has NaN bounds, and a diagnostic with the reason."""

    name: str  # as the user wrote it
    metric: Metric
    intervals: dict[ResultKey, Interval]
    row_counts: dict[Any, int]  # by subgroup
    has_user_baseline: bool
    threshold: float | None  # if the scores depend on one

    @cached_property
    def ranked_models(self) -> list[str]:
        """The models from best to worst, and then the baseline."""
        models = dict.fromkeys(key.model for key in self.intervals if key.model != BASELINE)
        signed_scores = {
            model: np.nan_to_num(self._get_signed_score(model), nan=-np.inf) for model in models
        }
        return [*sorted(models, key=lambda model: -signed_scores[model]), BASELINE]

    @cached_property
    def ranked_subgroups(self) -> list[Any]:
        """From the best model's weakest subgroup to its strongest, then those with no score."""
        best_model = self.ranked_models[0]
        subgroups = [subgroup for subgroup in self.row_counts if subgroup != ALL_ROWS]
        return sorted(
            subgroups,
            key=lambda group: np.nan_to_num(self._get_signed_score(best_model, group), nan=np.inf),
        )

    def get_score(self, model: str, subgroup: Any = ALL_ROWS) -> Interval:
        return self.intervals[ResultKey(subgroup, model)]

    def get_difference(self, model: str, reference: str, subgroup: Any = ALL_ROWS) -> Interval:
        if (key := ResultKey(subgroup, model, reference)) in self.intervals:
            return self.intervals[key]
        return -self.intervals[ResultKey(subgroup, reference, model)]

    def get_improvement(self, model: str, reference: str, subgroup: Any = ALL_ROWS) -> Interval:
        """Return the difference with the sign that is positive where `model` is better."""
        difference = self.get_difference(model, reference, subgroup)
        return -difference if self.metric.higher_is_better is False else difference

    def _get_signed_score(self, model: str, subgroup: Any = ALL_ROWS) -> float:
        estimate = self.get_score(model, subgroup).estimate
        return -estimate if self.metric.higher_is_better is False else estimate
