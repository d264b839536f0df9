"""Simulate a process that is killed in the middle of a file write."""

from contextlib import contextmanager
from itertools import count
from pathlib import Path
from unittest.mock import patch


class Killed(BaseException):
    """No handler of the product catches this."""


@contextmanager
def kill_during_write(write_index):
    """Stop half-way through the write with that index. As after a kill, no cleanup runs."""
    write_bytes, unlink, indexes = Path.write_bytes, Path.unlink, count()
    is_killed = False

    def write_until_killed(path, content):
        nonlocal is_killed
        if next(indexes) != write_index:
            return write_bytes(path, content)
        write_bytes(path, content[: len(content) // 2])
        is_killed = True
        raise Killed

    def unlink_unless_killed(path, **options):
        return None if is_killed else unlink(path, **options)

    with patch.multiple(Path, write_bytes=write_until_killed, unlink=unlink_unless_killed):
        yield
