"""Store everything that each student has submitted, over all runs of `course grade`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from course_utils.atomic_write import write_atomically
from course_utils.exercises.saved_answers import SavedAnswer, SavedNotebook
from course_utils.tools.assignments.store import Assignment, encode_json, read_json


class Submission(NamedTuple):
    """A notebook that was made for the student. `is_verified`: its path names them as submitter."""

    path: str
    is_verified: bool
    notebook: SavedNotebook


@dataclass
class SubmissionHistory:
    """`errors` describes the files of the student's latest batch that could not be graded.

    `rejected_paths` holds all such files, and `overrides` the teacher's points, by column.
    `was_edited` stays true after an override is reverted.
    """

    submissions: list[Submission] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    overrides: dict[str, float] = field(default_factory=dict)
    rejected_paths: list[str] = field(default_factory=list)
    was_edited: bool = False

    @property
    def paths(self) -> list[str]:
        return [submission.path for submission in self.submissions] + self.rejected_paths

    def add_submission(self, new_submission: Submission) -> None:
        """Append a notebook, or update the entry that has its path and its answers."""
        for index, old in enumerate(self.submissions):
            if (
                old.path == new_submission.path
                and old.notebook.answers == new_submission.notebook.answers
            ):
                self.submissions[index] = new_submission
                return
        self.submissions.append(new_submission)


def get_history_path(assignment: Assignment) -> Path:
    return assignment.private_directory / "received.json"


def load_histories(assignment: Assignment) -> dict[str, SubmissionHistory]:
    """Return each student's history, by id."""
    histories = {student.id: SubmissionHistory() for student in assignment.students}
    path = get_history_path(assignment)
    for student_id, record in (read_json(path) if path.exists() else {}).items():
        histories[student_id] = SubmissionHistory(
            [
                Submission(file_path, is_verified, _deserialize_notebook(fields))
                for file_path, is_verified, fields in record["files"]
            ],
            record["faults"],
            record["changes"],
            record.get("rejected_paths", []),
            record.get("was_edited", False),
        )
    return histories


def save_histories(assignment: Assignment, histories: dict[str, SubmissionHistory]) -> None:
    records = {
        student_id: {
            "files": [
                (path, is_verified, _serialize_notebook(notebook))
                for path, is_verified, notebook in history.submissions
            ],
            "faults": history.errors,
            "changes": history.overrides,
            "rejected_paths": history.rejected_paths,
            "was_edited": history.was_edited,
        }
        for student_id, history in histories.items()
    }
    write_atomically(encode_json(records), get_history_path(assignment))


def _serialize_notebook(notebook: SavedNotebook) -> dict[str, Any]:
    return {
        name: sorted(value) if isinstance(value, set) else value
        for name, value in vars(notebook).items()
    }


def _deserialize_notebook(fields: dict[str, Any]) -> SavedNotebook:
    handout, answers = fields.pop("handout"), list(map(SavedAnswer._make, fields.pop("answers")))
    return SavedNotebook(handout, answers, **{name: set(value) for name, value in fields.items()})
