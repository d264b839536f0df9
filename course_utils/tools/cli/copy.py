"""Create or update your copy of the course, without starting JupyterLab."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from course_utils.tools.workspace import copy_course, find_default_workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", type=Path, metavar="DIRECTORY", help="default: my-course"
    )
    parser.add_argument("--solutions", action="store_true", help="include the solutions")


def run_command(options: Namespace) -> None:
    copy_course(options.directory or find_default_workspace(), include_solutions=options.solutions)
