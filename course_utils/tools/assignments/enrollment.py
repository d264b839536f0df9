"""Match a class list to an assignment's students, and enroll those who are new."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from course_utils.messages import join_words
from course_utils.tools.assignments.roster import Roster, RosterEntry, normalize_id
from course_utils.tools.assignments.sheets import normalize_name
from course_utils.tools.assignments.store import Assignment, Student

_SAFE_FILE_NAME = re.compile(r"\w([\w .@+-]*\w)?")
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\w|lpt\w) *(\..*)?")


def match_students(students: Iterable[Student], roster: Roster) -> dict[int, Student]:
    """Return the enrolled student in each row, by row index.

    The id decides, then an account such as the e-mail address, then the normalized id.
    """
    matches: dict[int, Student] = {}
    unmatched = {student.id: student for student in students}
    for get_keys in (_get_exact_match_keys, _get_account_keys, _get_normalized_keys):
        ids_by_key: dict[object, list[str]] = {}
        for student in unmatched.values():
            for key in get_keys(student):
                ids_by_key.setdefault(key, []).append(student.id)
        for entry in roster.entries:
            ids = {student_id for key in get_keys(entry) for student_id in ids_by_key.get(key, [])}
            ids &= unmatched.keys()
            if entry.row_index in matches or not ids:
                continue
            student = matches[entry.row_index] = unmatched.pop(min(ids))
            is_ambiguous = get_keys is _get_normalized_keys and _are_names_disjoint(entry, student)
            if len(ids) > 1 or is_ambiguous:
                raise ValueError(
                    f"The list's {entry.id} ({entry.name}) may or may not be {student}, who has a "
                    "handout. Export the list again, and do not save it in a spreadsheet."
                )
    return matches


def update_students(assignment: Assignment, roster: Roster, matches: Mapping[int, Student]) -> None:
    """Copy the roster's names and accounts to the students in `matches`."""
    updated = {
        student.id: replace(
            student, name=entry.name or student.name, accounts=student.accounts | entry.accounts
        )
        for entry in roster.entries
        if (student := matches.get(entry.row_index))
    }
    assignment.students = [updated.get(student.id, student) for student in assignment.students]


def enroll_students(
    assignment: Assignment, roster: Roster, matches: Mapping[int, Student], *, is_confirmed: bool
) -> list[str]:
    """Add the students not in `matches`, and return messages for the teacher. Nobody is removed.

    `is_confirmed` accepts a roster that shares neither the id column nor a student with the class.
    """
    update_students(assignment, roster, matches)
    column = assignment.id_column = assignment.id_column or roster.id_column
    if normalize_name(column) != normalize_name(roster.id_column) and not (matches or is_confirmed):
        raise ValueError(
            f"The class was enrolled by {column!r}, and nobody in this list's {roster.id_column!r} "
            "is in it. Use the same kind of list or, if all are new, confirm with --id-column."
        )
    listed_ids = {student.id for student in matches.values()}
    messages = [
        f"{student} is not on this list, but stays enrolled."
        for student in assignment.students
        if student.id not in listed_ids
    ]
    used_names = {student.folder.casefold() for student in assignment.students}
    aliases = []
    for entry in roster.entries:
        if student := matches.get(entry.row_index):
            aliases += [f"{entry.id} is {student.id}"] * (entry.id != student.id)
            continue
        name = _build_directory_name(entry.id, used_names)
        used_names.add(name.casefold())
        code = assignment.compute_hmac("code", entry.id)[:12]
        assignment.students.append(Student(entry.id, entry.name, name, code, entry.accounts))
        if name != entry.id:
            messages.append(f"The id {entry.id!r} is not a safe directory name, so it gets {name}.")
    if aliases:
        listing = join_words(aliases, max_count=4)
        messages.append(f"Some keep the id they were enrolled with: {listing}.")
    return messages


def _get_exact_match_keys(person: RosterEntry | Student) -> Iterable[object]:
    return [person.id]


def _get_account_keys(person: RosterEntry | Student) -> Iterable[object]:
    return person.accounts.items()


def _get_normalized_keys(person: RosterEntry | Student) -> Iterable[object]:
    return [normalize_id(person.id)]


def _are_names_disjoint(entry: RosterEntry, student: Student) -> bool:
    first, second = (set(re.findall(r"\w+", person.name.casefold())) for person in (entry, student))
    return bool(first and second) and first.isdisjoint(second)


def _build_directory_name(student_id: str, used_names: Collection[str]) -> str:
    """Return the id itself where that is safe. `used_names` are in lower case."""
    is_safe = _SAFE_FILE_NAME.fullmatch(student_id) and not _WINDOWS_DEVICE.fullmatch(student_id)
    if is_safe and len(student_id.encode()) <= 100 and student_id.casefold() not in used_names:
        return student_id
    stem = re.sub(r"\W+", "_", student_id).strip("_")[:24] or "id"
    return f"{stem}-{hashlib.sha256(student_id.encode()).hexdigest()[:8]}"
