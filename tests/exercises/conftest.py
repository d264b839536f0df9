import pytest

from course_utils.exercises import checking, progress_log


@pytest.fixture(autouse=True)
def fresh_kernel_state():
    """Clear the results and attempt counts that `check` keeps in memory."""
    progress_log._unsaved_results.clear()
    checking._wrong_attempt_counts.clear()
