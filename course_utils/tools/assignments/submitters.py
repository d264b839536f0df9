"""Identify who submitted a file, from the field that a platform puts in its path."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from unicodedata import normalize

from course_utils.tools.assignments.platforms import PLATFORMS
from course_utils.tools.assignments.sheets import normalize_name
from course_utils.tools.assignments.store import Student


class SubmitterIndex:
    def __init__(self, students: Iterable[Student]) -> None:
        self._students_by_key: defaultdict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in students:
            keys = {"username": student.id.casefold(), **student.accounts}
            keys["name"] = normalize_name(normalize("NFC", student.name))
            for key in {*keys.items(), ("directory", student.id), ("directory", student.folder)}:
                self._students_by_key[key].append(student)

    def find_submitters(self, path: PurePosixPath) -> list[Student]:
        """Return the possible submitters, the likeliest first. Most paths give one, or none."""
        by_directory: list[Student] = []
        for depth, raw_component in enumerate(path.parts, 1):
            component = normalize("NFC", raw_component)
            if (by_field := self._find_submitters_in_component(component)) is not None:
                # Beside an unknown account, a directory such as 2027 is no evidence.
                return list(dict.fromkeys(by_field + by_directory)) if by_field else []
            if depth < len(path.parts) or component.lower().endswith(".zip"):
                by_directory += self._find_students(
                    "directory", re.sub(r"(?i)\.zip$", "", component)
                )
        return list(dict.fromkeys(by_directory))

    def _find_submitters_in_component(self, component: str) -> list[Student] | None:
        for platform in PLATFORMS:
            # The student chooses the rest of the name, so only its prefix is read.
            if match := platform.submission_pattern.match(component):
                return platform.find_submitters(match, self._find_students)
        return None

    def _find_students(self, key_type: str, value: str) -> list[Student]:
        return self._students_by_key.get((key_type, value), []) if value else []
