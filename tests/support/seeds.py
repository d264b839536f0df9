"""Seeds for tests that repeat on random inputs."""

import pytest


def list_seeds(count, quick_count=2):
    """Return `range(count)` as parameters, of which all but the first `quick_count` are slow."""
    slow_seeds = (pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick_count, count))
    return [*range(quick_count), *slow_seeds]
