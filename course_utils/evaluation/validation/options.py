"""Validate the scalar options."""

from collections.abc import Mapping
from math import ceil, isfinite
from numbers import Integral, Real
from typing import Any, NamedTuple

from course_utils.evaluation.confusion import CELLS

MAX_RESAMPLES = 1_000_000


class IntervalOptions(NamedTuple):
    n_resamples: int
    level: float
    seed: int | None
    method: str = "auto"
    total_row_count: int = 0  # of the whole table, when a subgroup is scored

    @property
    def tail(self) -> float:
        return (1 - self.level) / 2


def read_interval_options(
    n_resamples: Any, level: Any, seed: Any, method: Any = "auto"
) -> IntervalOptions:
    if method not in ("auto", "percentile"):
        raise ValueError(f"method must be 'auto' or 'percentile'; got {method!r}.")
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")
    minimum = ceil(round(2 / (1 - float(level)), 6))  # one resample beyond each bound
    if not isinstance(n_resamples, Integral) or not minimum <= int(n_resamples) <= MAX_RESAMPLES:
        raise ValueError(
            f"n_resamples must be a whole number from {minimum:,} to {MAX_RESAMPLES:,} for a "
            f"{float(level) * 100:g}% interval; got {n_resamples!r}."
        )
    if seed is not None and (not isinstance(seed, Integral) or int(seed) < 0):
        raise ValueError(f"seed must be None or a whole number, 0 or more; got {seed!r}.")
    seed = None if seed is None else int(seed)
    return IntervalOptions(int(n_resamples), float(level), seed, method)


def check_threshold(threshold: Any) -> None:
    if threshold is not None and not _is_finite_number(threshold):
        raise ValueError(f"threshold must be one number, such as 0.3; got {threshold!r}.")


def check_costs(costs: Any) -> None:
    if not isinstance(costs, Mapping) or not all(
        cell in CELLS and _is_finite_number(value) for cell, value in costs.items()
    ):
        raise ValueError(
            "costs must map any of 'tp', 'fp', 'fn' and 'tn' to a finite number, "
            f"as in {{'fp': 5, 'fn': 80}}; got {costs!r}."
        )


def _is_finite_number(value: Any) -> bool:
    return isinstance(value, Real) and isfinite(value)
