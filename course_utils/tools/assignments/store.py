"""Store an assignment's private data: the secret, the enrolled students and their keys."""

import hmac
import json
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from course_utils import paths
from course_utils.atomic_write import remove_partial_files, write_atomically

FORMAT_VERSION = 3
NOTEBOOK_NAME, EXAM_NAME = "assignment.ipynb", "exam.html"
_RECORD_PATH, _LOCK_NAME = "private/assignment.json", ".lock"
_GITIGNORE_PATTERNS = [
    *("/private/", "/handout/", "/feedback/", "/marks*", "/report.txt", "/exams.html"),
    *("/handouts*", "/feedback.zip", "/upload.*", f"/{_LOCK_NAME}", "*.part"),
]


@dataclass(frozen=True)
class Student:
    """`folder` is the id as a safe file name. `code` is in the handout, and identifies its owner.

    `accounts` holds other identifiers, by "email", "username" or a platform's `account_type`.
    """

    id: str
    name: str
    folder: str
    code: str
    accounts: dict[str, str] = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        return f"{self.id} ({self.name})" if self.name else self.id


@dataclass
class Assignment:
    """`options` is what the teacher asked for, and `templates` holds the resulting ids."""

    directory: Path
    secret: str = field(repr=False)
    options: dict[str, Any]
    templates: list[str]
    students: list[Student]
    version: int
    id_column: str = ""

    @classmethod
    def from_options(cls, directory: Path, options: dict[str, Any], templates: list[str]) -> Self:
        for name in ("handout", "private"):
            if any((directory / name).glob("*")):
                raise ValueError(
                    f"{directory / name} holds files, but {directory / _RECORD_PATH} is missing. "
                    "Restore the directory private from your backup, or name a new directory."
                )
        return cls(directory, secrets.token_hex(32), options, templates, [], FORMAT_VERSION)

    @classmethod
    def from_record(cls, directory: Path, record: dict[str, Any]) -> Self:
        students = [Student(**student) for student in record["students"]]
        fields: dict[str, Any] = record | {"students": students}
        return cls(directory, **fields)

    @property
    def title(self) -> str:
        return self.directory.resolve().name

    @property
    def private_directory(self) -> Path:
        return self.directory / "private"

    def save_record(self) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        (self.directory / ".course-assignment").touch()  # `course copy` skips such a directory.
        gitignore = self.directory / ".gitignore"
        lines = gitignore.read_bytes().splitlines() if gitignore.exists() else []
        lines += [line for line in map(str.encode, _GITIGNORE_PATTERNS) if line not in lines]
        write_atomically(b"\n".join([*lines, b""]), gitignore)
        self.private_directory.mkdir(exist_ok=True)
        self.private_directory.chmod(0o700)
        record = {name: value for name, value in asdict(self).items() if name != "directory"}
        write_atomically(encode_json(record), self.directory / _RECORD_PATH)
        (self.directory / _RECORD_PATH).chmod(0o600)

    def compute_hmac(self, *parts: object) -> str:
        return hmac.new(bytes.fromhex(self.secret), encode_json(parts), "sha256").hexdigest()

    def get_handout_path(self, student: Student) -> Path:
        name = EXAM_NAME if self.options["paper"] else NOTEBOOK_NAME
        return self.directory / "handout" / student.folder / name

    def get_feedback_path(self, student: Student) -> Path:
        return self.directory / "feedback" / f"{student.folder}.html"

    def get_key_path(self, student: Student) -> Path:
        return self.private_directory / "keys" / f"{student.folder}.json"

    def load_key(self, student: Student) -> dict[str, Any]:
        """Return the student's questions and answers, as they were handed out."""
        path = self.get_key_path(student)
        if not path.exists():
            raise FileNotFoundError(
                f"{path} is missing. Run the same `{paths.COMMAND} assign` again."
            )
        return read_json(path)


def is_assignment(directory: Path) -> bool:
    return (directory / _RECORD_PATH).is_file()


def check_is_assignment(directory: Path) -> None:
    if not is_assignment(directory):
        raise FileNotFoundError(
            f"{directory / _RECORD_PATH} was not found. "
            f"Name the directory that `{paths.COMMAND} assign` made."
        )


def read_record(directory: Path) -> dict[str, Any]:
    check_is_assignment(directory)
    return read_json(directory / _RECORD_PATH)


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Wait for exclusive access, and remove the partial files of a killed command."""
    lock = FileLock(directory / _LOCK_NAME)
    try:
        acquired = lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another command that is using {directory}.", file=sys.stderr)
        acquired = lock.acquire()
    with acquired:
        remove_partial_files(directory)
        yield


def encode_json(value: object) -> bytes:
    return json.dumps(
        value, default=lambda item: item.tolist() if hasattr(item, "tolist") else float(item)
    ).encode()


def read_json(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise ValueError(f"{path} is damaged. Restore it from your backup.") from None
