"""Diagnostic records. Code branches on their kind; `messages` formats them for the reader."""

from enum import StrEnum, auto
from typing import Any


class Kind(StrEnum):
    # Reasons for a missing interval.
    UNDEFINED_SCORE = auto()
    SINGLE_CLASS = auto()
    ZERO_DENOMINATOR = auto()
    TOO_FEW_ROWS = auto()
    TOO_FEW_GROUPS = auto()
    TOO_FEW_TIME_BLOCKS = auto()
    DOMINANT_UNIT = auto()
    UNDEFINED_RESAMPLES = auto()
    ZERO_WIDTH = auto()
    UNBOUNDED_DIFFERENCE = auto()
    # Cautions about an interval.
    AUTOCORRELATION = auto()
    GROUP_AUTOCORRELATION = auto()
    LONG_AUTOCORRELATION = auto()
    HEAVY_TAILS = auto()
    RARE_CLASSES = auto()
    UNDEFINED_JACKKNIFE = auto()
    APPROXIMATE_BOUND = auto()
    IDENTICAL_PREDICTIONS = auto()
    # Reasons for a missing verdict.
    CONSTANT_DIFFERENCE = auto()
    PERFECT_BASELINE = auto()
    WEAK_BASELINE = auto()
    # Likely input errors, and choices that can change a report's conclusion.
    EQUALS_TRUTH = auto()
    CONSTANT_PREDICTION = auto()
    CONSTANT_AT_THRESHOLD = auto()
    REVERSED_RANKING = auto()
    COLUMN_ORDER = auto()
    UNKNOWN_LABELS = auto()
    INFERRED_CLASSES = auto()
    INFERRED_QUANTITIES = auto()
    DEFAULT_THRESHOLD = auto()
    SUBOPTIMAL_THRESHOLD = auto()
    # How a report was computed.
    LABELS_FROM_PROBABILITIES = auto()
    LABELS_FROM_THRESHOLD = auto()
    MERGED_CLASSES = auto()
    EXTRA_LABELS = auto()
    CLIPPED_PROBABILITIES = auto()
    SCORES_ONLY = auto()
    LABELS_ONLY = auto()
    TIME_BLOCKS = auto()
    UNKNOWN_DIRECTION = auto()
    BINARY_ENCODING = auto()
    DEFAULT_BASELINE = auto()
    SUBSTITUTED_BASELINE = auto()
    SUBGROUP_BASELINE = auto()
    UNADJUSTED_SUBGROUPS = auto()


class Diagnostic:
    """One finding about the input or a result: its `kind`, and the values in `details`."""

    def __init__(self, kind: Kind, **details: Any) -> None:
        self.kind, self.details = kind, details

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Diagnostic) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.kind)

    def __repr__(self) -> str:
        return f"Diagnostic({self.kind.name}, {self.details})"
