import math

import numpy as np
from sklearn.metrics import mean_absolute_error, mean_pinball_loss
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeRegressor

from course_utils import prep_data


def compute_conformal_quantile(values, level):
    return sorted(values)[math.ceil(level * (len(values) + 1)) - 1]


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    actual, predicted = [30, 42, 25], [35, 32, 27]
    yield "13.1", mean_pinball_loss(predicted, actual, alpha=0.8), "exchanged the weights"
    yield "13.1", mean_absolute_error(actual, predicted), "That is the MAE"
    yield "13.1", 0.2 * 5 + 0.8 * 10 + 0.2 * 2, "That is the sum"

    residuals = [-21, -14, -9, -6, -4, -2, -1, 0, 1, 3, 5, 7, 8, 11, 17]
    errors = np.sort(np.abs(residuals))
    yield "13.2", errors[math.ceil(0.8 * 15) - 1], "n for n + 1"
    yield "13.2", compute_conformal_quantile(residuals, 0.8), "with their signs"
    yield "13.2", errors[math.ceil(0.8 * 16)], "one place too far"
    yield "13.2", np.quantile(errors, 0.8), "plain `np.quantile`"

    def build_scorer(
        is_covered, compute_width=lambda lower_bound, upper_bound: upper_bound - lower_bound
    ):
        return lambda y_true, lower_bound, upper_bound: (
            is_covered(y_true, lower_bound, upper_bound).mean(),
            compute_width(lower_bound, upper_bound).mean(),
        )

    yield (
        "13.3",
        build_scorer(lambda y_true, lower_bound, upper_bound: ~(y_true > upper_bound)),
        "only the high end",
    )
    yield (
        "13.3",
        build_scorer(
            lambda y_true, lower_bound, upper_bound: (y_true > lower_bound) & (y_true < upper_bound)
        ),
        "exactly on an end",
    )
    half_width_scorer = build_scorer(
        lambda y_true, lower_bound, upper_bound: y_true.clip(lower_bound, upper_bound) == y_true,
        lambda lower_bound, upper_bound: (upper_bound - lower_bound) / 2,
    )
    yield "13.3", half_width_scorer, "half the width"

    X_train, X_test, y_train, y_test = prep_data("melb_data_prep.csv", "Price", seed=7)
    features = ["Rooms", "Distance", "Type_u", "Propertycount", "Month"]
    X_fit, X_cal, y_fit, y_cal = train_test_split(X_train, y_train, random_state=7)
    tree = DecisionTreeRegressor(max_depth=12, random_state=7).fit(X_fit[features], y_fit)
    fit_errors = abs(y_fit - tree.predict(X_fit[features]))
    yield (
        "13.4",
        compute_conformal_quantile(abs(y_cal - tree.predict(X_cal[features])), 0.9),
        "for all homes",
    )
    yield "13.4", compute_conformal_quantile(fit_errors[X_fit["Type_u"] == 1], 0.9), "was fitted on"
    cal_errors = abs(y_cal - tree.predict(X_cal[features]))
    yield "13.4", cal_errors[X_cal["Type_u"] == 1].quantile(0.9), "plain `np.quantile`"
    test_errors = abs(y_test - tree.predict(X_test[features]))
    yield (
        "13.4",
        compute_conformal_quantile(test_errors[X_test["Type_u"] == 1], 0.9),
        "from the test rows",
    )

    margin = fit_errors.quantile(0.9)
    yield "13.5", (fit_errors <= margin).mean(), "training rows"
    yield "13.5", (test_errors > margin).mean(), "outside"
    yield "13.5", (cal_errors <= margin).mean(), "calibration rows"

    yield "13.6", "A", "only marginal"
    yield "13.6", "B", "too wide"
    yield "13.6", "c", "breaks the promise"
