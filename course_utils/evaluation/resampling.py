"""Draw rows or groups with replacement, in batches that fit the processor's cache."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, issparse

BATCH_SIZE = 2**16  # indexes for each batch: large enough to amortise NumPy's call overhead


def split_into_batches(n_resamples: int, width: int) -> Iterator[int]:
    step = max(1, BATCH_SIZE // width)
    return (min(step, n_resamples - start) for start in range(0, n_resamples, step))


def draw_rows(row_count: int, n_resamples: int, seed: int | None) -> Iterator[np.ndarray]:
    """Yield batches of resamples, with one row of indexes for each resample."""
    rng = np.random.default_rng(seed)
    if row_count <= BATCH_SIZE:
        for size in split_into_batches(n_resamples, row_count):
            yield rng.integers(row_count, size=(size, row_count))
        return
    for _ in range(n_resamples):
        # Block by block, for locality of memory access.
        parts = [
            _draw_rows_in_block(rng, size, count) + np.intp(start)
            for start, size, (count,) in _allocate_draws_to_blocks(rng, row_count, 1)
        ]
        yield np.concatenate(parts)[np.newaxis]


def count_draws(resamples: np.ndarray, row_count: int) -> np.ndarray:
    """Return how often each resample holds each row."""
    size = len(resamples)
    indexes = resamples + row_count * np.arange(size)[:, np.newaxis] if size > 1 else resamples
    counts = np.zeros(size * row_count)
    np.add.at(counts, indexes.ravel(), 1.0)
    return counts.reshape(size, row_count)


def sum_resamples(terms: np.ndarray | csr_array, n_resamples: int, seed: int | None) -> np.ndarray:
    """Sum each row of `terms` over resamples of its columns: one column per resample."""
    term_count, row_count = terms.shape
    if row_count <= BATCH_SIZE:
        return np.hstack(
            [_sum_batch_terms(terms, batch) for batch in draw_rows(row_count, n_resamples, seed)]
        )
    # Finish with one block before the next, so that it stays in the cache.
    rng = np.random.default_rng(seed)
    sums = np.zeros((term_count, n_resamples))
    for start, size, counts in _allocate_draws_to_blocks(rng, row_count, n_resamples):
        block = terms[:, start : start + size]
        for resample, count in enumerate(counts):
            rows = _draw_rows_in_block(rng, size, count).astype(np.intp)
            sums[:, resample] += _sum_batch_terms(block, rows[np.newaxis])[:, 0]
    return sums


def _sum_batch_terms(terms: np.ndarray | csr_array, resamples: np.ndarray) -> np.ndarray:
    if issparse(terms) or len(terms) > 3:  # One count is faster than a gather for each term.
        return terms @ count_draws(resamples, terms.shape[1]).T
    return np.array([np.einsum("ij->i", term.take(resamples)) for term in terms])


def _allocate_draws_to_blocks(
    rng: np.random.Generator, row_count: int, n_resamples: int
) -> Iterator[tuple[int, int, list[int]]]:
    """Yield each block's start and size, and how many rows each resample draws from it."""
    starts = np.arange(0, row_count, BATCH_SIZE)
    sizes = np.minimum(BATCH_SIZE, row_count - starts)
    counts = rng.multinomial(row_count, sizes / row_count, n_resamples)
    return zip(starts.tolist(), sizes.tolist(), counts.T.tolist(), strict=True)


def _draw_rows_in_block(rng: np.random.Generator, block_size: int, draw_count: int) -> np.ndarray:
    if block_size == 2**16:  # 64 random bits are four indexes
        return rng.bit_generator.random_raw(draw_count // 4 + 1).view(np.uint16)[:draw_count]
    return rng.integers(block_size, size=draw_count)
