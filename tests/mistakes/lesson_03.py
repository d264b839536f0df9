import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

from course_utils import prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    fit_rows, validation_rows = next(KFold(4).split(range(1000)))
    yield "03.1", (len(fit_rows), len(validation_rows), 6 * 4), "test rows into the folds"
    fit_rows, validation_rows = next(KFold(4).split(range(800)))
    yield "03.1", (len(validation_rows), len(fit_rows), 6 * 4), "exchanged the two jobs"
    yield "03.1", (len(fit_rows), len(validation_rows), 6), "one tree per depth"
    yield "03.1", (1000 - 200, len(validation_rows), 6 * 4), "all the training rows"
    yield "03.1", (len(fit_rows), len(validation_rows), 6 * 4 + 1), "final fit"

    yield (
        "03.2",
        lambda depths, train, valid: pd.Series(train, depths).idxmin(),
        "by the training error",
    )
    yield (
        "03.2",
        lambda depths, train, valid: pd.Series(valid, depths).idxmax(),
        "highest validation error",
    )
    yield (
        "03.2",
        lambda depths, train, valid: pd.Series(abs(train - valid), depths).idxmin(),
        "smallest gap",
    )
    yield (
        "03.2",
        lambda depths, train, valid: list(valid).index(min(valid)),
        "position in the array",
    )
    yield "03.2", lambda depths, train, valid: min(valid), "lowest error"

    X, X_test, y, y_test = prep_data("melb_data_prep.csv", "Price", seed=1234)
    X, X_test = X[["Lattitude", "Longtitude"]], X_test[["Lattitude", "Longtitude"]]
    model = make_pipeline(
        SimpleImputer(strategy="median"), DecisionTreeRegressor(max_depth=10, random_state=3)
    )
    folds = KFold(5, shuffle=True, random_state=3)
    neg_maes = cross_val_score(model, X, y, cv=folds, scoring="neg_mean_absolute_error")
    yield "03.3", neg_maes.mean(), "minus sign"
    yield "03.3", cross_val_score(model, X, y, cv=folds).mean(), "That is R²"
    yield "03.3", (y - model.fit(X, y).predict(X)).abs().mean(), "training rows"
    yield "03.3", (y_test - model.predict(X_test)).abs().mean(), "score on the test rows"
    for rows, cv, feedback in [
        ((X_test, y_test), folds, "Use the training"),
        ((X, y), 5, "default"),
    ]:
        neg_maes = cross_val_score(model, *rows, cv=cv, scoring="neg_mean_absolute_error")
        yield "03.3", -neg_maes.mean(), feedback

    training = pd.Series([0.48, 0.69, 0.80, 0.89, 0.99])
    validation = pd.Series([0.46, 0.64, 0.71, 0.66, 0.55])
    test = pd.Series([0.44, 0.61, 0.68, 0.74, 0.58])
    yield "03.4", test.max(), "tuned on the test rows"
    yield "03.4", validation.max(), "made the choice"
    yield "03.4", training[validation.idxmax()], "on the training rows"
    yield "03.4", validation[test.idxmax()], "the test rows chose"

    yield "03.5", "raise alpha", "simpler still"
    yield "03.5", "keep it", "small gap"
