"""A learner's progress: the log of check results in their workspace, and its summary."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from course_utils import paths
from course_utils.exercises.registry import find_question_files, get_exercises, get_templates
from course_utils.notice import Notice

# One line for each check. The log is append-only, so that two kernels can write to it safely.
PROGRESS_LOG = ".course-progress.jsonl"
# The results that could not be written to a log, by exercise id and practice set id.
_unsaved_results: dict[tuple[str, str], bool] = {}


@dataclass(frozen=True, repr=False)
class _CourseSummary(Notice):
    lines: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.lines])

    def _repr_html_(self) -> str:
        return super()._repr_html_() + "<pre>{}</pre>".format("\n".join(self.lines))


def record_result(exercise_id: str, seed: int | str | None, *, is_correct: bool) -> None:
    """Append a result to the progress log, or keep it in memory if there is no writable log."""
    result_key = (exercise_id, _get_practice_set_id(seed))
    _unsaved_results[result_key] = is_correct
    if workspace := _find_workspace():
        with suppress(OSError):
            with (workspace / PROGRESS_LOG).open("a", encoding="utf-8") as log:
                log.write(f"\n{json.dumps([*result_key, is_correct])}")
            del _unsaved_results[result_key]


def progress(lesson: str | None = None, *, seed: int | str | None = None) -> Notice:
    """Show which answers were right at their latest check, in this session or an earlier one.

    Parameters
    ----------
    lesson : str, optional
        A lesson number such as "04". By default, the summary covers the whole course.
    seed : int, optional
        The seed of a practice set. The set's notebook passes it.

    Examples
    --------
    >>> progress("04", seed=1).heading
    '0 of 4 right so far.'
    """
    if lesson is None:
        return _summarize_course()
    lesson = str(lesson).zfill(2)
    exercise_ids = list(get_exercises(lesson) if seed is None else get_templates(lesson))
    if not exercise_ids:
        raise ValueError(
            f'There are no exercises for lesson {lesson!r}. Pass a lesson number such as "04".'
        )
    results = _load_results()
    labels = {True: "Right", False: "Not yet right", None: "No answer checked"}
    numbers_by_label: dict[str, list[str]] = {label: [] for label in labels.values()}
    for exercise_id in exercise_ids:
        result = results.get((exercise_id, _get_practice_set_id(seed)))
        numbers_by_label[labels[result]].append(exercise_id.partition(".")[2])
    right_count = len(numbers_by_label["Right"])
    sentences = [
        f"{label}: {', '.join(numbers)}." for label, numbers in numbers_by_label.items() if numbers
    ]
    return Notice(
        "success" if right_count == len(exercise_ids) else "info",
        f"{right_count} of {len(exercise_ids)} right so far.",
        " ".join(sentences),
    )


def _summarize_course() -> Notice:
    results, workspace = _load_results(), _find_workspace()
    question_files = find_question_files()
    # A lecturer may have copied only some of the lessons to the workspace.
    copied_lessons = [
        lesson
        for lesson in question_files
        if workspace and any(workspace.glob(f"{lesson}_*.ipynb"))
    ]
    symbols = {True: "✓", False: "✗", None: "·"}
    lines, right_count, total_count = [], 0, 0
    for lesson in copied_lessons or question_files:
        states = [results.get((exercise_id, "")) for exercise_id in get_exercises(lesson)]
        right_count += states.count(True)
        total_count += len(states)
        lines.append(
            f"{question_files[lesson].stem:<32} {states.count(True):>2} of {len(states):<2}  "
            + " ".join(symbols[state] for state in states)
        )
    message = "✓ is right, ✗ is not yet right, and · has not been checked."
    if not workspace:
        message += (
            " This notebook is not in your course directory, so only this kernel's checks count."
        )
    heading = f"{right_count} of {total_count} right so far."
    return _CourseSummary(
        "success" if right_count == total_count else "info", heading, message, tuple(lines)
    )


def _load_results() -> dict[tuple[str, str], bool]:
    """Return whether the latest check was right, by exercise id and practice set id."""
    saved_results, lines = {}, []
    if workspace := _find_workspace():
        with suppress(OSError):
            lines = (workspace / PROGRESS_LOG).read_bytes().splitlines()
    for line in lines:
        with suppress(ValueError, TypeError):  # Skip a corrupt line, and keep the others.
            exercise_id, practice_set_id, is_correct = json.loads(line)
            saved_results[exercise_id, practice_set_id] = is_correct is True
    return saved_results | _unsaved_results


def _find_workspace() -> Path | None:
    """Return the workspace that contains the working directory, if there is one.

    Return None in its `solutions` directory, so that running a solution is not recorded.
    """
    working_directory = Path.cwd()
    for directory in [working_directory, *working_directory.parents]:
        if any((directory / name).is_file() for name in (paths.WORKSPACE_MANIFEST, PROGRESS_LOG)):
            return None if working_directory == directory / "solutions" else directory
    return None


def _get_practice_set_id(seed: int | str | None) -> str:
    """Return "7" for the seed 7 or "7/2", whose suffix is a draw index, and "" for None."""
    return "" if seed is None else str(seed).partition("/")[0]
