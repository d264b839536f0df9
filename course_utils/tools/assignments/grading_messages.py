"""The sentences that describe grading results, for report.txt, the pages and the terminal."""

from collections.abc import Sequence
from pathlib import Path

from course_utils.tools.assignments.scoring import Score
from course_utils.tools.assignments.submission_selection import Attempt, Result
from course_utils.tools.assignments.upload import Action, Upload

_CELL_PROBLEM_MESSAGES = {
    "duplicated": "duplicated cell. The answer that was run last counts.",
    "edited": "edited after it was run. The answer in its output counts.",
    "not_code": "the cell was changed from code to text, so it saved no answer.",
    "deleted": "the cell or its last line was deleted, so it saved no answer.",
    "not_run": "typed but not recorded: the cell was not run, failed, or its output was cleared.",
    "damaged": "the saved answer is damaged.",
    "foreign": "holds an answer from another handout, which does not count.",
    "unreadable": "the answer is not in the form that was asked for, and earns nothing.",
}
_ACTION_MESSAGES = {
    Action.KEEP: "{platform} has {cell}, which was set there, so it stays. The points here give "
    "{grade:g}. If that should count, type it in {platform}.",
    Action.REPLACE: "The upload changes their grade in {platform} from {cell} to {grade:g}.",
    Action.WITHDRAW: "{platform} has {cell} from an earlier upload, but no file of theirs counts "
    "now. Change it in {platform}.",
}


def describe_cell_problems(score: Score) -> list[str]:
    return [
        f"Question {', '.join(questions)}: {_CELL_PROBLEM_MESSAGES[kind]}"
        for kind, questions in score.cell_problems.items()
    ]


def describe_result(result: Result, upload: Upload | None) -> list[str]:
    """Return a student's lines in the report. They may name other students."""
    lines = list(result.history.errors)
    if selected := result.selected:
        lines += _describe_selection(result.attempts, selected)
        lines += describe_cell_problems(result.score)
        if not result.score.last_answer_time:
            lines.append(f"{selected.submission.path} holds no saved answer.")
    elif not lines:
        lines.append("Their submission is missing.")
    decision = upload and upload.decisions.get(result.student.id)
    if upload and decision and (sentence := _ACTION_MESSAGES.get(decision.action)):
        values = {"cell": decision.platform_grade, "grade": decision.grade}
        lines.append(sentence.format(platform=upload.gradebook.platform.name, **values))
    return list(map(replace_unprintable, lines))


def summarize_results(results: Sequence[Result], line_count: int) -> list[str]:
    graded_count = sum(bool(result.selected) for result in results)
    lines = [
        f"Graded {graded_count} of {len(results)} students. Lines in report.txt: {line_count}."
    ]
    if late_count := sum(bool(result.lateness) for result in results):
        lines.append(f"Late: {late_count}. marks.csv says who, and no points were taken off.")
    if changed := [str(result.student) for result in results if result.history.overrides]:
        lines.append(f"Points that you changed by hand count for: {', '.join(changed)}.")
    return lines


def describe_upload(upload: Upload, path: Path) -> list[str]:
    sheet, platform, header = (
        upload.gradebook.sheet,
        upload.gradebook.platform,
        upload.column.header,
    )
    if not upload.updates:
        return [f"There is no grade to change in {platform.name}, going by {sheet.name}."]
    column = f"the column {header!r}"
    if header not in sheet.headers:
        column = f"a new column {header!r} (for an existing one, add --column)"
    return [
        f"Grades to upload: {len(upload.updates)}, out of {upload.maximum:g}, in {column}.",
        f"If you changed a grade in {platform.name} after you exported {sheet.name}, export it "
        "again and grade with --sheet first.",
        platform.describe_upload(sheet, upload.column, path),
    ]


def replace_unprintable(line: str) -> str:
    """Replace the line breaks, escape sequences and undecodable bytes that a file name can hold."""
    return "".join(character if character.isprintable() else "?" for character in line)


def _describe_selection(attempts: Sequence[Attempt], selected: Attempt) -> list[str]:
    """List the submissions, except untouched handouts and the student's own exact duplicates."""
    distinct = [
        attempt
        for attempt in attempts
        if attempt.score.last_answer_time or attempt.submission.notebook.typed
        if attempt is selected or not _is_duplicate(attempt, selected)
    ]
    if len(distinct) < 2:
        return []
    listing = ", ".join(
        f"{attempt.submission.path} (earns {attempt.score.total:g})" for attempt in distinct
    )
    reason = "it has the latest answer"
    if selected is not attempts[-1]:
        reason = "a later file earns less and has no known submitter, so it may be someone's copy"
    outcome = f"{selected.submission.path} counts, with {selected.score.total:g}: {reason}"
    return [f"{len(distinct)} submissions, oldest answers first: {listing}. {outcome}."]


def _is_duplicate(first: Attempt, second: Attempt) -> bool:
    is_same = first.submission.notebook.answers == second.submission.notebook.answers
    return is_same and first.submission.is_verified and second.submission.is_verified
