"""Helpers for template authors: run starter code, simulate data, and format question text."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from course_utils.exercises.templates import Draw, remove_indentation
from course_utils.messages import join_words


def run(given: str, names: str) -> list[Any]:
    """Run the starter code `given`, and return the variables in the comma-separated `names`.

    A key that is computed from these variables stays consistent with the question.

    Examples
    --------
    >>> run("rows = np.arange(5); last = int(rows[-1])", "rows, last")
    [array([0, 1, 2, 3, 4]), 4]
    """
    variables: dict[str, Any] = {"np": np, "pd": pd, "print": lambda *_, **__: None}
    exec(remove_indentation(given), variables)
    return [variables[name.strip()] for name in names.split(",")]


def measurements(draw: Draw, size: int, **typical: float) -> tuple[pd.DataFrame, np.ndarray]:
    """Return `size` rows of log-normal features with the medians in `typical`, and a signal.

    The signal is a weighted sum of the features' z-scores, with a standard deviation of about 1 and
    decreasing weights. The features are rounded, so that a CSV file stores them exactly.
    """
    z_scores = draw.normal(size=(size, len(typical)))
    weights = draw.uniform(0.7, 1.3, len(typical)) * 0.7 ** np.arange(len(typical))
    values = np.exp(0.3 * z_scores) * list(typical.values())
    signal = (z_scores * weights).sum(axis=1) / np.sqrt(np.sum(weights**2))
    return pd.DataFrame(values.round(2), columns=list(typical)), signal


def outcomes(draw: Draw, log_odds: np.ndarray) -> np.ndarray:
    """Return 1 or 0 for each row, with the given log-odds of a 1."""
    return (draw.random_sample(len(log_odds)) < expit(log_odds)).astype(int)


def cut(rows: pd.DataFrame, *sizes: int) -> list[pd.DataFrame]:
    """Split `rows` into consecutive parts with the lengths in `sizes`, plus the remainder."""
    bounds = [0, *np.cumsum(sizes), len(rows)]
    return [rows[start:stop].reset_index(drop=True) for start, stop in pairwise(bounds)]


def table(header: Iterable[Any], *rows: Iterable[Any]) -> str:
    """Return a Markdown table. Interpolate it on a separate line of a question's text."""
    header = list(header)
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(shown, line))} |".replace("|  |", "| |") for line in lines)


def listed(values: Iterable[Any], last: str = "and") -> str:
    """Format `values` as "1, 2 and 3", with `last` as the conjunction."""
    return join_words(map(shown, values), conjunction=last)


def shown(value: Any) -> str:
    """Format `value` in the style of the lessons: 1,500 or −0.25."""
    if isinstance(value, str):
        return value
    return f"{value:,.10g}".replace("-", "−")


def summed(terms: Iterable[Any]) -> str:
    """Format `terms` as "1 + 2 + 3", for the code of a solution."""
    return " + ".join(term if isinstance(term, str) else f"{term:.10g}" for term in terms)
