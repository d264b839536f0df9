import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score

from course_utils import load_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    pages = load_data("dbpedia_judgments.csv")
    tfidf = TfidfVectorizer()
    shared = tfidf.fit_transform(pages["title"]).multiply(tfidf.transform(pages["query"]))
    rankers = np.ravel(shared.sum(axis=1)).round(6), -pages["title"].map(len).to_numpy()
    grades, queries = pages["grade"].to_numpy(), pages.groupby("query_id").indices.values()

    def compute_ndcgs(rank_cutoff):
        return np.array(
            [[ndcg_score([grades[q]], [b[q]], k=rank_cutoff) for q in queries] for b in rankers]
        )

    def compute_difference_and_margin(scores_a, scores_b, critical_value=1.96):
        return np.mean(scores_a - scores_b), critical_value * np.std(scores_a - scores_b) / np.sqrt(
            len(scores_a)
        )

    old, short = compute_ndcgs(10)
    yield "17.5", compute_difference_and_margin(short, old), "the other way round"
    yield "17.5", compute_difference_and_margin(*compute_ndcgs(None)), "the whole list"
    yield (
        "17.5",
        compute_difference_and_margin(old, short, critical_value=1),
        "That is the standard error",
    )
    unpaired_margin = 1.96 * np.sqrt((old.var() + short.var()) / len(old))
    yield "17.5", (old.mean() - short.mean(), unpaired_margin), "separate tests"
