"""Generate a case: a simulated table to model, whose score you must predict."""

import secrets
from argparse import ArgumentParser, Namespace
from pathlib import Path

from course_utils.tools.workspace import find_default_workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", type=Path, metavar="DIRECTORY", help="your course directory"
    )
    parser.add_argument("--seed", type=int, help="the same number gives the same case")


def run_command(options: Namespace) -> None:
    from course_utils.tools.case_directory import add_case

    seed = secrets.randbelow(10**9) if options.seed is None else options.seed
    notebook = add_case(options.directory or find_default_workspace(), seed)
    print(f"Your new case is {notebook}\nOpen it in JupyterLab.")
