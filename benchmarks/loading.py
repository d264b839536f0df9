"""Time `load_data` against pandas and on irregular files: `python -m benchmarks.loading`."""

import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from sklearn.model_selection import train_test_split

from benchmarks.timing import measure_best_times, print_header, print_row
from course_utils import load_data, prep_data

Reader = Callable[[Path], pd.DataFrame]
GERMAN_OPTIONS = {"sep": ";", "decimal": ",", "encoding": "cp1252"}
ROW_COUNTS = (3_000, 1_000_000)


def generate_numeric_table(row_count: int, digits: int = 3) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    columns = {f"x{number}": rng.normal(500, 300, row_count).round(digits) for number in range(8)}
    return pd.DataFrame(columns).assign(
        age=rng.integers(18, 90, row_count), y=rng.integers(0, 2, row_count)
    )


def generate_mixed_table(row_count: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    return generate_numeric_table(row_count).assign(
        x0=[f"customer {number}" for number in range(row_count)],
        x1=rng.choice(["Zürich", "Genève", "Bern", "St. Gallen"], row_count),
        x2=rng.choice(["married", "single", "divorced"], row_count),
        y=rng.choice(["yes", "no"], row_count),
    )


def write_german_csv(row_count: int, path: Path) -> None:
    table = generate_mixed_table(row_count)
    table["x3"] = [
        f"{value:,.2f}".translate(str.maketrans(",.", ".,")) for value in table["x3"] * 9
    ]
    table.to_csv(path, index=False, **GERMAN_OPTIONS)


# For each file name: the row counts, a writer, and a pandas reader with all options given.
CASES: dict[str, tuple[tuple[int, ...], Callable[[int, Path], object], Reader]] = {
    "numbers.csv": (
        ROW_COUNTS,
        lambda count, path: generate_numeric_table(count).to_csv(path, index=False),
        pd.read_csv,
    ),
    "long-decimals.csv": (
        ROW_COUNTS,
        lambda count, path: generate_numeric_table(count, 15).to_csv(path, index=False),
        pd.read_csv,
    ),
    "text.csv": (
        ROW_COUNTS,
        lambda count, path: generate_mixed_table(count).to_csv(path, index=False),
        pd.read_csv,
    ),
    "german.csv": (
        ROW_COUNTS,
        write_german_csv,
        partial(pd.read_csv, thousands=".", **GERMAN_OPTIONS),
    ),
    "workbook.xlsx": (
        (3_000, 30_000),
        lambda count, path: generate_mixed_table(count).to_excel(path, index=False),
        partial(pd.read_excel, engine="calamine"),
    ),
}


def load_and_split_with_pandas(read_table: Reader, path: Path) -> object:
    table = read_table(path)
    return train_test_split(
        table.drop(columns="y"), table["y"], train_size=2 / 3, random_state=1234
    )


def _poll_peak_memory(function: Callable[[], object]) -> float:
    process, worker = psutil.Process(), threading.Thread(target=function)
    baseline = peak = process.memory_info().rss
    worker.start()
    while worker.is_alive():
        peak = max(peak, process.memory_info().rss)
        worker.join(0.001)
    return (peak - baseline) / 1e6


def measure_peak_memory(function: Callable[[], object]) -> float:
    """Return the peak memory of `function` in MB, in a new process and excluding imports."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_poll_peak_memory, function).result()


def compare_with_pandas() -> None:
    print_header("File", "Rows", "prep_data", "pandas and split", "Time ratio", "Peak memory ratio")
    with TemporaryDirectory() as directory:
        for name, (row_counts, write, read) in CASES.items():
            for row_count in row_counts:
                path = Path(directory, name)
                write(row_count, path)
                calls: list[Callable[[], object]] = [
                    partial(prep_data, path, "y", encoding="cp1252" if "german" in name else None),
                    partial(load_and_split_with_pandas, read, path),
                ]
                course_time, pandas_time = measure_best_times(*calls)
                memory = ""
                if row_count == max(row_counts):
                    course_peak, pandas_peak = map(measure_peak_memory, calls)
                    peaks = f"{course_peak:.0f} / {pandas_peak:.0f} MB"
                    memory = f"{course_peak / pandas_peak:.2f} ({peaks})"
                print_row(
                    name,
                    f"{row_count:,}",
                    f"{course_time:.3f} s",
                    f"{pandas_time:.3f} s",
                    f"{course_time / pandas_time:.2f}",
                    memory,
                )


def compare_wide_tables(path: Path) -> None:
    print_header("Rows", "Columns", "load_data", "read_csv", "Time ratio", "Per column")
    for shape in ((300, 2_000), (2_000, 500), (50, 1_000), (50, 4_000), (20, 2_308)):
        values = np.random.default_rng(0).normal(5, 3, shape).round(3)
        pd.DataFrame(values).add_prefix("x").to_csv(path, index=False)
        course_time, pandas_time = measure_best_times(
            partial(load_data, path), partial(pd.read_csv, path), repeat_count=5
        )
        times = f"{course_time:.3f} s", f"{pandas_time:.3f} s", f"{course_time / pandas_time:.1f}"
        print_row(shape[0], f"{shape[1]:,}", *times, f"{course_time / shape[1] * 1e6:.0f} µs")


def compare_irregular_files(regular_path: Path, irregular_path: Path) -> None:
    print_header("1,000,000 rows with", "load_data", "The same without", "Time ratio")
    text = generate_numeric_table(1_000_000).to_csv(index=False).encode()
    regular_path.write_bytes(text)
    for name, content in {
        "a title": b"Report of 2026\n\n" + text,
        "an error cell": text + b"1,#DIV/0!,1,1,1,1,1,1,1,1\n",
        "a word among numbers": text + b"1,unknown,1,1,1,1,1,1,1,1\n",
    }.items():
        irregular_path.write_bytes(content)
        with warnings.catch_warnings(action="ignore"):
            irregular_time, regular_time = measure_best_times(
                partial(load_data, irregular_path), partial(load_data, regular_path)
            )
        times = f"{irregular_time:.3f} s", f"{regular_time:.3f} s"
        print_row(name, *times, f"{irregular_time / regular_time:.2f}")


def main() -> None:
    compare_with_pandas()
    with TemporaryDirectory() as directory:
        compare_wide_tables(Path(directory, "wide.csv"))
        compare_irregular_files(Path(directory, "regular.csv"), Path(directory, "irregular.csv"))


if __name__ == "__main__":
    main()
