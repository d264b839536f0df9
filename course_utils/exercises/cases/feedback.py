"""Feedback on a case submission: its grade, whether its range held, and the case's flaws."""

import html
from dataclasses import dataclass
from pathlib import Path

from course_utils.exercises.cases.findings import case_key
from course_utils.exercises.cases.flaws import FLAWS
from course_utils.exercises.cases.grading import (
    CONFIDENCE_LEVEL,
    METRICS,
    CaseGrade,
    CaseKey,
    grade_case,
)
from course_utils.exercises.cases.simulation import make_case
from course_utils.exercises.cases.submission import Submission, rejected_case_codes
from course_utils.notice import Notice

# Relative to a case directory that `course case` creates.
_LESSON_DIRECTORY = "../.."
# A lower AUC indicates a reversed ranking. Random scores get 0.5 ± 0.01 on 5,000 rows.
_MIN_UNREVERSED_AUC = 0.45


@dataclass(frozen=True, repr=False)
class CaseFeedback:
    """A grade with its explanation. `to_html` escapes all text, and `str` gives plain text."""

    mark: CaseGrade
    flaws: tuple[str, ...]
    notices: tuple[Notice, ...]

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.notices))

    def to_html(self) -> str:
        return "\n".join(
            f'<div style="margin-bottom: 0.5em">{notice._repr_html_()}</div>'
            for notice in self.notices
        )

    def _repr_html_(self) -> str:
        links = [
            f'<a href="{path}#{flaw.section.replace(" ", "-")}">{html.escape(flaw.section)}</a>'
            for flaw in (FLAWS[flaw_id] for flaw_id in self.flaws)
            if Path(path := f"{_LESSON_DIRECTORY}/{flaw.lesson}.ipynb").is_file()
        ]
        return self.to_html() + (f"<p>Read again: {' · '.join(links)}</p>" if links else "")


def explain(key: CaseKey, answer: Submission) -> CaseFeedback:
    """Grade `answer`, and return feedback that describes the grade and the findings in `key`."""
    grade, metric = grade_case(key, answer), METRICS[key.metric]
    summary = (
        f"You promised {answer.low:.3f} to {answer.high:.3f}, and the {metric.name} on the new "
        f"rows is {grade.score:.3f}."
    )
    if grade.held:
        range_notice = Notice("success", "Your promise held.", summary)
    else:
        caveat = f"Of honest ranges, {1 - CONFIDENCE_LEVEL:.0%} miss too, but seldom by much."
        range_notice = Notice("warning", "Your promise broke.", f"{summary} {caveat}")
    points_notice = Notice(
        "info",
        f"Your mark is {grade.points:.0f} of 100.",
        f"The model earns {grade.model_points:.0f} points: guessing scores {key.guessing:.3f}, and "
        f"the best possible is {key.best:.3f}. The range costs {grade.range_cost:.0f}.",
    )
    findings = (Notice(**fields) for fields in key.findings)
    notices = (range_notice, *_detect_reversed_ranking(key, answer), points_notice, *findings)
    return CaseFeedback(grade, tuple(key.flaws), notices)


def _detect_reversed_ranking(key: CaseKey, submission: Submission) -> list[Notice]:
    """Return a warning if the submitted ranking is clearly worse than random, or an empty list."""
    if METRICS["roc_auc"].compute_score(key.is_positive, submission.ranks) >= _MIN_UNREVERSED_AUC:
        return []
    metric = METRICS[key.metric]
    reversed_score = metric.compute_score(key.is_positive, -submission.ranks)
    message = (
        "It puts outcome 0 first, and so does worse than guessing. Reversed, its "
        f"{metric.name} is {reversed_score:.3f}. Check that you took "
        "`predict_proba(...)[:, 1]`: column 0 is the chance of outcome 0."
    )
    return [Notice("warning", "Your ranking is backwards.", message)]


def reveal(answer: Submission | Notice, *, seed: int, ready: bool = True) -> CaseFeedback | Notice:
    """Grade an answer against the hidden outcomes of a case, and show the grade and the flaws.

    Parameters
    ----------
    answer : Submission
        The result of `hand_in`. If it is a `Notice`, the outcomes stay hidden.
    seed : int
        The seed that the case was made from.
    ready : bool, default True
        If False, the outcomes stay hidden.

    Examples
    --------
    >>> from course_utils.exercises.cases import hand_in
    >>> case = make_case(7)
    >>> reveal(hand_in(case.new_rows, [0.2] * 5000, 0, 1, case=case.code), seed=7).mark.held
    True
    """
    if not isinstance(answer, Submission):
        return Notice("info", "Still hidden.", "Hand in your predictions and your range first.")
    if answer.case_code in rejected_case_codes:
        advice = "Your last hand-in was refused. Correct it, and run that cell again."
        return Notice("info", "Still hidden.", advice)
    if not ready:
        return Notice("info", "Still hidden.", "When your answer is final, set `ready=True`.")
    return explain(case_key(make_case(seed)), answer)
