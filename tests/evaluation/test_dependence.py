"""Tests of intervals for autocorrelated rows, which widen them, and sorted rows, which do not."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter
from scipy.special import expit

from course_utils import compare_models, evaluate, mean_interval
from course_utils.evaluation import NoIntervalError
from course_utils.evaluation.diagnostics import Kind
from support.seeds import list_seeds


def draw_autoregression(rng, correlation, length):
    return lfilter([1], [1, -correlation], rng.normal(size=length + 100))[100:]


def list_diagnostic_kinds(result):
    return [diagnostic.kind for diagnostic in result.diagnostics]


def excludes_zero(interval):
    return not interval.low <= 0 <= interval.high


@pytest.mark.slow
@pytest.mark.parametrize("correlation", [0.7, 0.9])
@pytest.mark.parametrize("trend", [0, 5])
def test_autocorrelated_errors_have_low_false_verdict_rate(correlation, trend):
    """With a trend the truth is sorted, but the rows are still a time series."""
    rng, verdict_count = np.random.default_rng(0), 0
    truth = trend * np.arange(365) + rng.normal(size=365)
    for _ in range(300):
        a, b = (truth + draw_autoregression(rng, correlation, 365) for _ in range(2))
        verdict_count += excludes_zero(compare_models(truth, a, b, "mae", n_resamples=200))
    assert verdict_count <= 0.08 * 300


@pytest.mark.parametrize("seed", range(5))
def test_autocorrelation_widens_the_interval_and_preserves_significant_verdict(seed):
    rng = np.random.default_rng(seed)
    truth = rng.normal(100, 20, 1000)
    a, b = (truth + scale * draw_autoregression(rng, 0.8, 1000) for scale in (1, 2))
    report = evaluate(truth, {"a": a, "b": b}, n_resamples=200)
    assert set(report.differences["verdict"]) == {"better"} and "widened" in report.summary

    widened = compare_models(truth, a, b, "mae")
    independent = compare_models(truth, a, b, "mae", groups=False)
    assert list_diagnostic_kinds(widened) == [Kind.AUTOCORRELATION] and not independent.diagnostics
    block_means = (abs(truth - a) - abs(truth - b)).reshape(10, 100).mean(axis=1)
    margin = stats.t.ppf(0.975, widened.degrees_of_freedom) * stats.sem(block_means)
    assert widened.high - widened.estimate == pytest.approx(margin)
    assert widened.high - widened.low > independent.high - independent.low


@pytest.mark.slow
@pytest.mark.parametrize("time_source", ["index", "groups", "row order"])
def test_autocorrelated_groups_have_low_false_verdict_rate(time_source):
    rng, verdict_count = np.random.default_rng(0), 0
    hours = pd.date_range("2026", periods=120 * 24, freq="h")
    truth = pd.Series(0.0, hours if time_source == "index" else range(len(hours)))
    days = pd.Categorical(hours.date) if time_source == "groups" else hours.strftime("%d %b")
    for _ in range(300):
        a, b = (
            draw_autoregression(rng, 0.8, 120).repeat(24) + rng.normal(size=len(hours))
            for _ in range(2)
        )
        difference = compare_models(truth, a, b, "mae", groups=days, n_resamples=200)
        verdict_count += excludes_zero(difference)
    assert verdict_count <= 0.08 * 300


def test_constant_baseline_does_not_mask_autocorrelation():
    rng = np.random.default_rng(0)
    truth = 100 + rng.gamma(2, 1, 600).cumsum()  # The loss of the constant 100 only rises.
    models = {name: truth + draw_autoregression(rng, 0.9, 600) for name in "ab"}
    for baseline in (None, 100.0):
        report = evaluate(truth, models, metrics="mae", baseline=baseline, n_resamples=200)
        assert report.differences["method"].iloc[-1] == "jackknife on 8 consecutive blocks"


def test_four_groups_are_rejected_with_and_without_time_index():
    rng, patients = np.random.default_rng(0), np.arange(400) % 4
    truth, a, b = rng.normal(size=(3, 400))
    errors = []
    for index in (None, pd.date_range("2026", periods=400, freq="h")):
        with pytest.raises(NoIntervalError, match="4 group") as exception_info:
            compare_models(pd.Series(truth, index), a, b, "mae", groups=patients)
        errors.append(exception_info.value.diagnostic)
        report = evaluate(pd.Series(truth, index), {"a": a, "b": b}, groups=patients)
        assert set(report.differences["verdict"]) == {""} and "4 group" in report.summary
    assert errors[0] == errors[1] and errors[0].kind is Kind.TOO_FEW_GROUPS


@pytest.mark.parametrize("seed", list_seeds(10))
def test_sorting_a_regression_table_does_not_widen_its_intervals(seed):
    rng = np.random.default_rng(seed)
    row_count = rng.integers(100, 3000)
    signal = rng.normal(size=row_count)
    truth, predicted = np.exp(0.5 * (signal + rng.normal(0, [[0.5], [0.1]], (2, row_count))))
    region = rng.integers(3, size=row_count)
    keys = [truth, -truth, predicted, truth - predicted, abs(truth - predicted)]
    for order in [*map(np.argsort, keys), np.lexsort([truth, region])]:
        report = evaluate(truth[order], predicted[order], n_resamples=40)
        assert Kind.AUTOCORRELATION not in list_diagnostic_kinds(report)
    assert Kind.AUTOCORRELATION not in list_diagnostic_kinds(
        mean_interval(np.sort(signal), n_resamples=40)
    )


def test_blocks_of_table_sorted_by_class_contain_every_class():
    rng = np.random.default_rng(0)
    truth = np.arange(3000) >= 2850  # All positive rows would fall into one block.
    score = expit(3 * truth - 3 + draw_autoregression(rng, 0.7, 3000))
    difference = evaluate(truth, score, metrics="auc").differences.iloc[0]
    assert difference["method"] == "jackknife on 14 consecutive blocks"
    assert difference["verdict"] == "better"


def test_unique_group_ids_equal_groups_false():
    values = draw_autoregression(np.random.default_rng(0), 0.8, 500)
    assert mean_interval(values, groups=np.arange(500)) == mean_interval(values, groups=False)


def test_percentile_method_is_never_widened():
    values = draw_autoregression(np.random.default_rng(0), 0.8, 500)
    result = compare_models(0 * values, values, values[::-1], "mae", method="percentile")
    assert result.method == "percentile bootstrap" and not result.diagnostics
