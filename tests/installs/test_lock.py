"""constraints.txt installs without a compiler on each supported platform."""

import sys

import pytest

from course_utils import paths
from support.processes import run_process

pytestmark = pytest.mark.heavy

PLATFORMS = [
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
]


def resolve_to_wheels(platform):
    """Return the locked requirements of `start.py`, `start.py test` and `start.py build`."""
    python_version = (paths.ROOT / ".python-version").read_text().strip()
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml"]
    command += ["--extra=test", "--extra=build", "--constraints=constraints.txt"]
    command += [f"--python-version={python_version}", f"--python-platform={platform}"]
    # odfpy publishes only a source distribution, which is pure Python.
    command += ["--only-binary=:all:", "--no-binary=odfpy"]
    return run_process(command, paths.ROOT, MACOSX_DEPLOYMENT_TARGET="13.0")


@pytest.mark.parametrize("platform", PLATFORMS)
def test_lock_resolves_to_wheels(platform):
    assert "jupyterlab==" in resolve_to_wheels(platform)


def test_lock_has_no_wheels_for_windows_on_arm():
    """docs/install.md asks for an x64 Python there. Remove that advice when this test fails."""
    with pytest.raises(AssertionError, match="no usable wheels"):
        resolve_to_wheels("aarch64-pc-windows-msvc")
