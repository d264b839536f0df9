"""Fetch the originals before any test starts, and decide what runs without them."""

import os

import pytest

from course_utils.data import tables
from course_utils.data.originals import (
    CORE_DATA_SETS,
    DATA_SETS,
    MissingOriginalError,
    fetch_originals,
)

# Each data set that lacks an original, and the error of its download.
MISSING_DATA_SETS = pytest.StashKey[dict[str, BaseException]]()


def pytest_addoption(parser):
    parser.addoption(
        "--require-originals", action="store_true", help="fail, not skip, without the original data"
    )


def pytest_configure(config):
    errors = fetch_originals(timeout=10)
    config.stash[MISSING_DATA_SETS] = {
        original.data_set: error for original, error in errors.items()
    }
    for error in errors.values():
        if config.getoption("require_originals") or not isinstance(error, MissingOriginalError):
            raise pytest.UsageError(str(error))
    # No kernel may download halfway through the run, or wait for a network that is not there.
    os.environ["COURSE_OFFLINE"] = "1"


def pytest_runtest_setup(item):
    if (
        item.get_closest_marker("originals")
        and item.config.stash[MISSING_DATA_SETS].keys() & CORE_DATA_SETS
    ):
        pytest.skip("needs the original data")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except MissingOriginalError:
        if item.get_closest_marker("originals") and item.config.stash[MISSING_DATA_SETS]:
            pytest.skip("needs the original data of the third part")
        raise


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    is_required = item.config.getoption("require_originals")
    if report.skipped and is_required and item.get_closest_marker("originals"):
        report.outcome, report.longrepr = "failed", f"A reference test was skipped: {item.nodeid}"
    return report


@pytest.fixture
def practice():
    """Put practice data in place of every original, as `setup()` does without a network."""
    tables.simulated_data_sets.update(DATA_SETS)
    yield
    tables.simulated_data_sets.clear()


@pytest.fixture(params=[pytest.param("originals", marks=pytest.mark.originals), "practice"])
def data_variant(request):
    """Run a test on the original data, and again on practice data."""
    if request.param == "practice":
        request.getfixturevalue("practice")
    return request.param
