"""Lesson 02's claims on original and practice data, and its reference values on the originals."""

import math

import pytest
from pytest import approx

from support.lessons import run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("02", data_variant)


@pytest.fixture
def original():
    return run_lesson("02", "originals")


def round_to_significant_digits(values, digits):
    return [float(f"{value:.{digits}g}") for value in values]


def test_skewed_target_gives_splits_with_different_means(lesson):
    assert lesson.overview.loc["Deaths", "missing"] == 0
    assert lesson.summary.loc["median", "Deaths"] == 0 and lesson.summary.loc["mean", "Deaths"] > 10
    assert lesson.country_rows[["Mainland China", "US"]].sum() > 0.9 * len(lesson.six)
    means = lesson.split_summary["mean"]
    assert means.max() > 1.3 * means.min()


def test_tree_has_three_leaves_and_ignores_country(lesson):
    used_features = lesson.X_train.columns[lesson.tree.feature_importances_ > 0]
    assert set(used_features) == {"Recovered", "Confirmed"}
    assert lesson.tree.get_n_leaves() == 3
    assert lesson.leaves["rows"].iloc[0] > 0.97 * len(lesson.X_train)


def test_seed_breaks_tie_at_root_split(lesson):
    roots = [model.tree_.feature[0] for model in (lesson.tree, lesson.twin)]
    assert lesson.X_train.columns[roots].tolist() == ["Recovered", "Confirmed"]
    assert lesson.same_rows


def test_misapplied_accuracy_equals_proportion_of_zero_targets(lesson):
    assert lesson.exactly_right == 0
    assert lesson.false_accuracy == approx(lesson.without_deaths / len(lesson.y_test))
    assert lesson.false_accuracy == approx(lesson.any_scores.loc["always no", "accuracy"])
    assert lesson.p == lesson.r == 0 and math.isnan(lesson.false_f1)


def test_tree_outperforms_baselines_on_mae_rmse_and_r2(lesson):
    scores = lesson.comparison
    assert scores["tree"].tolist() == approx([lesson.mae, lesson.rmse, lesson.r2])
    assert scores.loc[["MAE", "RMSE"]].idxmin(axis=1).tolist() == ["tree", "tree"]
    assert lesson.r2 > 0.9 and -0.02 < scores.loc["R²", "always the mean"] < 0
    assert lesson.rmse > 4 * lesson.mae


def test_classifier_outperforms_all_positive_baseline(lesson):
    tree, always_yes = lesson.any_scores.loc["tree"], lesson.any_scores.loc["always yes"]
    assert tree["accuracy"] > 0.8 and tree["F1"] > always_yes["F1"] + 0.2


def test_tree_has_no_skill_outside_hubei(lesson):
    assert lesson.leaves[["places", "example"]].to_numpy().tolist()[1:] == [[1, "Hubei"]] * 2
    assert list(lesson.special) == ["Hubei"]
    assert abs(lesson.in_other_places.loc["R²", "tree"]) < 0.02
    assert lesson.in_other_places.loc["MAE"].idxmin() == "always 0"
    middle_step = lesson.days[lesson.staircase == lesson.leaves.index[1]]
    assert middle_step.between("2020-01-31", "2020-02-15").all()


def test_rows_are_cumulative_and_locations_span_both_splits(lesson):
    assert lesson.hubei["Deaths"].is_monotonic_increasing
    assert 5 < lesson.is_test.sum() < len(lesson.hubei) / 2
    assert lesson.known_place.mean() > 0.95


@pytest.mark.originals
def test_table_overview_matches_reference(original):
    assert original.covid.shape == (4247, 8)
    assert original.overview["different"].tolist()[:3] == [47, 111, 182]
    assert original.overview["missing"].tolist() == [0, 0, 1498, 0]
    assert original.spelled_none == 3


@pytest.mark.originals
def test_summary_statistics_match_reference(original):
    assert round_to_significant_digits(original.summary.loc["mean"], 4) == [586.9, 17.53, 187.9]
    assert original.summary.loc["median"].tolist() == [9, 0, 1]
    assert original.summary.loc["max"].tolist() == [67707, 2986, 45235]


@pytest.mark.originals
def test_country_row_counts_match_reference(original):
    assert original.six.shape == (2385, 4)
    assert original.six["Country/Region"].dtype == "category"
    assert original.country_rows.to_dict() == {
        "Mainland China": 1451,
        "US": 783,
        "Japan": 47,
        "South Korea": 47,
        "Italy": 38,
        "Iran": 19,
    }


@pytest.mark.originals
def test_split_matches_r_sample(original):
    positions = original.six.index.get_indexer(original.X_train.index[:5])
    assert (positions + 1).tolist() == [2318, 200, 2083, 785, 530]
    assert original.X_test.index.is_monotonic_increasing
    parts = original.split_summary[["count", "mean", "max"]].round(2)
    assert parts.to_numpy().tolist() == [[1669, 35.22, 2959], [716, 21.35, 2986]]


@pytest.mark.originals
def test_tree_structure_matches_r_reference(original):
    nodes = original.tree.tree_
    # R prints seven significant digits, and pads this one with a zero: 35.224690.
    assert (
        round_to_significant_digits([original.root_mean, nodes.value[0, 0, 0]], 7) == [35.22469] * 2
    )
    assert round_to_significant_digits([original.root_deviance], 7) == [122_342_500]
    assert original.X_train.columns[nodes.feature[:2]].tolist() == ["Recovered", "Confirmed"]
    assert nodes.threshold[:2].tolist() == [3072.5, 12349.5]
    assert original.leaves["rows"].tolist() == [1641, 9, 19]
    assert round_to_significant_digits(original.leaves.index, 7) == [3.231566, 774.5556, 2448.211]


@pytest.mark.originals
def test_alternative_root_split_selects_same_rows(original):
    nodes = original.twin.tree_
    assert (original.X_train.columns[nodes.feature[0]], nodes.threshold[0]) == ("Confirmed", 40786)
    assert original.same_rows


@pytest.mark.originals
def test_misapplied_classification_metrics_match_reference(original):
    assert original.cross.shape == (3, 32)
    assert original.cross.sum(axis=1).tolist() == [709, 1, 6]
    assert original.cross.iloc[0, :4].tolist() == [447, 85, 44, 33]
    assert round(original.false_accuracy, 7) == 0.6243017
    assert original.p == original.r == 0 and math.isnan(original.false_f1)
    assert (original.exactly_right, original.without_deaths) == (0, 447)


@pytest.mark.originals
def test_regression_metrics_match_reference(original):
    by_hand = [original.mae, original.rmse, original.r2]
    assert round_to_significant_digits(by_hand, 4) == [8.825, 59.25, 0.9170]
    assert original.comparison["tree"].tolist() == approx(by_hand)
    assert round(original.comparison.loc["MAE", "always 0"], 2) == 21.35


@pytest.mark.originals
def test_counts_match_text(original):
    assert original.any_matrix.tolist() == [[218, 51], [41, 406]]
    assert (len(original.hubei), original.is_test.sum(), original.known_place.sum()) == (
        47,
        11,
        698,
    )
