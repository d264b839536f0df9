"""Make the slides and the site."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        nargs="?",
        type=Path,
        default="_build",
        metavar="DIRECTORY",
        help="default: _build",
    )
    parser.add_argument("--solutions", action="store_true", help="include the solutions")
    parser.add_argument(
        "--address",
        metavar="URL",
        help="the GitHub repository that will hold the site, so that lessons open in Colab and "
        "Binder: https://github.com/NAME/REPOSITORY, and /tree/BRANCH unless that is gh-pages",
    )


def run_command(options: Namespace) -> None:
    from course_utils.tools.publish import build_course

    build_course(
        options.directory, include_solutions=options.solutions, repository_url=options.address
    )
