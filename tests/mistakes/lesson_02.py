import math

import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error, mean_squared_error
from sklearn.tree import DecisionTreeRegressor

from course_utils import load_data, prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    beds, forecast = [20, 24, 19, 35, 22], [22, 23, 19, 25, 26]
    yield "02.1", mean_squared_error(beds, forecast), "That is the MSE"
    yield "02.1", mean_absolute_error(beds, forecast), "That is the MAE"
    yield "02.1", math.dist(beds, forecast), "root of the sum"
    yield "02.1", math.dist(beds, forecast) / 5, "root before dividing"

    yield "02.2", lambda y, p: 1 - np.mean((y - p) ** 2) / p.var(), "swapped the arguments"
    yield "02.2", lambda y, p: pd.Series(y).corr(pd.Series(p)) ** 2, "squared correlation"
    yield "02.2", lambda y, p: np.mean((y - p) ** 2) / y.var(), "that is left"
    yield "02.2", lambda y, p: 1 - np.mean((y - p) ** 2) / pd.Series(y).var(), "n − 1"
    yield "02.2", lambda y, p: 1 - (y - p).var() / y.var(), "hides a bias"

    counts = load_data("covid_19_data.csv")[["Confirmed", "Deaths", "Recovered"]]
    X_train, X_test, y_train, y_test = prep_data(counts, "Recovered", seed=5)
    tree = DecisionTreeRegressor(max_depth=6, random_state=5).fit(X_train, y_train)
    errors = y_test - tree.predict(X_test)
    yield "02.3", (y_train - tree.predict(X_train)).abs().mean(), "training rows"
    yield "02.3", (errors**2).mean() ** 0.5, "That is the RMSE"
    yield "02.3", errors.mean(), "kept the signs"
    yield "02.3", tree.score(X_test, y_test), "That is R²"

    for y, feedback in [(y_test, "mean of the test rows"), (y_train, "on the training rows")]:
        yield "02.4", mean_absolute_error(y, [y.mean()] * len(y)), feedback
    yield "02.4", (y_test - counts["Recovered"].mean()).abs().mean(), "whole table"
    yield "02.4", mean_absolute_error(y_test, [y_train.median()] * len(y_test)), "the median"

    delays = np.repeat([0, 1, 1, 9, 9], [60, 20, 4, 6, 10])
    predicted = np.repeat([0.5, 0.5, 6, 0.5, 6], [60, 20, 4, 6, 10])
    yield "02.5", 1 - 64 / 100, "off the diagonal"
    yield "02.5", np.mean(delays - predicted), "kept the signs"
    yield "02.5", (0.5 + 6 + 0.5 + 5 + 8.5 + 3) / 6, "six cells"
    yield "02.5", np.abs(delays - predicted).sum(), "total error"

    yield "02.6", "mae", "the same as ten errors"
    yield "02.6", "accuracy", "is for classes"
    yield "02.6", "recall", "needs a positive class"
