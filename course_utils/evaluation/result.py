"""`Interval`, the result of the interval functions, and `NoIntervalError`."""

from dataclasses import dataclass, replace
from html import escape
from math import floor, inf, isfinite, log10, nan
from typing import Self

from course_utils.evaluation.diagnostics import Diagnostic
from course_utils.evaluation.messages import format_diagnostics


class NoIntervalError(ValueError):
    """The input is valid, but these rows give no interval.

    ``estimate`` is the score, or NaN. ``diagnostic.kind`` is the reason.
    """

    estimate = nan

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

    def __str__(self) -> str:
        return format_diagnostics([self.diagnostic])


def format_numbers(estimate: float, low: float, high: float) -> tuple[str, ...]:
    """Format with enough decimals to distinguish the bounds, and at least three for a rate."""
    scale = next(abs(x) for x in (high - low, estimate, low, high, 1) if isfinite(x))
    decimals = max(2 - floor(log10(scale)) if scale > 1 else 1 - floor(log10(scale or 1)), 0)
    decimals = max(decimals, 3) if scale <= 2 else decimals
    return tuple(f"{x:z,.{decimals}f}" for x in (estimate, low, high))


@dataclass(frozen=True, repr=False)
class Interval:
    """What `bootstrap_interval`, `compare_models` and `mean_interval` return.

    ``estimate`` is the metric on all rows, and ``low`` and ``high`` bound it with confidence
    ``level``. ``method`` names the method. The metric was undefined in ``n_undefined`` of the
    ``n_resamples`` resamples, which were left out. ``diagnostics`` holds a record with a ``kind``
    for each caution, and ``caution`` is their text, or empty. ``higher_is_better`` is None for
    your own function and for a mean of your own values. ``degrees_of_freedom`` is infinite unless
    the method uses Student's t.
    """

    metric: str
    estimate: float
    low: float
    high: float
    level: float
    method: str
    n_resamples: int = 0
    n_undefined: int = 0
    diagnostics: tuple[Diagnostic, ...] = ()
    higher_is_better: bool | None = None
    degrees_of_freedom: float = inf

    @property
    def caution(self) -> str:
        return format_diagnostics(self.diagnostics)

    def __neg__(self) -> Self:
        return replace(self, estimate=-self.estimate, low=-self.high, high=-self.low)

    def _format_parts(self) -> tuple[str, str, str]:
        estimate, low, high = format_numbers(self.estimate, self.low, self.high)
        method = self.method + (f", {self.n_resamples:,} resamples" if self.n_resamples else "")
        if self.n_undefined:
            method += f", {self.n_undefined:,} undefined and left out"
        return estimate, f"{self.level * 100:g}% interval {low} to {high}", method

    def __repr__(self) -> str:
        estimate, interval, method = self._format_parts()
        caution = f"\nCaution: {self.caution}" if self.diagnostics else ""
        return f"{self.metric}: {estimate}, {interval} ({method}){caution}"

    def _repr_html_(self) -> str:
        estimate, interval, method = map(escape, self._format_parts())
        caution = f"<br><em>Caution: {escape(self.caution)}</em>" if self.diagnostics else ""
        return (
            f"<p>{escape(self.metric)}: <strong>{estimate}</strong>, {interval}"
            f"<br><small>{method}</small>{caution}</p>"
        )
