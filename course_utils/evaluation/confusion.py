"""Metrics of the confusion matrix. They need only the count in each cell, not the rows."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

CELLS = ("tp", "fp", "fn", "tn")


class ClassCounts(NamedTuple):
    """Each class against the rest: one row per resample, one column per class."""

    tp: np.ndarray
    fp: np.ndarray
    fn: np.ndarray
    tn: np.ndarray


# Each of these is successes / (successes + failures).
PROPORTIONS: dict[str, Callable[[ClassCounts], tuple[np.ndarray, np.ndarray]]] = {
    "precision": lambda counts: (counts.tp, counts.fp),
    "recall": lambda counts: (counts.tp, counts.fn),
    "specificity": lambda counts: (counts.tn, counts.fp),
    "false_positive_rate": lambda counts: (counts.fp, counts.tn),
    "false_negative_rate": lambda counts: (counts.fn, counts.tp),
    "negative_predictive_value": lambda counts: (counts.tn, counts.fn),
    "jaccard": lambda counts: (counts.tp, counts.fp + counts.fn),
}


def count_positive_class_outcomes(metric_name: str, counts: ClassCounts) -> tuple[float, float]:
    successes, failures = PROPORTIONS[metric_name](counts)
    return successes[0, 1], failures[0, 1]


def count_correct_and_incorrect(counts: ClassCounts) -> tuple[float, float]:
    return counts.tp.sum(), counts.fn.sum()


def compute_rate(metric_name: str, counts: ClassCounts) -> np.ndarray:
    """Return the named rate of every class."""
    if metric_name == "f1":
        return 2 * counts.tp / (2 * counts.tp + counts.fp + counts.fn)
    if metric_name == "positive_likelihood_ratio":
        return compute_rate("recall", counts) / compute_rate("false_positive_rate", counts)
    if metric_name == "negative_likelihood_ratio":
        return compute_rate("false_negative_rate", counts) / compute_rate("specificity", counts)
    successes, failures = PROPORTIONS[metric_name](counts)
    return successes / (successes + failures)


def compute_positive_class_rate(
    metric_name: str, counts: ClassCounts, sample: ClassCounts
) -> np.ndarray:
    return compute_rate(metric_name, counts)[:, 1]


def compute_average_rate(
    metric_name: str, average: str, counts: ClassCounts, sample: ClassCounts
) -> np.ndarray:
    if average == "micro":
        return compute_rate(metric_name, ClassCounts(*(cell.sum(axis=1) for cell in counts)))
    # As in scikit-learn, a class whose rate is undefined on the whole sample counts as 0.
    rates = np.where(
        np.isnan(compute_rate(metric_name, sample)), 0, compute_rate(metric_name, counts)
    )
    weights = (
        counts.tp + counts.fn if average == "weighted" else sample.tp + sample.fp + sample.fn > 0
    )
    return np.where(weights > 0, rates * weights, 0).sum(axis=1) / weights.sum(axis=1)


def restrict_to_classes(
    class_count: int, formula: "Formula", counts: ClassCounts, sample: ClassCounts
) -> np.ndarray:
    """Apply `formula` to the first `class_count` classes, like scikit-learn's `labels` option."""
    return formula(
        *(ClassCounts(*(cell[:, :class_count] for cell in source)) for source in (counts, sample))
    )


def compute_balanced_accuracy(counts: ClassCounts, sample: ClassCounts) -> np.ndarray:
    occurs = sample.tp + sample.fn > 0
    return np.where(occurs, compute_rate("recall", counts), 0).sum(axis=1) / occurs.sum(axis=1)


def compute_cost(
    costs: Mapping[str, float], counts: ClassCounts, sample: ClassCounts
) -> np.ndarray:
    """Return the mean cost of a row."""
    cells = np.array(counts)[:, :, 1]
    return [costs.get(cell, 0) for cell in CELLS] @ cells / cells.sum(axis=0)


def compute_agreement(metric_name: str, counts: ClassCounts, sample: ClassCounts) -> np.ndarray:
    """Return kappa or MCC, which are two scalings of the agreement in excess of chance."""
    actual, predicted = counts.tp + counts.fn, counts.tp + counts.fp
    row_count, chance = actual.sum(axis=1), (actual * predicted).sum(axis=1)
    excess = row_count * counts.tp.sum(axis=1) - chance
    if metric_name == "cohen_kappa":
        return excess / (row_count**2 - chance)
    return excess / np.sqrt(
        (row_count**2 - (actual**2).sum(axis=1)) * (row_count**2 - (predicted**2).sum(axis=1))
    )


# The arguments are the counts of the resamples, and those of the whole sample.
Formula = Callable[[ClassCounts, ClassCounts], np.ndarray]

BINARY_FORMULAS: dict[str, Formula] = {
    metric_name: partial(compute_positive_class_rate, metric_name)
    for metric_name in [
        *PROPORTIONS,
        "f1",
        "positive_likelihood_ratio",
        "negative_likelihood_ratio",
    ]
}
MULTICLASS_FORMULAS: dict[str, Formula] = {
    **{
        f"{metric_name}_{average}": partial(compute_average_rate, metric_name, average)
        for metric_name in ("precision", "recall", "f1", "jaccard")
        for average in ("micro", "macro", "weighted")
    },
    "accuracy": partial(compute_average_rate, "recall", "micro"),
    "balanced_accuracy": compute_balanced_accuracy,
    "cohen_kappa": partial(compute_agreement, "cohen_kappa"),
    "matthews_corrcoef": partial(compute_agreement, "matthews_corrcoef"),
}


class CountTable(NamedTuple):
    """A sparse contingency table: one cell for each observed combination of classes."""

    counts: np.ndarray
    classes: np.ndarray  # of each cell: a row for the truth, then a row for each model
    class_count: int

    def count_by_class(self, counts: np.ndarray | None = None) -> list[ClassCounts]:
        """Return each model's counts for rows of resampled cells, or for the sample itself."""
        counts = np.atleast_2d(self.counts if counts is None else counts).astype(float)
        truth, *predictions = self.classes
        actual = self._sum_by_class(counts, truth)
        row_count = counts.sum(axis=1, keepdims=True)
        models = []
        for prediction in predictions:
            tp = self._sum_by_class(counts * (prediction == truth), truth)
            fp = self._sum_by_class(counts, prediction) - tp
            models.append(ClassCounts(tp, fp, actual - tp, row_count - actual - fp))
        return models

    def add_pseudocounts(self) -> "CountTable":
        """Append cells in which each model is right, or wrong, about each class.

        With two classes the pseudocount is Jeffreys' 0.5. With k classes it is 1/k, because
        k halves would outweigh the observed errors.
        """
        shifts = product([0], *[[0, 1]] * (len(self.classes) - 1))
        extra = np.hstack([np.add.outer(shift, np.arange(self.class_count)) for shift in shifts])
        counts = np.concatenate([self.counts, np.full(extra.shape[1], 1 / self.class_count)])
        return CountTable(
            counts, np.hstack([self.classes, extra % self.class_count]), self.class_count
        )

    def _sum_by_class(self, counts: np.ndarray, classes: np.ndarray) -> np.ndarray:
        shape = len(counts), self.class_count
        bins = classes + self.class_count * np.arange(len(counts))[:, np.newaxis]
        return np.bincount(bins.ravel(), counts.ravel(), shape[0] * shape[1]).reshape(shape)


def count_cells(columns: list[np.ndarray]) -> tuple[CountTable, Callable[[np.ndarray], csr_array]]:
    """Return the contingency table, and a function that counts its cells in each group."""
    class_count = max(2, *(int(column.max()) + 1 for column in columns))
    combination_count = class_count ** len(columns)
    keys = columns[0].astype(np.min_scalar_type(-combination_count - 1))
    for column in columns[1:]:
        keys = keys * class_count + column
    if combination_count <= 8:  # A few passes are faster than the sort in np.unique.
        counts = np.array([np.count_nonzero(keys == key) for key in range(combination_count)])
        observed, counts = np.flatnonzero(counts), counts[counts > 0]
    else:
        observed, counts = np.unique(keys, return_counts=True)

    def count_by_group(groups: np.ndarray) -> csr_array:
        return csr_array((np.ones(len(keys)), (np.searchsorted(observed, keys), groups)))

    classes = np.array(np.unravel_index(observed, (class_count,) * len(columns)))
    return CountTable(counts, classes, class_count), count_by_group
