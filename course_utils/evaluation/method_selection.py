"""Select the interval method from the properties of a sample.

The percentile bootstrap is the default. It undercovers when few rows or groups determine the
variance: a model with no error in 50 rows has none in any resample. Each threshold lies where the
methods on both sides nearly agree, so that one more row changes the interval little.
"""

from enum import Enum, auto
from math import inf
from typing import NamedTuple

from course_utils.evaluation.metric import Family

MIN_SUFFICIENT_COUNT = 30
MIN_LARGE_SIZE = 50_000  # From this size on, the jackknife matches the bootstrap and is faster.


class Method(Enum):
    PERCENTILE = auto()
    EXPANDED_PERCENTILE = auto()
    JACKKNIFE = auto()
    CLOPPER_PEARSON = auto()
    KORN_GRAUBARD = auto()
    DIRICHLET = auto()
    # Degenerate samples, in which no resampling method applies.
    PERFECT_RANKING = auto()
    IDENTICAL_PREDICTIONS = auto()
    UNBOUNDED_MAXIMUM = auto()
    WHOLE_RANGE = auto()


class SampleProperties(NamedTuple):
    """All that the selection depends on. The number of resamples is not among it."""

    family: Family
    size: int  # rows, times the number of score columns for a rank-based metric
    effective_count: float  # units behind the jackknife variance
    smallest_count: float = inf  # of the cells, outcomes or classes that the score depends on
    is_grouped: bool = False
    is_proportion: bool = False
    is_multiclass: bool = False
    is_maximum: bool = False
    is_perfect_ranking: bool = False
    has_identical_predictions: bool = False
    has_variance: bool = True
    has_defined_jackknife: bool = True


def select_method(sample: SampleProperties) -> Method:
    jackknife = Method.JACKKNIFE if sample.has_defined_jackknife else Method.WHOLE_RANGE
    # The bootstrap of a confusion matrix without groups draws cells, whatever the size.
    resamples_cells = sample.family == "confusion" and not sample.is_grouped
    is_large = sample.size >= MIN_LARGE_SIZE and not resamples_cells
    is_sufficient = sample.smallest_count >= MIN_SUFFICIENT_COUNT and (
        resamples_cells or sample.effective_count >= MIN_SUFFICIENT_COUNT
    )

    if sample.family == "confusion" and not is_sufficient:
        if sample.is_proportion:
            return Method.KORN_GRAUBARD if sample.is_grouped else Method.CLOPPER_PEARSON
        if sample.has_variance and (sample.is_grouped or sample.is_multiclass):
            return jackknife
        return Method.DIRICHLET
    if sample.has_identical_predictions:
        return Method.IDENTICAL_PREDICTIONS
    if sample.is_maximum:
        return Method.UNBOUNDED_MAXIMUM
    if sample.is_perfect_ranking:
        return Method.PERFECT_RANKING
    if is_large:
        return jackknife
    if is_sufficient:
        return Method.PERCENTILE
    # The delete-one jackknife is inconsistent for a median, which an unknown function may be.
    return Method.EXPANDED_PERCENTILE if sample.family == "general" else jackknife
