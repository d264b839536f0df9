"""`course assign`: draw each student's questions, store their key and write their handout."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import count, starmap
from pathlib import Path
from typing import Any

from tqdm import tqdm

from course_utils.atomic_write import write_atomically
from course_utils.exercises import Number, Question, Template, get_templates, load_templates
from course_utils.exercises.cases import case_key, make_case
from course_utils.tools import question_sampling
from course_utils.tools.assignments import handout, migration, pages, store
from course_utils.tools.assignments.enrollment import enroll_students, match_students
from course_utils.tools.assignments.gradebook import Gradebook
from course_utils.tools.assignments.packaging import pack_handouts
from course_utils.tools.assignments.platforms import NO_PLATFORM, detect_platform_from_sheet
from course_utils.tools.assignments.roster import read_roster
from course_utils.tools.assignments.sheets import Sheet, read_sheet
from course_utils.tools.assignments.store import Assignment, Student
from course_utils.tools.assignments.submission_history import load_histories


def assign_questions(
    directory: Path,
    roster_path: Path,
    *,
    lessons: Sequence[str] = (),
    template_files: Sequence[Path] = (),
    case: bool = False,
    is_paper_exam: bool = False,
    id_column: str = "",
) -> list[str]:
    """Write the handouts that `directory` lacks, and return messages for the teacher."""
    sheet, messages = read_sheet(roster_path)
    read_roster(sheet, id_column)  # An invalid roster must fail before `directory` is created.
    lessons = question_sampling.normalize_ids(lessons)
    custom_templates = [
        template for path in template_files for template in load_templates(path).values()
    ]
    requested = question_sampling.select_templates(lessons, custom_templates)
    selected = _select_templates(requested, case, is_paper_exam)
    omitted = [
        f"{template.id} ({template.title})"
        for template in requested.values()
        if template.id not in selected
    ]
    if omitted:
        messages.append(f"Left out, because they need a computer: {', '.join(omitted)}.")
    public_questions = {
        template: question_sampling.get_public_question(template) for template in selected.values()
    }
    options = {
        "lessons": lessons,
        "templates": [template.id for template in custom_templates],
        "case": case,
        "paper": is_paper_exam,
    }

    with store.lock_directory(directory):
        assignment = _load_or_create_assignment(directory, options, selected)
        # An update may have added templates to a lesson. A late student gets only the stored ones.
        templates = [selected[template_id] for template_id in assignment.templates]
        public_questions = {template: public_questions[template] for template in templates}
        messages += _update_enrollment(assignment, sheet, id_column)
        messages += _write_handouts(assignment, public_questions)
        private_directory = assignment.private_directory
        if is_paper_exam:
            exams_path = directory / "exams.html"
            answers_path = private_directory / "marking_sheet.html"
            pages.write_exam(assignment, assignment.students, exams_path)
            pages.write_answer_key(assignment, answers_path)
            return [*messages, f"Print {exams_path} from a browser, and grade with {answers_path}."]
        messages += pack_handouts(assignment)
        return [
            *messages,
            f"Keep {private_directory} to yourself, and back it up: grading needs it.",
        ]


def _select_templates(
    requested: dict[str, Template], case: bool, is_paper_exam: bool
) -> dict[str, Template]:
    if case and is_paper_exam:
        raise ValueError("--case needs a computer, so it cannot be used with --paper. Remove one.")
    selected = {
        template.id: template
        for template in requested.values()
        if template.by_hand or not is_paper_exam
    }
    if not selected and is_paper_exam:
        raise ValueError(
            "--paper needs templates that can be solved by hand, and none is selected. "
            "Name others with --lessons."
        )
    if not selected and not case:
        raise ValueError("There is nothing to assign. Add --lessons, --templates or --case.")
    return selected


def _load_or_create_assignment(
    directory: Path, options: dict[str, Any], templates: dict[str, Template]
) -> Assignment:
    if not store.is_assignment(directory):
        return Assignment.from_options(directory, options, list(templates))
    assignment = migration.load_assignment(directory)
    if assignment.options != options:
        arguments = [
            f"--{name} {' '.join(value)}" if isinstance(value, list) else f"--{name}"
            for name, value in assignment.options.items()
            if value
        ]
        raise ValueError(
            f"{directory} was assigned with {' '.join(arguments)}, and its handouts may be out. "
            "Use the same options to add a student, or name a new directory."
        )
    if removed_ids := [name for name in assignment.templates if name not in templates]:
        raise ValueError(
            f"The class was assigned {', '.join(removed_ids)}, which the templates do not define. "
            "Use the version that you assigned with. Grading works with any version."
        )
    return assignment


def _update_enrollment(assignment: Assignment, sheet: Sheet, id_column: str) -> list[str]:
    """Enroll the sheet's students, and store the sheet if it is a platform's gradebook."""
    roster = read_roster(sheet, id_column, [student.id for student in assignment.students])
    messages = [f"The id is the column {roster.id_column!r}. For another, add --id-column."]
    is_gradebook = detect_platform_from_sheet(sheet) is not NO_PLATFORM
    gradebook = Gradebook.load_latest(assignment, sheet) if is_gradebook else None
    students, histories = match_students(assignment.students, roster), load_histories(assignment)
    if gradebook and gradebook.is_other_assignment(students, histories):
        problem = f"{sheet.name} belongs to another assignment in {gradebook.platform.name}"
        if any(history.submissions for history in histories.values()):
            raise ValueError(f"{problem}. Download the one for {assignment.title}.")
        # Before any submission, the earlier sheet may have been the wrong one.
        messages.append(f"{problem} than the last list. The new zip fits only that assignment.")
    messages += roster.messages
    messages += enroll_students(assignment, roster, students, is_confirmed=bool(id_column))
    assignment.save_record()
    if gradebook:
        gradebook.save_record(assignment)
    return messages


def _write_handouts(
    assignment: Assignment, public_questions: dict[Template, Question]
) -> list[str]:
    """Write each missing key and handout. `public_questions` are those drawn without a seed."""
    has_case, messages, written_count = assignment.options["case"], [], 0
    original_questions = migration.migrate_handouts(assignment, public_questions)
    for student in tqdm(assignment.students, unit="student", disable=None, leave=False):
        path, key_path = assignment.get_handout_path(student), assignment.get_key_path(student)
        if path.exists() and key_path.exists():
            continue
        questions = original_questions.get(student.id) or {
            template: _draw_question(assignment, student, template, public_question)
            for template, public_question in public_questions.items()
        }
        case = make_case(int(assignment.compute_hmac("case", student.id), 16)) if has_case else None
        key: dict[str, Any] = {"questions": list(starmap(_build_key_entry, questions.items()))}
        if case:
            key["case"] = {"points": handout.CASE_POINTS, "key": asdict(case_key(case))}
        content = store.encode_json(key)
        if not key_path.exists():
            write_atomically(content, key_path)
        if _extract_answers(key_path.read_bytes()) != _extract_answers(content):
            messages.append(f"{path} is missing and cannot be restored: a template has changed.")
        elif path.exists():
            messages.append(f"{student}'s key was lost. The new one fits if no template changed.")
        else:
            if assignment.options["paper"]:
                pages.write_exam(assignment, [student], path)
            else:
                handout.write_handout(
                    path, assignment.title, student, questions, public_questions, case
                )
            written_count += 1

    student_count = len(assignment.students)
    points = len(public_questions) + has_case * handout.CASE_POINTS
    minutes = (
        sum(template.minutes for template in public_questions) + has_case * handout.CASE_MINUTES
    )
    return [
        *messages,
        f"Students: {student_count}. "
        f"Questions: {len(public_questions)}{' and a case' * has_case}. "
        f"Points: {points}. Minutes: about {minutes}.",
        f"Handouts written: {written_count}. Left as they were: {student_count - written_count}.",
    ]


def _draw_question(
    assignment: Assignment, student: Student, template: Template, public_question: Question
) -> Question:
    seeds = (assignment.compute_hmac(template.id, student.id, attempt) for attempt in count())
    return question_sampling.draw_distinct_question(template, public_question, seeds)


def _build_key_entry(template: Template, question: Question) -> dict[str, Any]:
    """Return all that grading needs, so that it never depends on the template again."""
    is_course_template = template.id in get_templates(template.id.partition(".")[0])
    return {
        "title": template.title,
        "task": template.kind,
        "minutes": template.minutes,
        "reading": template.section_reference if is_course_template else "",
        "text": question.text,
        "solution": question.solution,
        "explanation": question.explanation,
        "kind": "number" if isinstance(question.key, Number) else "choice",
        "key": asdict(question.key),
    }


def _extract_answers(key: bytes) -> object:
    """Return what must agree for a handout to fit a key. A question's wording may differ."""
    with suppress(ValueError):
        record = json.loads(key)
        questions = [
            (entry["solution"], entry["key"]["right"], entry["key"]["mistakes"])
            for entry in record["questions"]
        ]
        return questions, record.get("case")
    return None
