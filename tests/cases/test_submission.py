"""Validation, serialisation and grading of a submission, and the feedback on it."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from course_utils.exercises.cases import (
    MIME_TYPE,
    CaseKey,
    Submission,
    case_key,
    deserialize_submission,
    explain,
    grade_case,
    hand_in,
    make_case,
    reveal,
)
from course_utils.exercises.cases.grading import build_grading_key, compute_interval_score

CASE = make_case(3)
NEW_ROWS, RISK = CASE.new_rows, CASE.new_risk


def submit_predictions(predictions=RISK, lower_bound=0.6, upper_bound=0.7, rows=NEW_ROWS):
    return hand_in(rows, predictions, lower_bound, upper_bound, case=CASE.code)


def serialize_output(submission):
    return json.loads(json.dumps(submission._repr_mimebundle_()))[MIME_TYPE]


@pytest.mark.parametrize("metric", [roc_auc_score, average_precision_score])
@pytest.mark.parametrize("predictions", [RISK.round(1), RISK * 1e-30], ids=["ties", "tiny"])
def test_serialized_ranks_give_same_score_as_predictions(metric, predictions):
    ranks = deserialize_submission(serialize_output(submit_predictions(predictions))).ranks
    assert metric(CASE.outcomes, ranks) == metric(CASE.outcomes, predictions)


def test_predictions_are_aligned_with_rows_in_any_order():
    shuffled = NEW_ROWS.sample(frac=1, random_state=0)
    shuffled_risk = RISK[shuffled.index]
    for submission in [
        submit_predictions(list(RISK)),
        submit_predictions(RISK[:, None]),
        submit_predictions(shuffled_risk, rows=shuffled[["date"]]),
        submit_predictions(pd.Series(shuffled_risk, index=shuffled.index)),
    ]:
        assert (submission.ranks == submit_predictions().ranks).all()


@pytest.mark.parametrize("columns", [list(NEW_ROWS), ["date"]])
def test_hand_in_rejects_sorted_rows_with_reset_index(columns):
    sorted_rows = NEW_ROWS.sort_values("date")
    with pytest.raises(ValueError, match="Load it again"):
        submit_predictions(
            RISK[sorted_rows.index], rows=sorted_rows.reset_index(drop=True)[columns]
        )


def test_reveal_ignores_stale_submission_after_rejection():
    submission = submit_predictions()
    with pytest.raises(ValueError, match="reversed"):
        submission = submit_predictions(lower_bound=0.9)
    assert "last hand-in was refused" in repr(reveal(submission, seed=3))
    assert reveal(submit_predictions(), seed=3).mark.score > 0


def test_feedback_warns_only_about_reversed_ranking():
    key = build_grading_key(CASE)
    feedback = repr(explain(key, submit_predictions(-RISK)))
    assert "ranking is backwards" in feedback and f"is {key.best:.3f}. Check" in feedback
    for predictions in [RISK, np.zeros(len(RISK)), *np.random.RandomState(0).rand(20, len(RISK))]:
        assert "backwards" not in repr(explain(key, submit_predictions(predictions)))


def test_hand_in_rejects_series_with_ambiguous_index():
    shuffled = NEW_ROWS.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match="index"):
        submit_predictions(pd.Series(RISK[shuffled.index]), rows=shuffled)


@pytest.mark.parametrize(
    ("arguments", "error_pattern"),
    [
        ({"predictions": RISK[:-1]}, r"`predictions`.*\(4999,\).*5,000"),
        ({"predictions": np.c_[RISK, RISK]}, r"\(5000, 2\).*\[:, 1\]"),
        ({"predictions": pd.Series(RISK, index=NEW_ROWS["file_no"])}, "index of `predictions`"),
        ({"predictions": np.where(RISK > 2, np.nan, RISK)}, "NaN"),
        ({"predictions": RISK > 0}, "labels"),
        ({"predictions": (RISK > 0).astype(int)}, "labels"),
        ({"predictions": np.where(RISK > 0, "yes", "no")}, "labels"),
        ({"lower_bound": 0.8}, "`low` is 0.8 and `high` is 0.7"),
        ({"lower_bound": 60, "upper_bound": 70}, "`low`.*0 to 1.*60"),
        ({"lower_bound": np.nan}, "`low`.*0 to 1.*nan"),
        ({"upper_bound": "0.7"}, "`high`.*0 to 1.*'0.7'"),
        ({"rows": CASE.table}, "`new_rows`.*5,000"),
    ],
)
def test_hand_in_rejects_invalid_argument(arguments, error_pattern):
    with pytest.raises(ValueError, match=error_pattern):
        submit_predictions(**arguments)


@pytest.mark.parametrize(
    "invalid_fields",
    [
        {"ranks": "1 2"},
        {"ranks": "1 " * 6000},
        {"ranks": None},
        {"ranks": "9" * 30},
        {"low": 0.9},
        {"high": None},
        {"high": 10**400},
    ],
)
def test_deserialize_rejects_invalid_fields(invalid_fields):
    with pytest.raises(ValueError, match="damaged"):
        deserialize_submission(serialize_output(submit_predictions()) | invalid_fields)


def test_reveal_hides_outcomes_until_submitted_and_ready():
    notice = submit_predictions(lower_bound=..., upper_bound=...)
    assert not isinstance(notice, Submission)
    assert "Still hidden" in repr(reveal(notice, seed=3))
    assert "Still hidden" in repr(reveal(submit_predictions(), seed=3, ready=False))


def test_grade_case_rejects_submission_for_other_case():
    other_key = build_grading_key(make_case(4))
    with pytest.raises(ValueError, match=other_key.code):
        grade_case(other_key, submit_predictions())


def test_key_restored_from_json_gives_same_feedback():
    restored_key = CaseKey(**json.loads(json.dumps(asdict(case_key(CASE)))))
    assert (
        explain(restored_key, submit_predictions()).to_html()
        == reveal(submit_predictions(), seed=3).to_html()
    )


def test_grade_follows_documented_formula():
    key = build_grading_key(CASE)
    cost_rate = {"roc_auc": 2.5, "average_precision": 1}[key.metric]
    hit = grade_case(
        key, submit_predictions(lower_bound=key.best - 0.02, upper_bound=key.best + 0.02)
    )
    assert hit.held and hit.points == pytest.approx(100 - 4 * cost_rate)
    miss = grade_case(
        key, submit_predictions(lower_bound=key.best + 0.01, upper_bound=key.best + 0.03)
    )
    assert not miss.held and miss.points == pytest.approx(100 - 2 * cost_rate - 20 * cost_rate)


def test_true_quantiles_minimize_expected_interval_score_for_skewed_distribution():
    scores = np.random.RandomState(0).beta(20, 3, 2000)
    low, high = np.quantile(scores, [0.05, 0.95])

    def compute_expected_cost(lower_bound, upper_bound):
        return np.mean(
            [compute_interval_score(lower_bound, upper_bound, score) for score in scores]
        )

    offsets = [-0.01, 0, 0.01]
    costs = [compute_expected_cost(low + a, high + b) for a in offsets for b in offsets]
    assert compute_expected_cost(low, high) == min(costs)
