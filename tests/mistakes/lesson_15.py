from sklearn.impute import SimpleImputer
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeRegressor

from course_utils import prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    X_train, _, y_train, _ = prep_data("melb_data_prep.csv", "Price", seed=1234)
    X, y = X_train.head(200), (y_train.head(200) / 1000).round()
    tree = DecisionTreeRegressor(random_state=1234)
    model = Pipeline([("fill", SimpleImputer()), ("tree", tree)])
    grid = {"tree__min_samples_leaf": [2, 4, 8, 16], "tree__max_features": [10, 16, 22, 28]}
    cv_options = {
        "cv": KFold(4, shuffle=True, random_state=1234),
        "scoring": "neg_mean_absolute_error",
    }
    search = GridSearchCV(model, grid, **cv_options).fit(X, y)
    best, nested = search.best_score_, cross_val_score(search, X, y, **cv_options).mean()

    yield "15.5", (best, nested), "minus sign"
    yield "15.5", (-nested, -best), "own MAE first"
    winner_only = cross_val_score(search.best_estimator_, X, y, **cv_options).mean()
    yield "15.5", (-best, -winner_only), "only the winner"
    yield "15.5", (-best, mean_absolute_error(y, search.predict(X))), "its own training rows"
