"""Explorer: how ranking metrics depend on the rank of the best search result."""

import numpy as np
import pandas as pd

from course_utils.explorers.display import Explorer, Spec
from course_utils.explorers.spec_builders import (
    DASHED,
    FOREGROUND,
    build_axis,
    build_curve,
    build_explorer,
    build_legend_entry,
    build_mark,
    build_panel,
    build_signal,
    build_slider,
    build_table,
    build_text,
)
from course_utils.palette import BLUE, GREEN, GREY, ORANGE, PURPLE, RED

_OTHER_GRADES = [0, 0, 1, 0, 0, 0, 1, 0, 0]
_RANKS = np.arange(1, 11)


def explore_ranking() -> Explorer:
    """Move the best of ten search results down the list, and see how four metrics change.

    Examples
    --------
    >>> explore_ranking().tables["steps"]["reciprocal_rank"].head(3).round(2).tolist()
    [1.0, 0.5, 0.33]
    """
    grades = np.array([np.insert(_OTHER_GRADES, rank - 1, 2) for rank in _RANKS])
    is_relevant, discounts = grades > 0, 1 / np.log2(_RANKS + 1)
    precision = is_relevant.cumsum(axis=1) / _RANKS
    steps = pd.DataFrame(
        {
            "position": _RANKS,
            "precision_at_5": precision[:, 4],
            "reciprocal_rank": 1 / _RANKS[is_relevant.argmax(axis=1)],
            "average_precision": (precision * is_relevant).sum(axis=1) / is_relevant.sum(axis=1),
            "ndcg": grades @ discounts / (np.sort(grades[0])[::-1] @ discounts),
        }
    )
    ranked_lists = pd.DataFrame(
        {"position": np.repeat(_RANKS, 10), "rank": np.tile(_RANKS, 10), "grade": grades.ravel()}
    )
    position_filter = [{"type": "filter", "expr": "datum.position == position"}]
    return build_explorer(
        "A slider moves the best of ten search results down the list, and precision at 5, "
        "reciprocal rank, average precision and NDCG follow.",
        "With the best result at rank {position:d}, NDCG is {now.ndcg:.2f}",
        build_slider("position", "Rank of the best result", _RANKS.tolist(), 1),
        [
            build_table("steps", steps),
            build_table("lists", ranked_lists),
            {"name": "shown", "source": "lists", "transform": position_filter},
        ],
        _build_list_panel(),
        build_legend_entry("NDCG: {now.ndcg:.2f}", 390, 46, GREEN),
        build_legend_entry("Average precision: {now.average_precision:.2f}", 600, 46, PURPLE),
        build_legend_entry("Precision at 5: {now.precision_at_5:.2f}", 390, 68, GREY),
        build_legend_entry("Reciprocal rank: {now.reciprocal_rank:.2f}", 600, 68, RED),
        build_panel(
            (390, 94, 410, 226),
            build_axis("Rank of the best result", 0.5, 10.5, tickCount=10),
            build_axis("Score", 0, 1),
            *build_curve("position", "precision_at_5", GREY, strokeDash=DASHED),
            *build_curve("position", "reciprocal_rank", RED),
            *build_curve("position", "average_precision", PURPLE),
            *build_curve("position", "ndcg", GREEN),
        ),
    )


def _build_list_panel() -> Spec:
    grade_labels = "['Not relevant (grade 0)', 'Relevant (grade 1)', 'The best result (grade 2)']"
    row_bounds: Spec = {"x": 0.12, "x2": 1, "y": "datum.rank - 0.42", "y2": "datum.rank + 0.42"}
    return build_panel(
        (0, 38, 250, 324),
        build_axis("", 0, 1),
        build_axis("", 10.5, 0.5),
        build_mark(
            "rect",
            "shown",
            **row_bounds,
            fill=build_signal(f"['{FOREGROUND}', '{BLUE}', '{ORANGE}'][datum.grade]"),
            opacity=build_signal("datum.grade ? 0.45 : 0.07"),
        ),
        build_mark(
            "text", "shown", x=0.08, y="datum.rank", text=build_signal("datum.rank"), align="right"
        ),
        build_mark(
            "text",
            "shown",
            x=0.16,
            y="datum.rank",
            text=build_signal(f"{grade_labels}[datum.grade]"),
        ),
        build_mark("rule", x=0, x2=1.02, y=5.5, strokeDash=DASHED),
        build_text("top 5", 1.04, 5.5),
    )
