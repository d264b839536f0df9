import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error
from sklearn.tree import DecisionTreeRegressor

from course_utils import bootstrap_interval, load_data, prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    yield "12.1", (32 + 24) / (32 + 1568 + 24 + 56), "overall rate"
    yield "12.1", 5 / (15 + 5), "exchanged the two errors"
    yield "12.1", 24 / (15 + 24), "one minus precision"
    yield "12.1", 24 / (15 + 5 + 24 + 56), "all emails"

    def average_by_group(values, groups):
        return pd.Series(values).groupby(groups).mean()

    yield "12.2", lambda y, p, g: p[y == 1].mean(), "overall recall"
    yield (
        "12.2",
        lambda y, p, g: average_by_group(p[y == 1], g[y == 1]).mean(),
        "mean over the groups",
    )
    yield "12.2", lambda y, p, g: average_by_group(y[p == 1], g[p == 1]).min(), "lowest precision"
    yield "12.2", lambda y, p, g: average_by_group(y == p, g).min(), "lowest accuracy"

    calls = load_data("bank_data.csv")
    subscribed, listed = calls["y"] == "yes", calls["poutcome"] == "success"
    is_student = calls["job"] == "student"
    overall_recall = bootstrap_interval(subscribed, listed, "recall")
    yield "12.3", (overall_recall.low, overall_recall.high), "all clients"
    precision = bootstrap_interval(subscribed[is_student], listed[is_student], "precision")
    yield "12.3", (precision.low, precision.high), "students' precision"

    yield "12.4", (75 / 0.6 - 75) / 900, "new factory"
    yield "12.4", (225 / 0.6 - 225) / 1000, "all parts"
    yield "12.4", 1 - 0.6, "one minus precision"

    X_train, X_test, y_train, actual = prep_data("melb_data_prep.csv", "Price", seed=7)
    tree = DecisionTreeRegressor(max_depth=4, random_state=7)
    tree.fit(X_train[["Rooms", "Distance", "Type_h"]], y_train)
    predicted = tree.predict(X_test[tree.feature_names_in_])
    is_high = predicted > 1.2e6
    yield "12.5", np.mean((actual - predicted)[actual > 1.2e6]), "regression to the mean"
    yield "12.5", np.mean(predicted[is_high] - actual[is_high]), "predicted minus actual"
    yield "12.5", mean_absolute_error(actual[is_high], predicted[is_high]), "That is the MAE"

    yield "12.6", "accuracy", "Accuracy mixes"
    yield "12.6", "precision", "starts from the frozen cards"
    yield "12.6", "recall", "only at the fraud"
