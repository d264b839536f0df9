"""The resampling units: rows, the user's groups, or blocks of consecutive times."""

from typing import NamedTuple

import numpy as np
import pandas as pd

MIN_UNIT_COUNT = 5
MAX_BLOCK_COUNT = 30
ROWS = "rows"
GROUPS = "groups"
TIME_BLOCKS = "time blocks"
CONSECUTIVE_BLOCKS = "consecutive blocks"

RowSelection = np.ndarray | slice


class Units(NamedTuple):
    """What is resampled as a whole. `codes` gives each row's unit, unless the units are rows."""

    codes: np.ndarray | None = None
    name: str = ROWS


class Grouping(NamedTuple):
    """What the user stated about dependence between rows."""

    groups: np.ndarray | None = None  # each row's group, numbered by first occurrence
    times: np.ndarray | None = None  # each row's index among the sorted distinct times
    is_independent: bool = False  # groups=False

    def select_rows(self, rows: RowSelection) -> "Grouping":
        if isinstance(rows, slice):  # all rows
            return self
        groups = None if self.groups is None else pd.factorize(self.groups[rows])[0]
        times = None if self.times is None else pd.factorize(self.times[rows], sort=True)[0]
        return self._replace(groups=groups, times=times)

    def list_units(self) -> list[Units]:
        """Return the resampling units: rows, groups, time blocks, or both groups and blocks."""
        units = []
        if self.groups is not None:
            has_repeats = self.groups.max() + 1 < len(self.groups)
            units.append(Units(self.groups, GROUPS) if has_repeats else Units())
        if self.times is not None:
            time_count = int(self.times.max()) + 1
            units.append(Units(self.times * count_blocks(time_count) // time_count, TIME_BLOCKS))
        return units or [Units()]


def count_runs(values: np.ndarray) -> int:
    """Return the number of runs of equal neighbouring values."""
    return 1 + int(np.count_nonzero(values[1:] != values[:-1]))


def count_blocks(length: int) -> int:
    """Return the number of blocks for batch means: the cube root of `length`, from 5 to 30.

    Few long blocks are nearly independent, and more than 30 gain little (Schmeiser, 1982).
    """
    return min(max(round(length ** (1 / 3)), MIN_UNIT_COUNT), MAX_BLOCK_COUNT, length)
