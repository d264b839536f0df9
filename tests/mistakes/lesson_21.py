import numpy as np
from sklearn.metrics import brier_score_loss, mean_absolute_error

from course_utils import load_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    y = (load_data("bank_data.csv")["y"] == "yes").astype(int)
    launch = len(y) * 2 // 3
    window = (y.index - launch) // 2000
    rates, y_after_launch = y.groupby(window).mean(), y[launch:]
    frozen = np.full(len(y_after_launch), y[:launch].mean())

    def compute_scores(window_lag, metric=brier_score_loss):
        updated = rates.loc[window[launch:] - window_lag]
        return metric(y_after_launch, frozen), metric(y_after_launch, updated)

    yield "21.5", compute_scores(1), "have not arrived"
    yield "21.5", compute_scores(0), "own labels"
    yield "21.5", compute_scores(2, mean_absolute_error), "did not square"
