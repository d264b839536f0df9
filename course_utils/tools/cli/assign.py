"""Give each student on a class list their own questions."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", type=Path, metavar="DIRECTORY", help="where to write the handouts and keys")
    add("--roster", type=Path, required=True, metavar="FILE", help="the exported class list")
    add("--id-column", default="", metavar="NAME", help="the column that identifies each student")
    list_options: dict = {"nargs": "+", "action": "extend", "default": []}
    add("--lessons", metavar="NN", help="such as 04 05, or 04.1 for one exercise", **list_options)
    add("--templates", type=Path, metavar="FILE", help="Python files of your own", **list_options)
    add("--case", action="store_true", help="add a case for each student")
    add("--paper", action="store_true", help="make a printable exam and its answer key")


def run_command(options: Namespace) -> None:
    from course_utils.tools.assignments.assigning import assign_questions

    messages = assign_questions(
        options.directory.expanduser(),
        options.roster,
        lessons=options.lessons,
        template_files=options.templates,
        case=options.case,
        is_paper_exam=options.paper,
        id_column=options.id_column,
    )
    print(*messages, sep="\n")
