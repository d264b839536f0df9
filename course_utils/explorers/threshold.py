"""Explorer: how the confusion matrix, metrics and ROC point depend on the threshold."""

import numpy as np
import pandas as pd

from course_utils.explorers.confusion_counts import add_metrics, count_outcomes
from course_utils.explorers.display import Explorer, Spec
from course_utils.explorers.spec_builders import (
    DASHED,
    FOREGROUND,
    build_axis,
    build_curve,
    build_explorer,
    build_mark,
    build_panel,
    build_signal,
    build_slider,
    build_table,
    build_text,
)
from course_utils.palette import BLUE, GREEN, ORANGE

_DOT_WIDTH = 0.025  # in units of score


def explore_threshold() -> Explorer:
    """Move a threshold across 100 simulated cases; the matrix, metrics and ROC point follow.

    Examples
    --------
    >>> cases = explore_threshold().tables["cases"]
    >>> len(cases), int(cases["actual"].sum())
    (100, 40)
    """
    rng = np.random.RandomState(1234)
    actual = np.arange(100) < 40
    score = np.where(actual, rng.beta(3.5, 2, 100), rng.beta(2, 3.5, 100))
    score = (np.floor(score * 100) + 0.5) / 100  # No score equals a threshold.
    cases = pd.DataFrame({"actual": actual.astype(int), "score": score}).sort_values(
        ["actual", "score"]
    )
    cases["level"] = cases.groupby("actual")["score"].transform(_assign_levels)
    thresholds = np.arange(101) / 100
    return build_explorer(
        "A slider moves a threshold across 100 simulated cases, and the confusion matrix, "
        "the metrics and the point on the ROC curve follow.",
        "A threshold of {now.threshold:.2f} flags {now.tp + now.fp:d} of 100 cases "
        "and finds {now.tp:d} of the 40 positives",
        build_slider("threshold", "Threshold", thresholds.tolist(), 0.5),
        [
            build_table("cases", cases),
            build_table("steps", add_metrics(count_outcomes(thresholds, actual, score))),
        ],
        _build_cases_panel(int(cases["level"].max()) + 2),
        _build_matrix_panel(),
        _build_metrics_panel(),
        build_panel(
            (620, 56, 185, 165),
            build_axis("False positive rate", 0, 1, values=[0, 0.5, 1]),
            build_axis("Recall", 0, 1, values=[0, 0.5, 1]),
            build_text("ROC curve", 0.5, 1, dy=-15, align="center"),
            build_mark("rule", x=0, y=0, x2=1, y2=1, strokeDash=DASHED, opacity=0.5),
            build_text("chance", 0.58, 0.42, fontSize=14),
            *build_curve("fpr", "recall", GREEN),
        ),
    )


def _assign_levels(scores: pd.Series) -> list[int]:
    """Return, for each of the sorted `scores`, the lowest level where its dot overlaps no other."""
    last_score_by_level: dict[int, float] = {}
    levels = []
    for score in scores:
        level = 0
        while score - last_score_by_level.get(level, -1) < _DOT_WIDTH:
            level += 1
        last_score_by_level[level] = score
        levels.append(level)
    return levels


def _build_cases_panel(level_count: int) -> Spec:
    colour = build_signal(f"datum.actual ? '{ORANGE}' : '{BLUE}'")
    return build_panel(
        (70, 56, 470, 165),
        build_axis("Score that the model gave each case", 0, 1),
        build_axis("", 0, 2),
        build_mark("rect", x="now.threshold", x2=1, y=0, y2=2, fill=FOREGROUND, opacity=0.07),
        build_mark("rule", x=0, x2=1, y=1, opacity=0.3),
        *[
            build_text(label, 0, y, dx=-10, dy=dy, align="right")
            for y, class_name in [(1.5, "negative"), (0.5, "positive")]
            for label, dy in [("Actually", -9), (class_name, 9)]
        ],
        build_mark(
            "symbol",
            "cases",
            x="datum.score",
            y=f"1 - datum.actual + (datum.level + 0.8) / {level_count - 0.4}",
            size=95,
            stroke=colour,
            fill=colour,
            fillOpacity=build_signal("datum.score >= now.threshold ? 1 : 0"),
        ),
        build_mark("rule", x="now.threshold", y=0, y2=2.25, strokeWidth=3),
        build_text("cleared", "now.threshold", 2, dx=-8, dy=-12, align="right"),
        build_text("flagged", "now.threshold", 2, dx=8, dy=-12),
    )


def _build_matrix_panel() -> Spec:
    """Return the confusion matrix in scikit-learn's layout, which matches the cases panel."""
    marks = []
    for outcome, name, x, y, colour in [
        ("tn", "true negatives", 0, 1, BLUE),
        ("fp", "false positives", 1, 1, BLUE),
        ("fn", "false negatives", 0, 0, ORANGE),
        ("tp", "true positives", 1, 0, ORANGE),
    ]:
        cell_bounds: Spec = {"x": x + 0.01, "x2": x + 0.99, "y": y + 0.06, "y2": y + 0.94}
        marks += [
            build_mark(
                "rect", None, **cell_bounds, stroke=colour, fill=colour, fillOpacity=0.3 * x
            ),
            build_text(f"{{now.{outcome}:d}}", x + 0.3, y + 0.5, align="right", fontSize=24),
            build_text(name, x + 0.35, y + 0.5, fontSize=16),
        ]
    return build_panel((70, 274, 470, 88), build_axis("", 0, 2), build_axis("", 0, 2), *marks)


def _build_metrics_panel() -> Spec:
    marks = []
    for y, name in enumerate(["Accuracy", "Precision", "Recall", "F1"]):
        value = f"now.{name.lower()}"
        marks += [
            build_text(name, 0, y, dx=-8, align="right"),
            build_mark("rect", x=0, x2=1, y=y - 0.42, y2=y + 0.42, fill=FOREGROUND, opacity=0.07),
            build_mark(
                "rect", x=0, x2=f"{value} || 0", y=y - 0.42, y2=y + 0.42, fill=GREEN, opacity=0.5
            ),
            build_text(f"{{{value}:.3f}}", 0, y, dx=6, dy=1, fontWeight="bold"),
        ]
    return build_panel((640, 274, 165, 88), build_axis("", 0, 1), build_axis("", 3.5, -0.5), *marks)
