"""`course grade`: grade the submissions, and write the results and the files to upload."""

from pathlib import Path
from typing import NamedTuple

from course_utils.atomic_write import write_atomically
from course_utils.tools.assignments import grade_table, grading_messages, migration, pages, store
from course_utils.tools.assignments.enrollment import match_students, update_students
from course_utils.tools.assignments.gradebook import Gradebook
from course_utils.tools.assignments.packaging import pack_feedback
from course_utils.tools.assignments.platforms import Platform, detect_platform_from_paths
from course_utils.tools.assignments.platforms.base import GradeColumn
from course_utils.tools.assignments.roster import read_roster
from course_utils.tools.assignments.sheets import Sheet, read_sheet
from course_utils.tools.assignments.store import Assignment, Student
from course_utils.tools.assignments.submission_files import read_submissions
from course_utils.tools.assignments.submission_history import (
    SubmissionHistory,
    get_history_path,
    load_histories,
    save_histories,
)
from course_utils.tools.assignments.submission_intake import record_submissions
from course_utils.tools.assignments.submission_selection import Result, compute_result
from course_utils.tools.assignments.upload import Upload


class _Destination(NamedTuple):
    """The upload's target. `students` are by row index, as they were stored before this sheet."""

    gradebook: Gradebook
    column: GradeColumn
    students: dict[int, Student]
    messages: list[str]


def grade_submissions(
    directory: Path,
    source: Path | None = None,
    *,
    sheet_path: Path | None = None,
    column: str = "",
    reset_history: bool = False,
) -> list[str]:
    """Add the submissions in `source`, write all results, and return messages for the teacher."""
    store.check_is_assignment(directory)
    sheet, messages = read_sheet(sheet_path) if sheet_path else (None, [])
    with store.lock_directory(directory):
        assignment = migration.load_assignment(directory)
        _check_arguments(assignment, source, reset_history)
        destination = _open_destination(assignment, sheet, column)
        histories = load_histories(assignment)
        if reset_history:
            histories = {
                student_id: SubmissionHistory(overrides=history.overrides)
                for student_id, history in histories.items()
            }
        files = list(read_submissions(source)) if source else []
        unknown_submitter_errors = record_submissions(assignment, files, histories)
        results = [
            compute_result(assignment, student, histories[student.id])
            for student in assignment.students
        ]
        if not (reset_history or get_history_path(assignment).exists()):
            _check_for_missing_submissions(assignment, results)
        grade_table.apply_edits(assignment, results)
        if destination:
            messages += destination.messages
            platform = destination.gradebook.platform
            upload = _prepare_upload(assignment, destination, histories, results)
        else:
            paths = (
                submission.path
                for history in histories.values()
                for submission in history.submissions
            )
            platform, upload = detect_platform_from_paths(paths), None
        _set_lateness(results, platform, destination)

        # Results are written only after all input is validated.
        upload_path = upload and upload.write_file()
        save_histories(assignment, histories)
        assignment.save_record()
        messages = _write_results(assignment, results, upload, unknown_submitter_errors) + messages
        if upload and upload_path:
            messages += grading_messages.describe_upload(upload, upload_path)
        else:
            messages += ["For a sheet that your platform takes back, name its export with --sheet."]
        return messages + pack_feedback(assignment, platform, results)


def _check_arguments(assignment: Assignment, source: Path | None, reset_history: bool) -> None:
    directory = assignment.directory
    if assignment.options["paper"]:
        raise ValueError(
            f"{directory} is a paper exam. Its answers are in {assignment.private_directory}."
        )
    if source is None and (reset_history or not get_history_path(assignment).exists()):
        raise ValueError("SUBMISSIONS is missing. Name the directory or zip file of submissions.")
    if source and directory.resolve().is_relative_to(source.resolve()):
        raise ValueError(
            f"{source} holds the assignment itself. Put the submissions in their own directory."
        )


def _open_destination(
    assignment: Assignment, new_sheet: Sheet | None, requested_column: str
) -> _Destination | None:
    """Match the gradebook's rows to the students, and update their accounts."""
    if not (gradebook := Gradebook.load_latest(assignment, new_sheet)):
        return None
    column, name = gradebook.select_column(assignment.title, requested_column), gradebook.sheet.name
    roster = read_roster(
        gradebook.sheet, enrolled_ids=[student.id for student in assignment.students]
    )
    if not (students := match_students(assignment.students, roster)):
        raise ValueError(
            f"Nobody in {name} is in this class, by their {roster.id_column}. If it is the right "
            "sheet, run `assign` again with a list that has both that and their ids."
        )
    update_students(assignment, roster, students)
    messages, listed_ids = [], {student.id for student in students.values()}
    if absent := [str(student) for student in assignment.students if student.id not in listed_ids]:
        messages.append(f"Not in {name}, so not in the upload: {', '.join(absent)}.")
    if unenrolled := [entry.id for entry in roster.entries if entry.row_index not in students]:
        messages.append(f"In {name}, but given no handout: {', '.join(unenrolled)}.")
    return _Destination(gradebook, column, students, messages)


def _prepare_upload(
    assignment: Assignment,
    destination: _Destination,
    histories: dict[str, SubmissionHistory],
    results: list[Result],
) -> Upload:
    gradebook, column, students, _ = destination
    if gradebook.is_other_assignment(students, histories):
        raise ValueError(
            f"{gradebook.sheet.name} belongs to another assignment in {gradebook.platform.name}: "
            f"it numbers the students differently. Download the one for {assignment.title}, and "
            "name it with --sheet."
        )
    results_by_id = {result.student.id: result for result in results}
    results_by_row = {index: results_by_id[student.id] for index, student in students.items()}
    return Upload(assignment, gradebook, column, results_by_row)


def _set_lateness(
    results: list[Result], platform: Platform, destination: _Destination | None
) -> None:
    lateness_by_id = {}
    if destination:
        lateness_by_row = platform.read_lateness(destination.gradebook.sheet)
        lateness_by_id = {
            student.id: lateness_by_row.get(index, "")
            for index, student in destination.students.items()
        }
    for result in results:
        if result.selected:
            is_late = platform.is_late_submission(result.selected.submission.path)
            result.lateness = "late" if is_late else lateness_by_id.get(result.student.id, "")


def _check_for_missing_submissions(assignment: Assignment, results: list[Result]) -> None:
    """Raise ValueError if marks.csv has a grade whose submission is not in `results`."""
    totals = grade_table.read_written_totals(assignment)
    lost_count = sum(
        totals.get(result.student.id) is not None and not result.selected for result in results
    )
    if lost_count:
        raise ValueError(
            f"marks.csv has grades for {lost_count} students whose files are not here, and those "
            "files were not kept. Grade all the submissions together once, or add --afresh."
        )


def _write_results(
    assignment: Assignment,
    results: list[Result],
    upload: Upload | None,
    unknown_submitter_errors: list[str],
) -> list[str]:
    """Write marks.csv, report.txt and the pages. Return the report's lines and a summary."""
    notes = {
        result.student.id: grading_messages.describe_result(result, upload) for result in results
    }
    backup = grade_table.write_table(assignment, results, notes)
    lines = [f"{result.student}: {note}" for result in results for note in notes[result.student.id]]
    lines += [f"Unknown submitter: {error}" for error in unknown_submitter_errors]
    lines = list(map(grading_messages.replace_unprintable, lines))
    content = "".join(f"{line}\n" for line in lines).encode()
    write_atomically(content, assignment.directory / "report.txt")
    pages.write_feedback(assignment, results, upload.decisions if upload else {})
    summary_path = pages.write_summary(assignment, results)
    messages = lines + grading_messages.summarize_results(results, len(lines))
    if backup:
        messages.append(f"marks.csv, as you saved it, is now {backup.name}.")
    return [*messages, f"See {grade_table.get_table_path(assignment)} and {summary_path}."]
