"""Tests of the `groups` option and of `mean_interval`."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from course_utils import bootstrap_interval, compare_models, mean_interval


def get_bounds(result):
    return result.low, result.high


def simulate_scores(row_count):
    rng = np.random.default_rng(0)
    truth = rng.random(row_count) < 0.4
    return truth, stats.norm.cdf(truth + rng.normal(size=row_count) - 0.5)


@pytest.mark.parametrize(
    ("metric_name", "function"),
    [
        ("f1", metrics.f1_score),
        ("roc_auc", metrics.roc_auc_score),
        ("r2", metrics.r2_score),
        (lambda y, p: y @ p / len(y), lambda y, p: y @ p / len(y)),
    ],
)
def test_bootstrap_resamples_whole_groups(metric_name, function):
    truth, score = simulate_scores(200)
    predicted = score > 0.5 if metric_name == "f1" else score
    groups = np.sort(np.r_[np.arange(20), np.random.default_rng(0).integers(20, size=180)])
    scores = []
    for resampled_groups in np.random.default_rng(1).integers(20, size=(40, 20)):
        rows = np.concatenate([np.flatnonzero(groups == group) for group in resampled_groups])
        scores.append(function(truth[rows], predicted[rows]))
    options = {"groups": groups, "n_resamples": 40, "seed": 1, "method": "percentile"}
    result = bootstrap_interval(truth, predicted, metric_name, **options)
    assert get_bounds(result) == pytest.approx(np.quantile(scores, [0.025, 0.975]))
    assert result.method == "percentile bootstrap on 20 groups"


@pytest.mark.parametrize("group_count", [40, 400])
@pytest.mark.parametrize("metric_name", ["accuracy", "f1", "roc_auc", "rmse"])
def test_duplicated_rows_in_groups_do_not_narrow_interval(metric_name, group_count):
    truth, score = simulate_scores(group_count)
    predicted = score > 0.5 if metric_name in ("accuracy", "f1") else score
    groups = np.tile(np.arange(group_count), 5)
    original = bootstrap_interval(truth, predicted, metric_name)
    duplicated = bootstrap_interval(truth[groups], predicted[groups], metric_name, groups=groups)
    # With few errors, a metric of labels changes its method when it gets groups.
    tolerance = 0.06 if duplicated.method.startswith(original.method) else 0.12
    assert get_bounds(duplicated) == pytest.approx(
        get_bounds(original), abs=tolerance * (original.high - original.low)
    )


def test_proportion_in_few_groups_uses_korn_graubard():
    correct_counts = np.array([20, 19, 12, 20, 17, 8, 20, 15, 18, 20, 11, 16, 19])
    proportion = correct_counts.sum() / 260
    effective_count = proportion * (1 - proportion) / stats.sem(correct_counts / 20) ** 2
    effective_count *= (stats.t.ppf(0.975, 259) / stats.t.ppf(0.975, 12)) ** 2
    successes, failures = effective_count * proportion, effective_count * (1 - proportion)
    expected = stats.beta.ppf([0.025, 0.975], [successes, successes + 1], [failures + 1, failures])
    result = mean_interval(
        (np.arange(20) < correct_counts[:, None]).ravel(), groups=np.arange(260) // 20
    )
    assert result.method == "Korn-Graubard on 13 groups"
    assert get_bounds(result) == pytest.approx(expected)


def test_perfect_proportion_uses_group_count_as_sample_size():
    result = mean_interval([True] * 600, groups=np.arange(600) // 20)
    assert result.low == pytest.approx(0.025 ** (1 / 30), abs=0.02)


@pytest.mark.parametrize(
    "group_labels",
    [
        list("abcdefgh"),
        pd.date_range("2024", periods=8),
        pd.period_range("2024", periods=8, freq="M"),
        np.arange(8) / 2,
    ],
)
def test_groups_accept_any_label_type(group_labels):
    values, codes = simulate_scores(80)[1], np.arange(80) % 8
    labels = pd.Series(group_labels).take(codes).reset_index(drop=True)
    expected = mean_interval(values, groups=codes)
    for groups in (labels, labels.tolist(), labels.astype("category"), labels.to_frame()):
        assert mean_interval(values, groups=groups) == expected


def test_single_row_groups_equal_no_groups():
    values = simulate_scores(80)[1]
    assert mean_interval(values, groups=np.arange(80)) == mean_interval(values)


@pytest.mark.parametrize("row_count", [40, 1_000])
def test_mean_interval_matches_equivalent_metric(row_count):
    truth, score = simulate_scores(row_count)
    a, b = score > 0.5, score > 0.8
    for values, expected in [
        (a == truth, bootstrap_interval(truth, a, "accuracy")),
        (1 * (a == truth) - (b == truth), compare_models(truth, a, b, "accuracy")),
        (abs(truth - score), bootstrap_interval(truth, score, "mae")),
    ]:
        result = mean_interval(values)
        assert (result.estimate, result.method) == (pytest.approx(values.mean()), expected.method)
        assert get_bounds(result) == pytest.approx(
            get_bounds(expected), abs=0.1 * (result.high - result.low)
        )


def test_mean_interval_is_precise_with_large_offset():
    values = simulate_scores(30)[1] - 0.5
    assert np.subtract(get_bounds(mean_interval(values + 1e9)), 1e9) == pytest.approx(
        get_bounds(mean_interval(values)), abs=1e-5
    )


@pytest.mark.parametrize(
    ("values", "pattern"),
    [
        ([0.5, np.nan], "values has 1 missing"),
        (["a", "b"], "must hold numbers"),
        (np.ones((20, 2)), "several columns"),
        ([0.2, 0.5, 0.7], "3 row.* 10"),
        ([0.5] * 20, "no width"),
    ],
)
def test_mean_interval_rejects_invalid_values(values, pattern):
    with pytest.raises(ValueError, match=pattern):
        mean_interval(values)
