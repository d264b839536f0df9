"""Add submitted files to the histories, after identifying each one's owner and submitter."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from course_utils.exercises.saved_answers import SavedNotebook
from course_utils.tools.assignments.scoring import score_notebook
from course_utils.tools.assignments.store import Assignment, Student
from course_utils.tools.assignments.submission_files import SubmittedFile
from course_utils.tools.assignments.submission_history import Submission, SubmissionHistory
from course_utils.tools.assignments.submitters import SubmitterIndex


def record_submissions(
    assignment: Assignment,
    files: Sequence[SubmittedFile],
    histories: Mapping[str, SubmissionHistory],
) -> list[str]:
    """Update `histories`, and return the errors of the files whose submitter is unknown."""
    owners = {student.code: student for student in assignment.students}
    submitter_index = SubmitterIndex(assignment.students)
    errors: defaultdict[Student | None, list[str]] = defaultdict(list)
    unreadable: defaultdict[Student | None, list[SubmittedFile]] = defaultdict(list)
    _check_batch(assignment, files)
    for file in files:
        path, notebook = str(file.path), file.notebook
        submitters = submitter_index.find_submitters(file.path)
        submitter = submitters[0] if len(submitters) == 1 else None
        owner = _find_owner(notebook, owners, submitters) if notebook else None
        if notebook is None or owner is None:
            unreadable[submitter].append(file)
        elif submitters and owner not in submitters:
            total = score_notebook(assignment.load_key(owner), notebook, owner.code).total
            errors[submitter].append(
                f"{path} is another student's notebook: it was made for {owner}, but came from "
                f"{' or '.join(map(str, submitters))}. It counts for nobody. It would earn "
                f"{total:g}."
            )
        else:
            is_verified = submitters[:1] == [owner]
            histories[owner.id].add_submission(Submission(path, is_verified, notebook))
            errors.setdefault(owner, [])
            continue
        if submitter and path not in histories[submitter.id].rejected_paths:
            histories[submitter.id].rejected_paths.append(path)
    for student in filter(None, {*errors, *unreadable}):
        history = histories[student.id]
        history.errors = errors[student] + _describe_unreadable_files(
            file
            for file in unreadable[student]
            # Beside a readable notebook, a PDF is no error.
            if not history.submissions or file.path.suffix.lower() in (".ipynb", ".zip")
        )
    return errors[None] + _describe_unreadable_files(unreadable[None])


def _check_batch(assignment: Assignment, files: Sequence[SubmittedFile]) -> None:
    """Reject another assignment's submissions, whose paths would misdirect the feedback."""
    codes = {file.notebook.handout for file in files if file.notebook} - {""}
    if len(codes) > 1 and codes.isdisjoint(student.code for student in assignment.students):
        raise ValueError(
            f"All {len(codes)} handouts among these files are from another assignment. "
            f"Name the submissions for {assignment.title}."
        )


def _find_owner(
    notebook: SavedNotebook, owners: Mapping[str, Student], submitters: list[Student]
) -> Student | None:
    """If answers of several handouts are mixed, prefer the submitter's, then the most frequent."""
    codes = Counter(answer.handout for answer in notebook.answers)
    candidates = [owners[code] for code in [*codes, notebook.handout] if code in owners]
    return max(candidates, key=lambda owner: (owner in submitters, codes[owner.code]), default=None)


def _describe_unreadable_files(files: Iterable[SubmittedFile]) -> list[str]:
    """Group the paths by error, because a zipped course directory holds dozens of notebooks."""
    paths = defaultdict(list)
    for file in files:
        paths[file.error or "It is not from this assignment."].append(str(file.path))
    return [f"{', '.join(names)} could not be graded. {error}" for error, names in paths.items()]
