"""The properties of a metric. `metric_registry` lists the known ones."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto
from math import inf
from typing import Any, Literal

from course_utils.evaluation.diagnostics import Kind

InputType = Literal["labels", "scores", "probabilities", "numbers"]
# The family determines the resampler, and the type of `Metric.definition`.
Family = Literal["confusion", "ranking", "mean", "general"]


class Baseline(StrEnum):
    """The best prediction that ignores all features."""

    GUESSING = auto()  # scores `Metric.chance_level`
    UNIFORM_GUESSING = auto()  # scores 1 / class count
    CLASS_FREQUENCIES = auto()  # or the most frequent class, for labels
    ALWAYS_POSITIVE = auto()
    ALWAYS_NEGATIVE = auto()
    CHEAPEST_CLASS = auto()
    MEAN = auto()
    LOG_MEAN = auto()
    MEDIAN = auto()
    WEIGHTED_MEDIAN = auto()
    MIDRANGE = auto()


@dataclass(frozen=True)
class Metric:
    name: str
    title: str  # the name in a sentence
    description: str  # completes "<title> is ..."
    input_type: InputType | None  # None for a user's function
    family: Family
    definition: Any
    higher_is_better: bool | None = True
    limits: tuple[float, float] = (-inf, inf)
    baseline: Baseline = Baseline.CLASS_FREQUENCIES
    chance_level: float = 0
    # Why a comparison with the baseline would mislead, if it would.
    baseline_problem: Kind | None = None
    has_positive_class: bool = False
    is_class_average: bool = False
    is_maximum: bool = False
    # The score is the mean of one untransformed value for each row.
    is_plain_mean: bool = False
    # Returns (successes, failures) from the class counts, if the score is a binomial proportion.
    count_outcomes: Callable[..., tuple[float, float]] | None = None
    top_k: int | None = None
    takes_logarithm: bool = False
    divides_by_truth: bool = False
