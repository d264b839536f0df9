"""Lesson 09's claims on original and practice data, and its reference values on the originals."""

import numpy as np
import pytest
from pytest import approx

from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("09", data_variant)


@pytest.fixture
def original():
    return run_lesson("09", "originals")


def compute_bin_errors(lesson, probabilities):
    """Return forecast minus outcome in 15 bins of equal size, as in the diagrams."""
    errors = (probabilities - lesson.y_test.to_numpy())[np.argsort(probabilities, kind="stable")]
    return np.array([part.mean() for part in np.array_split(errors, 15)])


def test_inflated_probabilities_preserve_auc_and_worsen_proper_scores(lesson):
    model, optimist = lesson.first_scores.loc["model"], lesson.first_scores.loc["optimist"]
    assert optimist["AUC"] == model["AUC"]
    assert lesson.p_optimist.sum() > 2 * lesson.y_test.sum()
    assert lesson.first_scores[["Brier", "log loss"]].idxmin().tolist() == ["model", "model"]


def test_manual_metric_matches_scikit_learn(lesson):
    assert lesson.reliability["forecast"].tolist() == approx(lesson.forecast)
    assert lesson.reliability["observed"].tolist() == approx(lesson.observed)
    assert (lesson.brier, lesson.loss) == approx((lesson.sklearn_brier, lesson.sklearn_loss))


def test_model_is_calibrated_and_inflated_forecasts_are_too_high(lesson):
    assert lesson.observed == approx(lesson.forecast, abs=0.06)
    assert lesson.observed[0] == approx(lesson.forecast[0], abs=0.005)
    assert max(abs(compute_bin_errors(lesson, lesson.p_yes))) < 0.05
    assert min(compute_bin_errors(lesson, lesson.p_optimist)) > 0.1


def test_model_calibrator_and_test_use_separate_rows(lesson):
    rows = [*lesson.rows, *lesson.X_cal.index, *lesson.X_test.index]
    assert len(set(rows)) == len(rows)
    assert lesson.y_cal.mean() == approx(lesson.y_test.mean(), abs=0.001)


def test_undersampling_correction_maps_half_to_one_tenth(lesson):
    assert lesson.at_half == approx(0.1, abs=0.03)
    assert lesson.p_corrected.mean() == approx(lesson.y_test.mean(), abs=0.01)
    assert lesson.scores["Brier"].idxmax() == "balanced"


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_calibration_preserves_ranking_and_removes_bias(lesson, method):
    assert np.diff(lesson.repaired[method][lesson.order]).min() > -1e-12
    assert max(abs(compute_bin_errors(lesson, lesson.repaired[method]))) < 0.07
    scores = lesson.scores
    assert scores.loc[method, "Brier"] < scores.loc["constant", "Brier"]
    assert 0 <= scores.loc["balanced", "AUC"] - scores.loc[method, "AUC"] < 0.005


def test_isotonic_is_close_to_sigmoid_and_reaches_0_and_1(lesson):
    sigmoid, isotonic = lesson.repaired.values()
    assert abs(sigmoid - isotonic).mean() < 0.02
    assert (isotonic.min(), isotonic.max()) == (0, 1)


def test_cost_threshold_is_effective_only_on_calibrated_probabilities(lesson):
    profit, curves = lesson.earnings["profit (€)"], lesson.curves
    assert profit["balanced"] < profit["constant"] == 0
    assert lesson.earnings.loc["balanced", "calls"] > 0.9 * len(lesson.y_test)
    assert curves["sigmoid"].max() == curves["balanced"].max()
    assert profit["sigmoid"] > 0.97 * curves["sigmoid"].max()
    assert curves["sigmoid"].idxmax() == approx(lesson.threshold, abs=0.03)
    assert curves["balanced"].idxmax() == approx(0.55, abs=0.1)


@pytest.mark.originals
@pytest.mark.locked
def test_numbers_match_text(original):
    assert original.observed == approx(original.forecast, abs=0.02)
    assert original.p_corrected.mean() == approx(0.111, abs=0.0005)
    assert original.scores["Brier"].tolist() == [0.1, 0.163, 0.078, 0.078, 0.076]
    assert original.earnings.loc["never balanced", "profit (€)"] == 53_460
