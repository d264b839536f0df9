"""The claims in the solution notebooks hold on both the original and the practice data."""

import pytest
from sklearn.metrics import classification_report

from course_utils import bootstrap_interval, check
from support.lessons import SOLUTIONS, read_notebook, run_cells_on_data

pytestmark = pytest.mark.slow


def run_solution(lesson, data_kind, last_exercise):
    """Run a solution notebook up to `last_exercise`, and return its variables."""
    (path,) = [path for path in SOLUTIONS if path.name.startswith(lesson)]
    sources = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "code"]
    check_call = f'check("{lesson}.{last_exercise}"'
    last_index = next(index for index, source in enumerate(sources) if check_call in source)
    # The notebook's hidden tests raise if `check` rejects an answer.
    return run_cells_on_data(data_kind, sources[: last_index + 1])


def test_02_tree_has_lower_training_error_and_outperforms_both_baselines(data_variant):
    solution = run_solution("02", data_variant, 4)
    assert solution.training_mae < solution.tree_mae < solution.median_mae < solution.baseline_mae
    assert solution.tree_mae < solution.baseline_mae / 3


def test_03_location_only_model_slightly_outperforms_baseline(data_variant):
    solution = run_solution("03", data_variant, 3)
    baseline_mae = (solution.y_train - solution.y_train.median()).abs().mean()
    assert 0.75 * baseline_mae < solution.map_mae < 0.95 * baseline_mae


def test_04_precision_greatly_exceeds_recall(data_variant):
    solution = run_solution("04", data_variant, 3)
    yes_scores = classification_report(solution.y_test, solution.y_pred, output_dict=True)["yes"]
    assert yes_scores["precision"] > yes_scores["recall"] + 0.3


def test_05_auc_of_labels_is_below_auc_of_probabilities(data_variant):
    solution = run_solution("05", data_variant, 3)
    assert 0.5 < solution.label_auc < solution.tree_auc - 0.02


def test_06_three_smallest_regions_explain_macro_score_difference(data_variant):
    solution = run_solution("06", data_variant, 4)
    is_correct = solution.y_test == solution.y_pred
    regions = is_correct.groupby(solution.y_test).agg(["mean", "size"]).sort_values("size")
    assert len(regions) == 8 and regions.index[:3].str.endswith("Victoria").all()
    difference = solution.region_score - is_correct.mean()
    assert abs(difference) > 0.03
    assert (regions["mean"][:3] - is_correct.mean()).sum() / 8 / difference > 0.6


def test_07_shallow_tree_outperforms_baseline_but_not_lesson_tree(data_variant):
    solution = run_solution("07", data_variant, 3)
    assert 25 < solution.per_cent < 0.75 * solution.baseline


def test_08_validated_threshold_has_lower_profit_than_threshold_tuned_on_test_set(data_variant):
    solution = run_solution("08", data_variant, 4)
    assert 0 < solution.honest_profit < solution.table["profit"].max()


def test_10_difference_interval_favors_deep_tree(data_variant):
    assert run_solution("10", data_variant, 3).difference.high < 0


def test_11_leak_free_splits_increase_errors(data_variant):
    solution = run_solution("11", data_variant, 5)
    leaky_mae = (solution.guess - solution.y_test).abs().mean()
    assert solution.honest_mae > 1.3 * leaky_mae
    assert 0 < solution.baseline_mae - solution.honest_mae < (solution.baseline_mae - leaky_mae) / 2
    assert solution.new_suburb_mae > 1.05 * -solution.scores.mean()


def test_12_students_have_higher_recall_and_surcharge_would_add_bias(data_variant):
    solution = run_solution("12", data_variant, 5)
    student_recall, overall_recall = (
        bootstrap_interval(rows["subscribed"], rows["listed"], "recall", groups=False)
        for rows in (solution.students, solution.calls)
    )
    assert student_recall.low > overall_recall.high
    assert solution.recall.high - solution.recall.low > 3 * (
        overall_recall.high - overall_recall.low
    )
    assert 200 < solution.students["subscribed"].sum() < 600
    assert (
        abs(solution.real_bias)
        < 0.04 * 1_200_000
        < solution.residuals[solution.y_test > 1_200_000].mean() / 5
    )
    subscribers = solution.students[
        solution.students["subscribed"]
    ]  # Resampling only them is valid too.
    interval = bootstrap_interval(subscribers["subscribed"], subscribers["listed"], "recall")
    assert check("12.3", interval).correct


def test_13_interval_coverage_is_nominal_only_for_calibration_population(data_variant):
    solution = run_solution("13", data_variant, 5)
    is_unit, is_covered = (
        solution.X_test["Type_u"] == 1,
        solution.test_errors <= solution.unit_margin,
    )
    assert abs(is_covered[is_unit].mean() - 0.9) < 0.04
    assert is_covered[~is_unit].mean() < 0.75
    assert solution.real_coverage < 0.87
