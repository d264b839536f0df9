"""Entry point of `python -m course_utils`, which is the `course` command."""

from course_utils.tools.cli import main

raise SystemExit(main())
