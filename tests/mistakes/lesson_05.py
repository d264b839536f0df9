from itertools import product

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from course_utils import prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    positives, negatives = [0.9, 0.7, 0.4, 0.35], [0.8, 0.4, 0.3, 0.2, 0.1]
    y_true, scores = np.repeat([1, 0], [4, 5]), np.array(positives + negatives)
    yield "05.1", sum(pos > neg for pos, neg in product(positives, negatives)) / 20, "tie as a loss"
    yield "05.1", sum(pos >= neg for pos, neg in product(positives, negatives)) / 20, "tie as a win"
    yield "05.1", roc_auc_score(1 - y_true, scores), "wrong positive class"
    yield "05.1", roc_auc_score(y_true, scores >= 0.5), "balanced accuracy"

    yield "05.2", lambda y, p: np.log(np.where(y, p, 1 - p)).mean(), "minus sign"
    yield "05.2", lambda y, p: -np.log(np.where(y, p, 1 - p)).sum(), "the sum"
    yield "05.2", lambda y, p: -np.log10(np.where(y, p, 1 - p)).mean(), "base 10"
    yield "05.2", lambda y, p: -np.log(p).mean(), "for every case"
    yield "05.2", lambda y, p: -np.log(p[y == 1]).sum() / len(y), "only the positive"
    yield "05.2", lambda y, p: -np.log(np.where(y, 1 - p, p)).mean(), "exchanged the classes"

    X_train, X_test, y_train, y_test = prep_data("bank_data_prep.csv", "y", seed=7)
    del X_train["duration"], X_test["duration"]
    tree = DecisionTreeClassifier(min_samples_leaf=25, random_state=7).fit(X_train, y_train)
    yield "05.3", roc_auc_score(y_test, tree.predict(X_test) == "yes"), "balanced accuracy"
    yield "05.3", roc_auc_score(y_test, tree.predict_proba(X_test)[:, 0]), "wrong column"
    yield "05.3", roc_auc_score(y_train, tree.predict_proba(X_train)[:, 1]), "training rows"

    test_rates = [(0.90, 0.48), (0.78, 0.26), (0.76, 0.14), (0.56, 0.10)]
    yield "05.4", 0.3, "That is the threshold"
    yield "05.4", max((tpr + 1 - fpr) / 2 for tpr, fpr in test_rates), "tuned on the test rows"
    yield "05.4", (0.84 + 1 - 0.24) / 2, "score on the folds"
    yield "05.4", 0.78 - 0.26, "That is Youden's J"
    yield "05.4", (0.56 + 1 - 0.10) / 2, "default threshold"

    yield "05.5", "auc", "only the order"
    yield "05.5", "balanced accuracy", "never uses a threshold"
    yield "05.5", "accuracy", "rewards the majority"
