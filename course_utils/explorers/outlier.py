"""Explorer: how one outlier affects MAE, RMSE and R²."""

import numpy as np
import pandas as pd

from course_utils.explorers.display import Explorer
from course_utils.explorers.spec_builders import (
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
from course_utils.palette import BLUE, GREEN, ORANGE, PURPLE, RED

_OUTLIER_PREDICTION = 1000  # All prices are in thousands of dollars.


def explore_outlier() -> Explorer:
    """Vary the sale price of one of twelve simulated houses, with fixed predictions.

    Examples
    --------
    >>> steps = explore_outlier().tables["steps"]
    >>> bool((steps["rmse"] >= steps["mae"]).all())
    True
    """
    predicted = np.linspace(1450, 450, 11)
    sale_prices = (predicted + np.random.RandomState(1234).normal(0, 90, 11)).round()
    houses = pd.DataFrame({"house": range(1, 12), "predicted": predicted, "sold": sale_prices})
    outlier_prices = range(_OUTLIER_PREDICTION, 3001, 50)
    actual = np.array([[*sale_prices, price] for price in outlier_prices])
    errors = actual - [*predicted, _OUTLIER_PREDICTION]
    mse = np.mean(errors**2, axis=1)
    steps = pd.DataFrame(
        {
            "price": outlier_prices,
            "mae": np.abs(errors).mean(axis=1),
            "rmse": np.sqrt(mse),
            "r2": 1 - mse / actual.var(axis=1),
            "share": errors[:, -1] ** 2 / np.sum(errors**2, axis=1),
        }
    )
    price_axis = build_axis(
        "Price of house 12 ($ thousand)", outlier_prices[0], outlier_prices[-1], tickCount=4
    )
    return build_explorer(
        "A slider raises the price of one of twelve simulated houses: RMSE climbs much faster "
        "than MAE, and R² collapses.",
        f"Missed by ${{1000 * (now.price - {_OUTLIER_PREDICTION}):,d}}, house 12 alone "
        "makes {now.share:.0%} of the squared error",
        build_slider("price", "Price of house 12", outlier_prices, 1500),
        [build_table("houses", houses), build_table("steps", steps)],
        build_legend_entry("Predicted", 66, 46, FOREGROUND, is_filled=False),
        build_legend_entry("Sold for", 180, 46, BLUE),
        build_legend_entry("House 12", 280, 46, RED),
        build_panel(
            (66, 66, 340, 254),
            build_axis("House", 0.5, 12.5, tickCount=12),
            build_axis("Price ($ thousand)", 0, outlier_prices[-1]),
            build_mark("rule", "houses", x="datum.house", y="datum.predicted", y2="datum.sold"),
            build_mark(
                "symbol",
                "houses",
                x="datum.house",
                y="datum.predicted",
                stroke=FOREGROUND,
                size=110,
            ),
            build_mark("symbol", "houses", x="datum.house", y="datum.sold", fill=BLUE, size=110),
            build_mark(
                "rule", x=12, y=_OUTLIER_PREDICTION, y2="now.price", stroke=RED, strokeWidth=3
            ),
            build_mark("symbol", x=12, y=_OUTLIER_PREDICTION, stroke=FOREGROUND, size=110),
            build_mark("symbol", x=12, y="now.price", fill=RED, size=220),
            build_text("{now.price:,d}", 12, "now.price", dx=-12, dy=-2, align="right"),
        ),
        build_legend_entry("MAE {now.mae:.0f}", 490, 46, GREEN),
        build_legend_entry("RMSE {now.rmse:.0f}", 600, 46, ORANGE),
        build_legend_entry("R² {now.r2:.2f}", 720, 46, PURPLE),
        build_panel(
            (490, 66, 305, 140),
            {**price_axis, "title": ""},
            build_axis("Error ($ thousand)", 0, 600, tickCount=3),
            *build_curve("price", "mae", GREEN),
            *build_curve("price", "rmse", ORANGE),
        ),
        build_panel(
            (490, 232, 305, 88),
            price_axis,
            build_axis("R²", 0, 1, values=[0, 0.5, 1]),
            *build_curve("price", "r2", PURPLE),
        ),
    )
