"""Run commands and servers in subprocesses."""

import os
import re
import subprocess
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# PATH as it is once this Python's environment has been activated.
ACTIVATED_PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])


def run_process(command, directory, **environment):
    """Run `command` in `directory`, assert that it succeeds, and return stdout and stderr."""
    result = subprocess.run(
        command, cwd=directory, env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, f"{command}\n{result.stdout[-5000:]}{result.stderr[-5000:]}"
    return result.stdout + result.stderr


@contextmanager
def start_server(command, directory, ready_pattern, *, timeout=900, **environment):
    """Start a server, yield the match once its log matches `ready_pattern`, then stop it."""
    with TemporaryDirectory() as log_directory:
        log = Path(log_directory, "log")
        with log.open("w") as file:
            server = subprocess.Popen(
                command, cwd=directory, env=os.environ | environment, stdout=file, stderr=file
            )
        try:
            deadline = time.monotonic() + timeout
            while not (match := re.search(ready_pattern, log.read_text())):
                assert server.poll() is None and time.monotonic() < deadline, f"{command} failed."
                time.sleep(0.1)
            yield match
        finally:
            server.terminate()
            server.wait(120)
            print(log.read_text())  # pytest shows this if the test fails.
