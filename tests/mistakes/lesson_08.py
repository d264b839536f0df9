import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from course_utils import load_data, prep_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    yield "08.1", 60 * 200 - 240 * 15, "only for the wasted vouchers"
    yield "08.1", 60 * 185 - 40 * 15, "exchanged false positives"
    yield "08.1", 60 * 185 - 240 * 15 - 40 * 200, "charged for the missed"

    yield "08.2", lambda y, s, k: sum(y[s >= sorted(s)[-k]]) / sum(y), "That is gain"
    yield "08.2", lambda y, s, k: sum(y[s >= sorted(s)[-k]]) / k, "precision at k"
    yield "08.2", lambda y, s, k: y[np.argsort(s)][:k].mean() / y.mean(), "lowest scores"
    yield "08.2", lambda y, s, k: sum(y[:k]) / k / y.mean(), "without sorting"

    cumulative_hits = [0, 1, 2, 2, 2, 2, 2, 3, 3, 3]
    yield "08.3", np.mean([n / rank for rank, n in enumerate(cumulative_hits, 1)]), "at every row"
    yield "08.3", 3 / 10, "base rate"
    yield "08.3", (6 + 6 + 2) / (3 * 7), "ROC curve"

    calls = load_data("bank_data.csv").sample(3500, random_state=8)
    X, X_test, y, y_test = prep_data(calls, "y", train_size=3000, seed=8)
    features = ["age", "campaign", "pdays", "euribor3m"]
    X_fit, X_valid, y_fit, y_valid = train_test_split(X[features], y, test_size=600, random_state=8)
    forest = RandomForestClassifier(20, min_samples_leaf=20, random_state=8).fit(X_fit, y_fit)

    def sum_profit_by_score(rows, y_true):
        euros = 50 * (y_true == "yes") - 6
        return euros.groupby(forest.predict_proba(rows[features])[:, 1]).sum()[::-1]

    test_profits = sum_profit_by_score(X_test, y_test)
    yield "08.4", test_profits.cumsum().max(), "tuned on the test rows"
    yield "08.4", sum_profit_by_score(X_valid, y_valid).cumsum().max(), "on the validation rows"
    yield "08.4", test_profits[test_profits.index >= 0.5].sum(), "default threshold"
    yield "08.4", test_profits[test_profits.index >= 6 / 50].sum(), "from the prices"

    yield "08.5", 420 * 20 / 35, "careful one has some too"
    yield "08.5", (8400 - 1400) / 85, "Only the extra ones"
    yield "08.5", 350 / 35, "Put a price on them"
    yield "08.5", 8400 - 1400, "extra bill"

    yield "08.6", "roc_auc", "whole ranking"
    yield "08.6", "MCC at 0.5", "budget sets the length"
    yield "08.6", "accuracy", "rewards the majority"
