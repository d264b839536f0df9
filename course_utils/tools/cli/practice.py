"""Make a lesson's exercises again, with fresh numbers."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "lessons", nargs="+", metavar="LESSON", help="a lesson's number, such as 04"
    )
    parser.add_argument(
        "--folder", dest="directory", type=Path, help="your course directory (default: my-course)"
    )
    parser.add_argument("--seed", type=int, help="the same number gives the same questions")


def run_command(options: Namespace) -> None:
    from course_utils.tools.practice import parse_lesson_number, write_practice
    from course_utils.tools.workspace import find_default_workspace

    for lesson in [parse_lesson_number(name) for name in options.lessons]:
        path = write_practice(lesson, options.directory or find_default_workspace(), options.seed)
        print(f"Open this new set in JupyterLab: {path}")
