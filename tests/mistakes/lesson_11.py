import numpy as np
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor

from course_utils import load_data, prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    yield "11.1", "earlier_returns", "Strong is not the same"
    yield "11.1", "promised_days", "promise is made"
    yield "11.1", "sizes_ordered", "in the basket"

    yield "11.2", (4800 - 3720) / 400, "all the rows"
    yield "11.2", 3720 / 4800, "airport's share"
    yield "11.2", 4800 - 3720, "not their mean"

    yield "11.3", lambda train, test: np.mean([g in test for g in train]), "of the training rows"
    yield "11.3", lambda train, test: len({*train} & {*test}) / len({*test}), "each group once"
    yield "11.3", lambda train, test: np.mean([g not in train for g in test]), "new groups"

    sales = load_data("melb_data.csv").sample(600, random_state=11)
    X_train, X_test, _, _ = prep_data(sales, "Price", seed=11)
    train, test = sales.loc[X_train.index], sales.loc[X_test.index]
    for fit_rows, scored_rows, feedback in [
        (sales, test, "still include the test prices"),
        (test, test, "test rows alone"),
        (train, train, "on the training rows"),
    ]:
        y_pred = scored_rows["Suburb"].map(fit_rows.groupby("Suburb")["Price"].mean())
        yield "11.4", mean_absolute_error(scored_rows["Price"], y_pred), feedback
    unfilled = test["Suburb"].map(train.groupby("Suburb")["Price"].mean())
    yield "11.4", (unfilled - test["Price"]).abs().mean(), "unseen suburbs"
    filled = unfilled.fillna(sales["Price"].mean())
    yield "11.4", mean_absolute_error(test["Price"], filled), "mean of all rows"

    houses = load_data("melb_data.csv").dropna(subset=["Lattitude", "Longtitude"])

    def compute_cv_score(**split):
        tree = DecisionTreeRegressor(min_samples_leaf=20, random_state=11)
        X, y = houses[["Rooms", "Lattitude", "Longtitude"]], houses["Price"]
        return cross_val_score(tree, X, y, scoring="neg_mean_absolute_error", **split).mean()

    yield "11.5", compute_cv_score(cv=GroupKFold(5), groups=houses["Suburb"]), "cannot be negative"
    yield "11.5", -compute_cv_score(cv=KFold(5, shuffle=True, random_state=11)), "shuffled folds"
    yield "11.5", -compute_cv_score(cv=KFold(5)), "ignore `groups`"

    yield "11.6", "leakage", "from the first day"
    yield "11.6", "extrapolation", "inside it"
    yield "11.6", "overfitting", "on the test rows already"
