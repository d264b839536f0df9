import numpy as np
from sklearn.metrics import mean_absolute_percentage_error as mape
from sklearn.tree import DecisionTreeRegressor

from course_utils import prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    yield "07.1", ((2 + 5 + 15 + 0 + 4) / 5, 13), "is the MAE"
    yield "07.1", (np.median([-2, -5, 15, 0, 4]), 13), "with their signs"
    yield "07.1", (4, (2 / 20 + 5 / 25 + 15 / 50 + 4 / 80) / 5), "is a fraction"
    yield "07.1", (4, 100 * (2 / 22 + 5 / 30 + 15 / 35 + 4 / 76) / 5), "predicted times"
    yield "07.1", (4, 100 * 26 / 215), "total miss"

    def compute_mae(y_true, y_pred):
        return abs(y_true - y_pred).mean()

    def compute_squared_error_skill_score(y_true, y_pred, y_train):
        return 1 - sum((y_true - y_pred) ** 2) / sum((y_true - np.median(y_train)) ** 2)

    yield (
        "07.2",
        lambda y, p, t: 1 - compute_mae(y, p) / compute_mae(y, t.mean()),
        "guesses the mean",
    )
    yield (
        "07.2",
        lambda y, p, t: 1 - compute_mae(y, p) / compute_mae(y, np.median(y)),
        "from the test rows",
    )
    yield "07.2", compute_squared_error_skill_score, "squared the errors"
    yield "07.2", lambda y, p, t: compute_mae(y, p) / compute_mae(y, np.median(t)), "that is left"
    yield (
        "07.2",
        lambda y, p, t: 1 - compute_mae(y, p) / compute_mae(t, np.median(t)),
        "on the training rows",
    )

    X_train, X_test, y_train, y_test = prep_data("melb_data_prep.csv", "Price", seed=7)
    features = ["Rooms", "Distance"]
    tree = DecisionTreeRegressor(random_state=7).fit(X_train[features], y_train)
    y_pred = tree.predict(X_test[features])
    yield "07.3", mape(y_test, y_pred), "not a percentage"
    yield "07.3", 100 * np.mean(abs(y_test - y_pred) / y_pred), "swapped"
    yield "07.3", 100 * sum(abs(y_test - y_pred)) / sum(y_test), "over the mean price"
    yield "07.3", 100 * mape(y_train, tree.predict(X_train[features])), "training rows"

    scores = np.array([-2500, -3600, -14400, -1600])
    yield "07.4", scores.mean(), "with its sign"
    yield "07.4", -scores.mean(), "that is the MSE"
    yield "07.4", np.mean([-50, -60, -120, -40]), "kept the minus sign"
    yield "07.4", np.sqrt(-scores.mean()), "root of the mean"

    yield "07.5", "rmse", "large miss"
    yield "07.5", "MAPE", "zero on some days"
    yield "07.5", "median AE", "bad days"
