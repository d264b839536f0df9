"""Tests of `select_method`, and of the closed-form jackknife of the ranking metrics."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics

from course_utils import bootstrap_interval, compare_models
from course_utils.evaluation.method_selection import Method, SampleProperties, select_method
from course_utils.evaluation.ranking import AVERAGE_PRECISION, ROC_AUC, Ranking
from support.seeds import list_seeds

SMALL_CELL = {"smallest_count": 29}
FEW_UNITS = {"effective_count": 29.9}
GROUPED, LARGE = {"is_grouped": True}, {"size": 50_000}
PROPORTION, MULTICLASS = {"is_proportion": True}, {"is_multiclass": True}
CONSTANT, UNDEFINED = {"has_variance": False}, {"has_defined_jackknife": False}
IDENTICAL = {"has_identical_predictions": True}


@pytest.mark.parametrize(
    ("family", "properties", "expected"),
    [
        ("confusion", {}, Method.PERCENTILE),
        ("confusion", PROPORTION, Method.PERCENTILE),
        ("confusion", LARGE, Method.PERCENTILE),
        ("confusion", FEW_UNITS, Method.PERCENTILE),
        ("confusion", SMALL_CELL, Method.DIRICHLET),
        ("confusion", SMALL_CELL | IDENTICAL | CONSTANT, Method.DIRICHLET),
        ("confusion", SMALL_CELL | PROPORTION, Method.CLOPPER_PEARSON),
        ("confusion", SMALL_CELL | MULTICLASS, Method.JACKKNIFE),
        ("confusion", SMALL_CELL | MULTICLASS | CONSTANT, Method.DIRICHLET),
        ("confusion", GROUPED, Method.PERCENTILE),
        ("confusion", GROUPED | LARGE, Method.JACKKNIFE),
        ("confusion", GROUPED | FEW_UNITS, Method.JACKKNIFE),
        ("confusion", GROUPED | SMALL_CELL, Method.JACKKNIFE),
        ("confusion", GROUPED | SMALL_CELL | CONSTANT, Method.DIRICHLET),
        ("confusion", GROUPED | FEW_UNITS | PROPORTION, Method.KORN_GRAUBARD),
        ("confusion", GROUPED | SMALL_CELL | PROPORTION, Method.KORN_GRAUBARD),
        ("ranking", {}, Method.PERCENTILE),
        ("ranking", FEW_UNITS, Method.JACKKNIFE),
        ("ranking", LARGE, Method.JACKKNIFE),
        ("ranking", SMALL_CELL | MULTICLASS, Method.JACKKNIFE),
        ("ranking", FEW_UNITS | UNDEFINED, Method.WHOLE_RANGE),
        ("ranking", LARGE | {"is_perfect_ranking": True}, Method.PERFECT_RANKING),
        ("ranking", IDENTICAL, Method.IDENTICAL_PREDICTIONS),
        ("mean", {}, Method.PERCENTILE),
        ("mean", GROUPED, Method.PERCENTILE),
        ("mean", FEW_UNITS, Method.JACKKNIFE),
        ("mean", {"effective_count": np.nan}, Method.JACKKNIFE),
        ("mean", LARGE, Method.JACKKNIFE),
        ("mean", IDENTICAL, Method.IDENTICAL_PREDICTIONS),
        ("general", {}, Method.PERCENTILE),
        ("general", FEW_UNITS, Method.EXPANDED_PERCENTILE),
        ("general", FEW_UNITS | LARGE, Method.JACKKNIFE),
        ("general", {"is_maximum": True}, Method.UNBOUNDED_MAXIMUM),
    ],
)
def test_select_method_returns_method_for_sample_properties(family, properties, expected):
    sample = SampleProperties(family, size=49_999, effective_count=30, smallest_count=30)
    assert select_method(sample._replace(**properties)) is expected


@pytest.mark.parametrize("seed", list_seeds(8))
def test_method_does_not_depend_on_n_resamples(seed):
    rng = np.random.default_rng(seed)
    row_count = rng.integers(100, 1500)
    truth, codes = rng.random(row_count) < rng.uniform(0.1, 0.5), rng.integers(4, size=row_count)
    a, b = expit(2 * truth - 1 + rng.normal(size=(2, row_count)))
    table = softmax(np.eye(4)[codes] + rng.normal(size=(row_count, 4)), axis=1)
    groups = rng.integers(row_count // 3, size=row_count) if seed % 2 else None
    for function, arguments in [
        (bootstrap_interval, (truth, a, "roc_auc")),
        (bootstrap_interval, (codes, table, "roc_auc_ovr")),
        (bootstrap_interval, (truth, a, lambda y, p: np.mean(abs(y - p)))),
        (compare_models, (truth, a, b, "average_precision")),
        (compare_models, (truth, a > 0.5, b > 0.5, "f1")),
    ]:
        few, many = (function(*arguments, groups=groups, n_resamples=n) for n in (40, 250))
        assert few.method == many.method


@pytest.mark.parametrize("seed", list_seeds(5))
@pytest.mark.parametrize(
    ("formula", "reference"),
    [(ROC_AUC, metrics.roc_auc_score), (AVERAGE_PRECISION, metrics.average_precision_score)],
)
def test_closed_form_jackknife_matches_scikit_learn_without_each_row(formula, reference, seed):
    rng = np.random.default_rng(seed)
    truth = np.r_[True, True, False, False, rng.random(26) < 0.3]
    score = (truth + rng.normal(size=30)).round(seed % 3)  # Rounding makes ties.
    expected = [reference(np.delete(truth, row), np.delete(score, row)) for row in range(30)]
    assert Ranking(formula, truth, score).compute_jackknife_scores() == pytest.approx(expected)
