"""For authors: store notebooks' outputs, and write the exercise notebooks from questions/."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="a notebook, or a file in questions/ (default: all)",
    )


def run_command(options: Namespace) -> None:
    from course_utils.tools.authoring.refresh import refresh_files

    refresh_files(options.files)
