"""Grade the notebooks that students submitted. None of their code is run."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", type=Path, metavar="DIRECTORY", help="the directory that `assign` created")
    add(
        "submissions",
        type=Path,
        nargs="?",
        metavar="SUBMISSIONS",
        help="a directory, zip file or notebook; omit it after changing points in marks.csv",
    )
    add("--sheet", type=Path, metavar="FILE", help="the platform's worksheet or gradebook")
    add("--column", default="", metavar="NAME", help="the gradebook's column for these grades")
    add("--afresh", action="store_true", help="discard the submissions of earlier runs")


def run_command(options: Namespace) -> None:
    from course_utils.tools.assignments.grading import grade_submissions

    messages = grade_submissions(
        options.directory.expanduser(),
        options.submissions and options.submissions.expanduser(),
        sheet_path=options.sheet,
        column=options.column,
        reset_history=options.afresh,
    )
    print(*messages, sep="\n")
