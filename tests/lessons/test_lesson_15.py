"""Lesson 15's claims, asserted on the notebook's variables."""

import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import ParameterGrid

from support.lessons import SOLUTIONS, read_notebook, run_cells_on_data, run_lesson


@pytest.fixture
def lesson(data_variant):
    return run_lesson("15", data_variant)


@pytest.mark.originals
def test_numbers_match_text():
    lesson = run_lesson("15", "originals")
    assert np.round([lesson.default_mae, lesson.best_mae]).tolist() == [296, 257]
    assert [round(mae.estimate) for mae in lesson.test_mae.values()] == [430, 307, 290, 267, 229]
    gain = lesson.gain
    assert np.round([gain.low, gain.estimate, gain.high]).tolist() == [32, 40, 48]
    assert gain.estimate >= lesson.promised_gain
    assert round(lesson.forest_gain.estimate) == 38 and round(lesson.median_mae) == 413
    chosen = [lesson.long_search.best_index_, lesson.simplest]
    assert lesson.results.loc[chosen, lesson.leaf].tolist() == [9, 16]
    step = lesson.luck.iloc[1] - lesson.luck.iloc[0]
    assert round(step["test"]) == 18
    assert step["mae"] < 1 and step["test"] / gain.estimate == pytest.approx(0.5, abs=0.1)


def test_short_and_long_searches_have_similar_mae_on_practice_data():
    maes = run_lesson("15", "practice").test_mae
    assert maes["best of 24"].estimate == pytest.approx(maes["best of 200"].estimate, rel=0.02)


def test_targets_are_integers_for_reproducible_tree_sums(lesson):
    assert lesson.X.shape == (600, 28)
    assert (lesson.y % 1 == 0).all()


def test_narrow_grid_optimum_is_at_boundary_and_wide_grid_improves_it(lesson):
    narrow, wide = lesson.narrow, lesson.wide
    assert narrow[3] < narrow[2] < narrow[1] == pytest.approx(lesson.default_mae)
    assert 3 < wide.idxmin() < 42  # Within the second interval of a linear grid.
    assert wide.min() < narrow.min() and wide.max() == wide[128] < lesson.median_mae


def test_random_search_outperforms_grid_search_on_equal_budget(lesson):
    grid, sampled = (s.cv_results_["params"] for s in [lesson.grid_search, lesson.short_search])
    assert len(grid) == len(sampled) == len(ParameterGrid(lesson.grid)) == 24
    for name in [lesson.leaf, "tree__max_features"]:
        assert len({setting[name] for setting in sampled}) > 3 * len(lesson.grid[name])
    assert 1 < -lesson.grid_search.best_score_ / lesson.short_mae < 1.04


def test_long_search_extends_short_search_with_diminishing_gain(lesson):
    assert lesson.log["params"][:24].tolist() == lesson.short_search.cv_results_["params"]
    assert len(lesson.log) * lesson.long_search.n_splits_ == 1000
    assert 0.5 < lesson.early_share <= 1


def test_manual_search_results_match_scikit_learn(lesson):
    log, best = lesson.log, lesson.long_search.best_index_
    assert lesson.results["mae"].to_numpy() == pytest.approx(-log["mean_test_score"].to_numpy())
    assert lesson.leaders.index[0] == best
    # std_test_score uses ddof=0, so the standard error divides it by sqrt(fold count - 1).
    assert lesson.standard_error == pytest.approx(log["std_test_score"][best] / np.sqrt(4))


def test_top_candidates_have_similar_leaf_sizes_and_maes(lesson):
    sizes, steps = lesson.leaders[lesson.leaf], lesson.leaders["mae"].diff()
    assert sizes.max() < 2 * sizes.min()
    assert steps.max() < 0.03 * lesson.best_mae
    assert steps.iloc[1] < lesson.standard_error / 4


def test_one_standard_error_rule_selects_largest_leaf_size(lesson):
    results, chosen = lesson.results, lesson.results.loc[lesson.simplest]
    assert len(lesson.close) > 1 and chosen["mae"] <= lesson.limit
    simpler = results[results[lesson.leaf] > chosen[lesson.leaf]]
    assert simpler["mae"].min() > lesson.best_mae + lesson.winner_folds.sem()


def test_leaf_size_affects_mae_more_than_imputation(lesson):
    results = lesson.results
    by_leaf = results.groupby(np.log2(results[lesson.leaf]).round())["mae"].transform("mean")
    by_imputation = (results["mae"] - by_leaf).groupby(results["fill__strategy"]).mean()
    assert np.ptp(by_leaf) > 10 * np.ptp(by_imputation)


def test_nested_mae_lies_between_search_and_default_mae(lesson):
    assert lesson.first_round == pytest.approx(lesson.nested[0])
    assert np.ptp(lesson.nested) > 2 * (lesson.nested.mean() - lesson.short_mae)
    assert lesson.short_mae + 5 < lesson.nested.mean() < lesson.default_mae - 5
    assert lesson.shortcut == pytest.approx(lesson.short_mae)


def test_manual_gain_matches_paired_t_interval_and_excludes_zero(lesson):
    names = ["defaults", "best of 200"]
    default, tuned = (mean_absolute_error(lesson.y_test, lesson.predicted[n]) for n in names)
    mean, margin, gain = lesson.saved.mean(), lesson.margin, lesson.gain
    assert mean == pytest.approx(default - tuned) and mean == pytest.approx(gain.estimate)
    paired = ttest_rel(*(lesson.errors[name] for name in names)).confidence_interval()
    assert (mean - margin, mean + margin) == pytest.approx(tuple(paired), abs=0.01)
    assert (gain.low, gain.high) == pytest.approx(tuple(paired), abs=1)
    assert mean > 3 * margin


def test_top_candidates_outperform_defaults_but_rank_differently_on_test_rows(lesson):
    test_maes = lesson.luck["test"]
    assert test_maes.iloc[0] == pytest.approx(lesson.test_mae["best of 200"].estimate)
    assert not test_maes.is_monotonic_increasing
    assert test_maes.max() < lesson.test_mae["defaults"].estimate


def test_untuned_forest_outperforms_tuned_tree(lesson):
    assert lesson.forest_gain.low > 15
    maes = [mae.estimate for mae in lesson.test_mae.values()]
    assert maes == sorted(maes, reverse=True)


def test_last_exercise_nested_mae_exceeds_search_mae(data_variant):
    (path,) = [path for path in SOLUTIONS if path.name.startswith("15")]
    sources = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "code"]
    claimed, nested = run_cells_on_data(data_variant, sources).two_maes
    assert nested > 1.02 * claimed
