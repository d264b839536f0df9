"""The `course` command.

Each subcommand is a module here, with a one-line docstring for the help, `add_arguments` and
`run_command`. Large libraries are imported inside `run_command`, so that `--help` is instant.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = [
    "lab",
    "copy",
    "practice",
    "case",
    "data",
    "build",
    "assign",
    "grade",
    "quiz",
    "refresh",
]


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # On Windows, a pipe defaults to a code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = _build_parser()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    jupyter_arguments: list[str] = []
    if arguments[:1] == ["lab"]:
        from course_utils.tools.cli.lab import split_arguments

        arguments, jupyter_arguments = split_arguments(arguments)
    options = parser.parse_args(arguments, argparse.Namespace(jupyter_arguments=jupyter_arguments))
    if options.command is None:
        parser.print_help()
        return 0
    try:
        return options.run_command(options) or 0
    except (ValueError, OSError) as error:
        print(f"course {options.command}: {_format_error(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _format_error(error: Exception) -> str:
    if not (isinstance(error, OSError) and error.filename):
        return str(error)
    message = f"{error.filename} cannot be used: {str(error.strerror).lower()}."
    if isinstance(error, PermissionError):
        message += " If it is open in Excel or another program, close it and try again."
    return message


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="course", description="A course on evaluating machine-learning models."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run_command=module.run_command)
        module.add_arguments(command)
    return parser
