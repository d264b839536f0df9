"""Lesson 13's claims on original and practice data, and its reference values on the originals."""

import numpy as np
import pytest
from pytest import approx

from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("13", data_variant)


@pytest.fixture
def original():
    return run_lesson("13", "originals")


def test_fit_calibration_and_test_rows_are_disjoint(lesson):
    rows = [*lesson.X_fit.index, *lesson.X_cal.index, *lesson.X_test.index]
    assert len(rows) == len(set(rows))


def test_two_thirds_of_errors_are_within_mae(lesson):
    assert lesson.within_mae == approx(2 / 3, abs=0.03)
    assert lesson.mae.estimate < (lesson.y_test - lesson.y_fit.median()).abs().mean() / 2


def test_pinball_loss_matches_scikit_learn_and_is_lowest_at_the_quantile(lesson):
    assert lesson.losses.mean() == approx(lesson.sklearn_loss)
    for q, price in lesson.best_price.items():
        assert price == approx(lesson.y_fit.quantile(q), abs=10_000)


def test_both_quantile_models_outperform_the_baseline(lesson):
    for q, predictions in lesson.ends.items():
        model, baseline = (
            lesson.pinball(lesson.y_test, y_pred, q).mean() for y_pred in predictions
        )
        assert model < 0.7 * baseline


@pytest.mark.parametrize(
    ("score_count", "expected_rank"), [(8, np.inf), (9, 9), (19, 18), (20, 19), (99, 90)]
)
def test_margin_is_the_finite_sample_quantile(lesson, score_count, expected_rank):
    assert lesson.conformal_margin(np.arange(score_count, 0, -1)) == expected_rank


def test_conformal_coverage_is_nominal_on_average_even_with_few_rows(lesson):
    few, many = (rows for _, rows in lesson.trials.groupby("calibration rows"))
    assert few["conformal"].mean() == approx(0.9, abs=0.007)
    assert few["np.quantile"].mean() < 0.88
    assert few["conformal"].min() < 0.7
    assert many["conformal"].between(0.88, 0.92).mean() > 0.93


def test_only_conformal_methods_reach_nominal_coverage(lesson):
    coverage = lesson.hits.mean()
    assert coverage.pop("quantile") < 0.86
    assert coverage.tolist() == approx([0.9, 0.9], abs=0.01)
    assert lesson.widths.mean().max() < (lesson.q95 - lesson.q05) / 2
    assert lesson.widths["quantile + conformal"].mean() == approx(2 * lesson.margin, rel=0.1)


def test_adaptive_widths_equalize_coverage_across_price_bins(lesson):
    fixed, adaptive = (lesson.band_coverage[m] for m in ("fixed margin", "quantile + conformal"))
    assert fixed.iloc[0] > 0.98 and fixed.iloc[-1] < 0.75
    assert adaptive.between(0.85, 0.95).all()
    assert lesson.band_width["quantile + conformal"].is_monotonic_increasing


def test_proportion_of_homes_over_budget_is_within_range(lesson):
    assert 1 / 6 < lesson.over_budget < 1 / 3
    assert lesson.buyer_low < 900_000 and lesson.buyer_high > 1_000_000


@pytest.mark.locked
def test_per_bin_coverage_and_over_budget_proportion_match_text(lesson):
    assert lesson.band_coverage["quantile + conformal"].round(2).between(0.86, 0.94).all()
    assert lesson.over_budget == approx(1 / 4, abs=0.03)


def test_price_drift_reduces_coverage(lesson):
    assert lesson.after_rise[0.2] < 0.85 < lesson.after_rise[0.1] < lesson.after_rise[0]


@pytest.mark.originals
@pytest.mark.locked
def test_numbers_match_text(original):
    assert len(original.X_fit) + len(original.X_cal) + len(original.X_test) == 18_393
    assert original.hits.mean().round(3).tolist() == [0.898, 0.844, 0.903]
    assert original.fixed_by_band["coverage"].round(2).tolist() == [0.99, 0.97, 0.89, 0.63]
    assert round(original.after_rise[0.2], 3) == 0.757
