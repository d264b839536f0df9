"""Lesson 11's claims on original and practice data, and its reference values on the originals."""

import pytest
from pytest import approx

from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("11", data_variant)


@pytest.fixture
def original():
    return run_lesson("11", "originals")


def test_preprocessing_before_split_inflates_score_on_noise(lesson):
    assert lesson.on_noise["before the split"].round(2).tolist() == [0.79, 0.98]
    assert lesson.on_noise["inside each fold"].tolist() == approx([0.5, 0.5], abs=0.05)


def test_duration_inflates_auc_and_economic_features_rank_next(lesson):
    assert lesson.forest_auc["with duration"] > lesson.forest_auc["without"] + 0.1
    first, *others = lesson.alone.nlargest(4).index
    assert first == "duration" and lesson.alone.max() > lesson.forest_auc["without"]
    assert "nr.employed" in others
    assert set(others) <= {"nr.employed", "euribor3m", "emp.var.rate", "cons.price.idx"}


def test_random_split_masks_drift(lesson):
    at_random, by_time = lesson.by_split.loc["random"], lesson.by_split.loc["by time"]
    assert at_random["AUC"] > 0.78 and by_time["AUC"] == approx(0.5, abs=0.1)
    assert by_time["yes in test"] > 3 * by_time[["yes in training", "mean forecast"]].max()
    assert at_random["AUC"] - 0.05 < lesson.row_number_auc < at_random["AUC"]
    assert lesson.forward_aucs.max() < 0.7 and lesson.forward_aucs.min() <= 0.5
    assert lesson.profits["everybody"] > 5 * lesson.profits["model"] > 0


def test_base_rate_and_interest_rate_drift_in_last_third(lesson):
    blocks, rates = lesson.blocks, lesson.calls["euribor3m"]
    assert blocks.loc[blocks["call"] < lesson.cut, "y"].median() == approx(0.05, abs=0.01)
    assert blocks["y"].max() > 0.5
    assert (rates[lesson.cut :] < rates[: lesson.cut].min()).mean() > 0.95


def test_grouped_split_removes_advantage_over_zero_baseline(lesson):
    mae, others = lesson.errors.mean(), lesson.mae_by_region.loc["other places"]
    assert mae["shuffled"] < 2 and mae["by place"] > 10 * mae["shuffled"]
    assert 2 * others["shuffled"] < others["always 0"] < 1.1 * others["by place"]


def test_hubei_dominates_error_and_requires_extrapolation(lesson):
    assert lesson.hubei_share == approx(0.9, abs=0.04)
    highest = lesson.predicted.loc[lesson.hubei, "by place"].max()
    assert highest < lesson.ceiling < lesson.deaths.max() / 5


@pytest.mark.locked  # Older versions of GroupKFold assign the groups to other folds.
def test_grouped_mae_matches_zero_baseline(lesson):
    mae = lesson.errors.mean()
    assert mae["by place"] == approx(mae["always 0"], rel=0.1)
    assert lesson.predicted.loc[lesson.hubei, "by place"].max() < 0.7 * lesson.ceiling


@pytest.mark.originals
@pytest.mark.locked
def test_numbers_match_text(original):
    assert original.forest_auc == approx({"with duration": 0.94, "without": 0.79}, abs=0.005)
    assert original.by_split["AUC"].round(2).tolist() == [0.8, 0.6]
    assert original.by_split.loc["by time"].iloc[1:].round(2).tolist() == [0.05, 0.24, 0.07]
    assert round(original.row_number_auc, 2) == 0.77
    assert original.errors.mean().round(1).tolist() == [31.1, 1.6, 31]
    assert original.mae_by_region.loc["other places"].round(1).tolist() == [2.4, 0.9, 3.1]
    assert (original.ceiling, original.deaths.max()) == (366, 2986)
