"""Lesson 16's claims, asserted on the notebook's variables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_percentage_error
from statsmodels.api import OLS
from statsmodels.tools.eval_measures import meanabs

from course_utils import bootstrap_interval, mean_interval
from support.lessons import run_lesson

WEEK = pd.Timedelta(weeks=1)


@pytest.fixture
def lesson(data_variant):
    return run_lesson("16", data_variant)


def compute_width(interval):
    return interval.high - interval.low


@pytest.mark.originals
def test_counts_and_baselines_match_reference():
    lesson = run_lesson("16", "originals")
    assert (len(lesson.rows), lesson.rentals.isna().sum()) == (17_379, 165)
    assert lesson.rentals["2012-10-29":"2012-10-30"].isna().sum() == 36
    baselines = lesson.errors[["last week", "yesterday", "the mean"]].mean()
    assert baselines.tolist() == pytest.approx([62, 79, 178], abs=0.6)


@pytest.mark.originals
@pytest.mark.locked
def test_numbers_match_text():
    lesson = run_lesson("16", "originals")
    gain = lesson.gain_by_days
    assert np.round([lesson.by_days.estimate, gain.estimate, gain.low]).tolist() == [50, 12, 1]
    assert round(gain.high) == 22 and gain.method == "jackknife on 6 time blocks"
    assert -2 < lesson.gain_by_weeks.low < 0
    assert round(lesson.mape.estimate, 2) == 0.51
    assert lesson.relative["2012-12-24":"2012-12-26"].sum() > lesson.relative.sum() / 5
    at_eight = lesson.errors.loc[lesson.eight, "model"]
    score = mean_interval(at_eight, groups=lesson.weeks[lesson.eight])
    assert (round(score.estimate, -1), round(score.low), round(score.high)) == (90, 66, 119)
    assert round(lesson.actual[lesson.eight].mean(), -1) == 490


def test_rider_counts_sum_to_rentals_and_missing_hours_are_mostly_at_night(lesson):
    rows, missing = lesson.rows, lesson.rentals.index[lesson.rentals.isna()]
    assert (rows["casual"] + rows["registered"] == rows["rentals"]).all()
    assert rows["rentals"].min() == 1
    assert 0 < len(missing) < 0.01 * len(lesson.hours)
    assert np.mean(missing.hour < 6) > 0.5
    assert lesson.wrong_hour > 0.3


def test_weekly_seasonal_naive_is_best_baseline(lesson):
    rentals, mae = lesson.rentals, lesson.errors.mean()
    assert rentals.autocorr(168) > rentals.autocorr(24) > 0.7 > rentals.autocorr(12)
    assert mae["model"] < mae["last week"] < mae["yesterday"] < 0.6 * mae["the mean"]
    assert lesson.errors.notna().all(axis=None), "all forecasts must cover the same hours"


@pytest.mark.parametrize("horizon", [1, 3, 24, 168])
def test_lag_features_are_known_at_forecast_origin(lesson, horizon):
    lags = lesson.features(horizon).filter(like="lag")
    for name, values in lags.items():
        hours = int(name.split()[1])
        expected = lesson.rows["rentals"].reindex(lags.index - pd.Timedelta(hours=hours))
        assert hours >= horizon
        np.testing.assert_array_equal(values, expected)


def test_each_fold_is_four_whole_weeks_and_is_trained_before_its_first_origin(lesson):
    time = lesson.hours.index
    for train, test in lesson.folds.split(time):
        assert time[train].max() <= time[test].min() - pd.Timedelta(days=1)
        assert (time[test[0]].hour, len(test)) == (0, 4 * 168)
    assert lesson.history.index.max() < lesson.actual.index.min()


def test_autocorrelated_errors_widen_block_intervals(lesson):
    errors = (lesson.forecasts["model"] - lesson.actual).asfreq("h")
    assert errors.autocorr(1) > 0.6
    assert np.ptp(lesson.hand_ends) / compute_width(lesson.by_hours) == pytest.approx(2, abs=0.4)
    assert lesson.by_days.method.endswith("on 6 time blocks") and lesson.gain_by_days.low > 0
    gain_by_fold = lesson.saved.groupby(lesson.weeks // 4).mean()
    assert len(gain_by_fold) == 6 and gain_by_fold.min() > 0


def test_the_block_bootstrap_agrees_with_statsmodels_clustered_errors(lesson):
    error = lesson.errors["model"].to_numpy()
    days = pd.factorize(lesson.days)[0]
    fit = OLS(error, np.ones(len(error))).fit(cov_type="cluster", cov_kwds={"groups": days})
    assert lesson.hand_ends == pytest.approx(fit.conf_int()[0], abs=0.5)
    by_day = bootstrap_interval(0 * error, error, "mae", groups=days, method="percentile")
    assert lesson.hand_ends == pytest.approx([by_day.low, by_day.high], abs=0.5)


def test_each_leak_lowers_mae_and_latest_counts_lower_it_most(lesson):
    mae = lesson.errors.mean()
    assert mae["model"] > mae["shuffled folds"] > mae["observed weather"]
    assert mae["observed weather"] > mae["latest counts"] + 5


def test_error_increases_with_horizon_and_approaches_baseline(lesson):
    maes = [score.estimate for score in lesson.by_horizon.values()]
    assert (np.diff([*maes, lesson.errors["last week"].mean()]) > 1).all()
    assert lesson.by_horizon[24].estimate == pytest.approx(lesson.by_days.estimate)


def test_mape_is_highest_at_night_and_favors_underforecasting(lesson):
    actual, forecast = lesson.actual, lesson.forecasts["model"]
    assert lesson.mape.estimate == pytest.approx(mean_absolute_percentage_error(actual, forecast))
    assert lesson.by_days.estimate / actual.mean() == pytest.approx(0.2, abs=0.04)
    assert lesson.mape.estimate > 0.35
    assert lesson.by_hour["MAPE"].idxmax() in range(1, 5)
    assert lesson.by_hour["MAE"].idxmax() in {8, 17, 18}
    assert meanabs(actual, 0.9 * forecast) > meanabs(actual, forecast)
    assert mean_absolute_percentage_error(actual, 0.9 * forecast) < lesson.mape.estimate - 0.02


def test_mase_is_near_one_because_of_trend(lesson):
    counts = lesson.history.dropna()
    pairs = pd.concat([counts, counts.shift(freq=WEEK)], axis=1, join="inner").to_numpy()
    reference = meanabs(lesson.actual, lesson.forecasts["model"]) / meanabs(*pairs.T)
    assert lesson.mase == pytest.approx(reference) == pytest.approx(1, abs=0.05)
    assert lesson.errors["last week"].mean() / lesson.scale > 1.2
    assert lesson.actual.mean() > 1.2 * lesson.history.mean()


def test_8_am_has_higher_mae_and_is_underforecast_half_the_time(lesson):
    at_eight = lesson.errors.loc[lesson.eight, "model"]
    assert mean_interval(at_eight, groups=lesson.weeks[lesson.eight]).low > lesson.by_days.high
    is_underforecast = (lesson.actual > lesson.forecasts["model"])[lesson.eight]
    assert is_underforecast.mean() == pytest.approx(0.5, abs=0.12)
    is_working_day = lesson.hours["working_day"][at_eight.index] == 1
    for values in (at_eight, lesson.actual[lesson.eight]):
        assert values[is_working_day].mean() > values.mean()
