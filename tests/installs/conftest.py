"""Fixtures of the installation tests."""

import pytest

from course_utils import paths
from support.processes import run_process


@pytest.fixture
def clone(tmp_path):
    """A fresh clone of the last commit."""
    run_process(["git", "clone", "--quiet", paths.ROOT, "clone"], tmp_path)
    return tmp_path / "clone"
