"""Explorer: how the probability of misranking two models depends on a benchmark's size."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from course_utils.explorers.display import Explorer, Spec
from course_utils.explorers.spec_builders import (
    FOREGROUND,
    build_axis,
    build_explorer,
    build_legend_entry,
    build_mark,
    build_panel,
    build_signal,
    build_slider,
    build_table,
)
from course_utils.palette import BLUE, RED

DISAGREEMENT_RATE = 0.27  # the proportion of questions that exactly one model answers correctly


def explore_benchmark_size() -> Explorer:
    """Vary a benchmark's size and two models' true difference, and see how often it misranks.

    Examples
    --------
    >>> steps = explore_benchmark_size().tables["steps"].set_index(["gap", "questions"])
    >>> round(float(steps.loc[(4, 100), "wrong"]), 2)
    0.25
    """
    sizes, differences = range(50, 2001, 50), range(1, 11)
    probabilities = [
        _compute_misranking_probability(size, np.array(differences) / 100) for size in sizes
    ]
    steps = pd.DataFrame(
        {
            "gap": np.tile(differences, len(sizes)),
            "questions": np.repeat(sizes, len(differences)),
            "wrong": np.concatenate(probabilities).round(5),
        }
    )
    steps["of_100"] = (100 * steps["wrong"]).round()
    difference_filter = [{"type": "filter", "expr": "datum.gap == gap"}]
    return build_explorer(
        "Two sliders set the number of questions and the true gap between two models, and the "
        "chance that the better model fails to lead follows.",
        "On {questions:,d} questions, a model with a true {gap:d}-point edge fails to lead "
        "{now.wrong:.1%} of the time",
        [
            *build_slider("questions", "Questions in the benchmark", sizes, 100),
            *build_slider("gap", "True gap (points of accuracy)", differences, 4),
        ],
        [
            build_table("steps", steps),
            {"name": "curve", "source": "steps", "transform": difference_filter},
            {"name": "trials", "transform": [{"type": "sequence", "start": 0, "stop": 100}]},
        ],
        build_legend_entry(
            "It leads in about {100 - now.of_100:d} of 100 benchmarks", 0, 46, BLUE, is_filled=False
        ),
        build_legend_entry("It ties or loses in about {now.of_100:d}", 0, 68, RED),
        _build_trials_panel(),
        build_panel(
            (420, 60, 375, 260),
            build_axis(f"Questions (the models disagree on {DISAGREEMENT_RATE:.0%})", 0, sizes[-1]),
            build_axis("Chance of failing to lead", 0, 0.5, format=".0%"),
            build_mark("line", "curve", x="datum.questions", y="datum.wrong", stroke=RED),
            build_mark(
                "symbol", x="questions", y="now.wrong", fill=RED, stroke=FOREGROUND, size=200
            ),
        ),
        selected_row=f"data('curve')[questions / {sizes.step} - 1]",
    )


def _compute_misranking_probability(question_count: int, differences: np.ndarray) -> np.ndarray:
    """Return the probability that the better model wins at most half of the disagreements."""
    disagreement_counts = np.arange(question_count + 1)
    weights = binom.pmf(disagreement_counts, question_count, DISAGREEMENT_RATE)
    is_relevant = weights > 1e-12
    disagreement_counts, weights = disagreement_counts[is_relevant], weights[is_relevant]
    win_probability = (DISAGREEMENT_RATE + differences[:, None]) / (2 * DISAGREEMENT_RATE)
    return binom.cdf(disagreement_counts // 2, disagreement_counts, win_probability) @ weights


def _build_trials_panel() -> Spec:
    is_misranked = "datum.data < now.of_100"
    return build_panel(
        (14, 104, 270, 246),
        build_axis("", 0, 9),
        build_axis("", 9, 0),
        build_mark(
            "symbol",
            "trials",
            x="datum.data % 10",
            y="floor(datum.data / 10)",
            size=330,
            stroke=build_signal(f"{is_misranked} ? '{RED}' : '{BLUE}'"),
            fill=RED,
            fillOpacity=build_signal(f"{is_misranked} ? 1 : 0"),
        ),
    )
