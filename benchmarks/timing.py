"""Side-by-side timing and the table that every benchmark prints."""

from collections.abc import Callable
from time import perf_counter


def measure_best_times(*functions: Callable[[], object], repeat_count: int = 3) -> list[float]:
    """Return each call's best time in seconds, interleaving the calls to equalise the load."""
    times = [float("inf")] * len(functions)
    for _ in range(repeat_count):
        for index, call in enumerate(functions):
            start = perf_counter()
            call()
            times[index] = min(times[index], perf_counter() - start)
    return times


def print_header(*columns: str) -> None:
    print()
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
