"""Mark the tests that run a lesson a second time as slow. nbval has already run each one."""

import pytest

# The reference values of these lessons are tested by default, on the original data.
WALKTHROUGH_LESSONS = ("02", "04", "05", "06", "07")


def pytest_itemcollected(item):
    lesson_number = item.path.stem.removeprefix("test_lesson_")
    is_walkthrough = lesson_number in WALKTHROUGH_LESSONS and item.get_closest_marker("originals")
    if lesson_number.isdigit() and not is_walkthrough:
        item.add_marker(pytest.mark.slow)
