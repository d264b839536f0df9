"""A fresh environment with Colab's versions."""

import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from course_utils import paths
from support.processes import run_process

VERSIONS = paths.ROOT / "tests" / "colab" / "versions.txt"
UV = [sys.executable, "-m", "uv"]


def read_pins(path):
    return dict(re.findall(r"^([\w.-]+)==(\S+)", path.read_text(), re.M))


@dataclass
class Colab:
    directory: Path

    @classmethod
    def create_environment(cls, directory):
        # Without that variable, uv looks for Python 3.13 and downloads it if it must.
        python = os.environ.get("COURSE_COLAB_PYTHON", "3.13")
        run_process([*UV, "venv", "--seed", "--python", python, "env"], directory)
        # Packages that are not in VERSIONS are pinned by the lock, for reproducibility.
        pins = read_pins(VERSIONS)
        locked = (paths.ROOT / "constraints.txt").read_text().splitlines()
        other_pins = [line for line in locked if line.partition("==")[0] not in pins]
        (directory / "constraints.txt").write_text("\n".join([VERSIONS.read_text(), *other_pins]))
        colab = cls(directory)
        colab.install_packages("--requirements", VERSIONS)
        assert colab.run_python("--version").startswith("Python 3.13.")
        assert pins.items() <= colab.list_packages().items()
        return colab

    def install_packages(self, *arguments):
        options = ["--python", "env", "--constraints", "constraints.txt"]
        run_process([*UV, "pip", "install", *options, *arguments], self.directory)

    def run_python(self, *arguments, directory=None, **environment):
        bin_directory = self.directory / "env" / "bin"
        path = os.pathsep.join([str(bin_directory), os.environ["PATH"]])
        command = [bin_directory / "python", *arguments]
        return run_process(command, directory or self.directory, PATH=path, **environment)

    def list_packages(self):
        output = run_process([*UV, "pip", "freeze", "--python", "env"], self.directory)
        return dict(re.findall(r"^([\w.-]+)(?:==| @ )(\S+)", output, re.M))

    def list_planned_installs(self, requirement):
        """Return the names of the packages that plain pip would install or replace."""
        self.run_python(
            "-m", "pip", "install", "--quiet", "--dry-run", "--report", "plan.json", requirement
        )
        plan = json.loads((self.directory / "plan.json").read_text("utf-8"))["install"]
        return {re.sub("[_.]", "-", step["metadata"]["name"].lower()) for step in plan}
