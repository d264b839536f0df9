"""Score one notebook's saved answers against the key that was stored for its student."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from course_utils.exercises import Choice, Number, Verdict
from course_utils.exercises.saved_answers import CASE_QUESTION_ID, SavedNotebook, format_answer

if TYPE_CHECKING:
    from course_utils.exercises.cases import CaseFeedback


class ScoredQuestion(NamedTuple):
    entry: dict[str, Any]
    answer: str
    verdict: Verdict

    @property
    def points(self) -> int:
        return int(self.verdict.outcome == "right")


@dataclass
class Score:
    """`cell_problems` holds the questions that each kind of problem affects."""

    max_points: int
    questions: list[ScoredQuestion] = field(default_factory=list)
    has_case: bool = False
    case: "CaseFeedback | None" = None
    case_points: float = 0.0
    cell_problems: dict[str, list[str]] = field(default_factory=dict)
    last_answer_time: float = 0.0

    @property
    def points(self) -> dict[str, float]:
        """The points by their column in marks.csv."""
        points: dict[str, float] = {
            f"q{number}": question.points for number, question in enumerate(self.questions, 1)
        }
        return points | ({CASE_QUESTION_ID: self.case_points} if self.has_case else {})

    @property
    def total(self) -> float:
        return round(sum(self.points.values()), 2)


def score_notebook(key: dict[str, Any], notebook: SavedNotebook, handout_code: str) -> Score:
    answers = notebook.get_latest_answers(handout_code)
    score = Score(len(key["questions"]), has_case=CASE_QUESTION_ID in key)
    score.last_answer_time = max((answer.time for answer in answers.values()), default=0.0)
    damaged, outcomes = set(notebook.damaged), {}
    for number, entry in enumerate(key["questions"], 1):
        saved = answers.get(str(number))
        verdict = deserialize_key(entry).judge(saved.value if saved else None)
        score.questions.append(
            ScoredQuestion(entry, format_answer(saved.value) if saved else "", verdict)
        )
        outcomes[str(number)] = verdict.outcome
    if score.has_case:
        score.max_points += key[CASE_QUESTION_ID]["points"]
    if score.has_case and CASE_QUESTION_ID in answers:
        # Imported here, because scikit-learn takes longer to load than a class takes to grade.
        from course_utils.exercises.cases import CaseKey, deserialize_submission, explain

        try:
            score.case = explain(
                CaseKey(**key[CASE_QUESTION_ID]["key"]),
                deserialize_submission(answers[CASE_QUESTION_ID].value),
            )
            score.case_points = round(
                key[CASE_QUESTION_ID]["points"] * score.case.mark.points / 100, 2
            )
        except ValueError:
            damaged.add(CASE_QUESTION_ID)

    answer_counts = Counter(
        answer.question for answer in notebook.answers if answer.handout == handout_code
    )
    questions_by_problem = {
        "duplicated": {name for name in answer_counts if answer_counts[name] > 1},
        "edited": {name for name in answers if answers[name].is_edited},
        "not_code": notebook.not_code - set(answers),
        "deleted": {*outcomes, *key.keys() & {CASE_QUESTION_ID}} - notebook.present - set(answers),
        "not_run": notebook.typed - {answer.question for answer in notebook.answers} - damaged,
        "damaged": damaged,
        "foreign": {
            answer.question for answer in notebook.answers if answer.handout != handout_code
        },
        "unreadable": {name for name in outcomes if outcomes[name] == "unreadable"},
    }
    for kind, names in questions_by_problem.items():
        if ordered := [name for name in [*outcomes, CASE_QUESTION_ID] if name in names]:
            score.cell_problems[kind] = ordered
    return score


def deserialize_key(entry: dict[str, Any]) -> Number | Choice:
    return (Number if entry["kind"] == "number" else Choice)(**entry["key"])
