"""Grades favour a careful workflow. `benchmarks/cases.py` measures this on 200 other seeds."""

from functools import cache

import pytest

from support.case_workflows import grade_best_fixed_range, run_workflows

pytestmark = pytest.mark.slow


@cache
def compute_all_results():
    return run_workflows(range(20_000, 20_036))


def get_results(workflow):
    results = compute_all_results()
    return results[results["workflow"] == workflow]


def test_careful_workflow_averages_at_least_80():
    assert get_results("careful")["points"].mean() >= 80


@pytest.mark.parametrize("workflow", ["random split, forest", "random split, linear"])
def test_naive_workflow_scores_low_only_on_flawed_cases(workflow):
    is_flawed = get_results(workflow)["flaws"].map(bool)
    assert get_results(workflow)["points"][is_flawed].mean() <= 40
    assert get_results(workflow)["points"][~is_flawed].mean() > 50


@pytest.mark.parametrize(
    "workflow", ["constant", "range 0 to 1", "range guessing to 1", "weak on purpose"]
)
def test_uninformative_answer_averages_at_most_30(workflow):
    assert get_results(workflow)["points"].mean() <= 30


def test_training_score_workflow_scores_much_lower_than_careful_workflow():
    assert (
        get_results("five measures")["points"].mean() < get_results("careful")["points"].mean() - 20
    )


def test_best_fixed_range_scores_much_lower_than_estimated_range():
    assert (
        grade_best_fixed_range(get_results("careful"))
        < get_results("careful")["points"].mean() - 20
    )
