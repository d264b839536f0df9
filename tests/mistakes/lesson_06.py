from functools import partial

import numpy as np
from sklearn.metrics import (
    balanced_accuracy_score,
    f1_score,
    matthews_corrcoef,
    precision_score,
    recall_score,
)
from sklearn.tree import DecisionTreeClassifier

from course_utils import load_data, prep_data


def score_matrix(metric, average, matrix):
    """Score the cases that a confusion matrix counts."""
    y_true, predicted = np.indices(matrix.shape).reshape(2, -1).repeat(matrix.ravel(), axis=1)
    return metric(y_true, predicted, average=average)


def compute_macro_scores(matrix):
    return score_matrix(precision_score, "macro", matrix), score_matrix(
        recall_score, "macro", matrix
    )


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    yield "06.1", (4 / (5 + 1 + 4), 4 / (6 + 4 + 4)), "exchanged precision and recall"
    yield (
        "06.1",
        compute_macro_scores(np.array([[132, 12, 6], [10, 26, 4], [5, 1, 4]])),
        "macro averages",
    )

    accuracy, chance = (132 + 26 + 4) / 200, (150 * 147 + 40 * 39 + 10 * 14) / 200**2
    yield "06.2", accuracy, "That is accuracy"
    yield "06.2", chance, "accuracy by chance"
    yield "06.2", accuracy - chance, "did not divide"
    for wrong_chance, feedback in [
        (1 / 3, "a third"),
        (150 / 200, "largest class"),
        ((150**2 + 40**2 + 10**2) / 200**2, "row totals twice"),
    ]:
        yield "06.2", (accuracy - wrong_chance) / (1 - wrong_chance), feedback
    counts = [132, 12, 6, 10, 26, 4, 5, 1, 4]
    yield "06.2", matthews_corrcoef(*np.indices((3, 3)).reshape(2, -1).repeat(counts, 1)), "MCC"

    yield (
        "06.3",
        lambda m: 2 * np.prod(compute_macro_scores(m)) / np.sum(compute_macro_scores(m)),
        "averaged too early",
    )
    yield "06.3", partial(score_matrix, f1_score, "weighted"), "weighted F1"
    yield "06.3", partial(score_matrix, f1_score, "micro"), "micro F1"
    yield "06.3", lambda m: np.mean(compute_macro_scores(m)), "arithmetic mean"

    homes = load_data("melb_data.csv")[["Price", "Distance", "Regionname"]].dropna()
    X_train, X_test, y_train, y_test = prep_data(homes, "Regionname", seed=7, stratify=True)
    tree = DecisionTreeClassifier(min_samples_leaf=10, random_state=7).fit(X_train, y_train)
    yield "06.4", tree.score(X_test, y_test), "plain accuracy"
    for average in ("macro", "weighted"):
        yield "06.4", f1_score(y_test, tree.predict(X_test), average=average), f"{average} F1"
    yield "06.4", balanced_accuracy_score(tree.predict(X_test), y_test), "predictions first"
    yield "06.4", balanced_accuracy_score(y_train, tree.predict(X_train)), "training rows"

    recalls = {"A": [1, 0, 0], "B": [0.85, 0.75, 0.65], "C": [0.3, 0.9, 0.85]}
    yield "06.5", max(recalls, key=lambda m: np.dot(recalls[m], [90, 6, 4])), "the majority"
    yield "06.5", max(recalls, key=lambda m: sum(recalls[m][1:])), "sound parts"

    yield "06.6", "macro F1", "tiny depot"
    yield "06.6", "balanced accuracy", "weigh more"
