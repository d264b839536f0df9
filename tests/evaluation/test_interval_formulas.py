"""Tests of each small-sample interval method against a reference implementation."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics

from course_utils import bootstrap_interval, compare_models, mean_interval
from support.seeds import list_seeds


def get_bounds(result):
    return result.low, result.high


def build_labels_from_counts(tp, fn, fp, tn):
    return np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [tp, fn, fp, tn], axis=1).astype(bool)


def simulate_binormal_scores(row_count, positive_count, *aucs):
    rng = np.random.default_rng(0)
    truth, common_noise = np.arange(row_count) < positive_count, rng.normal(size=row_count)
    noises = np.sqrt(0.7) * common_noise + np.sqrt(0.3) * rng.normal(size=(len(aucs), row_count))
    return truth, *(noises + np.outer(np.sqrt(2) * special.ndtri(aucs), truth))


def compute_delong(truth, *models):
    """Return an AUC or a difference of AUCs, and its standard error (DeLong et al., 1988)."""
    concordance = [
        np.sign(score[truth][:, np.newaxis] - score[~truth]) / 2 + 0.5 for score in models
    ]
    pairs = concordance[0] - sum(concordance[1:])
    return pairs.mean(), np.hypot(*(stats.sem(pairs.mean(axis)) for axis in (0, 1)))


def compute_reference_jackknife(statistic, *columns):
    """Return the standard error, and Satterthwaite's degrees of freedom from the kurtosis."""
    row_count = len(columns[0])
    jackknife_scores = np.array(
        [statistic(*(np.delete(c, i) for c in columns)) for i in range(row_count)]
    )
    degrees_of_freedom = min(
        2 * row_count / (stats.kurtosis(jackknife_scores, fisher=False) - 1), row_count - 1
    )
    return np.sqrt((row_count - 1) * jackknife_scores.var()), degrees_of_freedom


def test_dirichlet_method_matches_beta_posterior_of_f1():
    """F1 is 2J / (1 + J), and Jaccard's J has a beta posterior (Goutte and Gaussier, 2005)."""
    result = bootstrap_interval(*build_labels_from_counts(12, 5, 7, 80), "f1", n_resamples=20_000)
    jaccard = stats.beta(12.5, 13).ppf([0.025, 0.975])
    low, high = 2 * jaccard / (1 + jaccard)
    assert result.method == "Dirichlet posterior"
    assert get_bounds(result) == pytest.approx((low, high), abs=0.005)


def test_likelihood_ratio_bounds_are_comparable_to_log_method():
    columns = build_labels_from_counts(45, 5, 1, 49)
    result = bootstrap_interval(*columns, "positive_likelihood_ratio")
    assert 6 < result.low < 12 and 314 < result.high < 1_000  # The log method gives 6.5 to 314.


def test_infinite_likelihood_ratio_is_not_undefined():
    result = bootstrap_interval(
        *build_labels_from_counts(45, 5, 0, 50), "positive_likelihood_ratio"
    )
    assert 10 < result.low < 90 and result.estimate == result.high == np.inf
    assert "inf, 95% interval" in repr(result)
    percentile_result = bootstrap_interval(
        *build_labels_from_counts(45, 5, 1, 49), "positive_likelihood_ratio", method="percentile"
    )
    assert (percentile_result.high, percentile_result.n_undefined) == (np.inf, 0)


def test_auc_interval_uses_logit_scale():
    truth, score = simulate_binormal_scores(100, 20, 0.85)
    auc, delong_error = compute_delong(truth, score)
    standard_error, degrees_of_freedom = compute_reference_jackknife(
        metrics.roc_auc_score, truth, score
    )
    assert standard_error == pytest.approx(delong_error, rel=0.03)
    expected = stats.t.interval(
        0.95, degrees_of_freedom, special.logit(auc), standard_error / (auc * (1 - auc))
    )
    result = bootstrap_interval(truth, score, "roc_auc")
    assert result.method == "jackknife"
    assert get_bounds(result) == pytest.approx(special.expit(expected))


def test_moderate_auc_difference_matches_delong():
    columns = simulate_binormal_scores(180, 90, 0.7, 0.6)
    result = compare_models(*columns, "roc_auc")
    assert get_bounds(result) == pytest.approx(
        stats.norm.interval(0.95, *compute_delong(*columns)), abs=0.006
    )


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision"])
def test_perfect_ranking_uses_binomial_bounds(metric):
    result = bootstrap_interval(np.arange(50) >= 40, np.arange(50) / 50, metric)
    is_exact = metric == "roc_auc"  # Average precision is not a proportion of pairs.
    assert result.method == ("exact binomial" if is_exact else "binomial approximation")
    assert ("no exact interval" in result.caution) != is_exact
    assert get_bounds(result) == pytest.approx(
        stats.binomtest(10, 10).proportion_ci(method="exact")
    )


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("seed", list_seeds(3, quick_count=1))
@pytest.mark.parametrize(
    ("metric_name", "statistic"),
    [
        ("f1_macro", lambda y, p: metrics.f1_score(y, p, average="macro")),
        ("balanced_accuracy", metrics.balanced_accuracy_score),
        ("kappa", metrics.cohen_kappa_score),
        ("rmse", metrics.root_mean_squared_error),
        ("r2", metrics.r2_score),
    ],
)
def test_jackknife_matches_reference_with_scikit_learn_metric(metric_name, statistic, seed):
    rng = np.random.default_rng(seed)
    truth, *guesses = rng.geometric(0.2, size=(3, 40))
    a, b = np.where(rng.random((2, 40)) < 0.6, truth, guesses)
    standard_error, degrees_of_freedom = compute_reference_jackknife(
        lambda y, a, b: statistic(y, a) - statistic(y, b), truth, a, b
    )
    result = compare_models(truth, a, b, metric_name)
    assert result.method == "jackknife"
    assert get_bounds(result) == pytest.approx(
        stats.t.interval(0.95, degrees_of_freedom, result.estimate, standard_error)
    )


@pytest.mark.parametrize("rows_per_group", [1, 4])
def test_positive_mean_interval_uses_log_scale(rows_per_group):
    values = stats.chi2(1).ppf((np.arange(30) + 0.5) / 30)
    standard_error, degrees_of_freedom = compute_reference_jackknife(np.mean, values)
    expected = stats.t.interval(
        0.95, degrees_of_freedom, np.log(values.mean()), standard_error / values.mean()
    )
    groups = np.arange(30).repeat(rows_per_group)
    assert get_bounds(mean_interval(values[groups], groups=groups)) == pytest.approx(
        np.exp(expected)
    )


def test_mean_of_normal_values_matches_t_interval():
    values = stats.norm(0.3).ppf((np.arange(20) + 0.5) / 20)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert get_bounds(mean_interval(values)) == pytest.approx(expected)


def test_custom_metric_on_small_sample_uses_expanded_percentiles():
    values = stats.norm.ppf((np.arange(20) + 0.5) / 20)
    tail = stats.norm.cdf(stats.t.ppf(0.025, 19) * np.sqrt(20 / 19))
    means = np.random.default_rng(1234).choice(values, (2_000, 20)).mean(axis=1)
    result = bootstrap_interval(values, values, lambda y, p: p.mean())
    assert result.method == "expanded percentile bootstrap"
    assert get_bounds(result) == pytest.approx(np.quantile(means, [tail, 1 - tail]))


@pytest.mark.parametrize("metric", ["rmse", "r2", lambda y, p: np.mean((y - p) ** 2)])
def test_only_heavy_tails_cause_undercoverage_caution(metric):
    quantiles, truth = (np.arange(500) + 0.5) / 500, np.random.default_rng(0).normal(0, 3, 500)
    normal, heavy = (
        bootstrap_interval(
            truth, truth + distribution.ppf(quantiles), metric, n_resamples=200, groups=False
        )
        for distribution in (stats.norm, stats.t(3))
    )
    assert not normal.caution
    assert "too narrow" in repr(heavy) and "too narrow" in heavy._repr_html_()


@pytest.mark.parametrize("metric_name", ["accuracy", "f1", "mcc"])
def test_width_is_continuous_at_method_boundary(metric_name):
    small_sample, large_sample = (
        bootstrap_interval(
            *build_labels_from_counts(200, 0 if metric_name == "accuracy" else 50, fp, 300),
            metric_name,
        )
        for fp in (29, 30)
    )
    assert small_sample.method != large_sample.method == "percentile bootstrap"
    assert small_sample.high - small_sample.low == pytest.approx(
        large_sample.high - large_sample.low, rel=0.15
    )
