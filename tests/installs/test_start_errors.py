"""What `start.py` says when the first install cannot work."""

import os
import subprocess
import sys

import pytest

from support.processes import run_process

pytestmark = pytest.mark.heavy

BASE_PYTHON = os.path.realpath(sys.executable)


def run_failing_start(python, clone, **environment):
    result = subprocess.run(
        [python, "start.py", "copy"],
        cwd=clone,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "Traceback" not in result.stderr
    return result.stderr


def test_start_without_pip_prints_a_command_that_installs_it(clone, tmp_path):
    run_process([BASE_PYTHON, "-m", "venv", "--without-pip", "bare"], tmp_path)
    python = tmp_path / "bare/bin/python"
    message = run_failing_start(python, clone)
    assert f'"{python}" -m ensurepip' in message and "internet" not in message

    run_process([python, "-m", "ensurepip"], tmp_path)
    run_process([python, "-c", "import start; start.install_uv()"], clone)
    assert (clone / ".uv/uv").is_dir()


def test_start_without_a_package_index_reports_the_failed_step(clone):
    options = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(clone / "docs")}
    assert "pip could not fetch uv" in run_failing_start(BASE_PYTHON, clone, **options)
