import numpy as np
from scipy.stats import binomtest
from sklearn.tree import DecisionTreeRegressor

from course_utils import compare_models, prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    levels = [0, 0.025, 0.05, 0.1, 0.5, 0.9, 0.95, 0.975, 1]
    f1 = dict(zip(levels, [0.58, 0.64, 0.66, 0.68, 0.73, 0.78, 0.79, 0.81, 0.86], strict=True))
    yield "10.1", (f1[0.025], f1[0.975]), "the 95% interval"
    yield "10.1", (f1[0.1], f1[0.9]), "the 80% interval"
    yield "10.1", (min(f1.values()), max(f1.values())), "whole range"

    def compute_accuracies(is_correct, resamples):
        return np.array([is_correct[rows].mean() for rows in resamples])

    def compute_reversed_difference_bounds(is_correct_a, is_correct_b, resamples):
        return np.percentile(
            compute_accuracies(is_correct_b, resamples)
            - compute_accuracies(is_correct_a, resamples),
            [2.5, 97.5],
        )

    def compute_90_percent_bounds(is_correct_a, is_correct_b, resamples):
        return np.percentile(
            compute_accuracies(is_correct_a, resamples)
            - compute_accuracies(is_correct_b, resamples),
            [5, 95],
        )

    def pass_fractions_to_percentile(is_correct_a, is_correct_b, resamples):
        return np.percentile(
            compute_accuracies(is_correct_a - is_correct_b, resamples), [0.025, 0.975]
        )

    def compute_separate_bounds(is_correct_a, is_correct_b, resamples):
        return [
            np.percentile(compute_accuracies(is_correct, resamples), [2.5, 97.5])
            for is_correct in (is_correct_a, is_correct_b)
        ]

    def subtract_opposite_bounds(*arguments):
        (low_a, high_a), (low_b, high_b) = compute_separate_bounds(*arguments)
        return low_a - high_b, high_a - low_b

    yield "10.2", compute_reversed_difference_bounds, "b minus a"
    yield "10.2", compute_90_percent_bounds, "90% interval"
    yield "10.2", pass_fractions_to_percentile, "from 0 to 100"
    yield (
        "10.2",
        lambda *case: np.subtract(*compute_separate_bounds(*case)),
        "two separate intervals",
    )
    yield "10.2", subtract_opposite_bounds, "loses the pairing"

    X_train, X_test, y_train, y_test = prep_data("melb_data_prep.csv", "Price", seed=7)
    predictions = []
    for depth in (4, 8):
        tree = DecisionTreeRegressor(max_depth=depth, random_state=7)
        tree.fit(X_train[["Rooms", "Distance", "Type_h"]], y_train)
        predictions.append(tree.predict(X_test[tree.feature_names_in_]))
    swapped = compare_models(y_test, *predictions, "mae")
    yield "10.3", (swapped.low, swapped.high), "shallow minus deep"

    recalls = np.random.default_rng(0).choice(np.ones(12), (1000, 12)).mean(axis=1)
    yield "10.4", np.quantile(recalls, 0.025), "the best case"
    yield "10.4", binomtest(400, 400).proportion_ci().low, "all the parts"
    yield "10.4", binomtest(12, 12, alternative="greater").proportion_ci().low, "leaves 5%"
    yield "10.4", binomtest(12, 12).proportion_ci(method="wilson").low, "Wilson"

    yield "10.5", np.mean([-8.4, -9.0, -8.7]), "kept the sign"
    yield "10.5", -np.mean([-8.5, -8.4, -8.6]), "training rows"
    yield "10.5", -max([-8.4, -9.0, -8.7]), "best fold"

    yield "10.6", "best score", "winner's curse"
    yield "10.6", "best fold", "best luck twice"
    yield "10.6", "refit", "training rows"
