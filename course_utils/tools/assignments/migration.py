"""Convert the assignments of format 2, from release 2.0.0, to the current format.

Each step writes atomically and skips what is already converted. So an interrupted migration can
run again, and a key or handout that is restored from an old backup is converted too.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from course_utils.atomic_write import write_atomically
from course_utils.exercises import Number, Question, Template, get_templates
from course_utils.exercises.draw_validation import find_matching_answers
from course_utils.exercises.templates import wrap_template_errors
from course_utils.tools.assignments import store
from course_utils.tools.assignments.store import Assignment, Student

_MAX_DRAWS = 5
# It holds the ids of the migrated students, and the original of each converted handout.
_STATE_DIRECTORY = "format_2"
# The start of the paragraph that names the student. Only an unconverted handout has it.
_OWNER_PREFIX = "This notebook is for <code>"


def load_assignment(directory: Path) -> Assignment:
    """Load an assignment, and convert its record and keys. The caller holds the lock."""
    record = store.read_record(directory)
    is_format_2 = record.get("version", 2) == 2  # Release 2.0.0 stored no version.
    if is_format_2:
        record["version"] = store.FORMAT_VERSION
    assignment = Assignment.from_record(directory, record)
    if is_format_2:
        # The ids go first, because the new version marks this step as complete.
        ids = [student.id for student in assignment.students]
        write_atomically(store.encode_json({"ids": ids}), _get_ids_path(assignment))
        assignment.save_record()
    for student in _list_migrated_students(assignment):
        _migrate_key(assignment, student)
    return assignment


def migrate_handouts(
    assignment: Assignment, public_questions: Mapping[Template, Question]
) -> dict[str, dict[Template, Question]]:
    """Convert the handouts, and return the questions to restore a missing key or handout from.

    The result is by student id. It is not stored, because it depends on the templates, which a
    teacher can change and change back.
    """
    questions_by_id = {}
    for student in _list_migrated_students(assignment):
        handout_path = assignment.get_handout_path(student)
        if handout_path.exists() and not assignment.options["paper"]:
            _migrate_handout(assignment, student)
        if not (handout_path.exists() and assignment.get_key_path(student).exists()):
            questions_by_id[student.id] = {
                template: _draw_original_question(assignment, student, template, public_question)
                for template, public_question in public_questions.items()
            }
    return questions_by_id


def _get_ids_path(assignment: Assignment) -> Path:
    return assignment.private_directory / _STATE_DIRECTORY / "students.json"


def _list_migrated_students(assignment: Assignment) -> list[Student]:
    """Return the students who were enrolled before the migration."""
    path = _get_ids_path(assignment)
    ids = set(store.read_json(path)["ids"] if path.exists() else [])
    return [student for student in assignment.students if student.id in ids]


def _migrate_key(assignment: Assignment, student: Student) -> None:
    """Add the fields `task` and `by_hand` to each question of the student's key."""
    try:
        key = assignment.load_key(student)
    except (FileNotFoundError, ValueError):
        return  # The command restores or reports a missing or damaged key.
    original_content = store.encode_json(key)
    for template_id, entry in zip(assignment.templates, key["questions"], strict=False):
        entry.setdefault("task", "")
        if entry["kind"] == "number" and "by_hand" not in entry["key"]:
            entry["key"]["by_hand"] = _is_by_hand(template_id)
    if (content := store.encode_json(key)) != original_content:
        write_atomically(content, assignment.get_key_path(student))


@cache
def _is_by_hand(template_id: str) -> bool:
    """Look up a course template. A teacher's template is unknown, and gets the wider tolerance."""
    template = get_templates(template_id.partition(".")[0]).get(template_id)
    return template.by_hand if template else True


def _migrate_handout(assignment: Assignment, student: Student) -> None:
    """Copy the CSV files beside the student's notebook into it, to distribute it as one file.

    The student's name is removed, because anyone who guesses an id can open a posted handout.
    """
    # Imported here, because it loads scikit-learn, which grading does not need.
    from course_utils.tools.assignments import handout, standalone

    notebook_path = assignment.get_handout_path(student)
    original_content = notebook_path.read_bytes()
    if _OWNER_PREFIX.encode() not in original_content:
        return
    tables = {path.name: path.read_bytes() for path in sorted(notebook_path.parent.glob("*.csv"))}
    notebook = store.read_json(notebook_path)
    owner_paragraph = (
        f"This notebook is for the id {handout.escape_markdown(student.id)}. It needs the course, "
        "so open it in the JupyterLab that you use for the lessons."
    )
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        for name in tables:
            source = source.replace(f'read_csv("{name}"', f'read_csv(open_table("{name}")')
        if "answer_sheet = AnswerSheet(" in source:
            source += f"\n{standalone.build_tables_code(tables)}"
            cell["metadata"] |= handout.COLLAPSED_METADATA
        cell["source"] = re.sub(f"{_OWNER_PREFIX}.*", owner_paragraph, source)
    backup_path = assignment.private_directory / _STATE_DIRECTORY / f"{student.folder}.ipynb"
    write_atomically(original_content, backup_path)
    write_atomically(store.encode_json(notebook), notebook_path)


def _draw_original_question(
    assignment: Assignment, student: Student, template: Template, public_question: Question
) -> Question:
    """Draw as format 2 did: take the first seed whose key does not match the public answer.

    Stored keys and distributed handouts depend on this rule, so it must never change.
    """
    for attempt in range(_MAX_DRAWS):
        with wrap_template_errors(template):
            question = template.question(assignment.compute_hmac(template.id, student.id, attempt))
        key, public_key = question.key, public_question.key
        if not (isinstance(key, Number) and isinstance(public_key, Number)):
            break
        if find_matching_answers(key, public_key.right) != {None}:
            break
    return question
