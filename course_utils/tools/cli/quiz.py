"""Write a question bank that Moodle draws from and grades by itself."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE.xml", help="the bank to write, in Moodle XML")
    list_options: dict = {"nargs": "+", "action": "extend", "default": []}
    add("--lessons", metavar="NN", help="such as 04 05, or 04.1 (default: all)", **list_options)
    add("--templates", type=Path, metavar="FILE", help="Python files of your own", **list_options)
    add("--variants", type=int, default=30, metavar="N", help="of each template (default: 30)")


def run_command(options: Namespace) -> None:
    from course_utils.tools.quiz.bank import write_bank

    summary = write_bank(
        options.file.expanduser(),
        lessons=options.lessons,
        template_files=options.templates,
        variant_count=options.variants,
    )
    print(
        f"Templates: {summary.template_count}. Variants: {summary.variant_count:,}. "
        f"Concept questions: {summary.concept_count}."
    )
    for path in summary.written_paths:
        print(f"Wrote {path} ({max(path.stat().st_size / 1e6, 0.1):.1f} MB).")
    print(
        "Import each file into a Moodle question bank as “Moodle XML format”. Then add one random "
        "question from each category to a quiz. The files hold the answers, so keep them private."
    )
    for path in summary.stale_paths:
        print(f"Do not import {path}: it is from an earlier run. Delete it unless you need it.")
