"""Lesson 07's claims on original and practice data, and its reference values on the originals."""

import pytest
from pytest import approx

from course_utils.explorers import explore_outlier
from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("07", data_variant)


@pytest.fixture
def original():
    return run_lesson("07", "originals")


def test_mean_price_exceeds_median_price(lesson):
    assert lesson.mean_price > 1.1 * lesson.median_price


def test_unseeded_trees_disagree(lesson):
    assert (lesson.first != lesson.second).any()


def test_tree_is_best_on_every_metric_and_best_baseline_depends_on_metric(lesson):
    by_hand = [lesson.mae, lesson.median_ae, lesson.mse, lesson.rmse, lesson.mape, lesson.msle]
    assert lesson.comparison["tree"].tolist() == approx([*by_hand, lesson.r2])
    errors, r2 = lesson.comparison.drop("R²"), lesson.comparison.loc["R²"]
    assert set(errors.idxmin(axis=1)) == {r2.idxmax()} == {"tree"}
    best_baseline = errors.drop(columns="tree").idxmin(axis=1)
    assert (best_baseline["MAE"], best_baseline["RMSE"]) == ("always the median", "always the mean")
    assert r2["always the median"] < r2["always the mean"] == approx(0, abs=0.001)


def test_median_ae_mae_and_rmse_differ_widely(lesson):
    assert abs(lesson.errors.mean()) < 0.05 * lesson.mae
    assert 1.5 * lesson.median_ae < lesson.mae < lesson.rmse / 1.5
    assert lesson.rmse > 2.4 * lesson.median_ae
    assert lesson.squared_share > max(0.2, 2.5 * lesson.absolute_share)


def test_only_msle_penalizes_half_and_double_equally(lesson):
    ratios = lesson.one_home.loc["double"] / lesson.one_home.loc["half"]
    assert ratios.tolist() == approx([2, 2, 1], abs=0.001)


def test_swapped_r2_and_squared_correlation_do_not_detect_scale_error(lesson):
    assert lesson.doubled_r2 < -3 and lesson.swapped_r2 > -0.5
    assert lesson.squared_correlation > lesson.r2


def test_best_constant_prediction_depends_on_metric(lesson):
    mape, mae, rmse = lesson.favourites.values()
    assert (mae, rmse) == approx((lesson.median_price / 1e6, lesson.mean_price / 1e6), abs=0.005)
    assert mape < mae - 0.1


def test_mae_increases_faster_with_price_than_mape(lesson):
    growth = lesson.bands.loc["highest"] / lesson.bands.loc["lowest"]
    assert growth["MAE"] > 4 and growth["MAPE %"] < 2
    assert lesson.bands["mean error"]["highest"] < 0 < lesson.bands["mean error"]["lowest"]


def test_larger_leaves_score_better_on_folds_and_test_rows(lesson):
    assert lesson.fold_scores[1] < lesson.fold_scores[10] < 0
    assert lesson.smooth_mae < lesson.mae - 30_000


def test_explorer_values_match_text():
    extremes = explore_outlier().tables["steps"].set_index("price").loc[[1000, 3000]]
    assert extremes[["mae", "rmse"]].round().to_numpy().tolist() == [[74, 92], [241, 585]]
    assert extremes["r2"].round(2).tolist() == [0.92, 0.20]


@pytest.mark.originals
def test_split_matches_reference(original):
    assert len(original.y_test) == 6131
    first = original.results["actual"].head()
    assert first.index.tolist() == [18178, 16248, 7472, 11719, 5228]
    assert first.tolist() == [3_400_000, 3_625_000, 565_000, 2_525_000, 1_350_000]
    assert original.variance == approx(399_634_188_077.227, rel=1e-9)


@pytest.mark.originals
@pytest.mark.parametrize(
    ("variable_name", "lower_bound", "upper_bound"),
    [
        ("mse", 1.52e11, 1.87e11),
        ("rmse", 390_000, 432_000),
        ("mae", 232_000, 256_000),
        ("mape", 0.215, 0.237),
        ("msle", 0.080, 0.090),
        ("median_ae", 130_000, 147_000),
        ("r2", 0.54, 0.62),
    ],
)
def test_metric_is_within_reference_range(original, variable_name, lower_bound, upper_bound):
    assert lower_bound <= getattr(original, variable_name) <= upper_bound


@pytest.mark.originals
def test_numbers_match_text(original):
    assert round(original.squared_share, 2) == 0.34
    assert original.bands["MAPE %"].iloc[[0, -1]].round().tolist() == [19, 32]
