"""Confusion counts and their metrics, with one row for each position of a slider."""

import numpy as np
import pandas as pd


def count_outcomes(thresholds: np.ndarray, actual: np.ndarray, score: np.ndarray) -> pd.DataFrame:
    """Count the four outcomes when a score at or above each threshold is predicted positive."""
    is_flagged = score >= thresholds[:, None]
    tp, fp = is_flagged[:, actual].sum(axis=1), is_flagged[:, ~actual].sum(axis=1)
    fn, tn = actual.sum() - tp, (~actual).sum() - fp
    return pd.DataFrame({"threshold": thresholds, "tn": tn, "fp": fp, "fn": fn, "tp": tp})


def add_metrics(counts: pd.DataFrame) -> pd.DataFrame:
    """Return `counts` with a column for each metric. Precision is NaN where `tp + fp` is 0."""
    tn, fp, fn, tp = (counts[outcome] for outcome in ("tn", "fp", "fn", "tp"))
    return counts.assign(
        accuracy=(tp + tn) / (tp + tn + fp + fn),
        precision=tp / (tp + fp),
        recall=tp / (tp + fn),
        f1=2 * tp / (2 * tp + fp + fn),
        fpr=fp / (fp + tn),
    )
