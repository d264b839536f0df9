import pandas as pd
from sklearn.metrics import accuracy_score, confusion_matrix, precision_score, recall_score


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    weather, forecast = list("rddrrddrdrdd"), list("rdddrrdddddd")
    yield "01.1", confusion_matrix(forecast, weather, labels=["r", "d"]).ravel(), "exchanged"
    yield "01.1", confusion_matrix(weather, forecast).ravel(), "wrong positive class"

    cracked = [1] * 40 + [0] * 460
    rejected = [1] * 27 + [0] * 425 + [1] * 48
    yield "01.2", 27 / 75, "That is precision"
    yield "01.2", accuracy_score(cracked, rejected), "That is accuracy"
    yield "01.2", recall_score(cracked, rejected, pos_label=0), "wrong positive class"
    yield "01.2", (40 - 27) / 40, "missed"

    def build_f1_variant(combine):
        return lambda tp, fn, fp, tn: combine(tp / (tp + fp), tp / (tp + fn))

    yield "01.3", build_f1_variant(lambda p, r: (p + r) / 2), "arithmetic mean"
    yield "01.3", build_f1_variant(lambda p, r: p * r / (p + r)), "factor 2"
    yield "01.3", lambda *cells: (cells[0] + cells[3]) / sum(cells), "That is accuracy"

    actual = ["fire"] * 8 + ["toast"] * 192
    predicted = ["fire"] * 7 + ["toast"] * 168 + ["fire"] * 25
    yield "01.4", precision_score(predicted, actual, pos_label="fire"), "That is recall"
    yield "01.4", precision_score(actual, predicted, pos_label="toast"), "wrong positive class"

    pumps = pd.DataFrame({"tp": [0, 12, 24, 30], "fp": [0, 20, 110, 770]}, index=list("ABCD"))
    yield "01.5", (pumps["tp"] + 1970 - pumps["fp"]).idxmax(), "only predicts the majority"
    yield "01.5", (pumps["tp"] / (pumps["tp"] + pumps["fp"])).idxmax(), "best precision"
    yield "01.5", (pumps["tp"] / 30).idxmax(), "perfect recall"

    yield "01.6", "recall", "slip through"
    yield "01.6", "Accuracy", "rewards the majority"
