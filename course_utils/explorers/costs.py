"""Explorer: how the best threshold depends on the costs of false positives and negatives."""

import numpy as np

from course_utils.explorers.confusion_counts import count_outcomes
from course_utils.explorers.display import Explorer, Spec
from course_utils.explorers.spec_builders import (
    DASHED,
    FOREGROUND,
    build_axis,
    build_explorer,
    build_legend_entry,
    build_mark,
    build_panel,
    build_slider,
    build_table,
    build_text,
)
from course_utils.palette import BLUE, GREEN, GREY, ORANGE

_OPTIMAL_THRESHOLD = "fp_cost / (fp_cost + fn_cost)"  # in theory, for calibrated scores


def simulate_scores() -> tuple[np.ndarray, np.ndarray]:
    """Return labels and calibrated scores: of the cases scored near 0.2, a fifth are positive."""
    rng = np.random.RandomState(1234)
    score = np.sort(1 / (1 + np.exp(-rng.normal(-4, 2.2, 100_000))))
    # A case is positive where the rounded cumulative score increases. Random labels would add
    # sampling error, which moves the best threshold away from `_OPTIMAL_THRESHOLD`.
    return np.diff(score.cumsum().round(), prepend=0) > 0, score


def explore_costs() -> Explorer:
    """Set the cost of each kind of error, and see which threshold is cheapest.

    Examples
    --------
    >>> explore_costs().tables["steps"].columns.tolist()
    ['threshold', 'tn', 'fp', 'fn', 'tp']
    """
    actual, score = simulate_scores()
    # Two sliders have too many combinations to tabulate, so the browser computes the costs.
    cost_transforms = [
        {"type": "formula", "as": "fp_total", "expr": "datum.fp * fp_cost"},
        {"type": "formula", "as": "cost", "expr": "datum.fp_total + datum.fn * fn_cost"},
    ]
    costs = "pluck(data('steps'), 'cost')"
    y_max = f"1.25 * {actual.sum()} * fn_cost"  # 25% above the cost of predicting no positives
    curve_properties: Spec = {"x": "datum.threshold", "clip": True}
    return build_explorer(
        "Two sliders set the costs of a false positive and a false negative, and the cheapest "
        "threshold for a simulated rare class follows.",
        "If a false positive costs {fp_cost:d} and a false negative {fn_cost:d}, "
        "the best threshold is {now.threshold:.2f}",
        [
            *build_slider("fp_cost", "Cost of a false positive", range(1, 51), 1),
            *build_slider("fn_cost", "Cost of a false negative", range(1, 51), 4),
        ],
        [
            build_table(
                "steps", count_outcomes(np.arange(101) / 100, actual, score), *cost_transforms
            ),
        ],
        build_legend_entry("{now.fp:,d} false positives", 80, 46, BLUE),
        build_legend_entry("{now.fn:,d} false negatives", 290, 46, ORANGE),
        build_panel(
            (80, 66, 420, 254),
            build_axis("Threshold", 0, 1),
            build_axis("Total cost", 0, y_max, format=",d"),
            build_mark(
                "area",
                "steps",
                **curve_properties,
                y="datum.cost",
                y2="datum.cost - datum.fp_total",
                fill=BLUE,
                opacity=0.6,
            ),
            build_mark(
                "area",
                "steps",
                **curve_properties,
                y="datum.cost - datum.fp_total",
                y2=0,
                fill=ORANGE,
                opacity=0.6,
            ),
            build_mark("line", "steps", **curve_properties, y="datum.cost", stroke=FOREGROUND),
            build_mark("rule", x=_OPTIMAL_THRESHOLD, y=0, y2=y_max, strokeDash=DASHED),
            build_mark(
                "symbol", x="now.threshold", y="now.cost", fill=GREEN, stroke=FOREGROUND, size=260
            ),
        ),
        _build_comparison_panel(f"{len(actual):,} cases, {actual.mean():.1%} of them positive"),
        selected_row=f"data('steps')[indexof({costs}, extent({costs})[0])]",
    )


def _build_comparison_panel(caption: str) -> Spec:
    costs = {
        "Cost at the best threshold": "now.cost",
        "Cost at 0.5": "data('steps')[50].cost",
        "Cost of flagging nobody": "data('steps')[100].cost",
    }
    marks = [
        build_text(caption, 0, 0, dy=-34),
        build_text("Dashed line: the best in theory", 0, 3.2),
        build_text(
            f"{{fp_cost:d}} / ({{fp_cost:d}} + {{fn_cost:d}}) = {{{_OPTIMAL_THRESHOLD}:.3f}}",
            0,
            3.6,
            fontSize=18,
        ),
    ]
    for y, (name, cost) in enumerate(costs.items()):
        marks += [
            build_text(f"{name}: {{{cost}:,d}}", 0, y, fontWeight="normal" if y else "bold"),
            build_mark("rect", x=0, x2=cost, y=y + 0.2, y2=y + 0.6, fill=GREY if y else GREEN),
        ]
    max_cost = f"max({', '.join(costs.values())})"
    return build_panel(
        (550, 80, 255, 264), build_axis("", 0, max_cost), build_axis("", 4, 0), *marks
    )
