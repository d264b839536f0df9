"""Tests of intervals against SciPy and theory, and of samples that give no interval."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats

from course_utils import bootstrap_interval, compare_models
from course_utils.evaluation import NoIntervalError


# Vectorised formulas. With scikit-learn's functions, `stats.bootstrap` would take minutes.
def compute_accuracy(truth, predicted, axis):
    return np.mean(truth == predicted, axis)


def compute_f1(truth, predicted, axis):
    return 2 * np.sum(truth * predicted, axis) / np.sum(truth + predicted, axis)


def compute_roc_auc(truth, score, axis):
    positive_count, ranks = truth.sum(axis), stats.rankdata(score, axis=axis)
    concordant_pairs = np.sum(ranks * truth, axis) - positive_count * (positive_count + 1) / 2
    return concordant_pairs / (positive_count * (truth.shape[axis] - positive_count))


def compute_rmse(truth, predicted, axis):
    return np.sqrt(np.mean((truth - predicted) ** 2, axis))


def get_metric_name(formula):
    return formula.__name__.removeprefix("compute_")


def simulate_predictions(formula, row_count):
    rng = np.random.default_rng(0)
    truth = (rng.random(row_count) < 0.3).astype(int)
    a = truth + rng.normal(size=row_count)
    b = a + rng.normal(scale=0.5, size=row_count)
    if formula in (compute_accuracy, compute_f1):
        return truth, (a > 0.5).astype(int), (b > 0.5).astype(int)
    return truth, a.round(1), b.round(1)


@pytest.mark.parametrize(("is_paired", "level"), [(False, 0.95), (True, 0.8)])
@pytest.mark.parametrize("formula", [compute_accuracy, compute_f1, compute_roc_auc, compute_rmse])
def test_percentile_bootstrap_matches_scipy(formula, is_paired, level):
    truth, a, b = simulate_predictions(formula, 2_500 if formula is compute_f1 else 1_000)

    def compute_difference(truth, predicted_a, predicted_b, axis):
        return formula(truth, predicted_a, axis) - formula(truth, predicted_b, axis)

    columns = (truth, a, b) if is_paired else (truth, a)
    expected = stats.bootstrap(
        columns,
        compute_difference if is_paired else formula,
        n_resamples=2_000,
        batch=50,
        paired=True,
        confidence_level=level,
        method="percentile",
        rng=0,
    )
    function = compare_models if is_paired else bootstrap_interval
    result = function(*columns, get_metric_name(formula), level=level)
    assert result.method == "percentile bootstrap"
    # Two runs of 2,000 resamples differ at a bound by about 0.085 standard errors.
    tolerance = 0.3 * expected.standard_error
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval, abs=tolerance)


@pytest.mark.parametrize("row_count", [2**16 + 1, pytest.param(100_000, marks=pytest.mark.slow)])
def test_blockwise_resampling_matches_normal_interval(row_count):
    """Sorted errors make the blocks differ, so fixed draw counts per block would undercover."""
    errors = np.sort(np.random.default_rng(0).exponential(size=row_count))
    result = bootstrap_interval(np.zeros(row_count), errors, "mae", method="percentile")
    standard_error = stats.sem(errors)
    expected = stats.norm.interval(0.95, errors.mean(), standard_error)
    assert (result.low, result.high) == pytest.approx(expected, abs=0.2 * standard_error)


def compute_placement_values(truth, score):
    """Return, by class, each case's proportion of concordant pairs with the other class."""
    ranks = stats.rankdata(score)
    below = [ranks[truth == k] - stats.rankdata(score[truth == k]) for k in (0, 1)]
    return 1 - below[0] / len(below[1]), below[1] / len(below[0])


@pytest.mark.slow
def test_blockwise_auc_difference_matches_delong():
    truth, a, b = simulate_predictions(compute_roc_auc, 80_000)
    placement_differences = [
        x - y
        for x, y in zip(
            compute_placement_values(truth, a), compute_placement_values(truth, b), strict=True
        )
    ]
    result = compare_models(truth, a, b, "roc_auc", n_resamples=1_000, method="percentile")
    standard_error = np.hypot(*map(stats.sem, placement_differences))
    expected = stats.norm.interval(0.95, placement_differences[1].mean(), standard_error)
    assert result.estimate == pytest.approx(placement_differences[1].mean())
    # With 1,000 resamples, a bound's Monte Carlo error is about 0.085 standard errors.
    assert (result.low, result.high) == pytest.approx(expected, abs=0.25 * standard_error)


def test_large_sample_uses_jackknife_and_matches_theory():
    truth, a, b = simulate_predictions(compute_roc_auc, 80_000)
    placement_differences = [
        x - y
        for x, y in zip(
            compute_placement_values(truth, a), compute_placement_values(truth, b), strict=True
        )
    ]
    loss_differences = (truth - a) ** 2 - (truth - b) ** 2
    # 200 blocks give a standard error to about 5%. A mean's jackknife leaves out every row.
    for metric, standard_error, tolerance in [
        ("roc_auc", np.hypot(*map(stats.sem, placement_differences)), 0.15),
        ("mse", stats.sem(loss_differences), 0.001),
    ]:
        result = compare_models(truth, a, b, metric)
        assert result.method == "jackknife"
        assert result.high - result.low == pytest.approx(2 * 1.96 * standard_error, rel=tolerance)


@pytest.mark.slow
def test_blockwise_resampling_preserves_model_pairing():
    truth, a, b = simulate_predictions(compute_rmse, 70_000)
    result = compare_models(truth, a, b, "mse", method="percentile")
    loss_differences = (truth - a) ** 2 - (truth - b) ** 2
    expected = stats.norm.interval(0.95, loss_differences.mean(), stats.sem(loss_differences))
    assert (result.low, result.high) == pytest.approx(
        expected, abs=0.2 * stats.sem(loss_differences)
    )


@pytest.mark.parametrize("formula", [compute_f1, compute_roc_auc, compute_rmse])
def test_seed_determines_interval(formula):
    truth, a, _ = simulate_predictions(formula, 500)
    first, repeated, other = (
        bootstrap_interval(truth, a, get_metric_name(formula), seed=seed) for seed in (1, 1, 2)
    )
    assert first == repeated != other


@pytest.mark.parametrize("formula", [compute_f1, compute_roc_auc, compute_rmse])
def test_peak_memory_is_independent_of_resample_count(formula):
    truth, a, _ = simulate_predictions(formula, 20_000)
    tracemalloc.start()
    bootstrap_interval(truth, a, get_metric_name(formula), n_resamples=200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6  # All resamples at once would take 32 MB.


def build_labels_with_errors(error_count, row_count=50):
    truth = np.arange(row_count) % 2
    return truth, np.where(np.arange(row_count) < error_count, 1 - truth, truth)


@pytest.mark.parametrize("error_count", [0, 1, 29, 50])
def test_proportion_with_few_errors_uses_exact_binomial(error_count):
    result = bootstrap_interval(*build_labels_with_errors(error_count), "accuracy", level=0.9)
    expected = stats.binomtest(50 - error_count, 50).proportion_ci(0.9, method="exact")
    assert (result.low, result.high) == pytest.approx(expected)
    assert result.method == "exact binomial"


@pytest.mark.parametrize("metric", ["accuracy", "f1", "kappa"])
def test_coverage_with_50_rows_and_98_percent_accuracy(metric):
    """Weight each error count by its binomial probability, which needs no simulation."""
    true_score = 0.96 if metric == "kappa" else 0.98
    coverage = 0
    for error_count in range(8):
        result = bootstrap_interval(*build_labels_with_errors(error_count), metric, n_resamples=500)
        coverage += stats.binom.pmf(error_count, 50, 0.02) * (
            result.low <= true_score <= result.high
        )
    assert coverage >= 0.9


@pytest.mark.parametrize("row_count", [50, 2_000])
@pytest.mark.parametrize("metric", ["recall", "f1", "f1_macro", "mcc", "auc", "average_precision"])
def test_perfect_score_has_nonzero_interval_width(metric, row_count):
    truth, predicted = build_labels_with_errors(0, row_count)
    if metric in ("auc", "average_precision"):
        predicted = predicted + np.linspace(0, 0.5, row_count)
    result = bootstrap_interval(truth, predicted, metric, n_resamples=300)
    assert result.low < result.estimate <= result.high


def test_identical_labels_give_nonzero_difference_width():
    truth, predicted = build_labels_with_errors(5)
    result = compare_models(truth, predicted, predicted, "accuracy")
    assert result.low < result.estimate == 0 < result.high


@pytest.mark.parametrize(
    ("metric", "method"), [("accuracy", "percentile"), ("mae", "auto"), (lambda y, p: 1, "auto")]
)
def test_zero_width_interval_is_rejected(metric, method):
    with pytest.raises(ValueError, match="no width"):
        bootstrap_interval(*build_labels_with_errors(0), metric, method=method, n_resamples=50)


def test_max_error_has_no_upper_bound():
    truth, a, b = simulate_predictions(compute_rmse, 100)
    result = bootstrap_interval(truth, a, "max_error")
    assert (result.low, result.high) == (np.abs(truth - a).max(), np.inf)
    with pytest.raises(ValueError, match="no upper bound"):
        compare_models(truth, a, b, "max_error")


def test_too_few_regression_rows_raise_no_interval_error():
    with pytest.raises(NoIntervalError, match="3 row.*at least 10") as exception_info:
        bootstrap_interval([1.5, 2, 3], [1, 2, 4], "mae")
    assert exception_info.value.estimate == 0.5


@pytest.mark.parametrize("metric", ["roc_auc", "brier_score", lambda y, p: y @ p])
def test_identical_scores_give_zero_difference(metric):
    truth, score = np.arange(40) % 2, np.linspace(0.1, 0.9, 40)
    result = compare_models(truth, score, score, metric)
    assert result.estimate == result.low == result.high == 0
    assert "are the same" in repr(result)


def test_single_positive_case_gives_full_auc_range():
    truth, score = np.arange(30) == 9, np.linspace(0, 1, 30)
    score_interval = bootstrap_interval(truth, score, "roc_auc")
    difference = compare_models(truth, score, np.zeros(30), "roc_auc")
    assert (score_interval.low, score_interval.high, difference.low, difference.high) == (
        0,
        1,
        -0.5,
        0.5,
    )


def test_auc_difference_from_constant_is_score_minus_chance_level():
    truth, score, _ = simulate_predictions(compute_roc_auc, 60)
    auc, constant = bootstrap_interval(truth, score, "roc_auc"), np.zeros(60)
    forward = compare_models(truth, score, constant, "roc_auc")
    backward = compare_models(truth, constant, score, "roc_auc")
    assert (forward.low, forward.high) == (auc.low - 0.5, auc.high - 0.5)
    assert (backward.low, backward.high) == (0.5 - auc.high, 0.5 - auc.low)


def test_monotonic_transform_gives_zero_auc_difference():
    truth, score, _ = simulate_predictions(compute_roc_auc, 60)
    result = compare_models(truth, score, np.exp(score), "roc_auc")
    assert result.estimate == result.low == result.high == 0


@pytest.mark.parametrize("seed", range(8))
def test_bounds_remain_within_metric_limits(seed):
    rng = np.random.default_rng(seed)
    truth = np.arange(15) < 2 + seed
    probability = (0.85 * truth + 0.1 * rng.random(15) ** 4).round(3)
    probability[-1] = rng.random()
    for result, lower_limit, upper_limit in [
        (compare_models(truth, probability, np.zeros(15), "roc_auc"), -0.5, 0.5),
        (bootstrap_interval(truth, -probability, "roc_auc"), 0, 1),
        (bootstrap_interval(truth, probability, "average_precision"), 0, 1),
        (bootstrap_interval(truth, probability > 0.5, "mcc"), -1, 1),
        (bootstrap_interval(truth, probability, "brier"), 0, 1),
        (compare_models(truth, probability, 1 - probability, "brier"), -1, 1),
        (bootstrap_interval(truth, probability, "rmse"), 0, np.inf),
        (bootstrap_interval(truth, probability, "r2"), -np.inf, 1),
    ]:
        assert lower_limit <= result.low <= result.estimate <= result.high <= upper_limit
        assert result.low < result.high
