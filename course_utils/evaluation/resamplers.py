"""Score a sample, its bootstrap resamples and its jackknife subsamples, for all models at once."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import UndefinedMetricWarning
from tqdm import tqdm

from course_utils.evaluation import mean_metrics
from course_utils.evaluation.confusion import ClassCounts, CountTable, count_cells
from course_utils.evaluation.grouping import Units
from course_utils.evaluation.jackknife import Jackknife
from course_utils.evaluation.metric import Family, Metric
from course_utils.evaluation.ranking import Ranking, is_in_top_k, split_one_vs_rest
from course_utils.evaluation.resampling import (
    BATCH_SIZE,
    count_draws,
    draw_rows,
    split_into_batches,
    sum_resamples,
)
from course_utils.evaluation.validation.arrays import is_numeric
from course_utils.evaluation.validation.options import IntervalOptions

MAX_JACKKNIFE_BLOCKS = 200


class Resampler(ABC):
    """`columns` holds the truth, then each model's predictions. Results have a row per model."""

    def __init__(
        self, metric: Metric, columns: list[np.ndarray], units: Units, options: IntervalOptions
    ) -> None:
        self.metric, self.units, self.options = metric, units, options
        self.truth, *self.predictions = columns
        self.groups = units.codes
        self.unit_count = len(self.truth) if self.groups is None else int(self.groups.max()) + 1

    @property
    @abstractmethod
    def scores(self) -> np.ndarray:
        """The score on all rows, or NaN if it is undefined."""

    @property
    @abstractmethod
    def bootstrap_scores(self) -> np.ndarray:
        """The score on each bootstrap resample of the units."""

    @property
    @abstractmethod
    def jackknife_scores(self) -> np.ndarray:
        """The score without each unit or, where that is slow, without each random block."""

    @property
    def jackknife_counts(self) -> np.ndarray | None:
        """The number of units that each column of `jackknife_scores` stands for, if not one."""
        return None

    def get_statistic(self, *models: int) -> "Statistic":
        return Statistic(self, list(models))

    def _assign_blocks(self) -> np.ndarray:
        """Return each row's jackknife block. With few units, each unit is one block."""
        rng = np.random.default_rng(self.options.seed)
        blocks = rng.permutation(self.unit_count) % MAX_JACKKNIFE_BLOCKS
        return (blocks if self.groups is None else blocks[self.groups]).astype(np.uint8)

    def _draw_resamples(self) -> Iterator[np.ndarray]:
        """Yield the row indexes of each resample."""
        rows = np.arange(len(self.truth))
        for batch in draw_rows(self.unit_count, self.options.n_resamples, self.options.seed):
            if self.groups is None:
                yield from batch
            else:
                draw_counts = count_draws(batch, self.unit_count).astype(np.intp)
                yield from (rows.repeat(counts[self.groups]) for counts in draw_counts)


class Statistic:
    """One model's score, or the first model's score minus the second's."""

    def __init__(self, resampler: Resampler, models: list[int]) -> None:
        self.resampler, self.models, self.metric = resampler, models, resampler.metric
        self.is_difference = len(models) == 2
        self.predictions = [resampler.predictions[model] for model in models]
        self.estimate = float(self.combine_models(resampler.scores))

    def combine_models(self, scores_by_model: np.ndarray) -> np.ndarray:
        first = scores_by_model[self.models[0]]
        return first - scores_by_model[self.models[1]] if self.is_difference else first

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.metric.limits
        return (low - high, high - low) if self.is_difference else (low, high)

    @cached_property
    def jackknife(self) -> Jackknife:
        jackknife_scores = self.combine_models(self.resampler.jackknife_scores)
        return Jackknife(jackknife_scores, self.resampler.jackknife_counts)


@contextmanager
def _raise_if_undefined() -> Iterator[None]:
    """Raise where scikit-learn would warn and return 0 for an undefined value."""
    with warnings.catch_warnings(action="ignore"):
        warnings.simplefilter("error", UndefinedMetricWarning)
        warnings.filterwarnings("error", "No positive class found")
        yield


class GeneralResampler(Resampler):
    """Calls the metric function on each resample."""

    @cached_property
    def scores(self) -> np.ndarray:
        with _raise_if_undefined():
            return np.array([self._call_metric(self.truth, p) for p in self.predictions])

    @cached_property
    def bootstrap_scores(self) -> np.ndarray:
        return self._score_selections(self._draw_resamples(), self.options.n_resamples)

    @cached_property
    def jackknife_scores(self) -> np.ndarray:
        blocks = self._assign_blocks()
        count = int(blocks.max()) + 1
        return self._score_selections((blocks != block for block in range(count)), count)

    @_raise_if_undefined()
    def _score_selections(self, selections: Iterable[np.ndarray], count: int) -> np.ndarray:
        scores = np.full((len(self.predictions), count), np.nan)
        for index, rows in enumerate(tqdm(selections, "Resampling", count, leave=False, delay=2)):
            for model, predicted in enumerate(self.predictions):
                # The call succeeded on all rows, so an error means an undefined score.
                with suppress(ValueError):
                    scores[model, index] = self._call_metric(self.truth[rows], predicted[rows])
        return scores

    def _call_metric(self, truth: np.ndarray, prediction: np.ndarray) -> float:
        try:
            value = self.metric.definition(truth, prediction)
        except (UserWarning, ZeroDivisionError):
            return np.nan
        except TypeError as error:
            raise ValueError(
                f"Calling the metric with (y_true, y_pred) failed: {error}. Pass a name such "
                "as 'f1' in place of a scorer, and set other arguments with functools.partial."
            ) from error
        if np.ndim(value) != 0 or not is_numeric(np.asarray(value)):
            raise ValueError("The metric must return one number. Pick one, or average them.")
        return float(value)


class ConfusionResampler(Resampler):
    """Draws the cell counts from a multinomial, which is equivalent to drawing rows."""

    def get_statistic(self, *models: int) -> Statistic:
        """Count only these models' cells, in a canonical order so that b - a mirrors a - b."""
        columns = [self.predictions[model] for model in models]
        row = np.argmax(columns[0] != columns[-1])
        step = -1 if columns[0][row] > columns[-1][row] else 1
        columns = [self.truth, *columns[::step]]
        resampler = ConfusionResampler(self.metric, columns, self.units, self.options)
        return Statistic(resampler, list(range(len(models)))[::step])

    @cached_property
    def _cells(self) -> tuple[CountTable, Callable[[np.ndarray], csr_array]]:
        return count_cells([self.truth, *self.predictions])

    @property
    def table(self) -> CountTable:
        return self._cells[0]

    def _count_by_group(self, groups: np.ndarray) -> csr_array:
        return self._cells[1](groups)

    @cached_property
    def class_counts(self) -> list[ClassCounts]:
        return self.table.count_by_class()

    @cached_property
    def scores(self) -> np.ndarray:
        return np.concatenate([self.metric.definition(c, c) for c in self.class_counts])

    @cached_property
    def bootstrap_scores(self) -> np.ndarray:
        n_resamples, seed = self.options.n_resamples, self.options.seed
        if self.groups is not None:
            sums = sum_resamples(self._count_by_group(self.groups), n_resamples, seed)
            return self._score_batches(self.table, [sums.T])
        # RandomState is frozen, so a seed gives the same counts in every version of NumPy.
        rng = np.random.RandomState(np.random.PCG64(seed))
        row_count, counts = len(self.truth), self.table.counts
        sizes = split_into_batches(n_resamples, len(counts))
        batches = (rng.multinomial(row_count, counts / row_count, size) for size in sizes)
        return self._score_batches(self.table, batches)

    @property
    def jackknife_counts(self) -> np.ndarray | None:
        # All rows of a cell have the same influence, so few cells need no blocks.
        is_by_cell = self.groups is None and len(self.table.counts) <= MAX_JACKKNIFE_BLOCKS
        return self.table.counts if is_by_cell else None

    @cached_property
    def jackknife_scores(self) -> np.ndarray:
        if self.jackknife_counts is None:
            removed = self._count_by_group(self._assign_blocks()).T.toarray()
        else:
            removed = np.eye(len(self.table.counts))
        # As in scikit-learn, an average omits a class that has no row left.
        remaining = self.table.count_by_class(self.table.counts - removed)
        return np.array([self.metric.definition(counts, counts) for counts in remaining])

    def draw_from_posterior(self) -> np.ndarray:
        """Score draws of the cell proportions from their Dirichlet posterior.

        See Goutte and Gaussier (2005). A group counts as one row.
        """
        rng = np.random.RandomState(np.random.PCG64(self.options.seed))
        row_weight = self.unit_count / len(self.truth)
        table = self.table._replace(counts=self.table.counts * row_weight).add_pseudocounts()
        sizes = split_into_batches(self.options.n_resamples, len(table.counts))
        return self._score_batches(table, (rng.dirichlet(table.counts, size) for size in sizes))

    def _score_batches(self, table: CountTable, batches: Iterable[np.ndarray]) -> np.ndarray:
        formula = self.metric.definition
        return np.hstack(
            [list(map(formula, table.count_by_class(b), self.class_counts)) for b in batches]
        )


class RankingResampler(Resampler):
    """Sorts once, then counts each resample's cases at each rank."""

    @cached_property
    def _rankings(self) -> list[list[Ranking]]:
        """For each model, one ranking, or one for each class against the rest."""
        return [
            [Ranking(self.metric.definition, *pair) for pair in split_one_vs_rest(self.truth, p)]
            for p in self.predictions
        ]

    @cached_property
    def scores(self) -> np.ndarray:
        return self._score_selections([np.array([], int)], invert=True).mean(axis=1)[:, 0]

    @cached_property
    def bootstrap_scores(self) -> np.ndarray:
        return self._score_selections(self._draw_resamples(), invert=False).mean(axis=1)

    @cached_property
    def jackknife_scores(self) -> np.ndarray:
        if self.groups is None:
            scores = np.array([[r.compute_jackknife_scores() for r in m] for m in self._rankings])
        else:
            blocks = self._assign_blocks()
            rows = np.split(np.argsort(blocks, kind="stable"), np.bincount(blocks).cumsum()[:-1])
            scores = self._score_selections(rows, invert=True)
        is_defined = np.isfinite(scores)  # An average omits a class that has no row left.
        return scores.sum(axis=1, where=is_defined) / is_defined.sum(axis=1)

    def _score_selections(self, selections: Iterable[np.ndarray], invert: bool) -> np.ndarray:
        """Return an array of shape (models, rankings, selections)."""
        remaining, parts = iter(selections), []
        while batch := list(islice(remaining, max(1, BATCH_SIZE // len(self.truth)))):
            parts.append(
                [[r.score_selections(batch, invert=invert) for r in m] for m in self._rankings]
            )
        return np.concatenate(parts, axis=2)


class MeanResampler(Resampler):
    """Computes each row's loss once, then sums the losses of each resample's units."""

    def __init__(
        self, metric: Metric, columns: list[np.ndarray], units: Units, options: IntervalOptions
    ) -> None:
        super().__init__(metric, columns, units, options)
        compute_terms = metric.definition.compute_terms
        terms = [term for p in self.predictions for term in compute_terms(self.truth, p)]
        self.means = np.array([term.mean() for term in terms])[:, np.newaxis]
        self.unit_sizes: np.ndarray | int = 1
        if self.groups is not None:
            self.unit_sizes = np.bincount(self.groups)
            terms = [np.bincount(self.groups, term) for term in terms]
        # A row for each term and a column for each unit. Centring avoids cancellation.
        self.terms = np.array(terms)
        self.terms -= self.means * self.unit_sizes

    @cached_property
    def scores(self) -> np.ndarray:
        return self._score_sums(np.zeros_like(self.means), 1)[:, 0]

    @cached_property
    def bootstrap_scores(self) -> np.ndarray:
        n_resamples, seed = self.options.n_resamples, self.options.seed
        if self.groups is None:
            return self._score_sums(sum_resamples(self.terms, n_resamples, seed), self.unit_count)
        sums = sum_resamples(np.vstack([self.terms, self.unit_sizes]), n_resamples, seed)
        return self._score_sums(sums[:-1], sums[-1])

    @cached_property
    def jackknife_scores(self) -> np.ndarray:
        # The centred terms sum to zero, so the sum without a unit is minus its own term.
        return self._score_sums(self.terms, self.unit_sizes - len(self.truth))

    def _score_sums(self, sums: np.ndarray, row_count: np.ndarray | int) -> np.ndarray:
        term_means = sums / row_count
        term_means += self.means
        scores_by_model = term_means.reshape(len(self.predictions), -1, term_means.shape[1])
        return np.array([self.metric.definition.combine_means(*terms) for terms in scores_by_model])


RESAMPLERS: dict[Family, Callable[..., Resampler]] = {
    "general": GeneralResampler,
    "confusion": ConfusionResampler,
    "ranking": RankingResampler,
    "mean": MeanResampler,
}


def create_resampler(
    metric: Metric, columns: list[np.ndarray], units: Units, options: IntervalOptions
) -> Resampler:
    truth, *predictions = columns
    if metric.top_k:  # Top-k accuracy is the accuracy of "the true class is in the top k".
        hits = [is_in_top_k(truth, scores, metric.top_k).view(np.int8) for scores in predictions]
        columns = [np.ones(len(truth), np.int8), *hits]
    elif metric.input_type and predictions[0].ndim > 1:
        if metric.family == "general":  # scikit-learn needs the class code of each column.
            codes = np.arange(predictions[0].shape[1])
            metric = replace(metric, definition=partial(metric.definition, labels=codes))
        elif metric.definition is mean_metrics.MSE:  # The multiclass Brier score can reach 2.
            metric = replace(metric, limits=(0, 2))
    return RESAMPLERS[metric.family](metric, columns, units, options)
