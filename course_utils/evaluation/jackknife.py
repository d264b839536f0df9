"""The jackknife estimate of a statistic's variance (Tukey, 1958)."""

import numpy as np


class Jackknife:
    """`jackknife_scores` has the statistic without each unit. Entry i is for `counts[i]` units.

    Attributes
    ----------
    influence : the influence values, scaled so that their squares sum to `variance`.
    effective_count : how many equal influence values would give an equally stable variance.
    degrees_of_freedom : Satterthwaite's (1946), from the kurtosis of the influence values.
    """

    def __init__(self, jackknife_scores: np.ndarray, counts: np.ndarray | None = None) -> None:
        self.unit_count = len(jackknife_scores) if counts is None else int(counts.sum())
        self.influence = np.average(jackknife_scores, weights=counts) - jackknife_scores
        self.influence *= np.sqrt(1 - 1 / self.unit_count)
        squares = self.influence**2
        weighted_squares = squares if counts is None else squares * counts
        self.variance = weighted_squares.sum()
        self.effective_count = self.variance**2 / (weighted_squares @ squares)
        relative_variance = 1 / self.effective_count - 1 / self.unit_count
        self.degrees_of_freedom = 2 / np.fmax(relative_variance, np.divide(2, self.unit_count - 1))
