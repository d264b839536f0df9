"""Grading of a case submission: points for the model, minus the cost of the predicted range."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from course_utils.exercises.cases.simulation import Case
from course_utils.exercises.cases.submission import Submission


class CaseMetric(NamedTuple):
    name: str
    compute_score: Callable[..., float]
    cost_rate: float  # points deducted for each 0.01 of interval score


# Average precision varies over twice as much between samples, so its cost rate is lower.
METRICS = {
    "roc_auc": CaseMetric("AUC", roc_auc_score, 2.5),
    "average_precision": CaseMetric("average precision", average_precision_score, 1),
}
CONFIDENCE_LEVEL = 0.9
# Skill is a model's score, rescaled so that guessing is 0 and the best possible score is 1.
ZERO_POINTS_SKILL, FULL_POINTS_SKILL = 0.3, 0.7


@dataclass(frozen=True, repr=False)
class CaseKey:
    """The data for grading and feedback, as JSON values. Learners must not see it."""

    code: str
    metric: str
    outcomes: str  # a 0 or 1 for each new row
    guessing: float  # the score of a constant prediction
    best: float  # the score of the true risk
    flaws: list[str]
    findings: list[dict]  # the fields of the notices about the flaws and the naive workflow

    @property
    def is_positive(self) -> np.ndarray:
        """`outcomes` as a boolean array."""
        return np.array(list(self.outcomes)) == "1"


@dataclass(frozen=True)
class CaseGrade:
    """`points` is the grade, from 0 to 100: `model_points` minus `range_cost`."""

    points: float
    model_points: float
    range_cost: float
    held: bool  # whether `score` is within the submitted range
    score: float


def compute_interval_score(low: float, high: float, actual: float) -> float:
    """Return the interval score of a central range at `CONFIDENCE_LEVEL`. Lower is better.

    Gneiting and Raftery (2007), Strictly proper scoring rules, prediction, and estimation,
    equation 43.

    Examples
    --------
    >>> round(compute_interval_score(0.70, 0.75, 0.69), 2)
    0.25
    """
    return high - low + 2 / (1 - CONFIDENCE_LEVEL) * max(low - actual, actual - high, 0)


def build_grading_key(case: Case) -> CaseKey:
    """Return a key without `findings`, which are slow to compute and not needed for grading."""
    compute_score = METRICS[case.plan.metric].compute_score
    return CaseKey(
        code=case.code,
        metric=case.plan.metric,
        outcomes="".join(map(str, case.outcomes)),
        guessing=float(compute_score(case.outcomes, np.zeros(len(case.outcomes)))),
        best=float(compute_score(case.outcomes, case.new_risk)),
        flaws=list(case.plan.flaws),
        findings=[],
    )


def grade_case(key: CaseKey, submission: Submission) -> CaseGrade:
    """Grade `submission` against the hidden outcomes in `key`.

    Raises
    ------
    ValueError
        If `submission` belongs to another case.

    Examples
    --------
    >>> from course_utils.exercises.cases import case_key, hand_in, make_case
    >>> case = make_case(7)
    >>> constant = hand_in(case.new_rows, [0.2] * 5000, 0, 1, case=case.code)
    >>> grade_case(case_key(case), constant).points
    0.0
    """
    if submission.case_code != key.code:
        raise ValueError(
            f"This answer is for another case than {key.code}. Hand in from the notebook that "
            "came with the case, and do not change the `case` argument of `hand_in`."
        )
    metric = METRICS[key.metric]
    score = float(metric.compute_score(key.is_positive, submission.ranks))
    skill = (score - key.guessing) / (key.best - key.guessing)
    model_points = float(np.interp(skill, [ZERO_POINTS_SKILL, FULL_POINTS_SKILL], [0, 100]))
    # The cost is subtracted: a multiplier that depends on the score would reward a biased range.
    low, high = submission.low, submission.high
    range_cost = 100 * metric.cost_rate * compute_interval_score(low, high, score)
    points = max(model_points - range_cost, 0.0)
    return CaseGrade(points, model_points, range_cost, low <= score <= high, score)
