"""The formulas of the interval methods. `tail` is the probability beyond each bound, as 0.025."""

import numpy as np
from scipy.special import betaincinv, expit, logit, ndtr, stdtrit

Pair = tuple[float, float]


def compute_percentile_bounds(values: np.ndarray, tail: float) -> Pair:
    """Return the percentile interval (Efron and Tibshirani, 1993, chapter 13)."""
    # Unlike np.quantile, interpolation treats an infinite value as large and not as undefined.
    positions = np.multiply([tail, 1 - tail], len(values) - 1)
    low, high = np.interp(positions, np.arange(len(values)), np.sort(values))
    return low, high


def compute_expanded_tail(unit_count: int, degrees_of_freedom: float, tail: float) -> float:
    """Return the tail of the expanded percentile interval (Hesterberg, 2015).

    The source uses `unit_count - 1` degrees of freedom. Callers pass Satterthwaite's.
    """
    return ndtr(stdtrit(degrees_of_freedom, tail) * np.sqrt(unit_count / (unit_count - 1)))


def compute_clopper_pearson_bounds(successes: float, failures: float, tail: float) -> Pair:
    """Return the exact binomial interval (Clopper and Pearson, 1934)."""
    low = betaincinv(successes, failures + 1, tail) if successes else 0
    high = betaincinv(successes + 1, failures, 1 - tail) if failures else 1
    return low, high


def compute_korn_graubard_bounds(
    proportion: float, variance: float, row_count: int, group_count: int, tail: float
) -> Pair:
    """Return the exact binomial interval on the effective sample size (Korn and Graubard, 1998).

    For a proportion of 0 or 1 the design effect cannot be estimated. The source then uses
    `row_count`; this uses `group_count`, which is conservative.
    """
    size: float = group_count
    if 0 < proportion < 1:
        size = proportion * (1 - proportion) / np.float64(variance)
    size *= (stdtrit(max(row_count, group_count) - 1, tail) / stdtrit(group_count - 1, tail)) ** 2
    size = np.fmin(size, row_count)
    return compute_clopper_pearson_bounds(proportion * size, (1 - proportion) * size, tail)


def compute_t_bounds(
    estimate: float, standard_error: float, degrees_of_freedom: float, tail: float, limits: Pair
) -> Pair:
    """Return Student's interval: on the logit scale with two finite limits, on the log with one."""
    margin = stdtrit(degrees_of_freedom, [tail, 1 - tail]) * standard_error
    lower_limit, upper_limit = limits
    above, below = estimate - lower_limit, upper_limit - estimate
    if np.isfinite(limits).all():
        span = upper_limit - lower_limit
        low, high = lower_limit + span * expit(
            logit(above / span) + margin * span / (above * below)
        )
    elif np.isfinite(lower_limit):
        low, high = lower_limit + above * np.exp(margin / above)
    elif np.isfinite(upper_limit):
        low, high = upper_limit - below * np.exp(-margin / below)
    else:
        low, high = estimate + margin
    return low, high


def compute_bonferroni_factor(
    comparison_count: int, degrees_of_freedom: float, tail: float
) -> float:
    """Return the factor that widens an interval for `comparison_count` simultaneous comparisons.

    This is exact for a t interval on the score's own scale, and approximate for other methods.
    """
    adjusted, unadjusted = stdtrit(degrees_of_freedom, [tail / comparison_count, tail])
    return adjusted / unadjusted


def compute_effective_sample_size(weights: np.ndarray) -> float:
    """Return Kish's (1965) effective sample size: `len(weights)` if all are equal, 1 at least."""
    return weights.sum() ** 2 / np.float64(weights @ weights)
