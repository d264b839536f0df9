"""Test losses for autocorrelation, and form the blocks that allow for it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from course_utils.evaluation.grouping import (
    CONSECUTIVE_BLOCKS,
    Grouping,
    Units,
    count_blocks,
    count_runs,
)
from course_utils.evaluation.validation.arrays import MAX_CLASS_CODE_COUNT, is_numeric

MAX_TESTED_ROWS = 50_000
# One-sided critical values. A series of groups or times is short, so a strict test lacks power.
ROW_CRITICAL_Z = 3.09  # p = 0.001
GROUP_CRITICAL_Z = 2.33  # p = 0.01
SORTED_TABLE_CRITICAL_Z = 1.645  # p = 0.05
DETRENDING_WINDOW = 10  # rows


class Autocorrelation(NamedTuple):
    is_significant: bool = False
    # A block holds fewer than three integrated autocorrelation times, (1 + r) / (1 - r).
    exceeds_block_length: bool = False


class RowSequence:
    """The order in which errors can be autocorrelated: by time, by group or by row.

    `truth` and `predictions` are the whole table's columns, which show whether it was sorted.
    """

    def __init__(
        self, grouping: Grouping, truth: np.ndarray, predictions: Sequence[np.ndarray]
    ) -> None:
        self.grouping, self.truth, self.predictions = grouping, truth, predictions
        self.times, groups = grouping.times, grouping.groups
        self.steps = groups if self.times is None else self.times  # None stands for the rows
        self.length = len(truth) if self.steps is None else int(self.steps.max()) + 1
        # Groups have an order only if the rows of each are contiguous. One id for each row
        # declares the rows independent.
        has_group_order = groups is None or count_runs(groups) == self.length < len(truth)
        self.has_order = self.times is not None or has_group_order

    def test_autocorrelation(
        self, truth: np.ndarray, predictions: Sequence[np.ndarray]
    ) -> Autocorrelation:
        """Test one model's losses or, pooled for power, two models' losses and their difference."""
        if self.grouping.is_independent or not self.has_order:
            return Autocorrelation()
        rows = slice(MAX_TESTED_ROWS)
        losses = [compute_losses(truth[rows], p[rows]) for p in predictions]
        if len(losses) == 2:
            losses.append(losses[0] - losses[1])
        series = np.array([self._standardise_losses(values, rows) for values in losses])
        critical_z = GROUP_CRITICAL_Z if self.length < len(self.truth) else ROW_CRITICAL_Z
        if not _compute_z_statistic(series) > critical_z or self._is_sorted_by_value:
            return Autocorrelation()
        correlation = series[-1, 1:] @ series[-1, :-1]
        block_length = self.length / count_blocks(self.length)
        return Autocorrelation(True, 3 * (1 + correlation) > block_length * (1 - correlation))

    def _standardise_losses(self, losses: np.ndarray, rows: slice) -> np.ndarray:
        """Return the centred loss of each step, scaled to a norm of 1, or zeros if constant."""
        series = _centre_values(losses, None if self._strata is None else self._strata[rows])
        if self.steps is not None:
            series = np.bincount(self.steps[rows], series)
        norm = np.linalg.norm(series)
        return series / (norm if norm > 1e-12 * np.linalg.norm(losses) else np.inf)

    @cached_property
    def blocks(self) -> Units:
        """Consecutive blocks of rows or groups, formed within each stratum."""
        steps = pd.Series(np.arange(self.length) if self.steps is None else self.steps)
        by_stratum = steps if self._strata is None else steps.groupby(self._strata)
        position = by_stratum.rank(method="dense", pct=True)
        codes = pd.factorize(np.ceil(position * count_blocks(self.length)), sort=True)[0]
        return Units(codes, CONSECUTIVE_BLOCKS)

    @cached_property
    def _strata(self) -> np.ndarray | None:
        """Each row's class, if the rows of each class are contiguous. That order is no time."""
        if self.times is not None or self.truth.dtype.kind == "f":
            return None
        starts = np.r_[True, self.truth[1:] != self.truth[:-1]]
        is_contiguous = pd.Index(self.truth[starts][:MAX_TESTED_ROWS]).is_unique
        return starts.cumsum() - 1 if is_contiguous else None

    @cached_property
    def _is_sorted_by_value(self) -> bool:
        """Whether the table is sorted by its own values, which explains the autocorrelation."""
        if self.times is not None:
            return False
        # A constant's loss follows the truth, and so shows nothing about the order.
        truth, predictions = self.truth, [p for p in self.predictions if (p != p[0]).any()]
        if any(_is_monotonic(compute_losses(truth, p)) for p in predictions):
            return True
        classes, distinct = pd.factorize(truth)
        if truth.dtype.kind != "f" or len(distinct) <= MAX_CLASS_CODE_COUNT:
            keys = [key for p in predictions for key in _list_sort_keys(p)]
            return any(_is_monotonic(key, classes) for key in keys)
        return _is_sorted_regression(truth, [p for p in predictions if p.ndim == 1])


def compute_losses(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Return each row's absolute error or, for labels, its zero-one loss."""
    if predicted.ndim > 1:
        codes = truth if truth.dtype.kind == "i" else pd.factorize(truth, sort=True)[0]
        return 1.0 * (predicted.argmax(axis=1) != codes)
    if is_numeric(truth) and is_numeric(predicted) and np.result_type(truth, predicted).kind == "f":
        return np.abs(truth - predicted)
    return 1.0 * (truth != predicted)


def _compute_z_statistic(series: np.ndarray) -> float:
    """Return the lag-1 statistic of Lobato, Nankervis and Savin (2001) for centred series.

    Several series are pooled by summing their lagged products.
    Without autocorrelation it is standard normal, even with heavy tails or a changing variance.
    """
    products = np.atleast_2d(series[..., 1:] * series[..., :-1]).sum(axis=0)
    return products.sum() / np.linalg.norm(products)


def _centre_values(values: np.ndarray, strata: np.ndarray | None) -> np.ndarray:
    if strata is None:
        return values - values.mean()
    return values - (np.bincount(strata, values) / np.bincount(strata))[strata]


def _list_sort_keys(predicted: np.ndarray) -> list[np.ndarray]:
    """Return what a classifier's table may be sorted by: its score or its predicted class."""
    if predicted.ndim > 1:
        return [predicted.argmax(axis=1), predicted.max(axis=1)]
    if not is_numeric(predicted):
        return [pd.factorize(predicted, sort=True)[0]]
    return [predicted, predicted > 0.5]


def _is_monotonic(values: np.ndarray, strata: np.ndarray | None = None) -> bool:
    """Test whether `values` vary, and only rise or only fall within each stratum."""
    strata = np.zeros(len(values), int) if strata is None else strata
    order = np.argsort(strata, kind="stable")
    strata, changes = strata[order], np.diff(values[order].astype(float))
    changes[np.diff(strata) != 0] = 0
    rises, falls = (np.bincount(strata[1:], sign * changes > 0) for sign in (1, -1))
    return bool((rises + falls).any() and not (rises * falls).any())


def _is_sorted_regression(truth: np.ndarray, predictions: list[np.ndarray]) -> bool:
    """Distinguish a table sorted by the truth or a prediction from a time series with a trend.

    Both have a column that nearly always moves one way. Only the time series has errors that are
    still autocorrelated after the mean of each short window is subtracted.
    """
    errors = [truth - p for p in predictions]
    if any(map(_is_monotonic, errors)):
        return True
    signs = [np.sign(np.diff(1.0 * column)) for column in (truth, *predictions)]
    if not any(abs(sign.sum()) > 0.9 * np.count_nonzero(sign) for sign in signs):
        return False
    windows = np.arange(len(truth)) // DETRENDING_WINDOW
    z_statistics = [_compute_z_statistic(_centre_values(series, windows)) for series in errors]
    return not any(z > SORTED_TABLE_CRITICAL_Z for z in z_statistics)
