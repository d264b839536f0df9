"""Time the `course` command and the public functions that have no peer."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.timing import measure_best_times, print_header, print_row
from course_utils import check, explorers, load_data, setup
from course_utils.data.tables import TABLE_NAMES
from course_utils.exercises import get_exercises
from course_utils.exercises.registry import find_question_files

COMMANDS = ["--help", "copy mine", "practice 04 --folder mine", "case mine", "data"]
COMMANDS += ["data --export tables"]


def main() -> None:
    print_header("Command", "Seconds")
    with TemporaryDirectory() as directory:
        for arguments in COMMANDS:
            command = [sys.executable, "-m", "course_utils", *arguments.split()]
            run_command = partial(
                subprocess.run, command, cwd=directory, capture_output=True, check=True
            )
            print_row(
                f"`course {arguments}`", f"{measure_best_times(run_command, repeat_count=1)[0]:.2f}"
            )

    # First calls are timed, because later ones may come from a cache.
    exercise_ids = [name for lesson in find_question_files() for name in get_exercises(lesson)]
    explorer_names = [name for name in explorers.__all__ if name.startswith("explore_")]
    calls_by_title: dict[str, dict[str, Callable[[], object]]] = {
        "`setup`": {"": setup},
        "`load_data`": {name: partial(load_data, name) for name in TABLE_NAMES},
        "An explorer": {name: getattr(explorers, name) for name in explorer_names},
        "`check`": {name: partial(check, name, 0.5) for name in exercise_ids},
    }
    print_header("First call", "Median seconds", "Slowest")
    for title, calls in calls_by_title.items():
        times = sorted(zip(measure_best_times(*calls.values(), repeat_count=1), calls, strict=True))
        seconds, slowest = times[-1]
        print_row(title, f"{times[len(times) // 2][0]:.3f}", f"{seconds:.3f} {slowest}")


if __name__ == "__main__":
    main()
