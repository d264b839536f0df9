import numpy as np
from sklearn.metrics import classification_report
from sklearn.tree import DecisionTreeClassifier

from course_utils import prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    yield "04.1", 72 / (72 + 24), "That is recall"
    yield "04.1", (72 + 596) / 800, "That is accuracy"
    yield "04.1", 596 / (24 + 596), "wrong positive class"
    yield "04.1", 108 / (72 + 108), "wasted calls"

    yield "04.2", lambda y, p: np.mean(p[y == "no"] == "no"), "That is specificity"
    yield "04.2", lambda y, p: np.mean(p[y == "yes"] == "no"), "exchanged the two errors"
    yield "04.2", lambda y, p: np.mean(y[p == "yes"] == "no"), "predicted positives"
    yield "04.2", lambda y, p: np.sum((y == "no") & (p == "yes")) / len(y), "all cases"

    X_train, X_test, y_train, y_test = prep_data("bank_data_prep.csv", "y", seed=7)
    tree = DecisionTreeClassifier(max_depth=2, random_state=7)
    tree.fit(X_train[["age", "poutcome_success"]], y_train)
    y_pred = tree.predict(X_test[["age", "poutcome_success"]])
    report = classification_report(y_test, y_pred, output_dict=True)
    yield "04.3", report["no"]["f1-score"], "wrong positive class"
    yield "04.3", np.mean([report["yes"]["precision"], report["yes"]["recall"]]), "arithmetic"
    yield "04.3", report["macro avg"]["f1-score"], "macro F1"
    yield "04.3", report["accuracy"], "That is accuracy"
    train_predictions = tree.predict(X_train[["age", "poutcome_success"]])
    report = classification_report(y_train, train_predictions, output_dict=True)
    yield "04.3", report["yes"]["f1-score"], "training rows"

    yield "04.4", 400 / (400 + 50), "balanced sample"
    yield "04.4", 40 / 50, "That is recall"
    yield "04.4", 40 / (40 + 950 * 0.9), "used specificity"
    yield "04.4", (40 + 855) / 1000, "That is accuracy"

    yield "04.5", "Precision", "needless emails"
    yield "04.5", "accuracy", "rewards the majority"
    yield "04.5", "specificity", "clients who stay"
