"""Pack the class's handouts and feedback pages into the one file that a platform takes."""

import gzip
import hashlib
import secrets
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from course_utils.atomic_write import write_atomically
from course_utils.tools.assignments import pages
from course_utils.tools.assignments.platforms import PLATFORMS, Platform
from course_utils.tools.assignments.platforms.base import OutputFile, encode_zip
from course_utils.tools.assignments.sheets import EMAIL_PATTERN, normalize_name
from course_utils.tools.assignments.store import Assignment, Student
from course_utils.tools.assignments.submission_selection import Result

# Ids are too short to be secrets, so key derivation only slows an exhaustive search down.
_PBKDF2_ITERATIONS = 10_000


def pack_handouts(assignment: Assignment) -> list[str]:
    """Write the page to post, and a zip for a platform that distributes one. Return messages."""
    paths = {
        student: path
        for student in assignment.students
        if (path := assignment.get_handout_path(student)).exists()
    }
    messages = []
    for platform in PLATFORMS:
        names = {
            name: path
            for student, path in paths.items()
            if (name := platform.get_handout_name(student))
        }
        if names:
            target = assignment.directory / f"handouts-{platform.account_type}.zip"
            files = (OutputFile(name, path.read_bytes()) for name, path in names.items())
            write_atomically(encode_zip(files), target)
            messages.append(platform.zip_instruction.format(path=_format_path_with_size(target)))
        if all(map(platform.is_internal_id, assignment.students)):
            return messages
    page, label = assignment.directory / "handouts.html", _get_id_label(assignment)
    data = _encrypt_handouts(paths)
    pages.write_page("handouts.html", page, title=assignment.title, id_label=label, data=data)
    verb = "Or post" if messages else "Post"
    return [*messages, f"{verb} {_format_path_with_size(page)}. Each student types their {label}."]


def pack_feedback(
    assignment: Assignment, platform: Platform, results: Sequence[Result]
) -> list[str]:
    """Write feedback.zip as `platform` needs it, and return messages for the teacher."""
    files, undeliverable = [], []
    for result in results:
        student, paths = result.student, result.history.paths
        page = assignment.get_feedback_path(student)
        if file := platform.build_feedback_file(student, paths, page.read_bytes()):
            files.append(file)
        elif paths or result.has_grade:
            undeliverable.append(page.name)
    write_atomically(encode_zip(files), target := assignment.directory / "feedback.zip")
    messages = [platform.zip_instruction.format(path=target)] if files else []
    if undeliverable:
        messages.append(
            f"{platform.name} cannot deliver these pages in {assignment.directory / 'feedback'}, "
            f"so send them yourself: {', '.join(undeliverable)}."
        )
    return messages


def _get_id_label(assignment: Assignment) -> str:
    """Return the name under which students know their id."""
    if all(EMAIL_PATTERN.fullmatch(student.id) for student in assignment.students):
        return "e-mail address"
    labels = {
        normalize_name(header): label
        for platform in PLATFORMS
        for header, label in platform.id_labels.items()
    }
    return labels.get(normalize_name(assignment.id_column), assignment.id_column)


def _encrypt_handouts(paths: Mapping[Student, Path]) -> dict[str, object]:
    """Encrypt each notebook with a key derived from its id. `html/handouts.html` decrypts it."""
    salt, ciphertexts = secrets.token_hex(16), {}
    spelling_counts = Counter(student.id.lower() for student in paths)
    for student, path in paths.items():
        password = student.id.lower() if spelling_counts[student.id.lower()] == 1 else student.id
        bits = hashlib.pbkdf2_hmac("sha512", password.encode(), salt.encode(), _PBKDF2_ITERATIONS)
        key, nonce, label = bits[:32], bits[32:44], bits[44:]
        ciphertext = AESGCM(key).encrypt(nonce, gzip.compress(path.read_bytes(), 6), None)
        ciphertexts[label.hex()] = b64encode(ciphertext).decode()
    notebooks = dict(sorted(ciphertexts.items()))
    return {"salt": salt, "rounds": _PBKDF2_ITERATIONS, "notebooks": notebooks}


def _format_path_with_size(path: Path) -> str:
    return f"{path} ({max(path.stat().st_size / 1e6, 0.1):.1f} MB)"
