"""Explorer: how accuracy and precision depend on the base rate."""

from numbers import Real

import numpy as np
import pandas as pd

from course_utils.explorers.confusion_counts import add_metrics
from course_utils.explorers.display import Explorer, Spec
from course_utils.explorers.spec_builders import (
    DASHED,
    build_axis,
    build_curve,
    build_explorer,
    build_legend_entry,
    build_mark,
    build_overlay,
    build_panel,
    build_signal,
    build_slider,
    build_table,
    build_text,
)
from course_utils.palette import BLUE, GREEN, GREY, ORANGE, PURPLE


def explore_base_rate(*, recall: float = 0.8, specificity: float = 0.9) -> Explorer:
    """Vary the proportion of positive cases, for a fixed classifier.

    Parameters
    ----------
    recall : float
        The proportion of positive cases that the classifier predicts as positive.
    specificity : float
        The proportion of negative cases that it predicts as negative.

    Examples
    --------
    >>> steps = explore_base_rate(recall=0.9, specificity=0.9).tables["steps"]
    >>> float(steps.set_index("percent").loc[10, "precision"])
    0.5
    """
    for name, proportion in {"recall": recall, "specificity": specificity}.items():
        if not (isinstance(proportion, Real) and 0 < proportion <= 1):
            raise ValueError(
                f"{name} must be a number above 0 and at most 1, not {proportion!r}. "
                "Write 90% as 0.9."
            )
    percents = range(1, 100)
    positives = 10 * np.array(percents)
    negatives = 1000 - positives
    # Counts are integers, so that every metric follows from the counts shown. Rounding to 6
    # decimals first keeps floating-point error from deciding how a half is rounded.
    tp, fp = np.round([positives * recall, negatives * (1 - specificity)], 6).round()
    counts = {"percent": percents, "tn": negatives - fp, "fp": fp, "fn": positives - tp, "tp": tp}
    steps = add_metrics(pd.DataFrame(counts)).assign(always_no=negatives / 1000)
    caption = f"Recall {100 * recall:g}% and specificity {100 * specificity:g}%"
    return build_explorer(
        "A slider sets the share of positives among 1,000 cases, and a fixed classifier's "
        "accuracy and precision follow, beside the accuracy of always saying no.",
        "At a base rate of {now.percent:d}%, {now.tp:d} of {now.tp + now.fp:d} alarms are real: "
        "a precision of {now.precision:.1%}",
        build_slider("percent", "Base rate (share of positives)", percents, 30),
        [
            build_table("steps", steps),
            {"name": "cases", "transform": [{"type": "sequence", "start": 0, "stop": 1000}]},
        ],
        _build_cases_panel(),
        build_overlay(build_text(f"{caption}, rounded to whole cases", 0, 360)),
        build_legend_entry("{now.tp:d} true positives", 0, 46, ORANGE),
        build_legend_entry("{now.fp:d} false positives", 190, 46, BLUE),
        build_legend_entry("{now.fn:d} false negatives", 0, 68, ORANGE, is_filled=False),
        build_legend_entry("{now.tn:d} true negatives", 190, 68, BLUE, is_filled=False),
        build_legend_entry("Accuracy {now.accuracy:.1%}", 480, 46, GREEN),
        build_legend_entry("Precision {now.precision:.1%}", 650, 46, PURPLE),
        build_legend_entry("Accuracy of always saying no {now.always_no:.1%}", 480, 68, GREY),
        build_panel(
            (480, 94, 318, 226),
            build_axis("Base rate (%)", 0, 100),
            build_axis("Score", 0, 1, format=".0%"),
            build_mark("rule", x="now.percent", y=0, y2=1, opacity=0.4),
            *build_curve("percent", "always_no", GREY, strokeDash=DASHED),
            *build_curve("percent", "accuracy", GREEN),
            *build_curve("percent", "precision", PURPLE),
        ),
    )


def _build_cases_panel() -> Spec:
    """Return a grid of 1,000 symbols, in which the true and false positives are adjacent."""
    is_flagged = "datum.data >= now.fn && datum.data < now.fn + now.tp + now.fp"
    colour = build_signal(f"datum.data < now.fn + now.tp ? '{ORANGE}' : '{BLUE}'")
    return build_panel(
        (6, 94, 384, 246),
        build_axis("", 0, 39),
        build_axis("", 24, 0),
        build_mark(
            "symbol",
            "cases",
            x="datum.data % 40",
            y="floor(datum.data / 40)",
            size=52,
            stroke=colour,
            strokeWidth=1,
            fill=colour,
            fillOpacity=build_signal(f"{is_flagged} ? 1 : 0"),
        ),
    )
