"""The naive evaluation, a random split with all columns, whose score a case's flaws inflate."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

# Repeated rows inflate a forest's score most, and many small leaks inflate a linear model's most.
MODELS = {
    "forest": ExtraTreesClassifier(40, max_features=0.25, random_state=1234),
    "linear": make_pipeline(
        StandardScaler(),
        # Scaling gives ten times the default penalty without setting its parameter, which is `C` in
        # Colab's scikit-learn and `alpha` in later versions.
        FunctionTransformer(lambda X: X / np.sqrt(10)),
        LogisticRegression(solver="newton-cholesky"),
    ),
}


class SplitPredictions(NamedTuple):
    y_test: np.ndarray
    p_test: np.ndarray
    p_new: np.ndarray


def fit_on_random_split(
    table: pd.DataFrame, new_rows: pd.DataFrame, model_name: str
) -> SplitPredictions:
    """Fit a model on all columns of two thirds of `table`, and predict the rest and `new_rows`."""
    (outcome_column,) = table.columns.difference(new_rows.columns)
    features = pd.concat([table[new_rows.columns], new_rows])
    for name in features.select_dtypes(exclude="number"):
        features[name] = pd.factorize(features[name], sort=True)[0]
    X, X_new = np.split(features.to_numpy(float), [len(table)])
    X_train, X_test, y_train, y_test = train_test_split(
        X, table[outcome_column].to_numpy(), test_size=1 / 3, random_state=1234
    )
    predict = clone(MODELS[model_name]).fit(X_train, y_train).predict_proba
    return SplitPredictions(y_test, predict(X_test)[:, 1], predict(X_new)[:, 1])
