"""Explorer: how training and test error depend on a model's complexity."""

import numpy as np
import pandas as pd
from numpy.polynomial import Chebyshev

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
    build_slider,
    build_table,
    build_text,
)
from course_utils.palette import BLUE, ORANGE

_NOISE_SCALE = 1.0


def explore_complexity() -> Explorer:
    """Raise the degree of a polynomial fitted to 20 simulated points, and watch both errors.

    Examples
    --------
    >>> explore_complexity().tables["steps"]["train"].is_monotonic_decreasing
    True
    """
    rng = np.random.RandomState(1234)
    train = _simulate_points(np.linspace(0, 10, 20), rng)
    test = _simulate_points(rng.uniform(0, 10, 100), rng)
    degrees = range(16)
    # The Chebyshev basis gives the same fit as powers of x, and is stable at high degrees.
    fits = [Chebyshev.fit(train["x"], train["y"], degree) for degree in degrees]
    steps = pd.DataFrame({"degree": degrees})
    for name, points in {"train": train, "test": test}.items():
        steps[name] = [np.sqrt(np.mean((fit(points["x"]) - points["y"]) ** 2)) for fit in fits]
    grid = np.linspace(0, 10, 201)
    curves = pd.DataFrame({"x": grid} | {f"degree{fit.degree()}": fit(grid) for fit in fits})
    best_degree = int(steps["test"].idxmin())
    position: Spec = {"x": "datum.x", "y": "datum.y"}
    return build_explorer(
        "A slider raises the degree of a polynomial fitted to 20 simulated points: the training "
        "error keeps falling, while the test error falls and then rises.",
        "At degree {now.degree:d} the error is {now.train:.2f} on the training points "
        "and {now.test:.2f} on new ones",
        build_slider("degree", "Degree of the polynomial", degrees, 1),
        [
            build_table("train", train),
            build_table("test", test),
            build_table("steps", steps.round(4)),
            # The degree-0 fit is half-way between two hundredths. Rounding to 9 decimals first
            # keeps floating-point error from deciding the direction. Adding 0.0 removes -0.0.
            build_table("curves", curves.round(9).round(2) + 0.0),
        ],
        build_legend_entry("20 training points", 50, 46, BLUE),
        build_legend_entry("100 test points", 220, 46, ORANGE, is_filled=False),
        build_panel(
            (50, 66, 400, 254),
            build_axis("Feature", 0, 10),
            build_axis("Target", 0, 16),
            build_mark("symbol", "test", **position, stroke=ORANGE, strokeWidth=1.5, size=45),
            build_mark(
                "line",
                "curves",
                x="datum.x",
                y="datum['degree' + degree]",
                stroke=FOREGROUND,
                clip=True,
            ),
            build_mark("symbol", "train", **position, fill=BLUE),
        ),
        build_legend_entry("Training error", 530, 46, BLUE),
        build_legend_entry("Test error", 680, 46, ORANGE),
        build_panel(
            (530, 66, 275, 254),
            build_axis("Degree of the polynomial", 0, degrees[-1]),
            build_axis("Root mean squared error", 0, float(np.ceil(steps["test"].max()))),
            build_mark(
                "rule", x=best_degree, y=0, y2="domain('y')[1]", strokeDash=DASHED, opacity=0.5
            ),
            build_text("underfits", best_degree, "domain('y')[1]", dx=-8, dy=14, align="right"),
            build_text("overfits", best_degree, "domain('y')[1]", dx=8, dy=14),
            *build_curve("degree", "train", BLUE),
            *build_curve("degree", "test", ORANGE),
        ),
    )


def _simulate_points(x: np.ndarray, rng: np.random.RandomState) -> pd.DataFrame:
    y = 5 + 0.5 * x + 3 * np.sin(0.8 * x) + rng.normal(0, _NOISE_SCALE, len(x))
    return pd.DataFrame({"x": x, "y": y}).round(2)
