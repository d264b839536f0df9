"""Apply an interval method to a statistic."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from course_utils.evaluation import interval_formulas
from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.method_selection import Method
from course_utils.evaluation.ranking import ROC_AUC, split_one_vs_rest
from course_utils.evaluation.resamplers import ConfusionResampler, Statistic
from course_utils.evaluation.result import Interval, NoIntervalError


class Bounds(NamedTuple):
    low: float
    high: float
    method_name: str
    n_resamples: int = 0
    n_undefined: int = 0
    diagnostics: tuple[Diagnostic, ...] = ()
    degrees_of_freedom: float = np.inf


def subtract_chance_level(
    score: Bounds | Interval, chance_level: float, sign: int = 1
) -> tuple[float, float]:
    """Return the bounds of `sign * (score - chance_level)`. Only `score` has sampling error."""
    low, high = score.low - chance_level, score.high - chance_level
    return (low, high) if sign > 0 else (-high, -low)


def _compute_quantiles(values: np.ndarray, tail: float, method_name: str) -> Bounds:
    defined = values[~np.isnan(values)]
    undefined_count = len(values) - len(defined)
    if len(defined) < max(2, len(values) / 20):
        counts = {"undefined_count": undefined_count, "resample_count": len(values)}
        raise NoIntervalError(Diagnostic(Kind.UNDEFINED_RESAMPLES, **counts))
    low, high = interval_formulas.compute_percentile_bounds(defined, tail)
    return Bounds(low, high, method_name, len(values), undefined_count)


def _apply_percentile_method(statistic: Statistic, tail: float) -> Bounds:
    values = statistic.combine_models(statistic.resampler.bootstrap_scores)
    return _compute_quantiles(values, tail, "percentile bootstrap")


def _apply_expanded_percentile_method(statistic: Statistic, tail: float) -> Bounds:
    degrees_of_freedom = statistic.jackknife.degrees_of_freedom
    tail = interval_formulas.compute_expanded_tail(
        statistic.jackknife.unit_count, degrees_of_freedom, tail
    )
    return _apply_percentile_method(statistic, tail)._replace(
        method_name="expanded percentile bootstrap", degrees_of_freedom=degrees_of_freedom
    )


def _apply_jackknife(statistic: Statistic, tail: float) -> Bounds:
    estimate, jackknife = statistic.estimate, statistic.jackknife
    limits = (-np.inf, np.inf) if statistic.is_difference else statistic.limits
    bounds = interval_formulas.compute_t_bounds(
        estimate, np.sqrt(jackknife.variance), jackknife.degrees_of_freedom, tail, limits
    )
    # The logit and log scales are undefined for an estimate at one of its limits.
    low, high = np.clip(np.where(np.isnan(bounds), estimate, bounds), *statistic.limits)
    return Bounds(low, high, "jackknife", degrees_of_freedom=jackknife.degrees_of_freedom)


def _count_outcomes(statistic: Statistic) -> tuple[float, float]:
    assert isinstance(statistic.resampler, ConfusionResampler) and statistic.metric.count_outcomes
    return statistic.metric.count_outcomes(*statistic.resampler.class_counts)


def _apply_clopper_pearson(statistic: Statistic, tail: float) -> Bounds:
    low, high = interval_formulas.compute_clopper_pearson_bounds(*_count_outcomes(statistic), tail)
    return Bounds(low, high, "exact binomial")


def _apply_korn_graubard(statistic: Statistic, tail: float) -> Bounds:
    row_count, group_count = int(sum(_count_outcomes(statistic))), statistic.resampler.unit_count
    low, high = interval_formulas.compute_korn_graubard_bounds(
        statistic.estimate, statistic.jackknife.variance, row_count, group_count, tail
    )
    return Bounds(low, high, "Korn-Graubard", degrees_of_freedom=group_count - 1)


def _apply_dirichlet(statistic: Statistic, tail: float) -> Bounds:
    assert isinstance(statistic.resampler, ConfusionResampler)
    draws = statistic.combine_models(statistic.resampler.draw_from_posterior())
    bounds, estimate = _compute_quantiles(draws, tail, "Dirichlet posterior"), statistic.estimate
    # No draw reaches a perfect score, so extend the interval (Brown, Cai and DasGupta, 2001).
    return bounds._replace(low=min(bounds.low, estimate), high=max(bounds.high, estimate))


def _compute_perfect_ranking_bounds(statistic: Statistic, tail: float) -> Bounds:
    """Treat as many disjoint pairs as the rarer class has units as binomial trials.

    This is conservative for the AUC, which is the probability that a pair is concordant. Average
    precision is no such probability, so there the bound is only an approximation.
    """
    truth, groups = statistic.resampler.truth, statistic.resampler.groups
    units = np.arange(len(truth)) if groups is None else groups
    masks = [mask for mask, _ in split_one_vs_rest(truth, statistic.predictions[0])]
    pair_count = min(len(np.unique(units[rows])) for mask in masks for rows in (mask, ~mask))
    successes = pair_count * statistic.estimate
    low, high = interval_formulas.compute_clopper_pearson_bounds(
        successes, pair_count - successes, tail
    )
    if statistic.metric.definition is ROC_AUC:
        return Bounds(low, high, "exact binomial")
    diagnostic = Diagnostic(Kind.APPROXIMATE_BOUND, metric=statistic.metric)
    return Bounds(low, high, "binomial approximation", diagnostics=(diagnostic,))


def _compute_identical_prediction_bounds(statistic: Statistic, tail: float) -> Bounds:
    diagnostic = Diagnostic(Kind.IDENTICAL_PREDICTIONS)
    return Bounds(0, 0, "identical predictions", diagnostics=(diagnostic,))


def _compute_maximum_bounds(statistic: Statistic, tail: float) -> Bounds:
    if statistic.is_difference:
        raise NoIntervalError(Diagnostic(Kind.UNBOUNDED_DIFFERENCE))
    return Bounds(statistic.estimate, np.inf, "a maximum has no upper bound")


def _compute_bounds_from_limits(statistic: Statistic, tail: float) -> Bounds:
    diagnostic = Diagnostic(Kind.UNDEFINED_JACKKNIFE, units=statistic.resampler.units.name)
    return Bounds(*statistic.limits, "whole range", diagnostics=(diagnostic,))


_IMPLEMENTATIONS: dict[Method, Callable[[Statistic, float], Bounds]] = {
    Method.PERCENTILE: _apply_percentile_method,
    Method.EXPANDED_PERCENTILE: _apply_expanded_percentile_method,
    Method.JACKKNIFE: _apply_jackknife,
    Method.CLOPPER_PEARSON: _apply_clopper_pearson,
    Method.KORN_GRAUBARD: _apply_korn_graubard,
    Method.DIRICHLET: _apply_dirichlet,
    Method.PERFECT_RANKING: _compute_perfect_ranking_bounds,
    Method.IDENTICAL_PREDICTIONS: _compute_identical_prediction_bounds,
    Method.UNBOUNDED_MAXIMUM: _compute_maximum_bounds,
    Method.WHOLE_RANGE: _compute_bounds_from_limits,
}


def compute_bounds(statistic: Statistic, method: Method) -> Bounds:
    return _IMPLEMENTATIONS[method](statistic, statistic.resampler.options.tail)
