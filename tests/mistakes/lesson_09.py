import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.neighbors import KNeighborsClassifier


def build_bin_metric(combine):
    def compute_bin_error(y_true, probabilities, lower_edge, upper_edge):
        is_in_bin = (lower_edge < probabilities) & (probabilities <= upper_edge)
        return combine(
            probabilities[is_in_bin].mean(), y_true[is_in_bin].mean(), (lower_edge + upper_edge) / 2
        )

    return compute_bin_error


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    errors = np.array([0.1, 0.7, 0.2, 0.1, 0.6])
    yield "09.1", errors.mean(), "did not square"
    yield "09.1", sum(errors**2), "not their mean"
    yield "09.1", np.mean(errors**2) ** 0.5, "square root"
    yield "09.1", np.mean((1 - errors) ** 2), "wrong positive class"

    yield (
        "09.2",
        build_bin_metric(lambda forecast, actual, middle: actual - forecast),
        "sign is reversed",
    )
    yield (
        "09.2",
        build_bin_metric(lambda forecast, actual, middle: abs(forecast - actual)),
        "dropped the sign",
    )
    yield (
        "09.2",
        build_bin_metric(lambda forecast, actual, middle: middle - actual),
        "middle of the bin",
    )
    yield "09.2", lambda y, p, low, high: np.mean(p - y), "all cases"
    yield "09.2", lambda y, p, low, high: np.mean((p - y)[p.clip(low, high) == p]), "bin below"

    yield "09.3", 750 / (750 + 150), "exchanged the two errors"
    yield "09.3", 150 / (150 + 900), "whole breakdown"
    yield "09.3", 150 / 750, "Divide by their sum"
    yield "09.3", 0.5, "the default"

    yield "09.4", 0.7 / 20, "scaled the probability"
    yield "09.4", 70 / (30 * 20), "real odds"
    yield "09.4", 70 / (70 + 30 / 20), "wrong direction"

    X, y = make_classification(3000, weights=[0.8], flip_y=0.2, random_state=9)
    fit, spare, test = slice(1000), slice(1000, 2700), slice(2700, None)
    score = KNeighborsClassifier(3).fit(X[fit], y[fit]).predict_proba(X)[:, 1]
    for calibration_rows, scored_rows, feedback in [
        (fit, test, "own training rows"),
        (test, test, "fitted on the test rows"),
        (spare, spare, "on the calibration rows"),
    ]:
        isotonic = IsotonicRegression().fit(score[calibration_rows], y[calibration_rows])
        yield (
            "09.5",
            np.mean((isotonic.predict(score[scored_rows]) - y[scored_rows]) ** 2),
            feedback,
        )

    yield "09.5", np.mean((score[test] - y[test]) ** 2), "before any calibration"
    sigmoid = CalibratedClassifierCV(FrozenEstimator(KNeighborsClassifier(3).fit(X[fit], y[fit])))
    p = sigmoid.fit(X[spare], y[spare]).predict_proba(X[test])[:, 1]
    yield "09.5", np.mean((p - y[test]) ** 2), "isotonic"

    yield "09.6", "isotonic", "overfit"
    yield "09.6", "tune the threshold", "wrong risk"
    yield "09.6", "nothing", "good ranking"
