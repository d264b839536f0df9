"""Rank-based metrics. Resampling preserves the order of the scores, so one sort is enough.

Each formula takes the counts of negative and of positive cases at each rank, highest score first.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


def compute_roc_auc(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Return the proportion of pairs in which the positive case ranks higher; a tie counts half."""
    true_positives = positives.cumsum(axis=1)
    concordant_pairs = np.vecdot(negatives, 2 * true_positives - positives) / 2
    return concordant_pairs / (true_positives[:, -1] * negatives.sum(axis=1))


def compute_jackknife_roc_auc(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Subtract each case's own concordant pairs: the placement values of DeLong et al. (1988)."""
    negative_count, positive_count = negatives.sum(), positives.sum()
    positives_above = positives.cumsum() - positives / 2
    negatives_below = negative_count - negatives.cumsum() + negatives / 2
    concordant_pairs = negatives @ positives_above
    without_negative = (concordant_pairs - positives_above) / (negative_count - 1) / positive_count
    without_positive = (concordant_pairs - negatives_below) / (positive_count - 1) / negative_count
    return np.concatenate([without_negative, without_positive])


def compute_average_precision(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Return the mean, over the positive cases, of the precision at their score."""
    true_positives = positives.cumsum(axis=1)
    precision = true_positives / np.maximum(true_positives + negatives.cumsum(axis=1), 1)
    return (positives * precision).sum(axis=1) / true_positives[:, -1]


def compute_jackknife_average_precision(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Removing a case changes the precision only at its own rank and below."""
    true_positives = positives.cumsum()
    selected = true_positives + negatives.cumsum()
    terms = positives * true_positives / selected
    sum_above = terms.cumsum() - terms

    def sum_terms(new_precision: np.ndarray) -> np.ndarray:
        return sum_above + (positives * new_precision)[::-1].cumsum()[::-1]

    remaining, positive_count = np.maximum(selected - 1, 1), true_positives[-1]
    without_negative = sum_terms(true_positives / remaining) / positive_count
    precision = (true_positives - 1) / remaining
    without_positive = (sum_terms(precision) - precision) / (positive_count - 1)
    return np.concatenate([without_negative, without_positive])


class RankingFormula(NamedTuple):
    compute: Callable[[np.ndarray, np.ndarray], np.ndarray]  # one row of counts for each resample
    # The score without one negative case of each rank, then without one positive case of each.
    compute_left_out: Callable[[np.ndarray, np.ndarray], np.ndarray]


ROC_AUC = RankingFormula(compute_roc_auc, compute_jackknife_roc_auc)
AVERAGE_PRECISION = RankingFormula(compute_average_precision, compute_jackknife_average_precision)


def split_one_vs_rest(truth: np.ndarray, score: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the mask of positive rows and their scores, for each column of `score`."""
    if score.ndim == 1:
        return [(truth == 1, score)]
    return [(truth == code, column) for code, column in enumerate(score.T)]


def is_in_top_k(truth: np.ndarray, scores: np.ndarray, k: int) -> np.ndarray:
    """As in scikit-learn's `top_k_accuracy_score`, a tie goes to the class with the higher code."""
    true_score = scores[np.arange(len(truth)), truth][:, np.newaxis]
    wins_tie = np.arange(scores.shape[1]) > truth[:, np.newaxis]
    return ((scores > true_score) | ((scores == true_score) & wins_tie)).sum(axis=1) < k


class Ranking:
    """Assigns each row a bin: its rank if it is negative, or `rank_count` plus its rank.

    Only the scores of positive cases need distinct ranks. The negative cases between two of them
    share one rank.
    """

    def __init__(self, formula: RankingFormula, is_positive: np.ndarray, score: np.ndarray) -> None:
        order = np.argsort(-score)
        sorted_score, sorted_truth = score[order], is_positive[order]
        starts = np.flatnonzero(np.r_[True, sorted_score[1:] != sorted_score[:-1]])
        has_positive = np.maximum.reduceat(sorted_truth, starts)
        starts_rank = np.zeros(len(score), dtype=np.intp)
        starts_rank[starts[1:]] = has_positive[1:] | has_positive[:-1]
        rank = starts_rank.cumsum()
        self.formula, self.rank_count = formula, int(rank[-1]) + 1
        self.bins = np.empty(len(score), dtype=np.int32)  # 32 bits halve the cache use.
        self.bins[order] = rank + self.rank_count * sorted_truth
        self.counts = np.bincount(self.bins, minlength=2 * self.rank_count).astype(np.int32)

    def score_all_rows(self) -> float:
        return float(self.formula.compute(*self.counts.reshape(2, 1, -1))[0])

    def score_selections(self, selections: list[np.ndarray], *, invert: bool) -> np.ndarray:
        """Score each array of row indexes or, with `invert`, all other rows."""
        counts = np.tile(self.counts * np.int32(invert), (len(selections), 1))
        for selection_counts, rows in zip(counts, selections, strict=True):
            np.add.at(selection_counts, self.bins.take(rows), np.int32(-1 if invert else 1))
        return self.formula.compute(counts[:, : self.rank_count], counts[:, self.rank_count :])

    def compute_jackknife_scores(self) -> np.ndarray:
        return self.formula.compute_left_out(*self.counts.reshape(2, -1)).take(self.bins)
