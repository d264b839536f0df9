"""Tests of `threshold_table`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

from course_utils import threshold_table

RATES = ["precision", "recall", "specificity", "fpr", "f1", "accuracy"]
scores = st.integers(-3, 3) | st.floats(-5, 5)  # The integers produce ties.
cases = st.lists(st.tuples(st.sampled_from(["ja", "nein"]), scores), min_size=1, max_size=25)
costs = st.dictionaries(st.sampled_from(["tp", "fp", "fn", "tn"]), st.integers(-50, 50))


def divide_or_nan(numerator, denominator):
    return numerator / denominator if denominator else np.nan


def compute_expected_row(cases, threshold, costs):
    outcomes = [(label == "ja", score >= threshold) for label, score in cases]
    tp, fp, fn, tn = (outcomes.count(cell) for cell in [(1, 1), (0, 1), (1, 0), (0, 0)])
    row = {"threshold": threshold, "tp": tp, "fp": fp, "fn": fn, "tn": tn}
    row |= {
        "precision": divide_or_nan(tp, tp + fp),
        "recall": divide_or_nan(tp, tp + fn),
        "specificity": divide_or_nan(tn, tn + fp),
        "fpr": divide_or_nan(fp, tn + fp),
        "f1": divide_or_nan(2 * tp, 2 * tp + fp + fn),
        "accuracy": (tp + tn) / len(cases),
    }
    if costs is not None:
        cost = sum(row[cell] * unit_cost for cell, unit_cost in costs.items())
        row |= {"cost": cost, "profit": -cost}
    return row


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(cases, st.none() | costs)
def test_threshold_table_matches_direct_count(cases, costs):
    truth, score = zip(*cases, strict=True)
    table = threshold_table(truth, score, positive="ja", labels=["ja", "nein"], costs=costs)
    thresholds = sorted(set(score), reverse=True)
    if costs is not None:
        thresholds.insert(0, np.inf)
    for row, threshold in zip(table.to_dict("records"), thresholds, strict=True):
        assert row == pytest.approx(compute_expected_row(cases, threshold, costs), nan_ok=True)


def test_threshold_table_matches_scikit_learn_roc_curve():
    rng = np.random.default_rng(0)
    truth, score = rng.integers(2, size=300), rng.random(300).round(2)
    table = threshold_table(truth, score)
    expected = np.transpose(roc_curve(truth, score, drop_intermediate=False))[1:]
    np.testing.assert_allclose(table[["fpr", "recall", "threshold"]], expected)


def test_threshold_table_column_order_and_integer_counts():
    table = threshold_table([0, 1], [0.2, 0.7], costs={"fp": 1})
    assert list(table) == ["threshold", "tp", "fp", "fn", "tn", *RATES, "cost", "profit"]
    assert (table.dtypes[["tp", "fp", "fn", "tn"]] == "int64").all()


def test_infinite_threshold_can_have_lowest_cost():
    table = threshold_table([1, 0], [0.2, 0.7], costs={"fp": 100, "fn": 1})
    assert table.loc[table["cost"].idxmin(), "threshold"] == np.inf


@pytest.mark.parametrize("costs", [{"FP": 1}, {"fp": "5"}, {"fp": np.nan}, [1, 2, 3, 4]])
def test_invalid_costs_error_shows_example(costs):
    with pytest.raises(ValueError, match="costs .*'tp'.*as in"):
        threshold_table([0, 1], [0.2, 0.7], costs=costs)
