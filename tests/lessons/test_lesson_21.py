"""Lesson 21's claims, asserted on the notebook's variables."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import rel_entr
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score
from statsmodels.stats.weightstats import CompareMeans

from course_utils import bootstrap_interval, mean_interval
from course_utils.exercises import get_exercises
from course_utils.exercises.registry import get_key
from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("21", data_variant)


def collect_by_window(intervals, field="estimate"):
    return pd.Series({window: getattr(score, field) for window, score in intervals.items()})


@pytest.mark.originals
def test_counts_and_numbers_match_text():
    lesson = run_lesson("21", "originals")
    assert (len(lesson.calls), lesson.launch) == (41_188, 27_458)
    assert lesson.log.groupby("window").size().tolist() == [2000] * 6 + [1730]
    assert collect_by_window(lesson.rates).agg(["min", "max"]).round(2).tolist() == [0.06, 0.51]
    assert round(lesson.lead, 1) == 1.6
    assert np.round(lesson.welch, 2).tolist() == [0.93, 2.34]


def test_base_rate_drifts_while_forecasts_remain_low(lesson):
    rates = collect_by_window(lesson.rates)
    assert rates.max() == pytest.approx(0.5, abs=0.03)
    assert lesson.mean_forecast.max() < 0.16
    assert lesson.mean_forecast.loc[:5].tolist() == pytest.approx([0.05] * 5, abs=0.02)
    assert (collect_by_window(lesson.rates, "low") > lesson.mean_forecast + 0.02).drop(3).all()


def test_auc_after_launch_is_below_estimate_and_near_chance(lesson):
    aucs = collect_by_window(lesson.aucs)
    assert lesson.promised.low > 0.55 and lesson.promised.high < 0.65
    assert aucs.max() < lesson.promised.estimate and aucs.mean() < 0.55
    assert (collect_by_window(lesson.aucs, "low") < 0.5).sum() >= 3


@pytest.mark.originals
def test_autocorrelation_adjustment_triples_auc_interval_width():
    lesson = run_lesson("21", "originals")
    widened = bootstrap_interval(lesson.y[: lesson.launch], lesson.chance, "roc_auc")
    ratio = (widened.high - widened.low) / (lesson.promised.high - lesson.promised.low)
    assert round(ratio) == 3


def test_within_window_auc_is_below_pooled_estimate(lesson):
    old = pd.DataFrame({"y": lesson.y[: lesson.launch], "chance": lesson.chance})
    window_aucs = [
        roc_auc_score(rows["y"], rows["chance"]) for _, rows in old.groupby(old.index // 2000)
    ]
    assert np.mean(window_aucs) < lesson.promised.estimate


def test_manual_psi_and_psi_function_match_scipy(lesson):
    old, new = lesson.jobs["old"], lesson.jobs["new"]
    assert lesson.job_psi == pytest.approx((rel_entr(old, new) + rel_entr(new, old)).sum())
    assert lesson.psis.loc["job", 7] == pytest.approx(lesson.job_psi, abs=0.01)
    assert (new > 3 * old)[["retired", "student"]].all()


def test_psi_bins_by_reference_rows_and_handles_empty_bins():
    psi = run_lesson("21", "practice").psi
    old = pd.Series(np.arange(1000))
    proportions = np.array([0.5] * 9 + [1000.5]) / 1005
    assert psi(old, old) == 0
    assert psi(old, old + 5000) == pytest.approx(
        np.sum((proportions - 0.1) * np.log(proportions / 0.1))
    )
    assert 1 < psi(pd.Series(["a"] * 50), pd.Series(["a", "b"] * 25)) < np.inf


def test_psi_shows_immediate_delayed_and_absent_drift(lesson):
    psis = lesson.psis
    assert psis["no change"].max() < 0.02 and psis.loc["housing"].max() < 0.05
    assert psis.loc[["poutcome", "euribor3m"], 1].min() > 0.25
    assert psis.loc[["age", "job"], 1].max() < 0.11 < 0.2 < psis.loc[["age", "job"], 7].min()
    rate = lesson.calls["euribor3m"]
    assert (rate[lesson.launch :] <= lesson.before["euribor3m"].quantile(0.1)).mean() > 0.95


def test_interest_rate_psi_exceeds_threshold_before_launch(lesson):
    rate = lesson.before["euribor3m"]
    starts = range(lesson.launch - 2000, 0, -2000)
    assert min(lesson.psi(rate, rate[start : start + 2000]) for start in starts) > 0.25


def test_domain_classifier_detects_only_real_drift(lesson):
    same, clients, all_features = lesson.told_apart.values()
    assert same.low < 0.5 < same.high
    assert clients.low > 0.6 and clients.high < 0.99 < all_features.estimate


def test_drift_test_detects_small_shift_only_in_large_windows(lesson):
    assert lesson.alarms.loc["no change"].max() < 0.08
    small, middle, large = lesson.alarms.loc["one year older"]
    assert small < 0.15 < middle < 0.95 < large


def test_covariate_shift_preserves_auc_and_concept_drift_preserves_psi(lesson):
    launch, covariate_shift, concept_drift = (row for _, row in lesson.report.iterrows())
    assert covariate_shift["PSI"] > 0.25 and covariate_shift["AUC"] == pytest.approx(
        launch["AUC"], abs=0.02
    )
    assert concept_drift["PSI"] < 0.02 and concept_drift["high"] < 0.5
    assert (lesson.report["forecast"] - lesson.report["said yes"]).abs().max() < 0.02


def test_random_audit_interval_covers_true_recall(lesson):
    true_recall = recall_score(lesson.log["y"], lesson.called)
    assert lesson.called.groupby(lesson.log["window"]).mean().between(0.199, 0.2).all()
    assert lesson.lowest < true_recall < lesson.highest
    assert lesson.lowest < 0.2 < lesson.highest


def test_retraining_with_delayed_labels_improves_auc_but_lags_base_rate(lesson):
    last_start = lesson.log.index[lesson.log["window"] == 7][0]
    assert (lesson.known.start, lesson.known.stop) == (last_start - 8000, last_start - 2000)
    assert (collect_by_window(lesson.gains, "low") > 0).sum() == 5
    assert (collect_by_window(lesson.gains, "high") > 0).all()
    underestimate = lesson.levels["y"] - lesson.levels["retrained"]
    assert (underestimate.loc[5:] > 0.05).all() and underestimate.loc[3] < 0


def test_before_after_comparison_shows_spurious_gain(lesson):
    earlier, later = lesson.before_after
    assert later > earlier + 3


def test_ab_test_interval_matches_statsmodels_and_covers_true_effect(lesson):
    bounds = lesson.lead - lesson.margin, lesson.lead + lesson.margin
    reference = CompareMeans.from_data(lesson.a, lesson.b).zconfint_diff(usevar="unequal")
    assert bounds == pytest.approx(reference, abs=1e-3)
    true_effects = lesson.value * lesson.top_fifth(lesson.log["retrained"]) - lesson.frozen_profit
    assert 0 < bounds[0] < true_effects.mean() < bounds[1]
    blind = mean_interval(lesson.profit["blind"], groups=False)
    assert blind.low < lesson.b.mean() < blind.high


def test_last_exercise_updated_rate_outperforms_frozen_model(data_variant, lesson):
    frozen_rule, updated_rule = get_key(get_exercises("21")["21.5"]).right
    assert updated_rule < min(frozen_rule, brier_score_loss(lesson.log["y"], lesson.log["frozen"]))
