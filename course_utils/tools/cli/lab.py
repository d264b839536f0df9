"""Create or update your copy of the course, and open it in JupyterLab."""

import os
import sysconfig
from argparse import ArgumentParser, Namespace
from pathlib import Path

from course_utils import paths
from course_utils.tools.cli import copy
from course_utils.tools.lesson_selection import Selection
from course_utils.tools.workspace import copy_course, find_default_workspace


def add_arguments(parser: ArgumentParser) -> None:
    copy.add_arguments(parser)
    parser.epilog = "Other options, after DIRECTORY, go to JupyterLab: --port 9000."


def split_arguments(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Return the course's arguments and JupyterLab's, so that `--port 9000` stays together."""
    course_arguments, jupyter_arguments = arguments[:1], list[str]()
    for argument in arguments[1:]:
        is_directory = not jupyter_arguments and not argument.startswith("-")
        is_course_argument = is_directory or argument in ("--solutions", "-h", "--help")
        (course_arguments if is_course_argument else jupyter_arguments).append(argument)
    return course_arguments, jupyter_arguments


def run_command(options: Namespace) -> None:
    open_lab(
        options.directory or find_default_workspace(),
        options.jupyter_arguments,
        include_solutions=options.solutions,
    )


def open_lab(
    directory: Path, jupyter_arguments: list[str], *, include_solutions: bool = False
) -> None:
    """Update `directory` and run JupyterLab there until the user stops it."""
    copy_course(directory, include_solutions=include_solutions)

    # Kernels start in other directories, and need to find the data and `!course` from there.
    if data_directory := os.environ.get("COURSE_DATA_DIR"):
        os.environ["COURSE_DATA_DIR"] = str(Path(data_directory).expanduser().absolute())
    os.environ["PATH"] = os.pathsep.join(
        [sysconfig.get_path("scripts"), os.environ.get("PATH", "")]
    )
    os.chdir(directory.expanduser())

    from jupyterlab.labapp import LabApp

    from course_utils.tools import kernels

    kernels.require_lab_extra()
    first_lesson = next(iter(Selection(paths.NOTEBOOKS).lessons), "").removeprefix("notebooks/")
    settings = [
        f"--LabApp.default_url=/lab/tree/{first_lesson}",
        f"--MappingKernelManager.transport_encryption={kernels.get_transport_encryption()}",
        f"--ServerApp.kernel_spec_manager_class={kernels.__name__}.LibrariesFirst",
    ]
    LabApp.launch_instance([*settings, *jupyter_arguments])
