import numpy as np
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    yield "22.4", "P", "Its lead is zero"
    yield "22.4", "method R", "reaches beyond"
    yield "22.4", "s", "clearly worse"

    X, y = load_wine(return_X_y=True)
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=1234)
    a = cross_val_score(make_pipeline(StandardScaler(), KNeighborsClassifier()), X, y, cv=folds)
    b = cross_val_score(DecisionTreeClassifier(random_state=1234), X, y, cv=folds)

    def compute_difference_and_margin(differences, fold_count):
        standard_error = np.sqrt(
            differences.var(ddof=1) * (1 / len(differences) + 1 / (fold_count - 1))
        )
        return differences.mean(), stats.t.interval(
            0.95, len(differences) - 1, scale=standard_error
        )[1]

    yield "22.5", compute_difference_and_margin(b - a, fold_count=10), "tree minus neighbours"
    yield "22.5", compute_difference_and_margin(a - b, fold_count=5), "for five folds"
    yield "22.5", compute_difference_and_margin(a - b, fold_count=30), "k to be 30"
    low, high = stats.ttest_rel(a, b).confidence_interval()
    yield "22.5", (np.mean(a - b), (high - low) / 2), "naive margin"
