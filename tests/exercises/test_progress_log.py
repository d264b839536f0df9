"""The progress log keeps a learner's results across kernel restarts."""

import pytest

from course_utils import check, paths, progress
from course_utils.exercises import progress_log


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    for name in [paths.WORKSPACE_MANIFEST, "04_a.ipynb", "05_b.ipynb"]:
        (tmp_path / name).touch()
    for name in ["exercises", "solutions"]:
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "exercises")
    return tmp_path


def simulate_kernel_restart():
    progress_log._unsaved_results.clear()


def test_results_persist_after_kernel_restart_and_blank_answer(workspace):
    check("04.1", 0.4), check("04.4", 0.1), check("04.5", "precision"), check("04.5", "recall")
    simulate_kernel_restart()
    check("04.1", ...)
    assert repr(progress("04")).startswith("2 of 7 right so far. Right: 1, 5. Not yet right: 4.")


def test_course_summary_lists_only_copied_lessons(workspace, monkeypatch):
    check("04.1", 0.4), check("05.4", 0.76), check("05.1", 0.1), check("04.4", 0.1, seed=3)
    simulate_kernel_restart()
    monkeypatch.chdir(workspace)
    heading, lesson_04_line, lesson_05_line = repr(progress()).splitlines()
    assert heading.startswith("2 of 14 right")
    assert lesson_04_line.endswith("1 of 7   ✓ · · · · · ·") and lesson_05_line.endswith(
        "✗ · · ✓ · · ·"
    )


def test_checks_in_solutions_directory_are_not_logged(workspace, monkeypatch):
    monkeypatch.chdir(workspace / "solutions")
    check("04.1", 0.4)
    simulate_kernel_restart()
    monkeypatch.chdir(workspace)
    assert progress("04").heading.startswith("0 of 7")


def test_corrupt_log_lines_are_skipped(workspace):
    check("04.1", 0.4)
    with (workspace / progress_log.PROGRESS_LOG).open("ab") as log:
        log.write(b'\n\xff\n7\n[[], 1, 2]\n["04.4", "", tr')
    check("04.5", "recall")
    simulate_kernel_restart()
    assert "Right: 1, 5." in progress("04").message


def test_results_remain_in_memory_if_log_is_unwritable(workspace):
    (workspace / progress_log.PROGRESS_LOG).mkdir()
    assert check("04.1", 0.4).correct and progress("04").heading.startswith("1 of 7")


def test_no_log_is_written_outside_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check("04.1", 0.4)
    assert "only this kernel" in progress().message and not list(tmp_path.iterdir())
