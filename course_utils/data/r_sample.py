"""A port of R's `sample`, so that a split made in R can be reproduced in Python."""

from numbers import Integral

import numpy as np
from numpy.typing import NDArray


def r_sample(n_rows: int, size: int, *, seed: int) -> NDArray[np.int64]:
    """Return the rows that ``set.seed(seed); sample(n_rows, size)`` drew in R before 3.6.

    Later versions of R draw the same rows with ``set.seed(seed, sample.kind = "Rounding")``.

    Parameters
    ----------
    n_rows : int
        The number of rows to draw from.
    size : int
        The number of rows to draw, without replacement.
    seed : int

    Returns
    -------
    ndarray of int
        Positions counted from 0, so each is one less than R's. Pass them to `prep_data` as
        `train_rows`.

    Examples
    --------
    >>> r_sample(2385, 5, seed=27).tolist()
    [2317, 199, 2082, 784, 529]
    """
    for name, value in {"n_rows": n_rows, "size": size, "seed": seed}.items():
        if not isinstance(value, Integral):
            raise ValueError(
                f"{name} must be a whole number, not {value!r}. Convert it with int()."
            )
    if not 0 <= size <= n_rows:
        raise ValueError(f"size must be between 0 and n_rows={n_rows}, not {size}.")
    pool = np.arange(n_rows, dtype=np.int64)
    rows = np.empty(size, dtype=np.int64)
    for draw, uniform in enumerate(_draw_r_uniforms(size, int(seed))):
        remaining_count = n_rows - draw
        index = int(remaining_count * uniform)
        rows[draw], pool[index] = pool[index], pool[remaining_count - 1]
    return rows


def _draw_r_uniforms(count: int, seed: int) -> NDArray[np.float64]:
    # R and NumPy both use the Mersenne Twister; only the seeding algorithm differs.
    states = []
    for _ in range(51 + 624):
        seed = (69069 * seed + 1) % 2**32
        states.append(seed)
    generator = np.random.MT19937()
    generator.state = {
        "bit_generator": "MT19937",
        "state": {"key": np.array(states[51:], dtype=np.uint32), "pos": 624},
    }
    return generator.random_raw(count) / 2**32
