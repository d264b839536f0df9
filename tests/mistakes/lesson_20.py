from scipy.stats import sem

from course_utils import load_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    votes = load_data("llmfao_votes.csv").merge(load_data("llmfao_pairs.csv"), on="pair")
    new, old = (votes[judge] == votes["person"] for judge in ["new_judge", "old_judge"])
    by_prompt = new.groupby(votes["prompt"]).mean() - old.groupby(votes["prompt"]).mean()
    yield "20.5", (new.mean() - old.mean(), sem(1 * new - 1 * old)), "every vote"
    yield "20.5", (by_prompt.mean(), by_prompt.std()), "standard deviation"
    yield "20.5", (-by_prompt.mean(), sem(by_prompt)), "old minus new"
