"""A case submission: validation of its predictions and range, and storage in a cell's output.

A handout with a case contains a copy of this file: see `tools/assignments/standalone.py`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from course_utils.exercises.cases.simulation import NEW_ROW_COUNT
from course_utils.notice import Notice

MIME_TYPE = "application/vnd.course.case+json"
# The cases whose last call of `hand_in` raised. The learner's variable holds a stale submission.
rejected_case_codes: set[str] = set()


@dataclass(frozen=True, eq=False, repr=False)
class Submission:
    """An answer to a case. It stores ranks, since both metrics depend only on the rows' order."""

    case_code: str
    ranks: np.ndarray
    low: float
    high: float

    def _build_notice(self) -> Notice:
        return Notice(
            "success",
            "Your answer is in this cell's output.",
            f"It has {len(self.ranks):,} predictions for case {self.case_code}, and the promise "
            f"of a score from {self.low:.3f} to {self.high:.3f}. Save the notebook to keep it.",
        )

    def __repr__(self) -> str:
        return repr(self._build_notice())

    def to_answer_record(self) -> dict[str, Any]:
        # `ranks` is one string, because a notebook file stores each list item on its own line.
        ranks = " ".join(map(str, self.ranks))
        return {"case": self.case_code, "low": self.low, "high": self.high, "ranks": ranks}

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return {
            "text/plain": repr(self),
            "text/html": self._build_notice()._repr_html_(),
            MIME_TYPE: self.to_answer_record(),
        }


def hand_in(
    new_rows: pd.DataFrame, predictions: Any, low: Any, high: Any, *, case: str
) -> Submission | Notice:
    """Submit predictions for a case, and the range in which you expect their score.

    Make the result the last expression of a cell: the answer is saved in that cell's output.

    Parameters
    ----------
    new_rows : DataFrame
        All the new rows, in any order, with the index and the `file_no` they were loaded with.
    predictions : array-like
        One number for each row, higher where outcome 1 is more likely. A Series is matched
        to the rows by its index, and anything else by position.
    low, high : float
        The bounds of the range, from 0 to 1.
    case : str
        The code of the case. Its notebook already passes it.

    Returns
    -------
    Submission or Notice
        A `Notice` if `predictions`, `low` or `high` is still `...`.

    Examples
    --------
    >>> from course_utils.exercises.cases import make_case
    >>> case = make_case(7)
    >>> hand_in(case.new_rows, case.new_rows["file_no"], 0.4, 0.6, case=case.code).high
    0.6
    """
    if any(argument is ... for argument in (predictions, low, high)):
        return Notice("info", "Nothing is handed in yet.", "Replace each `...` and run this cell.")
    rejected_case_codes.add(case)
    _validate_range(low, high)
    _validate_new_rows(new_rows)
    scores = _parse_predictions(predictions)
    row_index = new_rows.index
    if isinstance(predictions, pd.Series | pd.DataFrame):
        # If `new_rows` is reordered, an index of 0, 1, 2... could hold labels or positions.
        is_ambiguous = (
            predictions.index.is_monotonic_increasing and not row_index.is_monotonic_increasing
        )
        row_index = predictions.index
        if is_ambiguous or not _is_complete_index(row_index):
            raise ValueError(
                "The index of `predictions` does not match that of `new_rows`. "
                "Use `pd.Series(values, index=new_rows.index)`, or pass a plain array."
            )
    ranks = np.unique(scores[row_index.argsort()], return_inverse=True)[1]
    rejected_case_codes.discard(case)
    return Submission(case, ranks, float(low), float(high))


def deserialize_submission(record: object) -> Submission:
    """Validate and parse `record`, the untrusted result of `Submission.to_answer_record`."""
    error_message = "The saved answer to the case is damaged. Run the cell with `hand_in` again."
    if not isinstance(record, Mapping):
        raise ValueError(error_message)
    try:
        case_code, low, high = str(record["case"]), record["low"], record["high"]
        ranks = np.array(record["ranks"].split(maxsplit=NEW_ROW_COUNT), dtype=np.int64)
        _validate_range(low, high)
    except (KeyError, AttributeError, ValueError, OverflowError):
        raise ValueError(error_message) from None
    if len(ranks) != NEW_ROW_COUNT:
        raise ValueError(error_message)
    return Submission(case_code, ranks, float(low), float(high))


def _is_complete_index(index: pd.Index) -> bool:
    """Return whether `index` has the label of each new row exactly once."""
    return len(index) == NEW_ROW_COUNT and set(index) == set(range(NEW_ROW_COUNT))


def _validate_new_rows(new_rows: pd.DataFrame) -> None:
    """Raise ValueError unless the index is the original one, in which `file_no` is ascending."""
    if not isinstance(new_rows, pd.DataFrame) or not _is_complete_index(new_rows.index):
        raise ValueError(
            f"`new_rows` must be the table of all {NEW_ROW_COUNT:,} new rows, with its original "
            "index. Load it again, and do not drop or add rows."
        )
    if "file_no" not in new_rows and new_rows.index.is_monotonic_increasing:
        raise ValueError(
            "`new_rows` has no column `file_no`, which is needed to verify the row order. "
            "Load it again, and predict from `new_rows[features]`."
        )
    if "file_no" in new_rows and not new_rows["file_no"].sort_index().is_monotonic_increasing:
        raise ValueError(
            "`new_rows` was reordered and given a new index, so the predictions would go to the "
            "wrong rows. Load it again and predict again. You may sort it, but keep its index."
        )


def _validate_range(low: Any, high: Any) -> None:
    for name, bound in (("low", low), ("high", high)):
        if isinstance(bound, bool) or not isinstance(bound, Real) or not 0 <= float(bound) <= 1:
            raise ValueError(
                f"`{name}` must be one number from 0 to 1, such as 0.75, not {bound!r}."
            )
    if low > high:
        raise ValueError(f"The range is reversed: `low` is {low} and `high` is {high}. Swap them.")


def _parse_predictions(predictions: Any) -> np.ndarray:
    """Return `predictions` as one finite score for each new row, or raise ValueError."""
    hint = "Use `model.predict_proba(...)[:, 1]` on the new rows."
    try:
        scores = np.asarray(predictions, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(
            f"`predictions` must be numbers, not labels or missing values. {hint}"
        ) from None
    if scores.shape not in [(NEW_ROW_COUNT,), (NEW_ROW_COUNT, 1)]:
        raise ValueError(
            f"`predictions` has shape {scores.shape}, but needs one number for each of the "
            f"{NEW_ROW_COUNT:,} new rows. {hint}"
        )
    if invalid_count := np.count_nonzero(~np.isfinite(scores)):
        raise ValueError(
            f"`predictions` is NaN or infinite in {invalid_count:,} of the new rows. "
            "Give a finite number for each."
        )
    if set(np.unique(scores)) == {0, 1}:
        raise ValueError(
            f"`predictions` has only the labels 0 and 1, which rank rows poorly. {hint}"
        )
    return scores.ravel()
