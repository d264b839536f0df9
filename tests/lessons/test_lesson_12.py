"""Lesson 12's claims on original and practice data, and its reference values on the originals."""

import numpy as np
import pytest
from pytest import approx

from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("12", data_variant)


@pytest.fixture
def original():
    return run_lesson("12", "originals")


def test_the_oldest_group_is_small_and_has_much_higher_base_rate(lesson):
    assert lesson.ages["clients"].sum() == len(lesson.X_test) and "duration" not in lesson.X_train
    assert lesson.ages.loc["60 and over", "clients"] < 0.04 * len(lesson.X_test)
    assert round(lesson.b["60 and over"] / lesson.b["30 to 44"]) == 4


def test_oldest_group_differs_on_all_rates_except_precision(lesson):
    for metric, table in lesson.age_scores.items():
        assert table["score"].tolist() == approx(lesson.by_age[metric].tolist())
        is_separated = table["low"].iloc[-1] > table["high"].iloc[:-1].max()
        assert is_separated == (metric != "precision")
    precision = lesson.age_scores["precision"]
    assert precision["low"].max() < precision["high"].min()


def test_oldest_group_has_high_recall_and_false_positive_rate(lesson):
    oldest = lesson.by_age.loc["60 and over"]
    assert oldest["recall"] > 0.9 and oldest["false_positive_rate"] > 0.6
    assert 0 < oldest["precision"] - lesson.b["60 and over"] < 0.1


def test_base_rate_precision_and_recall_determine_false_positive_rate(lesson):
    assert np.allclose(lesson.implied_fpr, lesson.by_age["false_positive_rate"])
    assert lesson.equal_rates["precision"].tolist() == approx([0.4, 0.8])
    assert lesson.forced_fpr(lesson.b["30 to 44"]) < 0.1
    assert lesson.forced_fpr(lesson.b["60 and over"]) > 0.45


def test_model_approximates_only_predictive_parity(lesson):
    ranges = lesson.by_age.assign(share_listed=lesson.share_listed).apply(np.ptp)
    assert ranges["precision"] < 0.1 and (ranges.drop("precision") > 0.3).all()


def test_southern_region_has_highest_mae_but_typical_mape(lesson):
    mae, mape = lesson.region_mae["score"], lesson.region_mape["score"]
    assert mae.idxmax() == lesson.regions["median price"].idxmax() == "Southern Metro"
    assert mae["Southern Metro"] > 1.6 * mae["Western Metro"]
    assert mape["Southern Metro"] == approx(mape["Western Metro"], rel=0.2)
    assert mape.idxmax().endswith("Victoria")
    assert lesson.region_mape.loc[mape.idxmax(), "rows"] < 0.03 * len(lesson.sales)


def test_binning_by_actual_price_shows_spurious_bias_for_perfect_model(lesson):
    for table in (lesson.by_actual, lesson.perfect_by_actual):
        assert table["high"].iloc[0] < -40_000 and table["low"].iloc[-1] > 100_000
    assert lesson.perfect_by_actual["score"].iloc[-1] > lesson.by_actual["score"].iloc[-1] / 2


def test_binning_by_predicted_price_shows_no_bias_but_increasing_errors(lesson):
    prices = lesson.sales["predicted"].groupby(lesson.predicted_band).mean().to_numpy()
    for table in (lesson.by_predicted, lesson.perfect_by_predicted):
        assert (table["score"].abs() / prices).max() < 0.015
    mae = lesson.band_mae["score"]
    assert mae.is_monotonic_increasing and mae.iloc[-1] > 3 * mae.iloc[0]


def test_missing_building_area_predicts_larger_errors(lesson):
    assert (lesson.worst["residual"] > 2e6).all()
    assert (lesson.worst_relative["Rooms"] == 1).all()
    assert lesson.worst["BuildingArea"].isna().sum() >= 2
    assert lesson.worst_relative["BuildingArea"].isna().all()
    assert lesson.worst_relative["actual"].min() < 100_000
    assert lesson.by_area["rows"].sum() == len(lesson.sales) - 10
    assert lesson.by_area.loc["area missing", "low"] > lesson.by_area.loc["area known", "high"]


def test_only_model_without_location_has_spatial_bias(lesson):
    def compute_spatial_contrast(hexagons):
        east, north = (hexagons.get_offsets() - [144.963, -37.814]).T
        percent = hexagons.get_array()
        return percent[(east > 0) & (north < 0)].mean() - percent[(east < 0) & (north > 0)].mean()

    assert compute_spatial_contrast(lesson.maps["blind"]) > 20
    assert abs(compute_spatial_contrast(lesson.maps["predicted"])) < 5


@pytest.mark.originals
@pytest.mark.locked
def test_numbers_match_text(original):
    assert original.ages.loc["60 and over", ["clients", "subscribers"]].tolist() == [403, 156]
    assert original.by_age["false_positive_rate"].round(2).tolist() == [0.16, 0.06, 0.07, 0.72]
    assert original.region_mae["rows"].sum() == len(original.sales) - 1
    south_and_west = original.regions.loc[["Southern Metro", "Western Metro"], ["MAE", "MAPE"]]
    assert south_and_west.round(2).to_numpy().tolist() == [[241_000, 0.18], [125_000, 0.16]]
    assert original.regions["MAPE"].idxmax() == "Western Victoria"
    assert round(original.by_actual["score"].iloc[-1], -3) == 216_000
    assert round(original.perfect_by_actual["score"].iloc[-1], -3) == 152_000
    holds_zero = (original.by_predicted["low"] < 0) & (original.by_predicted["high"] > 0)
    assert holds_zero.tolist() == [True, True, False, True]
